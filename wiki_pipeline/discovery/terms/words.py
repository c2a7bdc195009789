"""Questions and identifiers as words that can be compared."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from wiki_pipeline.index import terms
from wiki_pipeline.vocabulary import Vocabulary

_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)")
_IDENTIFIER = re.compile(r"\w+")


def split(text: str) -> list[str]:
    """`OrderItems_2020` gives order, items and 2020."""
    return [word.lower() for word in _BOUNDARY.split(text) if word]


def spoken(identifier: str) -> str:
    return " ".join(split(identifier))


@lru_cache(maxsize=200_000)
def stems(text: str) -> tuple[str, ...]:
    return tuple(terms.words(spoken(text)))


@lru_cache(maxsize=200_000)
def identified(column: str, key_words: tuple[str, ...]) -> str:
    """What a key column identifies: "ad group" for `AdGroupId`. Empty for any other column."""
    *thing, last = split(column) or [""] if column.lower().endswith(key_words) else [""]
    return " ".join(thing) if last in key_words else ""


def identifiers(text: str) -> set[str]:
    return set(_IDENTIFIER.findall(text.casefold()))


def stop_stems(vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(stem for word in vocabulary.load("discovery")["stop_words"] for stem in stems(word))


class Phrases:
    """Named groups of phrases, found in a text in any inflection."""

    def __init__(self, groups: Mapping[str, Iterable[str]]) -> None:
        self._by_first_stem: dict[str, list[tuple[tuple[str, ...], str]]] = {}
        for name, phrases in groups.items():
            for phrase in filter(None, dict.fromkeys(map(stems, phrases))):
                self._by_first_stem.setdefault(phrase[0], []).append((phrase, name))

    def __bool__(self) -> bool:
        return bool(self._by_first_stem)

    def find(self, text: tuple[str, ...]) -> list[str]:
        """The names of the groups in these stems, that of the longest phrase first."""
        found = [
            (phrase, name)
            for at, stem in enumerate(text)
            for phrase, name in self._by_first_stem.get(stem, ())
            if text[at : at + len(phrase)] == phrase
        ]
        found.sort(key=lambda each: -len(each[0]))
        return list(dict.fromkeys(name for _, name in found))


def groups(vocabulary: Vocabulary, table: str) -> dict[str, list[str]]:
    """A user's table of `name = [words]`, with each name among its own words."""
    found = vocabulary.load("discovery")[table]
    return {name: [name, *([others] if isinstance(others, str) else others)] for name, others in found.items()}
