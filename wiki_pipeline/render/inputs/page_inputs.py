"""Everything that one entity's page is rendered from."""

from collections import defaultdict

from msgspec import Struct

from wiki_pipeline.link.review.lines import OUTDATED, mark_of
from wiki_pipeline.records import overlap
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.categories import categories_of
from wiki_pipeline.render.inputs.folders import folder_of
from wiki_pipeline.render.inputs.neighbours import MOST_LISTED, Edge, Named, Neighbours
from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.inputs.surroundings import Surroundings, around
from wiki_pipeline.render.parts.disputes import Dispute, by_entity
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.store.tableset import Tables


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
        return next((source.images for source in self.sources if source.document.doc_id == document.doc_id), {})


def gather(tables: Tables, entity_id: str, language: str | None) -> PageInputs:
    catalogue, neighbours = tables.memo(Catalogue), tables.memo(Neighbours)
    entity = catalogue.entities[entity_id]
    page = catalogue.page(entity_id, language) or PageRef(entity.name, "en/page.md", language or "en")
    edges, more_edges = neighbours.edges(entity_id, page.language, MOST_LISTED)
    return PageInputs(
        entity,
        page,
        [other for other in catalogue.pages.get(entity_id, {}).values() if other != page],
        folder_of(tables, entity_id, page.language),
        categories_of(tables, entity_id, page.language),
        _sources(tables, entity_id, page.language),
        edges,
        more_edges,
        *neighbours.backlinks(entity_id, page.language),
        summary(tables, entity_id, page.language),
        by_entity(tables).get(entity_id, []),
        around(tables, entity_id, page.language),
    )


def summary(tables: Tables, target_id: str, language: str) -> list[Sentence]:
    """The sentences whose claims all still stand."""
    sentences = []
    for row in tables.where(Summary, target_id=target_id):
        claims = [claim for key in row.claim_ids if (claim := tables.one(Claim, claim_id=key))]
        if row.language == language and len(claims) == len(row.claim_ids):
            sentences.append(Sentence(row.sentence, row.model, claims))
    return sentences


def _withdrawn(tables: Tables, doc_id: str) -> list[Claim]:
    """An outdated line stays on its page, so what fell with it must not take it away."""
    rows = tables.where(WithdrawnClaim, doc_id=doc_id)
    outdated = [row for row in rows if mark_of(row) == OUTDATED]
    return [row for row in rows if mark_of(row) or not any(overlap(row, line) for line in outdated)]


def _sources(tables: Tables, entity_id: str, language: str) -> list[Source]:
    catalogue, neighbours = tables.memo(Catalogue), tables.memo(Neighbours)
    by_document: dict[str, list[Claim]] = defaultdict(list)
    for document in catalogue.own_documents(entity_id):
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
