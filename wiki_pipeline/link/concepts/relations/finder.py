"""From the clauses of each sentence to claims."""

from collections.abc import Iterator, Sequence

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.relations import ends
from wiki_pipeline.link.concepts.relations.clauses import IT, WE
from wiki_pipeline.link.concepts.relations.reading import Reader
from wiki_pipeline.link.concepts.spots import Spot
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Sentence

_LONGEST = 400


def find(corpus: Corpus) -> Iterator[Claim]:
    reader, rows = Reader(corpus.lexicon), corpus.sentences
    previous = {
        sentence: before
        for before, sentence in zip([None, *rows], rows, strict=False)
        if sentence.place != "heading" and len(sentence.words) <= _LONGEST and reader.may_state(sentence.words)
    }
    others = ends.other_names(corpus, list(previous)) if previous else {}
    for sentence, before in previous.items():
        spots = [*corpus.by_sentence.get(sentence, ()), *others.get(sentence, ())]
        if len(spots) > 1 or (spots and reader.has_pronoun(sentence.words)):
            yield from _claims(sentence, spots, before, corpus)


def _is_settled(sentence: Sentence, corpus: Corpus) -> bool:
    """Whether it records a decision that stands."""
    headings = corpus.sections[sentence.section_id].heading_path
    is_decision = bool(headings) and corpus.lexicon.lists("relations.prose.decisions", headings[-1])
    return is_decision and not corpus.document.is_retired


def _claims(sentence: Sentence, spots: list[Spot], before: Sentence | None, corpus: Corpus) -> Iterator[Claim]:
    lexicon, headings = corpus.lexicon, corpus.sections[sentence.section_id].heading_path
    masked = ends.masked(sentence, spots)
    for name, predicate, other in dict.fromkeys(Reader(lexicon).read(masked.text, _is_settled(sentence, corpus))):
        if name == WE:
            subject = ends.speaker(corpus.tables)
        else:
            subject = _antecedent(sentence, before, corpus) if name == IT else masked.spot(name)
        object_ = masked.spot(other)
        if subject and _are_two_things(subject, object_, corpus) and not _is_supposed(headings, lexicon):
            written = corpus.terms[subject.key].name if name == WE else subject.written
            yield from corpus.claim(Kind.RELATION, written, object_.written, sentence, {"predicate": predicate})


def _antecedent(sentence: Sentence, previous: Sentence | None, corpus: Corpus) -> Spot | None:
    """What "it" means: the subject of the sentence just before, in the same paragraph."""
    if not previous or previous.section_id != sentence.section_id or sentence.char_start - previous.char_end > 1:
        return None
    masked = ends.masked(previous, corpus.by_sentence.get(previous, ()))
    name = Reader(corpus.lexicon).topic(masked.text)
    return masked.spot(name) if name else None


def _are_two_things(subject: Spot, object_: Spot, corpus: Corpus) -> bool:
    """One of them a concept, and neither a mere part of the other's name."""
    terms = corpus.terms
    if subject.key not in terms and object_.key not in terms:
        return False
    is_same = terms.concept(subject.key) == terms.concept(object_.key)
    first, second = (set(spot.written.casefold().split()) for spot in (subject, object_))
    return not (is_same or first <= second or second <= first)


def _is_supposed(headings: Sequence[str], lexicon: Lexicon) -> bool:
    """Whether the section tells of an example, the past or a plan."""
    lists = ("parameters.examples", "relations.sentence.other_times")
    return any(lexicon.occurs(one, heading) for heading in headings for one in lists)
