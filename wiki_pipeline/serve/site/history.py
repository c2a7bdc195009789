"""Versions, what differs between two of them, and rolling back."""

from collections.abc import Mapping
from difflib import unified_diff
from itertools import groupby, islice
from typing import Annotated, NamedTuple

from fastapi import Form, Request, Response
from fastapi.responses import RedirectResponse

from wiki_pipeline.query.versions.changed_words import Span, changed_words
from wiki_pipeline.serve.dependencies import CallersWiki, Operator, Rebuilds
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
    #: Of a unified diff, each with the spans that its counterpart lacks.
    lines: list[tuple[str, list[Span]]]


@router.get("/versions")
def versions(request: Request, wiki: CallersWiki) -> str:
    return pages_for(request).render("versions", versions=wiki.log())


@router.post("/versions/rollback")
def roll_back(caller: Operator, wiki: CallersWiki, version: Annotated[int, Form()]) -> Response:
    wiki.rollback(version, caller.name)
    return RedirectResponse("/versions", 303)


@router.post("/versions/resume")
def end_rollback(_: Operator, rebuilder: Rebuilds) -> Response:
    rebuilder.request()
    return RedirectResponse("/versions", 303)


@router.get("/changes")
def changes(request: Request, wiki: CallersWiki, old: str, new: str) -> str:
    before, after = (pages_for(request, at) for at in (old, new))
    first, last = sorted((before.view.version, after.view.version))
    return pages_for(request).render(
        "changes",
        between=[one for one in wiki.log() if 0 < first < one.version <= last],
        old=old,
        new=new,
        before=before,
        after=after,
        diff=wiki.diff(old, new),
        edits=_edits(before.directory.catalogue.documents, after.directory.catalogue.documents),
    )


def _edits(old: Mapping[str, Document], new: Mapping[str, Document]) -> list[Edit]:
    edits: list[Edit] = []
    for doc_id, now in new.items():
        if (was := old.get(doc_id)) and was.text != now.text:
            edits.append(Edit("changed", now, _with_words(_lines(was, now)) if len(edits) < _MOST_COMPARED else []))
        elif was and was.path != now.path:
            edits.append(Edit("moved", now, []))
    edits += [Edit("added", document, []) for doc_id, document in new.items() if doc_id not in old]
    return edits + [Edit("removed", document, []) for doc_id, document in old.items() if doc_id not in new]


def _with_words(lines: list[str]) -> list[tuple[str, list[Span]]]:
    """Added lines are compared, in order, with the removed ones just above them."""
    words: dict[int, list[Span]] = {}
    removed: list[int] = []
    for sign, run in groupby(range(len(lines)), lambda number: lines[number][:1]):
        numbers = list(run)
        for old, new in zip(removed, numbers, strict=False) if sign == "+" else ():
            words[old], words[new] = changed_words(lines[old][1:], lines[new][1:])
        removed = numbers if sign == "-" else []
    return [(line, [span for span in words.get(at, ()) if span[0] < span[1]]) for at, line in enumerate(lines)]


def _lines(was: Document, now: Document) -> list[str]:
    sides = was.text.splitlines(), now.text.splitlines()
    if max(map(len, sides)) > _LONGEST_COMPARED:
        return []
    lines = list(islice(unified_diff(*sides, n=1, lineterm=""), 3, _MOST_LINES + 4))  # after its header
    return [*lines[:_MOST_LINES], "@@"] if len(lines) > _MOST_LINES else lines
