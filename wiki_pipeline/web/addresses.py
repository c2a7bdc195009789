"""Where a link leads: on the server, or among the files of a static site."""

import posixpath
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from wiki_pipeline.render.inputs.catalogue import HOME
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.web.assets import stamp


def page_route(path: str) -> str:
    """The route of a file of `pages/`."""
    return "" if path == HOME else f"wiki/{path.removesuffix('.md')}"


def file_of(route: str) -> str:
    """A route's file in a static site."""
    return f"{route or 'index'}.html"


def is_svg(file: str) -> bool:
    return file.lower().endswith(".svg")


@dataclass(frozen=True)
class Addresses:
    """The server's. A reader of an old version stays in it."""

    at: str | None = None
    is_live = True

    def __call__(self, route: str, /, **query: object) -> str:
        given = {name: value for name, value in (query | {"at": self.at}).items() if value not in (None, "")}
        return f"/{quote(route)}" + (f"?{urlencode(given, doseq=True)}" if given else "")

    def page(self, path: str) -> str:
        return self(page_route(path))

    def asset(self, name: str) -> str:
        return f"/static/{name}?v={stamp()}"

    def image(self, file: str) -> str | None:
        return self(file)

    def source(self, document: Document, start: int | None = None, end: int | None = None) -> str:
        return self(f"source/{document.doc_id}", start=start, end=end) + ("" if start is None else "#:cited")


@dataclass(frozen=True)
class FolderAddresses(Addresses):
    """Relative to the file of the route `origin`."""

    origin: str = ""
    #: Gives the bytes of a picture.
    read: Callable[[str], bytes | None] = lambda _: None
    is_live = False

    def __call__(self, route: str, /, **query: object) -> str:
        return self._relative(file_of(route))

    def asset(self, name: str) -> str:
        return self._relative(f"static/{name}")

    def image(self, file: str) -> str | None:
        """An SVG file would run its scripts if it were opened by itself, so it is written into the page instead."""
        if not is_svg(file):
            return self._relative(file)
        picture = self.read(file)
        return f"data:image/svg+xml;base64,{b64encode(picture).decode()}" if picture else None

    def source(self, document: Document, start: int | None = None, end: int | None = None) -> str:
        """A file cannot mark the span itself. Its script marks the lines, and without one the first."""
        address = self(f"source/{document.doc_id}")
        if start is None or end is None:
            return address
        first = document.text.count("\n", 0, start) + 1
        last = first + document.text.count("\n", start, end - 1)
        return f"{address}?lines={first}-{last}#L{first}"

    def _relative(self, path: str) -> str:
        return quote(posixpath.relpath(f"/{path}", f"/{posixpath.dirname(self.origin)}"))
