"""Which entity a person means by a name, an id or `NAME@PATH`, and which line by some of its words."""

from collections import Counter
from fnmatch import fnmatchcase
from typing import Any

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.link import find
from wiki_pipeline.link.merges.profiles import cite_document
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review.lines import Line, lines_between
from wiki_pipeline.query.suggest import suggest
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Entity, Subject
from wiki_pipeline.store.tableset import Tables

_MOST_CITED = _MOST_SUGGESTED = 3


def side(tables: Tables, text: str) -> tuple[Entity, str, dict[str, Any]]:
    """The entity meant, the name that it was called by, and the documents that show which it is."""
    name, place = text.strip(), ""
    if not find(tables, name) and "@" in name:
        name, _, place = name.rpartition("@")
    found = []
    for entity in find(tables, name):
        uses = tables.where(Subject, entity_id=entity.entity_id)
        called = [use for use in uses if key(use.name) == key(name)]
        by_name = any(key(name) == key(known) for known in (entity.name, *entity.aliases))
        called = called if by_name else [use for use in uses if use.name == entity.name]
        called = called or list(uses[:1])  # only a person has given it this name
        tables.prefetch(Document, "doc_id", [use.doc_id for use in called])
        documents = [tables.get(Document, use.doc_id) for use in called]
        documents = [row for row in documents if not place or _lies_in(row, place)]
        if documents or (not place and not uses):
            found.append((entity, name if by_name else entity.name, documents))
    if not found and place and find(tables, name):
        raise NotFound(f'No document in "{place}" names "{name}". Give a file or folder from the top of its source.')
    if not found:
        near = " or ".join(f'"{one.name}"' for one in suggest(tables, name, _MOST_SUGGESTED))
        raise NotFound(f'Nothing is called "{text}".' + f" Did you mean {near}?" * bool(near))
    if len(found) > 1 and (exact := [one for one in found if one[0].name == name]):
        found = exact
    if len(found) > 1:
        choices = ", ".join(f"{name}@{row.path}" for _, _, documents in found[:10] for row in documents[:1])
        raise WikiError(f'Several things are called "{name}". Say which: {choices}.')
    entity, name, documents = found[0]
    only = bool(place) or len(find(tables, name)) > 1
    documents.sort(key=lambda row: key(row.subject) != key(name))
    cited = [cite_document(row, name) for row in (documents if only else documents[:_MOST_CITED])]
    return entity, name, {"only": only, "evidence": cited}


def as_written(tables: Tables, entity: Entity) -> str:
    """Its name in the documents, which outlasts a name that a person gave it."""
    used = Counter(use.name for use in tables.where(Subject, entity_id=entity.entity_id))
    return entity.name if entity.name in used or not used else used.most_common(1)[0][0]


def documents_at(tables: Tables, path: str) -> list[Document]:
    """`path` may have the source's name in front."""
    if found := [row for row in tables.rows(Document) if path in (row.path, f"{row.source}/{row.path}")]:
        return found
    raise NotFound(f"There is no document {path}.")


def line_with(tables: Tables, path: str, text: str) -> Line:
    wanted = " ".join(text.split())
    lines = (line for row in documents_at(tables, path) for line in lines_between(tables, row, 0, len(row.text)))
    found = [line for line in lines if wanted and wanted in " ".join(line.quote.split())]
    found = [line for line in found if line.quote.split() == text.split()] or found
    if not found and all(row.kind != "prose" for row in documents_at(tables, path)):
        raise WikiError(f"{path} is no prose, so its sentences cannot be marked. Reject or correct its claims instead.")
    if not found:
        raise NotFound(f"No sentence, row or block of code in {path} holds that text. Copy a part of one exactly.")
    if len(found) > 1:
        raise WikiError(f"{len(found)} lines in {path} hold that text. Give more of the one that you mean.")
    return found[0]


def _lies_in(document: Document, place: str) -> bool:
    """`place` is a path, a folder or a pattern, with or without the source's name in front."""
    paths = (document.path, f"{document.source}/{document.path}")
    return any(path == place or fnmatchcase(path, place) or path.startswith(f"{place.rstrip('/')}/") for path in paths)
