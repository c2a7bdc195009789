"""A document's place in time, as pages and answers order and mark it."""

from wiki_pipeline.link.standing.manuals import version_order
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Document


def age(document: Document) -> tuple[float, ...]:
    """Sorts current documents first, and past versions of a manual from the newest."""
    if not document.is_retired:
        return ()
    return tuple(-part for part in version_order(document.manual_version or "0"))


def standing(document: Document, labels: Labels) -> str:
    """ "archived", "version 1.x, archived" and the like. Empty for a current document."""
    if document.status == "published":
        return ""
    version = document.manual_version or ""
    return ", ".join(
        [*([labels("version", version=version)] if version[:1].isdigit() else []), labels(document.status)]
    )


def known_date(document: Document) -> str:
    """Empty for a file's own time, which may be only that of a copy."""
    return document.modified_at.date().isoformat() if document.modified_at and document.dated_by != "file" else ""
