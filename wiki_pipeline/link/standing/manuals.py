"""Manuals that are kept in a folder for each version, and which of those folders is the current one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from wiki_pipeline.link.graph.links import below
from wiki_pipeline.link.inputs import header, per_document
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

#: A bare whole number is more often a year or a chapter.
_NUMBERED = re.compile(
    r"(?:(?P<stem>.+?)[-_ ])??(?:(?:version[-_ ]?|v)(?P<marked>\d{1,6}(?:\.(?:\d{1,6}|x))*)"
    r"|(?P<bare>\d{1,3}(?:\.(?:\d{1,6}|x))+))",
    re.IGNORECASE,
)
#: The version of pages that lie in no numbered folder.
_UNNUMBERED = "current"

_Pages = dict[str, Document]


class _Numbered(Interim):
    """A page in a version's folder."""

    #: Its source, the folder above and the words before the number.
    family: str
    version: str
    #: Below that folder.
    path: str
    doc_id: str


class InManual(Interim):
    doc_id: str
    manual: str | None = None
    version: str | None = None
    is_past: bool = False
    #: The id of the same page in the current version.
    counterpart: str | None = None


def version_order(version: str) -> tuple[float, ...]:
    return tuple(int(part) if part.isdigit() else float("inf") for part in version.split("."))


@per_document(_Numbered)
def numbered(tables: Tables, doc_id: str) -> Iterator[_Numbered]:
    document = header(tables, doc_id)
    *folders, name = document.path.split("/")
    at, found = next(((at, hit) for at, hit in enumerate(map(_NUMBERED.fullmatch, folders)) if hit), (0, None))
    if found and document.kind == "prose":
        family = "\0".join((document.source, "/".join(folders[:at]), found["stem"] or ""))
        yield _Numbered(
            family, (found["marked"] or found["bare"]).lower(), "/".join([*folders[at + 1 :], name]), doc_id
        )


@step((_Numbered, "family"), InManual)
def manuals(tables: Tables, family: str) -> list[InManual]:
    """Folders are versions of one manual only if they share a page: the same path and the same title."""
    words, (source, parent, stem) = tables.setting(Vocabulary).load("standing")["manuals"], family.split("\0")
    versions: dict[str, _Pages] = defaultdict(dict)
    for row in tables.where(_Numbered, family=family):
        versions[row.version][row.path] = header(tables, row.doc_id)
    manual, newest = posixpath.join(source, parent, stem).rstrip("/"), max(versions, key=version_order)
    unnumbered = ((_UNNUMBERED, _under(tables, source, one)) for one in _current_folders(parent, stem, newest, words))
    for label, current in chain(unnumbered, [(newest, versions[newest])]):
        past = {version: pages for version, pages in versions.items() if pages is not current}
        if found := list(_past(manual, past, current, set(words["series"]))):
            return [*(InManual(page.doc_id, manual, label) for page in current.values()), *found]
    return []


def _current_folders(parent: str, stem: str, newest: str, words: dict[str, Any]) -> Iterator[str]:
    """Where the current version may be, if it has no number. The likeliest comes first."""
    yield from (posixpath.join(parent, name) for name in ([stem] if stem else words["current"]))
    above, name = posixpath.split(parent)
    if name.lower() in words["holders"]:
        yield from (*(posixpath.join(above, main) for main in words["main"]), above)
    elif not stem and version_order(newest)[0] <= 1:  # beside plain pages, a `v2` may as well be the new one
        yield parent


def _under(tables: Tables, source: str, folder: str) -> _Pages:
    pages = (
        row for row in below(tables, source, folder) if not any(map(_NUMBERED.fullmatch, row.path.split("/")[:-1]))
    )
    return {row.path.removeprefix(posixpath.join(folder, "")): row for row in pages}


def _past(manual: str, versions: dict[str, _Pages], current: _Pages, series: set[str]) -> Iterator[InManual]:
    for version, pages in versions.items():
        shared = {path for path, page in pages.items() if path in current and _is_same(page, current[path], series)}
        # Where the new folder repeats few pages it adds to the old one, whose other pages still hold.
        is_whole = len(shared) * 2 >= len(pages)
        for path, page in pages.items() if shared else ():
            counterpart = current[path].doc_id if path in shared else None
            yield InManual(page.doc_id, manual, version, is_whole or path in shared, counterpart)


def _is_same(old: Document, new: Document, series: set[str]) -> bool:
    first, second = (re.findall(r"[^\W\d_]+", re.sub(r"\bv?\d[\w.]*", "", one.title.lower())) for one in (old, new))
    return first == second and series.isdisjoint(re.findall(r"[a-z]+", old.path.lower()))
