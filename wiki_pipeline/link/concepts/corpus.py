"""What the finders of gathered claims read, and how they make a claim."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.reading import WORDED
from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.concepts.spots import Spot
from wiki_pipeline.link.concepts.terms import Terms
from wiki_pipeline.link.concepts.titles import is_dated
from wiki_pipeline.link.names import key
from wiki_pipeline.link.readings import Readings
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document, Sentence
from wiki_pipeline.store.tableset import Tables


class Corpus:
    """`tables` has the documents, their sentences, the extracted claims that stand, decisions and readings."""

    def __init__(self, tables: Tables, lexicon: Lexicon) -> None:
        self.tables, self.lexicon = tables, lexicon
        self.readings = Readings(tables, lexicon)
        self.terms = Terms(tables, self.readings)
        self.documents = {document.doc_id: document for document in tables.rows(Document)}

    @cached_property
    def named(self) -> dict[str, dict[str, None]]:
        """The concepts that each document names, in their usual spelling."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for spot in self.terms.spots:
            found[spot.sentence.doc_id][self.terms.by_key[spot.key].name] = None
        return found

    @cached_property
    def by_concept(self) -> dict[str, list[Spot]]:
        """Where each is named in any of its forms, in reading order."""
        found = defaultdict(list)
        for spot in self.terms.spots:
            found[self.terms.concept(spot.key)].append(spot)
        return found

    @cached_property
    def by_sentence(self) -> dict[Sentence, list[Spot]]:
        found = defaultdict(list)
        for spot in self.terms.spots:
            found[spot.sentence].append(spot)
        return found

    @cached_property
    def occasions(self) -> set[str]:
        """The documents that tell of one day, such as an incident or a meeting."""
        return {doc_id for doc_id, document in self.documents.items() if is_dated(document.title, self.lexicon)}

    def subject_of(self, sentence: Sentence) -> str:
        """The name of what its section is about."""
        return self._section_subjects.get(sentence.section_id) or self.documents[sentence.doc_id].subject

    def is_at_home(self, spot: Spot) -> bool:
        """Whether its document or section is about the concept, and so stands whole on the concept's page."""
        subjects = self.documents[spot.sentence.doc_id].subject, self.subject_of(spot.sentence)
        return self.terms.concept(spot.key) in (self.terms.concept(key(name)) for name in subjects)

    def quote(self, sentence: Sentence) -> str:
        return self.documents[sentence.doc_id].text[sentence.char_start : sentence.char_end]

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
        return {claim.section_id: claim.subject for claim in self.tables.where(Claim, kind=Kind.PASSAGE)}
