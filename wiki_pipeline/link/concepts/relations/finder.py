"""From the clauses of each sentence to claims."""

from collections.abc import Iterator
from functools import lru_cache

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.relations import ends
from wiki_pipeline.link.concepts.relations.clauses import IT, WE
from wiki_pipeline.link.concepts.relations.reading import Reader
from wiki_pipeline.link.concepts.spots import Spot
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Section, Sentence

_LONGEST = 400


def find(corpus: Corpus) -> Iterator[Claim]:
    reader, speaker = _reader(corpus.lexicon), ends.speaker(corpus)
    rows = corpus.tables.rows(Sentence)
    previous = dict(zip(rows[1:], rows, strict=False))
    sentences = [
        sentence
        for sentence in rows
        if sentence.place != "heading" and len(sentence.words) <= _LONGEST and reader.may_state(sentence.words)
    ]
    others = ends.other_names(corpus, sentences)
    for sentence in sentences:
        spots = [*corpus.by_sentence.get(sentence, ()), *others.get(sentence, ())]
        if not spots or (len(spots) == 1 and not reader.has_pronoun(sentence.words)):
            continue
        masked = ends.masked(sentence, spots)
        headings = corpus.tables.get(Section, sentence.section_id).heading_path
        is_settled = not corpus.documents[sentence.doc_id].is_retired and any(
            corpus.lexicon.lists("relations.prose.decisions", heading) for heading in headings[-1:]
        )
        for subject_name, predicate, object_name in dict.fromkeys(reader.read(masked.text, is_settled)):
            subject, object_ = (
                speaker
                if name == WE
                else _antecedent(sentence, previous.get(sentence), corpus)
                if name == IT
                else masked.spot(name)
                for name in (subject_name, object_name)
            )
            if subject and object_ and _are_two_things(subject, object_, corpus) and not _is_supposed(sentence, corpus):
                name = subject.written if subject_name != WE else corpus.terms.by_key[subject.key].name
                yield from corpus.claim(Kind.RELATION, name, object_.written, sentence, {"predicate": predicate})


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


def _is_supposed(sentence: Sentence, corpus: Corpus) -> bool:
    """Whether its section tells of an example, the past or a plan."""
    return any(
        corpus.lexicon.occurs(words, heading)
        for heading in corpus.tables.get(Section, sentence.section_id).heading_path
        for words in ("parameters.examples", "relations.sentence.other_times")
    )
