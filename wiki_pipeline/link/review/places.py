"""Finding the document that a decision cites."""

from typing import Any, TypeVar

from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline.store.tableset import Tables

R = TypeVar("R", Document, Restriction)


def at_its_path(tables: Tables, table: type[R], cited: dict[str, Any]) -> list[R]:
    """In its source, if it names one."""
    return [row for row in tables.where(table, path=cited.get("path")) if row.source == cited.get("source", row.source)]


def cited_title(cited: dict[str, Any]) -> str:
    """A line's subject is its document's. A claim of an older decision has only its own."""
    return cited.get("title") or cited.get("subject") or ""


def in_its_place(tables: Tables, cited: dict[str, Any]) -> list[Document]:
    """The one at its path or, if another has taken that, those with its title and quote. Empty if the path is free."""
    at_path = at_its_path(tables, Document, cited)
    title, quote = cited_title(cited), cited["quote"]
    if not at_path or any(row.subject == title or quote in row.text for row in at_path):
        return at_path
    return [row for row in tables.where(Document, subject=title) if quote in row.text] or at_path
