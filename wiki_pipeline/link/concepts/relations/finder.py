"""From the clauses of each sentence to claims."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.relations import ends
from wiki_pipeline.link.concepts.relations.clauses import IT, WE
from wiki_pipeline.link.concepts.relations.reading import Reader, Triple
from wiki_pipeline.link.concepts.spots import Spot
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Section, Sentence

_LONGEST = 400


def find(corpus: Corpus) -> Iterator[Claim]:
    speaker, rows = ends.speaker(corpus), corpus.tables.rows(Sentence)
    stating = compress(range(len(rows)), corpus.readings.each(_may_state, zip(rows)))
    previous = {rows[number]: rows[number - 1] if number else None for number in stating}
    others = ends.other_names(corpus, list(previous))
    calls = [
        (sentence, spots, _is_settled(sentence, corpus))
        for sentence in previous
        if (spots := [*corpus.by_sentence.get(sentence, ()), *others.get(sentence, ())])
    ]
    for (sentence, spots, _), triples in zip(calls, corpus.readings.each(_triples, calls), strict=True):
        if triples:
            yield from _claims(sentence, spots, triples, previous[sentence], speaker, corpus)


def _may_state(lexicon: Lexicon, sentence: Sentence) -> bool:
    words = sentence.words
    return sentence.place != "heading" and len(words) <= _LONGEST and _reader(lexicon).may_state(words)


def _is_settled(sentence: Sentence, corpus: Corpus) -> bool:
    """Whether it records a decision that stands."""
    headings = corpus.tables.get(Section, sentence.section_id).heading_path
    is_decision = bool(headings) and corpus.lexicon.lists("relations.prose.decisions", headings[-1])
    return is_decision and not corpus.documents[sentence.doc_id].is_retired


def _triples(lexicon: Lexicon, sentence: Sentence, spots: list[Spot], is_settled: bool) -> list[Triple]:
    reader = _reader(lexicon)
    if len(spots) == 1 and not reader.has_pronoun(sentence.words):
        return []
    return list(dict.fromkeys(reader.read(ends.masked(sentence, spots).text, is_settled)))


def _claims(
    sentence: Sentence,
    spots: list[Spot],
    triples: list[Triple],
    before: Sentence | None,
    speaker: Spot | None,
    corpus: Corpus,
) -> Iterator[Claim]:
    lexicon, headings = corpus.lexicon, corpus.tables.get(Section, sentence.section_id).heading_path
    masked = ends.masked(sentence, spots)
    for name, predicate, other in triples:
        subject = speaker if name == WE else _antecedent(sentence, before, corpus) if name == IT else masked.spot(name)
        object_ = masked.spot(other)
        if subject and _are_two_things(subject, object_, corpus) and not _is_supposed(headings, lexicon):
            written = corpus.terms.by_key[subject.key].name if name == WE else subject.written
            yield from corpus.claim(Kind.RELATION, written, object_.written, sentence, {"predicate": predicate})


@lru_cache(maxsize=8)
def _reader(lexicon: Lexicon) -> Reader:
    return Reader(lexicon)


def _antecedent(sentence: Sentence, previous: Sentence | None, corpus: Corpus) -> Spot | None:
    """What "it" means: the subject of the sentence just before, in the same paragraph."""
    if not previous or previous.section_id != sentence.section_id or sentence.char_start - previous.char_end > 1:
        return None
    masked = ends.masked(previous, corpus.by_sentence.get(previous, ()))
    name = _reader(corpus.lexicon).topic(masked.text)
    return masked.spot(name) if name else None


def _are_two_things(subject: Spot, object_: Spot, corpus: Corpus) -> bool:
    """One of them a concept, and neither a mere part of the other's name."""
    terms = corpus.terms
    if subject.key not in terms.by_key and object_.key not in terms.by_key:
        return False
    is_same = terms.concept(subject.key) == terms.concept(object_.key)
    first, second = (set(spot.written.casefold().split()) for spot in (subject, object_))
    return not (is_same or first <= second or second <= first)


def _is_supposed(headings: Sequence[str], lexicon: Lexicon) -> bool:
    """Whether the section tells of an example, the past or a plan."""
    lists = ("parameters.examples", "relations.sentence.other_times")
    return any(lexicon.occurs(one, heading) for heading in headings for one in lists)
