"""Whether a sentence states a relation: which one, in which direction, and undenied."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from wiki_pipeline.extract.words import any_of, sentences
from wiki_pipeline.text.scripts import HAN
from wiki_pipeline.vocabulary import Vocabulary

# What "*" in a phrase stands for: the few words that say what is read or written.
_SOMETHING = r"(?:[^\s,;:，；：。]{1,40}\s+){0,4}?[^\s,;:，；：。]{1,40}?"
_MARKUP = re.compile(r"\]\([^)\s]*\)|[`*\[\]\"“”]")
_ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）")


class Verb(NamedTuple):
    """A phrase where it stands in a sentence."""

    start: int
    end: int
    predicate: str
    backward: bool
    #: Where the name after it must end: at the rest of a split phrase, or at the end of the sentence.
    limit: int
    #: Where the rest of a split phrase ends; `end` for a phrase in one piece.
    close: int


class RelationPhrases:
    """The relations of `relations.toml`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        words = vocabulary.load("relations")
        #: Each predicate, with a sentence on what it means.
        self.predicates: dict[str, str] = {
            name: entry.get("meaning", "") for name, entry in words["predicates"].items()
        }
        self._phrases = [
            (text, max(re.split(r"[\s*…]", text.lower()), key=len), name, direction == "backward")
            for name, entry in words["predicates"].items()
            for direction in ("forward", "backward")
            # A relation that a user adds with no phrases is stated by its own name.
            for text in entry.get(direction, [name.replace("_", " ")] if direction == "forward" else [])
        ]
        grammar = words["sentence"]
        self.adverb = any_of(grammar["adverbs"])
        self.conjunction = any_of(grammar["conjunctions"])
        self._denial = re.compile(f"{any_of(grammar['not_denials'])}|({any_of(grammar['denials'])})")
        self._new_clause = re.compile(f"[;；]|{any_of(grammar['relatives'] + grammar['clause_openers'])}")
        self._contrast = re.compile(f"[;；]|[,，]\\s*{self.conjunction}|{any_of(grammar['contrasts'])}")
        self._preposition = re.compile(rf"{any_of(grammar['prepositions'])}(?!.*(?:,|{self.conjunction}))", re.S)
        adverbs = rf"(?:\s*{self.adverb})*\s*"
        relative = any_of(grammar["relatives"])
        # In "A, which the team calls B" the verb has a subject of its own.
        fellow_subject = rf"\s*(?:[,、]|{self.conjunction})(?!\s*{relative})[^,;，；]{{1,40}}?"
        self._adjacent = re.compile(
            rf"(?:{fellow_subject}|\s+[a-z]+|[{HAN}]{{2,3}}?)??(?:\s*[,，]?\s*{relative})?{adverbs}"
        )
        self._continued = re.compile(rf"(?:[,，]|{self.conjunction}){adverbs}$")

    def verbs(self, sentence: str) -> list[Verb]:
        """The phrases in a sentence, in order. Of two that overlap, the longer one counts."""
        lower = sentence.lower()
        found = [
            Verb(match.start(), match.end(), name, backward, len(sentence), match.end())
            if not match.lastindex
            else Verb(match.start(), match.start(1), name, backward, match.end(1), match.end())
            for text, clue, name, backward in self._phrases
            if clue in lower
            for match in phrase_pattern(text).finditer(sentence)
        ]
        kept: list[Verb] = []
        for verb in sorted(found, key=lambda verb: (verb.start, -verb.close, verb.predicate)):
            if not kept or verb.start >= kept[-1].close or verb[:2] == kept[-1][:2]:
                kept.append(verb)
        return kept

    def denied(self, sentence: str, verb: Verb, end: int) -> bool:
        """Whether the verb's clause, read as far as `end`, denies it or only asks or supposes it."""
        if sentence.rstrip().endswith(("?", "？")):
            return True
        start = max((found.end() for found in self._contrast.finditer(sentence, 0, verb.start)), default=0)
        clause = f"{sentence[start : verb.start]} {sentence[verb.end : end]}"
        return any(found[1] for found in self._denial.finditer(_ASIDE.sub("", clause)))

    def continues(self, between: str) -> bool:
        """Whether a verb after these words keeps the subject before them: "A calls B and reads C"."""
        return bool(self._continued.search(between)) and not self._new_clause.search(between)

    def states(self, text: str, subject: str, predicate: str, object_: str) -> bool:
        """Whether a sentence of the text says this relation between these names, this way round, undenied."""
        return any(
            self._joins(sentence, verb, *((object_, subject) if verb.backward else (subject, object_)))
            for sentence in (_MARKUP.sub("", text[start:end]) for start, end in sentences(text))
            for verb in self.verbs(sentence)
            if verb.predicate == predicate
        )

    def _joins(self, sentence: str, verb: Verb, left: str, right: str) -> bool:
        verbs = self.verbs(sentence)
        limit = min([verb.limit, *(other.start for other in verbs if other.start > verb.start)])
        return any(
            self._governs(sentence, name, verb, verbs) for name in _occurrences(left, sentence, 0, verb.start)
        ) and any(
            not self._new_clause.search(sentence, verb.end, name.start())
            and not self._preposition.search(_ASIDE.sub("", sentence[verb.end : name.start()]))
            and not self.denied(sentence, verb, name.start())
            for name in _occurrences(right, sentence, verb.end, limit)
        )

    def _governs(self, sentence: str, name: re.Match[str], verb: Verb, verbs: list[Verb]) -> bool:
        """Whether the name is the verb's grammatical subject."""
        between = _ASIDE.sub("", sentence[name.end() : verb.start]).lstrip(")）")
        is_object = any(other.end <= name.start() for other in verbs)
        if self.continues(between):
            return not is_object
        if any(name.end() <= other.start < verb.start for other in verbs):
            return False
        return bool(self._adjacent.fullmatch(between))


@cache
def phrase_pattern(text: str) -> re.Pattern[str]:
    """Its one group, if it has one, is what "…" stands for."""
    opening, split, closing = text.partition("…")
    pattern = rf"\s*{_SOMETHING}\s*".join(map(_with_adverb, opening.split("*")))
    if split:
        pattern += rf"([^,;，；。]{{1,80}}?){any_of([closing])}"
    return re.compile(pattern, re.IGNORECASE)


def _with_adverb(words: str) -> str:
    """ "relies on", and "relies heavily on"."""
    verb, space, last = words.strip().rpartition(" ")
    return rf"{any_of([verb])}\s+(?:[a-z]+ly\s+)?{any_of([last])}" if space else any_of([last])


def _occurrences(name: str, sentence: str, start: int, end: int) -> Iterator[re.Match[str]]:
    return re.compile(any_of([_MARKUP.sub("", name).strip()])).finditer(sentence, start, end)
