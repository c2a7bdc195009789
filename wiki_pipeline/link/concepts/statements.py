"""The best of what other documents say of each concept, and the sentences among them that define it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.link.concepts import definitions, grammar
from wiki_pipeline.link.concepts.copies import is_like, near_copies
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.spots import Form, Spot
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Sentence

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


class _Said(NamedTuple):
    spot: Spot
    part: Part


def find(corpus: Corpus) -> Iterator[Claim]:
    for spots in corpus.by_concept.values():
        defining = definitions.among(spots, corpus)
        for sentence, spot in defining.items():
            yield from corpus.claim(Kind.DEFINITION, spot.written, corpus.quote(sentence), sentence)
        by_standing: dict[tuple[str, bool], dict[Sentence, _Said]] = defaultdict(dict)
        for spot in spots:
            if spot.sentence not in defining and (part := part_if_said(spot, corpus)) is not None:
                document = corpus.documents[spot.sentence.doc_id]
                by_standing[document.language, document.is_retired].setdefault(spot.sentence, _Said(spot, part))
        for (_, is_retired), found in by_standing.items():
            for line in _chosen(list(found.values()), corpus)[: _RETIRED_LINES if is_retired else None]:
                topic = _topic(line[0], corpus)
                for spot, part in line:
                    quote, labels = corpus.quote(spot.sentence), {"topic": topic, "part": part.name.lower()}
                    yield from corpus.claim(Kind.STATEMENT, spot.written, quote, spot.sentence, labels)


def part_if_said(spot: Spot, corpus: Corpus) -> Part | None:
    """The name's part in a sentence that can stand on its page. A report of one day tells nothing lasting."""
    sentence, lexicon = spot.sentence, corpus.lexicon
    if sentence.doc_id in corpus.occasions or corpus.is_at_home(spot):
        return None
    if grammar.heads_an_entry(spot, corpus.quote(sentence), lexicon):
        return Part.SUBJECT
    # People who write of a thing write its name properly.
    is_sloppy = spot.written.isalpha() and spot.written.islower() and corpus.terms.by_key[spot.key].name.istitle()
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


def _topic(said: _Said, corpus: Corpus) -> str:
    """What a thing is for goes first, whatever its words."""
    words = said.spot.sentence.words
    topics = () if said.part is Part.PURPOSE else corpus.lexicon.entry("concepts.topics")
    return next((topic for topic in topics if corpus.lexicon.occurs(f"concepts.topics.{topic}", words)), "general")
