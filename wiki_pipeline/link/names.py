"""How names are compared."""

import re
import unicodedata
from functools import lru_cache

from wiki_pipeline.text.scripts import CJK

# `+` and `#` stay (C, C++, C#), as do a leading dot (.NET) and a break between digits (3.1, 31).
_BREAK = r"[\s\-_./\u2010-\u2015·]"
_BETWEEN_DIGITS = re.compile(rf"(?<=\d){_BREAK}+(?=\d)")
_IGNORED = re.compile(rf"(?!^\.\w){_BREAK}|[`'\"‘’“”「」《》™®©\u200b-\u200d\ufeff]")
_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+(?:[+#]+(?!\w))?")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_IDENTIFIER = re.compile(r"[a-z][a-z0-9]*([-_.][a-z0-9]+)+")
_ACRONYM = re.compile(r"[a-z]?[A-Z][A-Z0-9&/]{1,6}s?")
_PLURAL_ACRONYM = re.compile("[A-Z]{2,}s")
_HAS_CJK = re.compile(f"[{CJK}]")


@lru_cache(maxsize=1 << 17)
def key(name: str) -> str:
    """What the spelling variants of a name share: `auth-service`, `Auth Service` and `AuthService`."""
    folded = unicodedata.normalize("NFKC", name.replace("™", "")).casefold().strip()
    return _IGNORED.sub("", _BETWEEN_DIGITS.sub(",", folded)) or folded


def words(name: str) -> list[str]:
    """A name's words in lower case. A run of Chinese is one word."""
    return _WORD.findall(unicodedata.normalize("NFKC", name).casefold())


def humps(name: str) -> list[str]:
    """Like `words`, but `AuthService` is two."""
    return words(_CAMEL.sub(" ", name))


@lru_cache(maxsize=4096)
def variants(name: str) -> list[str]:
    """The ways to join its words that leave its key as it is."""
    parts = humps(name)
    joined = (joint.join(parts) for joint in (" ", "-", "_", "") if len(parts) > 1)
    return [one for one in joined if key(one) == key(name)]


def is_identifier(name: str) -> bool:
    """Whether it is written as in code, like `auth-service`. People keep such names unique."""
    return bool(_IDENTIFIER.fullmatch(name))


def is_acronym(name: str) -> bool:
    return bool(_ACRONYM.fullmatch(name))


def singular(acronym: str) -> str:
    """ "PAA" for "PAAs", which would otherwise share its key with "PaaS"."""
    return acronym[:-1] if _PLURAL_ACRONYM.fullmatch(acronym) else acronym


def is_cjk(name: str) -> bool:
    return bool(_HAS_CJK.search(name))
