"""Manuals that are kept in a folder for each version, and which of those folders is the current one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wiki_pipeline.store.tables.corpus import Document

#: A bare whole number is more often a year or a chapter.
_NUMBERED = re.compile(
    r"(?:(?P<stem>.+?)[-_ ])??(?:(?:version[-_ ]?|v)(?P<marked>\d{1,6}(?:\.(?:\d{1,6}|x))*)"
    r"|(?P<bare>\d{1,3}(?:\.(?:\d{1,6}|x))+))",
    re.IGNORECASE,
)
#: The version of pages that lie in no numbered folder.
_UNNUMBERED = "current"

_Pages = dict[str, Document]


class Placed(NamedTuple):
    manual: str | None = None
    version: str | None = None
    is_past: bool = False
    #: The id of the same page in the current version.
    counterpart: str | None = None


def version_order(version: str) -> tuple[float, ...]:
    return tuple(int(part) if part.isdigit() else float("inf") for part in version.split("."))


def place_in_manuals(documents: Sequence[Document], words: dict[str, Any]) -> dict[str, Placed]:
    """Folders are versions of one manual only if they share a page: the same path and the same title."""
    series = set(words["series"])
    numbered: dict[tuple[str, str, str], dict[str, _Pages]] = defaultdict(lambda: defaultdict(dict))
    unnumbered = []
    for document in documents:
        *folders, name = document.path.split("/")
        at, found = next(((at, hit) for at, hit in enumerate(map(_NUMBERED.fullmatch, folders)) if hit), (0, None))
        if not found:
            unnumbered.append(document)
        elif document.kind == "prose":
            family = document.source, "/".join(folders[:at]), found["stem"] or ""
            version = (found["marked"] or found["bare"]).lower()
            numbered[family][version]["/".join([*folders[at + 1 :], name])] = document

    placed: dict[str, Placed] = {}
    for (source, parent, stem), versions in numbered.items():
        manual, newest = posixpath.join(source, parent, stem).rstrip("/"), max(versions, key=version_order)
        folders = list(_current_folders(parent, stem, newest, words))
        options = [*((_UNNUMBERED, _under(unnumbered, source, one)) for one in folders), (newest, versions[newest])]
        for label, current in options:
            past = {version: pages for version, pages in versions.items() if pages is not current}
            if found_past := dict(_past(manual, past, current, series)):
                placed |= {page.doc_id: Placed(manual, label) for page in current.values()} | found_past
                break
    return placed


def _current_folders(parent: str, stem: str, newest: str, words: dict[str, Any]) -> Iterator[str]:
    """Where the current version may be, if it has no number. The likeliest comes first."""
    yield from (posixpath.join(parent, name) for name in ([stem] if stem else words["current"]))
    above, name = posixpath.split(parent)
    if name.lower() in words["holders"]:
        yield from (*(posixpath.join(above, main) for main in words["main"]), above)
    elif not stem and version_order(newest)[0] <= 1:  # beside plain pages, a `v2` may as well be the new one
        yield parent


def _under(documents: Sequence[Document], source: str, folder: str) -> _Pages:
    prefix = posixpath.join(folder, "")
    return {d.path.removeprefix(prefix): d for d in documents if d.source == source and d.path.startswith(prefix)}


def _past(manual: str, versions: dict[str, _Pages], current: _Pages, series: set[str]) -> Iterator[tuple[str, Placed]]:
    for version, pages in versions.items():
        shared = {path for path, page in pages.items() if path in current and _is_same(page, current[path], series)}
        # Where the new folder repeats few pages it adds to the old one, whose other pages still hold.
        is_whole = len(shared) * 2 >= len(pages)
        for path, page in pages.items() if shared else ():
            counterpart = current[path].doc_id if path in shared else None
            yield page.doc_id, Placed(manual, version, is_whole or path in shared, counterpart)


def _is_same(old: Document, new: Document, series: set[str]) -> bool:
    first, second = (re.findall(r"[^\W\d_]+", re.sub(r"\bv?\d[\w.]*", "", one.title.lower())) for one in (old, new))
    return first == second and series.isdisjoint(re.findall(r"[a-z]+", old.path.lower()))
