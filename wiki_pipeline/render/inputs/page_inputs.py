"""Everything that one entity's page is rendered from, and so everything that its fingerprint covers."""

from collections import defaultdict
from operator import attrgetter

from msgspec import Struct

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.link.review.lines import OUTDATED, mark_of
from wiki_pipeline.records import overlap
from wiki_pipeline.render.inputs.catalogue import Catalogue, PageRef
from wiki_pipeline.render.inputs.categories import Categories
from wiki_pipeline.render.inputs.facts import disputes
from wiki_pipeline.render.inputs.folders import Folders
from wiki_pipeline.render.inputs.neighbours import Edge, Named, Neighbours
from wiki_pipeline.render.inputs.standing import known_date
from wiki_pipeline.render.inputs.surroundings import Concepts, Surroundings
from wiki_pipeline.render.parts.disputes import Dispute, by_entity
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.store.tableset import Tables

#: Of backlinks, and of the edges of each type, a page lists this many and counts the rest.
MOST_LISTED = 100

_CONTENT = attrgetter("subject", "kind", "value", "qualifiers", "extractor", "gathered", "char_start", "char_end")
_ABOUT = attrgetter(
    "source", "path", "title", "language", "status", "manual_version", "url", "author", "tags", "front_matter"
)


class Source(Struct):
    """A document and what it says about the entity."""

    document: Document
    claims: list[Claim]
    #: Whether the document as a whole is about the entity.
    own: bool
    #: Its own page, and the pages of the other things that it names, by name.
    page: PageRef | None
    named: dict[str, Named]
    #: What it said that people have rejected or corrected.
    withdrawn: list[Claim]
    #: The copies of its pictures, by the path that it points to.
    images: dict[str, str]


class Sentence(Struct):
    """Of a model's summary."""

    text: str
    model: str
    claims: list[Claim]


class PageInputs(Struct):
    entity: Entity
    page: PageRef
    translations: list[PageRef]
    #: The listing of the folder that its document lies in, if there is one.
    folder: PageRef | None
    categories: list[PageRef]
    sources: list[Source]
    edges: list[Edge]
    #: How many edges of a predicate and direction were left out.
    more_edges: dict[tuple[str, bool], int]
    backlinks: list[PageRef]
    more_backlinks: int
    summary: list[Sentence]
    disputes: list[Dispute]
    surroundings: Surroundings

    @property
    def is_asset(self) -> bool:
        return any(source.document.kind != "prose" for source in self.sources)

    def images(self, document: Document) -> dict[str, str]:
        return next((source.images for source in self.sources if source.document is document), {})


def gather(tables: Tables, entity_id: str, language: str | None) -> PageInputs:
    catalogue, neighbours = tables.memo(Catalogue), tables.memo(Neighbours)
    entity = catalogue.entities[entity_id]
    page = catalogue.page(entity_id, language) or PageRef(entity.name, "en/page.md", language or "en")
    edges, more_edges = neighbours.edges(entity_id, page.language, MOST_LISTED)
    backlinks = neighbours.backlinks(entity_id, page.language)
    return PageInputs(
        entity,
        page,
        [other for other in catalogue.pages.get(entity_id, {}).values() if other != page],
        tables.memo(Folders).of(entity_id, page.language),
        tables.memo(Categories).of(entity_id, page.language),
        _sources(tables, entity_id, page.language),
        edges,
        more_edges,
        backlinks[:MOST_LISTED],
        max(0, len(backlinks) - MOST_LISTED),
        summary(tables, entity_id, page.language),
        tables.memo(by_entity).get(entity_id, []),
        tables.memo(Concepts).around(entity_id, page.language),
    )


def summary(tables: Tables, target_id: str, language: str) -> list[Sentence]:
    """The sentences whose claims all still stand."""
    sentences = []
    for row in tables.where(Summary, target_id=target_id):
        claims = [claim for key in row.claim_ids if (claim := tables.one(Claim, claim_id=key))]
        if row.language == language and len(claims) == len(row.claim_ids):
            sentences.append(Sentence(row.sentence, row.model, claims))
    return sentences


