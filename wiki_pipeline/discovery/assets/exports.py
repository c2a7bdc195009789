"""The documents that describe a warehouse. Discovery reads no other document's claims."""

from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tableset import Tables

#: A name is first met where it is most surely spelled as the database does.
KINDS = ("schema", "dbt", "queries", "asset")


def documents(tables: Tables) -> list[Document]:
    return sorted((one for kind in KINDS for one in tables.where(Document, kind=kind)), key=lambda one: one.place)


def claims(tables: Tables) -> list[Claim]:
    return [claim for one in documents(tables) for claim in tables.where(Claim, doc_id=one.doc_id)]
