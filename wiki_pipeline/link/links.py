"""Where a link in a document leads."""

import posixpath
import re
from collections import defaultdict
from urllib.parse import unquote

from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

_HUGO = re.compile(r"""\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?["'`]?([^"'`\s]+)["'`]?.*?[>%]\}\}""")
_WIKI = re.compile(r"\[\[([^|\]]*)(?:\|[^\]]*)?\]\]")
_EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:\S|//", re.IGNORECASE)
_FOLDER_PAGES = ("index", "_index", "readme")
_PAGE_SUFFIXES = ("", ".md", ".mdx", ".markdown", ".html", ".htm", ".rst", ".txt")
_MOST_NAMESAKES = 64


def resolve(tables: Tables, document: Document, target: str) -> tuple[Document, str] | None:
    """The document that a link leads to and its anchor (or ""), or None if it leaves the wiki.

    `target` is as written: relative or from the site's root, with or without a suffix, a Hugo `ref`, or a
    `[[wiki link]]`.
    """
    target = target.strip().strip("<>")
    if wrapped := _HUGO.search(target) or _WIKI.fullmatch(target):
        target = wrapped[1] + target[wrapped.end() :]
    elif _EXTERNAL.match(target):
        return tables.memo(_Places).at_url(target)
    path, _, anchor = target.partition("#")
    path = unquote(path.partition("?")[0]).replace("\\", "/").strip()
    found = tables.memo(_Places).find(document, path) if path else document
    return (found, unquote(anchor)) if found else None


def _page(path: str) -> str:
    """A path as a site would serve it: without suffix, case or `index`."""
    stem, suffix = posixpath.splitext(path.lower())
    folder, name = posixpath.split(stem if suffix in _PAGE_SUFFIXES else stem + suffix)
    return folder if name in _FOLDER_PAGES else posixpath.join(folder, name)


class _Places:
    def __init__(self, tables: Tables) -> None:
        documents = tables.rows(Document)
        self._exact = {(row.source, row.path): row for row in documents}
        self._pages = {(row.source, _page(row.path)): row for row in reversed(documents)}
        self._urls = {row.url: row for row in documents if row.url}
        self._endings: dict[str, list[Document]] = defaultdict(list)
        self._titles: dict[str, list[Document]] = defaultdict(list)
        for row in documents:
            parts = _page(row.path).split("/")
            for start in range(len(parts)):
                self._endings["/".join(parts[start:])].append(row)
            for name in dict.fromkeys(map(key, (row.title, row.subject, parts[-1]))):
                self._titles[name].append(row)

    def at_url(self, url: str) -> tuple[Document, str] | None:
        address, _, anchor = url.partition("#")
        return (self._urls[address], unquote(anchor)) if address in self._urls else None

    def find(self, origin: Document, path: str) -> Document | None:
        folder = posixpath.dirname(origin.path)
        # A site serves `a/b.md` as `a/b/`, so its relative links may start one level deeper.
        bases = [""] if path.startswith("/") else [folder, posixpath.splitext(origin.path)[0]]
        for base in bases:
            joined = posixpath.normpath(posixpath.join(base, path.lstrip("/")))
            page = "" if joined == "." else _page(joined)
            if found := self._exact.get((origin.source, joined)) or self._pages.get((origin.source, page)):
                return found
        if path.startswith("."):
            return None
        parts = _page(path.strip("/")).split("/")
        # A site's root may lie above the source, or below it.
        starts = range(max(1, len(parts) - 1)) if path.startswith("/") else range(1)
        for start in starts:
            if endings := self._endings.get("/".join(parts[start:])):
                return _nearest(origin, endings)
        if path.startswith("/") and len(parts) > 1:
            return self._pages.get((origin.source, parts[-1]))
        return _nearest(origin, self._titles.get(key(parts[0]), [])) if len(parts) == 1 else None


def _nearest(origin: Document, candidates: list[Document]) -> Document | None:
    """The one that is clearly closest to the linking document. A tie is no answer."""
    if len(candidates) > _MOST_NAMESAKES:
        return None
    by_nearness = defaultdict(list)
    for row in candidates:
        shared = posixpath.commonpath([f"/{origin.path}", f"/{row.path}"]).rstrip("/").count("/")
        by_nearness[row.source == origin.source, shared, row.language == origin.language].append(row)
    best = by_nearness[max(by_nearness)] if candidates else []
    return best[0] if len(best) == 1 else None
