"""Finding the document that a decision cites."""

from typing import Any

from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables


def cited_title(cited: dict[str, Any]) -> str:
    """A line's subject is its document's. A claim of an older decision has only its own."""
    return cited.get("title") or cited.get("subject") or ""


def in_its_place(tables: Tables, cited: dict[str, Any]) -> list[Document]:
    """The one at its path or, if another has taken that, those with its title and quote. None if the path is empty."""
    at_path = [
        row for row in tables.where(Document, path=cited["path"]) if row.source == cited.get("source", row.source)
    ]
    title, quote = cited_title(cited), cited["quote"]
    if not at_path or any(row.subject == title or quote in row.text for row in at_path):
        return at_path
    return [row for row in tables.where(Document, subject=title) if quote in row.text] or at_path
