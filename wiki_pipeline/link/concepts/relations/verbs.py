"""The phrases of `relations.toml` in the forms that prose gives them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from wiki_pipeline.extract.phrases import phrase_pattern
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.text.scripts import HAN

_BE = re.compile("(?:is|are|was|has been) ")
_WORD = re.compile(rf"[a-z]+|[{HAN}]")
_SHORT_STEM = re.compile("[^aeiou]+[aeiou][bgmnpt]")
#: Definitions and links have their own rules.
_READ_ELSEWHERE = ("is_a", "see_also")


class Shape(Enum):
    FINITE = auto()  # "runs on", and any Chinese phrase
    BASE = auto()  # "run on"
    GERUND = auto()  # "running on"
    PARTICIPLE = auto()  # "hosted on", and whatever else follows "is"


class Phrase(NamedTuple):
    text: str
    shape: Shape
    predicate: str
    #: `forward`, `backward` or `carried`.
    role: str


class Verb(NamedTuple):
    start: int
    #: Where its object starts.
    end: int
    phrase: Phrase
    #: Where the object of a split phrase must end.
    limit: int | None = None


class Verbs:
    def __init__(self, lexicon: Lexicon) -> None:
        self._by_word: dict[str, dict[Phrase, None]] = defaultdict(dict)
        self._no_object = lexicon.regex(r" (?:[a-z]+ly )?@{relations.sentence.prepositions}")
        vague = set(lexicon.entry("relations.prose.vague_verbs"))
        for predicate, entry in lexicon.entry("relations.predicates").items():
            for role in ("forward", "backward", "carried") if predicate not in _READ_ELSEWHERE else ():
                listed = entry.get(role, [predicate.replace("_", " ")] if role == "forward" else [])
                for text, shape in (form for one in listed if one not in vague for form in _forms(one.lower())):
                    if word := _WORD.match(text):
                        self._by_word[word[0]][Phrase(text, shape, predicate, role)] = None

    def may_be_in(self, text: str) -> bool:
        return not self._by_word.keys().isdisjoint(_WORD.findall(text))

    def find(self, text: str) -> Iterator[Verb]:
        """All that fit, so that the grammar can choose among those that overlap."""
        for word in _WORD.finditer(text):
            for phrase in self._by_word.get(word[0], ()):
                # A pattern is slow to compile, and most are never needed.
                if not all(part in text for part in _parts(phrase.text)):
                    continue
                if " * " in phrase.text and self._no_object.match(text, word.end()):
                    continue
                if found := phrase_pattern(phrase.text).match(text, word.start()):
                    end, limit = found.span(1) if found.lastindex else (found.end(), None)
                    yield Verb(word.start(), end, phrase, limit)


@cache
def _parts(text: str) -> list[str]:
    return re.split("[ *…]+", text)


def _forms(text: str) -> Iterator[tuple[str, Shape]]:
    first, space, rest = text.partition(" ")
    if be := _BE.match(text):
        yield text[be.end() :], Shape.PARTICIPLE
    elif first.endswith("s") and first.isascii():
        stem = "have" if first == "has" else re.sub("ies$", "y", re.sub("(?<=sh|ch|ss)es$|(?<!ie)s$", "", first))
        gerund = stem + stem[-1] if _SHORT_STEM.fullmatch(stem) else stem.removesuffix("e")
        yield text, Shape.FINITE
        yield stem + space + rest, Shape.BASE
        yield f"{gerund}ing{space}{rest}", Shape.GERUND
    else:
        yield text, Shape.BASE if first.isascii() and not first.endswith("ed") else Shape.FINITE
