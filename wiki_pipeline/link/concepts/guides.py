"""The titles, headings and steps that name a concept: where to read of it."""

from collections import defaultdict
from collections.abc import Iterator

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.grammar import Part, part_of
from wiki_pipeline.link.concepts.spots import Form, Spot
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Section, Sentence

#: Of one concept, in one language. Headings and reports of one day fill what other titles leave, and then steps.
_MOST_TITLES, _MOST_WITH_HEADINGS, _MOST_WITH_STEPS = 10, 6, 3
_STEP_BYTES = range(20, 160)
#: A longer heading is a step of a procedure.
_LONGEST_HEADING = 80


def find(corpus: Corpus) -> Iterator[Claim]:
    titles = dict.fromkeys(_titles(corpus))
    headings = (row for row in corpus.tables.where(Sentence, place="heading") if _is_a_topic(row, corpus))
    named = {concept: {spot.sentence.doc_id for spot in spots} for concept, spots in corpus.by_concept.items()}
    found: dict[tuple[str, str], dict[str, Spot]] = defaultdict(dict)
    for spot in corpus.terms.scan([*titles, *headings]):
        concept, document = corpus.terms.concept(spot.key), corpus.documents[spot.sentence.doc_id]
        # Capitals in a heading prove nothing, so the running text has to.
        is_meant = document.doc_id in named.get(concept, ()) or Form.LOWER in corpus.terms.by_key[spot.key].forms
        is_own = corpus.is_at_home(spot) or (spot.sentence in titles and key(document.subject) in corpus.terms.by_key)
        if is_meant and not is_own and not document.is_retired:
            found[concept, document.language].setdefault(document.doc_id, spot)
    for concept, spots_of_concept in corpus.by_concept.items():
        for spot in (spot for spot in spots_of_concept if _is_a_step(spot, corpus)):
            document = corpus.documents[spot.sentence.doc_id]
            if len(known := found[concept, document.language]) < _MOST_WITH_STEPS:
                known.setdefault(document.doc_id, spot)
    for spots in found.values():
        lasting = {
            spot.sentence
            for doc_id, spot in spots.items()
            if spot.sentence in titles and doc_id not in corpus.occasions
        }
        ranked = sorted(spots.values(), key=lambda spot: (spot.sentence not in lasting, len(spot.sentence.words)))
        for number, spot in enumerate(ranked):
            if number < (_MOST_TITLES if spot.sentence in lasting else _MOST_WITH_HEADINGS):
                place = "section" if spot.sentence.place == "heading" else "step"
                labels = {"of": "document" if spot.sentence in titles else place}
                yield from corpus.claim(Kind.GUIDE, spot.written, corpus.quote(spot.sentence), spot.sentence, labels)


def _is_a_step(spot: Spot, corpus: Corpus) -> bool:
    """A step says little alone, but it shows which procedures need the thing."""
    words, doc_id, lexicon = spot.sentence.words, spot.sentence.doc_id, corpus.lexicon
    if spot.sentence.place not in ("step", "item") or len(words.encode()) not in _STEP_BYTES:
        return False
    if doc_id in corpus.occasions or corpus.documents[doc_id].is_retired or corpus.is_at_home(spot):
        return False
    return lexicon.opens("procedures.verbs", words) and part_of(spot, lexicon) is not Part.ASIDE


def _is_a_topic(heading: Sentence, corpus: Corpus) -> bool:
    is_title = heading.words.replace("`", "") == corpus.documents[heading.doc_id].title
    return not is_title and len(heading.words) <= _LONGEST_HEADING


def _titles(corpus: Corpus) -> Iterator[Sentence]:
    """Those that their documents hold, in front matter or a heading, and that can therefore be cited."""
    for document in corpus.documents.values():
        start = document.text.find(document.title) if document.kind == "prose" and document.title else -1
        end = start + len(document.title)
        for section in corpus.tables.where(Section, doc_id=document.doc_id)[:2] if start >= 0 else ():
            if section.char_start <= start and end <= section.char_end:
                yield Sentence(document.doc_id, section.section_id, "heading", start, end, document.title)