def inputs_stamp(tables: Tables, inputs: PageInputs) -> str:
    """It holds no ids, so the same content has the same stamp whatever its history."""
    disputed = tables.memo(disputes)
    sources = [
        (
            _claims_stamp(tables, source.document, source.claims),
            [number for number, claim in enumerate(source.claims) if claim.claim_id in disputed],
            list(map(_CONTENT, source.withdrawn)),
            source.own,
            source.page,
            source.named,
            source.images,
        )
        for source in inputs.sources
    ]
    edges = [
        (edge.predicate, edge.outgoing, edge.name, edge.page, edge.through, edge.disputed, edge.by_hand)
        for edge in inputs.edges
    ]
    return fingerprint(
        inputs.surroundings,
        (inputs.entity.name, inputs.entity.aliases, inputs.page, inputs.translations, inputs.folder),
        (inputs.categories, inputs.backlinks, inputs.more_backlinks, list(inputs.more_edges.items())),
        sources,
        edges,
        [len(edge.claims) for edge in inputs.edges],
        cited_stamp(tables, [claim for edge in inputs.edges for claim in edge.claims]),
        summary_stamp(tables, inputs.summary),
        [(dispute.about, cited_stamp(tables, dispute.claims)) for dispute in inputs.disputes],
    )


def summary_stamp(tables: Tables, sentences: list[Sentence]) -> object:
    return [(sentence.text, sentence.model, cited_stamp(tables, sentence.claims)) for sentence in sentences]


def cited_stamp(tables: Tables, claims: list[Claim]) -> object:
    documents = tables.memo(Catalogue).documents
    return [_claims_stamp(tables, documents[claim.doc_id], [claim]) for claim in claims]


def _claims_stamp(tables: Tables, document: Document, claims: list[Claim]) -> object:
    about = tables.memo(_DocumentStamps).of(document)
    if document.kind == "prose":
        return about, list(map(_CONTENT, claims))
    # One such file holds thousands of subjects, and an edit to one must not touch the others' pages.
    return about, [
        (_CONTENT(claim)[:-2], claim.quote, tables.get(Section, claim.section_id).heading_path) for claim in claims
    ]


class _DocumentStamps:
    def __init__(self, tables: Tables) -> None:
        self._known: dict[str, str] = {}

    def of(self, document: Document) -> str:
        if document.doc_id not in self._known:
            self._known[document.doc_id] = fingerprint(
                _ABOUT(document), known_date(document), document.kind == "prose" and document.text
            )
        return self._known[document.doc_id]


def _withdrawn(tables: Tables, doc_id: str) -> list[Claim]:
    """An outdated line stays on its page, so what fell with it must not take it away."""
    rows = tables.where(WithdrawnClaim, doc_id=doc_id)
    outdated = [row for row in rows if mark_of(row) == OUTDATED]
    return [row for row in rows if mark_of(row) or not any(overlap(row, line) for line in outdated)]


def _sources(tables: Tables, entity_id: str, language: str) -> list[Source]:
    catalogue, neighbours = tables.memo(Catalogue), tables.memo(Neighbours)
    by_document: dict[str, list[Claim]] = defaultdict(list)
    for document in catalogue.own_documents.get(entity_id, ()):
        by_document[document.doc_id] = []
    for claim in tables.where(Claim, entity_id=entity_id):
        by_document[claim.doc_id].append(claim)
    sources = []
    for doc_id, claims in by_document.items():
        document, own = catalogue.documents[doc_id], catalogue.subject_of.get(doc_id) == entity_id
        named = neighbours.named(document) if own and document.language == language else {}
        withdrawn = _withdrawn(tables, doc_id)
        images = {image.target: image.file for image in tables.where(Image, doc_id=doc_id)}
        page = catalogue.document_page(document)
        sources.append(Source(document, claims, own, page, named, withdrawn, images))
    return sources
