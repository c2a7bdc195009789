"""Which documents are current: each one's status, what replaces it, and its version of a manual.

All is worked out anew from paths and texts. So it follows a rename, and for a reader it rests on nothing hidden.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from wiki_pipeline.link.inputs import EACH_DOCUMENT, Extracted, per_document, without_text
from wiki_pipeline.link.standing.manuals import InManual
from wiki_pipeline.link.standing.notices import notice
from wiki_pipeline.link.standing.successors import successor_of
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.corpus import RETIRED, Document
from wiki_pipeline.store.tableset import Tables


@per_document(Document)
def with_standing(tables: Tables, doc_id: str) -> Iterator[Document]:
    status, successor = notice(tables, doc_id).status, successor_of(tables, doc_id)
    place = (tables.where(InManual, doc_id=doc_id) or [InManual(doc_id)])[-1]
    if status not in RETIRED:
        status = "archived" if place.is_past else "deprecated" if successor else status
    yield replace(
        tables.get(Extracted, doc_id).document,
        status=status,
        replaced_by=successor or place.counterpart,
        manual=place.manual,
        manual_version=place.version,
    )


@value(EACH_DOCUMENT)
def about(tables: Tables, doc_id: str) -> Document:
    """With its standing, and without its text."""
    return without_text(tables.get(Document, doc_id))
