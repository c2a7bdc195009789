"""What linking starts from, and how its steps go through the documents."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from wiki_pipeline.store.steps import Interim, Make, Step, step, value
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document, Section, Sentence
from wiki_pipeline.store.tables.ledger import BuiltFile, Restriction
from wiki_pipeline.store.tables.models import DoubtfulRelation, RejectedClaim
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Tables, grouped

#: The tables that one document gives alone, and that are published as they are.
AS_EXTRACTED: tuple[type[Any], ...] = (Section, Chunk, Sentence, DoubtfulRelation, RejectedClaim)


class Placed(Interim):
    doc_id: str
    place: str
    source: str
    path: str


class Extracted(Interim):
    """A document before its standing is settled."""

    doc_id: str
    document: Document


class ExtractedClaims(Interim):
    doc_id: str
    claims: list[Claim]


#: For steps that give a value for each document.
EACH_DOCUMENT = Placed, "doc_id"


def input_rows(document: Document, claims: list[Claim], others: Iterable[Struct]) -> list[Struct]:
    placed = Placed(document.doc_id, document.place, document.source, document.path)
    return [placed, Extracted(document.doc_id, document), ExtractedClaims(document.doc_id, claims), *others]


@step(None, Placed, Extracted)
def documents(tables: Tables, _: str) -> Iterator[Struct]:
    """For published tables, whose other rows need not be read for these."""
    return (row for document in tables.rows(Document) for row in input_rows(document, [], ())[:2])


def _content(tables: Tables, place: str) -> list[Struct]:
    (document,) = tables.memo(_by_place)[place]
    claims = [row for table in (Claim, WithdrawnClaim) for row in tables.where(table, doc_id=document.doc_id)]
    extracted = [Claim(row.claim_id, "", *astuple(row)[2:]) for row in claims if row.is_extracted]
    others = (row for table in AS_EXTRACTED for row in tables.where(table, doc_id=document.doc_id))
    return input_rows(document, extracted, others)


def _by_place(tables: Tables) -> dict[str, list[Document]]:
    return grouped(tables.rows(Document), "place")


#: A cache's input. Run on tables, which may be linked already, it gives what a build would.
contents = Step(_content, (Document, "place"), (Placed, Extracted, ExtractedClaims, *AS_EXTRACTED))


@step(None, BuiltFile, Restriction)
def ledger(tables: Tables, _: str) -> list[Struct]:
    """A cache's input too, by place. No step reads it."""
    return [*tables.rows(BuiltFile), *tables.rows(Restriction)]


def per_document(*makes: type[Any]) -> Callable[[Make], Step]:
    """A step that is given each document's id, and whose rows are in reading order."""

    def declare(make: Make) -> Step:
        by_place = wraps(make)(lambda tables, place: make(tables, tables.where(Placed, place=place)[0].doc_id))
        return step((Placed, "place"), *makes)(by_place)

    return declare


def without_text(document: Document) -> Document:
    """What an edit of its text leaves as it is."""
    return replace(document, text="", revision="", modified_at=None, dated_by="file")


@value(EACH_DOCUMENT)
def header(tables: Tables, doc_id: str) -> Document:
    """Without its text, and before its standing is settled."""
    return without_text(tables.get(Extracted, doc_id).document)
