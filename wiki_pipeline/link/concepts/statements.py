"""The best of what other documents say of each concept, and the sentences among them that define it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from wiki_pipeline.link.concepts import definitions, grammar
from wiki_pipeline.link.concepts.copies import is_like, near_copies
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.spots import Form, Spot
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Sentence

#: A page takes sentences in which the name plays this part until it has so many lines.
_LINES = {Part.SUBJECT: 12, Part.TOOL: 10, Part.PLACE: 8}
_LINES_OF_A_DOCUMENT, _COPIES, _RETIRED_LINES = 2, 3, 5
#: Past the best so many, no sentence of a much-named concept could reach its page.
_CONSIDERED = 60
# A paragraph's first sentence has nothing to lean on.
_AFTER_A_SENTENCE = re.compile(r"[^\d][.!?。！？] ?\n? *\Z")
_PLAIN_LENGTH, _LONG, _CROWD = 110, 170, 3


class _Said(NamedTuple):
    spot: Spot
    part: Part


def find(corpus: Corpus) -> Iterator[Claim]:
    @cache
    def stands_alone(sentence: Sentence) -> bool:
        return grammar.stands_alone(sentence, corpus.quote(sentence), corpus.lexicon)

    for spots in corpus.by_concept.values():
        said: dict[Sentence, _Said] = {}
        for spot in spots:
            if grammar.heads_an_entry(spot, corpus.quote(spot.sentence), corpus.lexicon):
                said[spot.sentence] = _Said(spot, Part.SUBJECT)
            elif spot.sentence not in said and stands_alone(spot.sentence):
                said[spot.sentence] = _Said(spot, grammar.part_of(spot, corpus.lexicon))
        by_standing: dict[tuple[str, bool], list[_Said]] = {}
        for spot, part in said.values():
            if part is Part.ASIDE or grammar.leans_on_a_pronoun(spot, part, corpus.lexicon):
                continue
            document = corpus.documents[spot.sentence.doc_id]
            if definitions.defines(spot, corpus) and document.doc_id not in corpus.occasions:
                yield from corpus.claim(Kind.DEFINITION, spot.written, corpus.quote(spot.sentence), spot.sentence)
            elif not corpus.is_at_home(spot) and not _is_in_passing(spot, part, corpus):
                by_standing.setdefault((document.language, document.is_retired), []).append(_Said(spot, part))
        for (_, is_retired), found in by_standing.items():
            for line in _chosen(found, corpus)[: _RETIRED_LINES if is_retired else None]:
                topic = _topic(line[0].spot.sentence.words, corpus)
                for spot, part in line:
                    quote, labels = corpus.quote(spot.sentence), {"topic": topic, "part": part.name.lower()}
                    yield from corpus.claim(Kind.STATEMENT, spot.written, quote, spot.sentence, labels)


def _is_in_passing(spot: Spot, part: Part, corpus: Corpus) -> bool:
    """A report of one day tells nothing lasting. A sentence with another subject must be short and general."""
    words = spot.sentence.words
    if spot.sentence.doc_id in corpus.occasions or part not in _LINES:
        return True
    if part is Part.SUBJECT:
        return False
    is_crowded = len({corpus.terms.concept(other.key) for other in corpus.by_sentence[spot.sentence]}) > _CROWD
    # A command, or a check on a list, is about its task.
    is_chore = words[-1].isalnum() or (" " in words[spot.start : spot.end] and spot.form is Form.CODE)
    is_past = corpus.lexicon.occurs("concepts.statements.past", words)
    return is_crowded or is_chore or is_past or len(words.encode()) > _LONG


def part_in(claim: Claim) -> Part:
    """The part that a claim's subject plays in it."""
    return Part.__members__.get(claim.qualifiers.get("part", "").upper(), Part.SUBJECT)


def _chosen(found: list[_Said], corpus: Corpus) -> list[list[_Said]]:
    """Each line is a sentence and its near copies. Every document has one turn before any has a second."""

    def merit(said: _Said) -> tuple[Part, bool, bool, int, int]:
        sentence = said.spot.sentence
        others = len({spot.key for spot in corpus.by_sentence[sentence]}) - 1
        before = corpus.documents[sentence.doc_id].text[max(0, sentence.char_start - 4) : sentence.char_start]
        is_particular = corpus.lexicon.occurs("concepts.statements.particular", sentence.words)
        return (
            said.part,
            is_particular,
            bool(_AFTER_A_SENTENCE.search(before)),
            min(others, 3),
            abs(len(sentence.words) - _PLAIN_LENGTH),
        )

    groups = near_copies(sorted(found, key=merit)[:_CONSIDERED], lambda said: said.spot.sentence.words)
    lines: dict[int, list[_Said]] = {}
    taken: Counter[str] = Counter()
    for turn in range(_LINES_OF_A_DOCUMENT):
        for number, group in enumerate(groups):
            best = group[0]
            if number in lines or taken[best.spot.sentence.doc_id] != turn or len(lines) >= _LINES[best.part]:
                continue
            if not any(is_like(best.spot.sentence.words, line[0].spot.sentence.words) for line in lines.values()):
                by_document = {said.spot.sentence.doc_id: said for said in reversed(group)}
                lines[number] = [said for said in group if said in by_document.values()][:_COPIES]
                taken[best.spot.sentence.doc_id] += 1
    return [lines[number] for number in sorted(lines)]


def _topic(words: str, corpus: Corpus) -> str:
    topics = corpus.lexicon.entry("concepts.topics")
    return next((topic for topic in topics if corpus.lexicon.occurs(f"concepts.topics.{topic}", words)), "general")
