"""The documents that a page is made from."""

from collections.abc import Iterator

from msgspec import Struct

from wiki_pipeline.link.inputs import header
from wiki_pipeline.link.review.lines import OUTDATED, mark_of
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.paths import Listed, PageRef
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Tables, grouped


class Source(Struct):
    """A document and what it says about the entity."""

    document: Document
    claims: list[Claim]
    #: Whether the document as a whole is about the entity.
    own: bool
    #: Its own page.
    page: PageRef | None
    #: What it said that people have rejected or corrected.
    withdrawn: list[Claim]


@value((Listed, "entity_id"))
def claims_by_source(tables: Tables, entity_id: str) -> dict[str, list[Claim]]:
    """Thousands of documents may only relate a concept to something. Those are left to its edges."""
    return {
        doc_id: claims
        for doc_id, claims in grouped(tables.where(Claim, entity_id=entity_id), "doc_id").items()
        if any(claim.kind != Kind.RELATION for claim in claims) or header(tables, doc_id).kind != "prose"
    }


def sources_of(tables: Tables, entity_id: str) -> Iterator[Source]:
    catalogue, claims = Catalogue(tables), claims_by_source(tables, entity_id)
    own = [document.doc_id for document in catalogue.own_documents(entity_id)]
    for doc_id in dict.fromkeys([*own, *claims]):
        document = tables.memo(Tables.get, Document, doc_id)
        page = catalogue.document_page(document)
        yield Source(document, claims.get(doc_id, []), doc_id in own, page, _withdrawn(tables, doc_id))


def _withdrawn(tables: Tables, doc_id: str) -> list[Claim]:
    """An outdated line stays on its page, so what fell with it must not take it away."""
    rows = tables.where(WithdrawnClaim, doc_id=doc_id)
    outdated = [row for row in rows if mark_of(row) == OUTDATED]
    return [row for row in rows if mark_of(row) or not any(overlap(row, line) for line in outdated)]
