"""What the finders of gathered claims read, and how they make a claim."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from wiki_pipeline.extract.rules.reading import WORDED
from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.concepts.spots import Spot, find_spots
from wiki_pipeline.link.concepts.terms import Terms
from wiki_pipeline.link.concepts.titles import is_dated
from wiki_pipeline.link.concepts.weighing import Spellings
from wiki_pipeline.link.concepts.words import lexicon_in
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review.outcomes import before_gathering
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.corpus import Claim, Document, Section, Sentence
from wiki_pipeline.store.tableset import Tables, grouped


class Named(NamedTuple):
    #: The key of each concept's spelling that a document has, in whatever sense.
    spellings: dict[str, str]
    #: Where it means them, in reading order.
    spots: list[Spot]


@value(EACH_DOCUMENT)
def named_in(tables: Tables, doc_id: str) -> Named:
    terms, candidates = Terms(tables), tables.get(Spellings, doc_id).keys
    spellings = {written: name_key for written, name_key in candidates.items() if name_key in terms}
    spots = find_spots(tables.where(Sentence, doc_id=doc_id), spellings, lexicon_in(tables))
    return Named(spellings, [spot for spot in spots if terms[spot.key].is_meant(spot.written, spot.form)])


class Corpus:
    """The corpus as seen from one document: that document's own rows, and the terms of them all."""

    def __init__(self, tables: Tables, doc_id: str) -> None:
        self.tables, self.doc_id = tables, doc_id
        self.lexicon, self.terms = lexicon_in(tables), Terms(tables)

    @cached_property
    def document(self) -> Document:
        return self.tables.get(Document, self.doc_id)

    @cached_property
    def sections(self) -> dict[str, Section]:
        return {section.section_id: section for section in self.tables.where(Section, doc_id=self.doc_id)}

    @cached_property
    def sentences(self) -> Sequence[Sentence]:
        return self.tables.where(Sentence, doc_id=self.doc_id)

    @cached_property
    def claims(self) -> list[Claim]:
        """Those that were extracted and stand."""
        return before_gathering(self.tables, self.doc_id)[0]

    @cached_property
    def by_section(self) -> dict[str, list[Claim]]:
        return grouped(self.claims, "section_id")

    @cached_property
    def named(self) -> Named:
        return named_in(self.tables, self.doc_id)

    @cached_property
    def by_concept(self) -> dict[str, list[Spot]]:
        """Where each is named in any of its forms, in reading order."""
        return grouped(self.named.spots, lambda spot: self.terms.concept(spot.key))

    @cached_property
    def by_sentence(self) -> dict[Sentence, list[Spot]]:
        return grouped(self.named.spots, "sentence")

    @cached_property
    def is_occasion(self) -> bool:
        """Whether it tells of one day, such as an incident or a meeting."""
        return is_dated(self.document.title, self.lexicon)

    def subject_of(self, sentence: Sentence) -> str:
        """The name of what its section is about."""
        return self._section_subjects.get(sentence.section_id) or self.document.subject

    def is_at_home(self, spot: Spot) -> bool:
        """Whether its document or section is about the concept, and so stands whole on the concept's page."""
        subjects = self.document.subject, self.subject_of(spot.sentence)
        return self.terms.concept(spot.key) in (self.terms.concept(key(name)) for name in subjects)

    def quote(self, sentence: Sentence) -> str:
        return self.document.text[sentence.char_start : sentence.char_end]

    def claim(
        self, kind: str, subject: str, value: str, sentence: Sentence, qualifiers: Mapping[str, str] | None = None
    ) -> Iterator[Claim]:
        """The claim, unless markup or a line break lies inside its value. Qualifiers must be labels or quoted."""
        quote, fields = self.quote(sentence), dict(qualifiers or {})
        if value in quote:
            yield Claim(
                claim_id=make_id("clm", sentence.section_id, kind, subject, value, fields, quote),
                entity_id="",
                subject=subject,
                kind=kind,
                value=value,
                doc_id=sentence.doc_id,
                section_id=sentence.section_id,
                char_start=sentence.char_start,
                char_end=sentence.char_end,
                quote=quote,
                qualifiers=fields,
                confidence=WORDED,
                gathered=True,
            )

    @cached_property
    def _section_subjects(self) -> dict[str, str]:
        return {claim.section_id: claim.subject for claim in self.claims if claim.kind == Kind.PASSAGE}
