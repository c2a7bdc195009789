"""The best of what other documents say of each concept, and the sentences among them that define it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts import definitions, grammar
from wiki_pipeline.link.concepts.copies import is_like, near_copies
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.spots import Form, Spot
from wiki_pipeline.link.concepts.words import lexicon_in
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim, Sentence
from wiki_pipeline.store.tableset import Tables

#: A page takes sentences in which the name plays this part until it has so many lines.
_LINES = {Part.PURPOSE: 12, Part.SUBJECT: 12, Part.TOOL: 10, Part.PLACE: 8}
_LINES_OF_A_DOCUMENT, _COPIES, _RETIRED_LINES = 2, 3, 5
#: Past the best so many, no sentence of a much-named concept could reach its page.
_CONSIDERED = 60
# A paragraph's first sentence has nothing to lean on.
_AFTER_A_SENTENCE = re.compile(r"[^\d][.!?。！？] ?\n? *\Z")
_YEAR = re.compile(r"\s(?:19|20)\d\d\b|\d{4} ?年")
_PLAIN_LENGTH, _CROWD = 110, 3
_LONGEST = {Part.TOOL: 170, Part.PLACE: 120}


class _Place(NamedTuple):
    """Of a spot, by its numbers among those of its concept in its document, which most edits leave as they are."""

    doc_id: str
    sentence: int
    spot: int


class _Said(NamedTuple):
    place: _Place
    part: Part
    words: str
    merit: tuple[bool, bool, int, int]


class Saying(Interim):
    """What one document could give to a concept's page."""

    concept: str
    doc_id: str
    language: str
    is_retired: bool
    is_at_home: bool
    defining: list[_Place]
    describing: list[_Place]
    said: list[_Said]


class _Chosen(Interim):
    doc_id: str
    concept: str
    spot: int
    kind: str
    labels: dict[str, str]


def find(corpus: Corpus) -> Iterator[Claim]:
    for row in corpus.tables.where(_Chosen, doc_id=corpus.doc_id):
        spot = corpus.by_concept[row.concept][row.spot]
        yield from corpus.claim(row.kind, spot.written, corpus.quote(spot.sentence), spot.sentence, row.labels)


@per_document(Saying)
def sayings(tables: Tables, doc_id: str) -> Iterator[Saying]:
    """A report of one day tells nothing lasting."""
    corpus = Corpus(tables, doc_id)
    for concept, spots in () if corpus.is_occasion else corpus.by_concept.items():
        first: dict[Sentence, int] = {}
        placed = {_Place(doc_id, first.setdefault(one.sentence, at), at): one for at, one in enumerate(spots)}
        parts = {place: part for place, one in placed.items() if (part := _part_if_said(one, corpus)) is not None}
        found = (
            any(map(corpus.is_at_home, spots)),
            [place for place, spot in placed.items() if definitions.defines(spot, corpus)],
            [place for place, spot in placed.items() if definitions.describes(spot, corpus)],
            [_Said(at, part, placed[at].sentence.words, _merit(placed[at], corpus)) for at, part in parts.items()],
        )
        if any(found):
            yield Saying(concept, doc_id, corpus.document.language, corpus.document.is_retired, *found)


@step((Saying, "concept"), _Chosen)
def chosen(tables: Tables, concept: str) -> Iterator[_Chosen]:
    """A sentence that defines it in passing counts if no current sentence does so outright."""
    rows = tables.where(Saying, concept=concept)
    places = [place for row in rows for place in row.defining]
    if not any(row.is_at_home or (row.defining and not row.is_retired) for row in rows):
        places += [place for row in rows for place in row.describing]
    defining = {place[:2]: place for place in places}
    yield from (_Chosen(place.doc_id, concept, place.spot, Kind.DEFINITION, {}) for place in defining.values())
    by_standing: dict[tuple[str, bool], dict[object, _Said]] = defaultdict(dict)
    for row in rows:
        for said in (said for said in row.said if said.place[:2] not in defining):
            by_standing[row.language, row.is_retired].setdefault(said.place[:2], said)
    for (_, is_retired), found in by_standing.items():
        for line in _lines(list(found.values()))[: _RETIRED_LINES if is_retired else None]:
            topic = _topic(line[0], lexicon_in(tables))
            for place, part, *_ in line:
                yield _Chosen(
                    place.doc_id, concept, place.spot, Kind.STATEMENT, {"topic": topic, "part": part.name.lower()}
                )


