"""Text as search terms: stemmed words, whole identifiers, and pairs of Chinese characters."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

from wiki_pipeline.text.scripts import UNSPACED

_LETTERS = rf"[^\W_{UNSPACED}]+"
_TOKEN = re.compile(rf"[{UNSPACED}]+|{_LETTERS}(?:[-_.]{_LETTERS})*")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_JOINT = re.compile(r"[-_.]")
# The second word is looked ahead to, so that it can begin the next pair. "Bank of England" is a pair.
_CAPITALISED_PAIR = re.compile(r"(?<![A-Za-z])([A-Z][A-Za-z]++) (?:of (?:the )?)?(?=([A-Z][A-Za-z]+))")
_NAME = re.compile(rf"(?<![A-Za-z\d_])(?:[A-ZΑ-ΩА-Я]|[a-z]++(?=[A-Z_]))(?:[-_]?{_LETTERS}+)*")
_CODE = re.compile(r"`([^`\n]{1,60})`")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_TERM = 64
_CACHED_TOKENS = 100_000


def terms(text: str) -> list[str]:
    """What is indexed. `maxRetries`, `max_retries` and `Max Retries` give `max`, `retri` and `maxretri`."""
    text = _unaccented(text)
    return list(chain.from_iterable(map(_terms, _TOKEN.findall(text)))) + _capitalised_pairs(text)


def words(text: str) -> list[str]:
    """The terms in reading order, less whole identifiers: for matching a phrase or a name."""
    return list(chain.from_iterable(map(_words, tokens(text))))


def tokens(text: str) -> list[str]:
    """Words and identifiers as written, without accents. A run of Chinese is one token."""
    return _TOKEN.findall(_unaccented(text))


def joined(first: str, second: str) -> str:
    """The term of two tokens when they are one name."""
    return _words(_JOINT.sub("", first + second).lower())[0]


def name_terms(text: str) -> list[str]:
    """Those terms that look like names: capitalised words and pairs, identifiers and code."""
    text = _unaccented(text)
    names = _NAME.findall(text) + _TOKEN.findall(" ".join(_CODE.findall(text)))
    return list(chain.from_iterable(map(_terms, names))) + _capitalised_pairs(text)


def is_unspaced(token: str) -> bool:
    return bool(_UNSPACED_CHARACTER.match(token))


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _capitalised_pairs(text: str) -> list[str]:
    return [joined(first, second) for first, second in _CAPITALISED_PAIR.findall(text)]


@lru_cache(maxsize=_CACHED_TOKENS)
def _words(token: str) -> tuple[str, ...]:
    if is_unspaced(token):
        return tuple(token[at : at + 2] for at in range(max(1, len(token) - 1)))
    return _stems([part for piece in _JOINT.split(token) for part in _HUMP.split(piece)])


@lru_cache(maxsize=_CACHED_TOKENS)
def _terms(token: str) -> tuple[str, ...]:
    parts = _words(token)
    if len(parts) == 1 or is_unspaced(token):
        return parts
    pieces = _JOINT.split(token)
    humped = [piece for piece in pieces if len(pieces) > 1 and _HUMP.search(piece)]
    return parts + _stems([*humped, "".join(pieces)])


def _stems(written: list[str]) -> tuple[str, ...]:
    # A stemmer must not be shared between threads, and one without a cache is cheap to make.
    return tuple(Stemmer.Stemmer("english", 0).stemWords([word.casefold()[:_LONGEST_TERM] for word in written]))
