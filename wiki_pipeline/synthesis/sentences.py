"""The check of what a model writes: it may shorten and join its sources' sentences, and nothing else.

Counting shared words would not do. "Backups are fast at night" shares all but one with its opposite.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wiki_pipeline.extract.words import any_of, sentences
from wiki_pipeline.index.terms import words
from wiki_pipeline.text.scripts import UNSPACED
from wiki_pipeline.vocabulary import Vocabulary

_LETTERS = rf"[^\W{UNSPACED}]+"
_TOKEN = re.compile(rf"[{UNSPACED}]|-?{_LETTERS}(?:(?:[-./:@]+|(?<=\d),(?=\d)){_LETTERS})*|[<>=+%$€£¥≤≥#/?？]|\]\(")
_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")
_SHORT_NOT = re.compile(r"n['’]t\b|(?<=\bcan)not\b")
_INITIALS = re.compile(r"\b(?:[A-Za-z]\.){2,}$")
_MARK_OF_A_CITATION = re.compile(r" ?\[\d+\]|`")
#: Of a sentence that fails, the share of words that a source must hold to stand in for it.
_NEAR = 0.5
_LONGEST = 600

Words = tuple[str, ...]


class Source(NamedTuple):
    text: str
    #: What an "it" that opens the text stands for.
    subject: str = ""


class Checked(NamedTuple):
    text: str
    #: The places of the sources that say it. With a `problem`, that of the one that it fails to reword, if any.
    sources: tuple[int, ...]
    problem: str | None = None


def split(text: str) -> list[str]:
    """Into sentences, of which none ends in the middle of "U.S. law"."""
    found: list[str] = []
    for start, end in sentences(text):
        found.append((f"{found.pop()} " if found and _INITIALS.search(found[-1]) else "") + text[start:end])
    return found


class SentenceCheck:
    def __init__(self, vocabulary: Vocabulary) -> None:
        rules = vocabulary.load("synthesis")["check"]
        self._same = {word: group[0] for group in rules["same"] for word in group}
        self._idle = set(rules["idle"])
        self._limits, self._pronoun = (re.compile(any_of(rules[name])) for name in ("limits", "pronouns"))
        self._joint = re.compile(rf"[,，;；]?\s*{any_of(rules['joints'])}\s*|[,;] |[，；]")
        self._starts, self._stops = (re.compile("|".join(rules[name])) for name in ("starts", "stops"))
        self._shortenings = [(re.compile(pattern), short) for pattern, short in rules["shortenings"]]
        self._forms = lru_cache(maxsize=256)(self._forms_of)

    def read(self, text: str, sources: Sequence[Source]) -> Iterator[Checked]:
        """Each sentence of the text."""
        text = " ".join(_MARK_OF_A_CITATION.sub("", text).split())
        for sentence in dict.fromkeys(split(text)):
            if len(sentence) <= _LONGEST and (found := self._support(sentence, sources)):
                yield Checked(sentence, tuple(dict.fromkeys(found)))
            else:
                yield self._failed(sentence, sources)

    def named(self, source: Source) -> str:
        """With its subject in place of an opening "it", which beside other sentences could mean anything."""
        found = self._pronoun.match(source.text)
        is_pronoun = found and source.subject and found[0] != "IT"
        return source.subject + source.text[found.end() :] if found and is_pronoun else source.text

    def _support(self, sentence: str, sources: Sequence[Source]) -> tuple[int, ...]:
        """A source for each clause. Only a name that opens the sentence, or the one topic, is a clause's "it"."""
        subjects = {source.subject for source in sources}
        opening = max((one for one in subjects if sentence.casefold().startswith(one.casefold())), key=len, default="")
        topic = opening or (subjects.pop() if len(subjects) == 1 else "")
        joints = [(0, 0), *(found.span() for found in self._joint.finditer(sentence)), (len(sentence), len(sentence))]
        reached: dict[int, tuple[int, ...]] = {0: ()}
        for last, (end, _) in enumerate(joints):
            for first in [first for first in reached if first < last]:
                clause = sentence[joints[first][1] : end]
                ways = [clause, *[self._pronoun.sub(lambda _: topic, clause, count=1)] * bool(topic)]
                # "X is a tool, and keeps logs" goes on with its subject, but "X calls Y, which keeps logs" does not.
                if first and (opening or (topic and self._pronoun.match(sentence))):
                    ways.append(f"{topic} {clause}")
                said = {self._words(way.replace(f" ({topic})", "")) for way in ways} | set(map(self._words, ways))
                if holding := [at for at, one in enumerate(sources) if not said.isdisjoint(self._forms(one))]:
                    reached.setdefault(last, (*reached[first], holding[0]))
        return reached.get(len(joints) - 1, ())

    def _forms_of(self, source: Source) -> set[Words]:
        """All that the source still says when it is shortened."""
        whole = split(self.named(source))
        # What a later "it" stands for is lost with the words before it.
        forms = {one for at, one in enumerate(whole) if not (at and self._pronoun.match(one))}
        forms |= {_ASIDE.sub(lambda aside: aside[0] * bool(self._limits.search(aside[0])), one) for one in forms}
        if source.subject:  # "documents in X" are "X documents"
            forms |= {re.sub(rf"^(\w+s) (?:in|on|of) ({re.escape(source.subject)})\b", r"\2 \1", one) for one in forms}
        for pattern, short in self._shortenings:
            forms |= {pattern.sub(short, one, count=1) for one in forms if self._is_plain(pattern.search(one))}
        for one in list(forms):
            later = (cut for cut in self._starts.finditer(one) if not self._pronoun.match(one, cut.end()))
            forms |= {one[cut.end() :] for cut in later if not self._limits.search(one, 0, cut.start())}
        for one in list(forms):
            cuts = (cut.start() for cut in self._stops.finditer(one))
            forms |= {one[:at] for at in cuts if not self._limits.search(one, at) and "," not in one[:at]}
        return set(map(self._words, forms)) - {()}

    def _is_plain(self, found: re.Match[str] | None) -> bool:
        return bool(found and not self._limits.search(found["gone"]))

    def _words(self, text: str) -> Words:
        tokens = _TOKEN.findall(
            re.sub(r"['’]s\b", "", _SHORT_NOT.sub(" not", text.replace("e.g.", "for example"))).casefold()
        )
        kept = (self._same.get(token, token) for token in tokens if token not in self._idle)
        return tuple(words(token)[0] if token.isalpha() else token for token in kept)

    def _failed(self, sentence: str, sources: Sequence[Source]) -> Checked:
        said = self._words(sentence)
        held = [set(self._words(source.text)) for source in sources]
        near = max(range(len(held)), key=lambda at: len(held[at].intersection(said)), default=None)
        is_near = near is not None and len(held[near].intersection(said)) > _NEAR * len(set(said))
        known = set().union(*held, *(self._words(source.subject) for source in sources))
        new = next((token for token in _TOKEN.findall(sentence) if not known.issuperset(self._words(token))), None)
        problem = f"“{new}” is in no source" if new else "it leaves out, moves or mixes its sources' words"
        return Checked(sentence, (near,) if near is not None and is_near else (), problem)