def _part_if_said(spot: Spot, corpus: Corpus) -> Part | None:
    """The name's part in a sentence that can stand on its page."""
    sentence, lexicon = spot.sentence, corpus.lexicon
    if corpus.is_at_home(spot):
        return None
    if grammar.heads_an_entry(spot, corpus.quote(sentence), lexicon):
        return Part.SUBJECT
    # People who write of a thing write its name properly.
    is_sloppy = spot.written.isalpha() and spot.written.islower() and corpus.terms[spot.key].name.istitle()
    if is_sloppy and spot.start:
        return None
    part = grammar.part_of(spot, lexicon)
    if part not in _LINES or not grammar.stands_alone(spot, corpus.quote(sentence), lexicon):
        return None
    if grammar.leans_on_a_pronoun(spot, part, lexicon) or grammar.sets_a_scene(sentence.words, lexicon):
        return None
    return None if part > Part.SUBJECT and _is_in_passing(spot, part, corpus) else part


def _is_in_passing(spot: Spot, part: Part, corpus: Corpus) -> bool:
    """A sentence with another subject must be short and general."""
    words, lexicon = spot.sentence.words, corpus.lexicon
    is_crowded = len({corpus.terms.concept(other.key) for other in corpus.by_sentence[spot.sentence]}) > _CROWD
    # A command, a step, or a check on a list, is about its task.
    is_command = " " in words[spot.start : spot.end] and spot.form is Form.CODE
    is_chore = is_command or words[-1].isalnum() or spot.sentence.place == "step"
    is_particular = lexicon.occurs("concepts.statements.past", words) or not grammar.is_general(spot, lexicon)
    is_in_a_side_clause = lexicon.occurs("concepts.statements.subordinators", words[: spot.start])
    return is_crowded or is_in_a_side_clause or is_chore or is_particular or len(words.encode()) > _LONGEST[part]


def precedence(claim: Claim) -> tuple[bool, Part]:
    """What a thing did in some year follows what it does. Else by the part that the claim's subject plays in it."""
    part = Part.__members__.get(claim.qualifiers.get("part", "").upper(), Part.SUBJECT)
    return bool(_YEAR.search(claim.value)), part


def _merit(spot: Spot, corpus: Corpus) -> tuple[bool, bool, int, int]:
    sentence = spot.sentence
    others = len({other.key for other in corpus.by_sentence[sentence]}) - 1
    before = corpus.document.text[max(0, sentence.char_start - 4) : sentence.char_start]
    is_particular = corpus.lexicon.occurs("concepts.statements.particular", sentence.words)
    return (
        is_particular,
        bool(_AFTER_A_SENTENCE.search(before)),
        min(others, 3),
        abs(len(sentence.words) - _PLAIN_LENGTH),
    )


def _lines(found: list[_Said]) -> list[list[_Said]]:
    """Each line is a sentence and its near copies. Every document has one turn before any has a second."""
    groups = near_copies(sorted(found, key=lambda said: (said.part, said.merit))[:_CONSIDERED], lambda said: said.words)
    lines: dict[int, list[_Said]] = {}
    taken: Counter[str] = Counter()
    for turn in range(_LINES_OF_A_DOCUMENT):
        for number, group in enumerate(groups):
            best = group[0]
            if number in lines or taken[best.place.doc_id] != turn or len(lines) >= _LINES[best.part]:
                continue
            if not any(is_like(best.words, line[0].words) for line in lines.values()):
                by_document = {said.place.doc_id: said for said in reversed(group)}
                lines[number] = [said for said in group if said in by_document.values()][:_COPIES]
                taken[best.place.doc_id] += 1
    return [lines[number] for number in sorted(lines)]


def _topic(said: _Said, lexicon: Lexicon) -> str:
    """What a thing is for goes first, whatever its words."""
    topics = () if said.part is Part.PURPOSE else lexicon.entry("concepts.topics")
    return next((topic for topic in topics if lexicon.occurs(f"concepts.topics.{topic}", said.words)), "general")
