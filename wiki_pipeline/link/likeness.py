"""How alike two names are. Likeness is a reason to ask, never to merge."""

import re
from collections.abc import Mapping

from msgspec import Struct
from rapidfuzz.distance import OSA

from wiki_pipeline.link import names

# 7, 2.4.x, v3, 12c, SP2, R2, x64, 64bit: what tells releases of one thing apart.
_VERSION = re.compile(r"(?<![\w.])(?:v|r|sp|x|rc)?\d[\w.*]*|(?<=[a-z]{3})\d(?:[\d.]+\w*|\b)", re.IGNORECASE)
_SHORTEST_TYPO = 5


class Form(Struct, frozen=True):
    """A name without its version and incidental words."""

    words: tuple[str, ...]
    joined: str
    initials: str
    #: The numbers that were left out.
    version: tuple[str, ...]
    #: Whether nothing was left out.
    plain: bool


def form_of(name: str, incidental: frozenset[str]) -> Form:
    # The number in `worker-12` is its name, not its version.
    version = () if names.is_identifier(name) else tuple(_VERSION.findall(name))
    written = names.humps(_VERSION.sub(" ", name) if version else name) or names.words(name)
    kept = [word for word in dict.fromkeys(written) if word not in incidental] or written
    words = [pair for word in kept for pair in _pairs(word)]
    initials = "".join(word[0] for word in kept) if len(kept) > 1 else ""
    return Form(tuple(words), "".join(kept), initials, version, not version and kept == written)


def _pairs(word: str) -> list[str]:
    """Chinese is compared by pairs of characters."""
    if len(word) > 2 and names.is_cjk(word):
        return [word[start : start + 2] for start in range(len(word) - 1)]
    return [word]


def likeness(one: Form, other: Form, weights: Mapping[str, float]) -> tuple[float, str]:
    """A score from 0 to 1 and its reason. `weights` says how rare each word is."""
    if one.joined == other.joined or set(one.words) == set(other.words):
        return 0.95, "the names differ only in a version, an edition or the order of words"
    low, high = sorted((_covered(one, other, weights), _covered(other, one, weights)))
    if len(one.words) == len(other.words) and low > 0.6 and _word_for_word(one, other):
        return 0.55 + 0.35 * low, "the names differ only by a plural, an abbreviation or a slip of the pen"
    for short, long in ((one, other), (other, one)):  # initials often leave out the maker's name
        if len(short.joined) > 2 and short.joined in (long.initials, long.initials[1:]):
            return 0.7, "one name is the initials of the other"
    if high >= 0.9:
        return 0.4 * high + 0.4 * low, "one name holds the other"
    # Two plain names that each have a word of their own are usually siblings.
    return (0.6 if one.plain and other.plain else 0.8) * (low * high) ** 0.5, "the names share uncommon words"


def _word_for_word(one: Form, other: Form) -> bool:
    return all(word in other.words or _nearly_in(word, one, other) for word in one.words)


def _covered(one: Form, other: Form, weights: Mapping[str, float]) -> float:
    """How much of one name is in the other."""
    found = sum(weights[word] * (word in other.words or _nearly_in(word, one, other)) for word in one.words)
    return found / sum(weights[word] for word in one.words)


def _contracts(short: str, long: str) -> bool:
    """Whether it is a word's consonants, or some of them: `svc` for "service", `mgr` for "manager"."""
    rest = iter(long[1:])
    fits = 1 < len(short) <= len(long) / 2 and short[0] == long[0] and not set(short[1:]) & set("aeiou")
    return fits and all(letter in rest for letter in short[1:])


def _nearly_in(word: str, one: Form, other: Form) -> float:
    if len(word) > 3 and word in other.joined and not word.isdigit():  # written as one word there
        return 0.9
    if len(word) > 2 and word == other.initials:
        return 0.8
    best = 0.0
    for candidate in other.words:
        if candidate[0] != word[0] or candidate in one.words or not (word + candidate).isalpha():
            continue
        short, long = sorted((word, candidate), key=len)
        if (len(long) > _SHORTEST_TYPO and OSA.distance(short, long, score_cutoff=1) <= 1) or long == short + "s":
            return 0.9
        if len(short) > 2 and long.startswith(short):
            best = 0.7
        elif _contracts(short, long):
            best = max(best, 0.6)
    return best
