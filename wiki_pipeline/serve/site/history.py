"""Versions, and what differs between two of them."""

from difflib import unified_diff
from itertools import islice
from typing import NamedTuple

from fastapi import Request

from wiki_pipeline.serve.dependencies import CallersWiki
from wiki_pipeline.serve.site.visit import page_router, pages_for
from wiki_pipeline.store.tables.corpus import Document

router = page_router()

_MOST_COMPARED = 30
_MOST_LINES = 200
# Comparing takes quadratic time at worst.
_LONGEST_COMPARED = 3_000


class Edit(NamedTuple):
    change: str
    document: Document
    lines: list[str]


@router.get("/versions")
def versions(request: Request, wiki: CallersWiki) -> str:
    return pages_for(request).render("versions", versions=wiki.log())


@router.get("/changes")
def changes(request: Request, wiki: CallersWiki, old: str, new: str) -> str:
    before, after = (pages_for(request, at) for at in (old, new))
    return pages_for(request).render(
        "changes",
        old=old,
        new=new,
        before=before,
        after=after,
        diff=wiki.diff(old, new),
        edits=_edits(before.directory.catalogue.documents, after.directory.catalogue.documents),
    )


def _edits(old: dict[str, Document], new: dict[str, Document]) -> list[Edit]:
    edits: list[Edit] = []
    for doc_id, now in new.items():
        if (was := old.get(doc_id)) and was.text != now.text:
            edits.append(Edit("changed", now, _lines(was, now) if len(edits) < _MOST_COMPARED else []))
        elif was and was.path != now.path:
            edits.append(Edit("moved", now, []))
    edits += [Edit("added", document, []) for doc_id, document in new.items() if doc_id not in old]
    return edits + [Edit("removed", document, []) for doc_id, document in old.items() if doc_id not in new]


def _lines(was: Document, now: Document) -> list[str]:
    sides = was.text.splitlines(), now.text.splitlines()
    if max(map(len, sides)) > _LONGEST_COMPARED:
        return []
    lines = list(islice(unified_diff(*sides, n=1, lineterm=""), 3, _MOST_LINES + 4))  # after its header
    return [*lines[:_MOST_LINES], "@@"] if len(lines) > _MOST_LINES else lines
