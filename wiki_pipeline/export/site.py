"""The site as files, which work from a folder or from any web server."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import quote

from wiki_pipeline import markup
from wiki_pipeline.access.restrict import audience_of_pages
from wiki_pipeline.home.view import View
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.web.addresses import FolderAddresses, file_of, is_svg, page_route
from wiki_pipeline.web.assets import assets
from wiki_pipeline.web.directory import Directory
from wiki_pipeline.web.pages import Pages

FOLDER = "site"


def files(view: View, history: Iterable[View]) -> Iterator[tuple[str, bytes]]:
    return _files(_for_publishing(view))


def _for_publishing(view: View) -> View:
    """A site is made to be shared, so the operator's holds only what `pages/` does."""
    if view.principals is not None:
        return view
    latest = versions.tables_of(view.home.store, versions.last_build(view.home.store))
    return replace(view, tables=audience_of_pages(view.tables, view.home, latest).tables)


def _files(view: View) -> Iterator[tuple[str, bytes]]:
    def at(route: str) -> Pages:
        return Pages(view, FolderAddresses(origin=route, read=view.home.store.read))

    directory = at("").directory
    yield file_of(""), at("").home().encode()
    for path in (*directory.listings, *directory.pages):
        route = page_route(path)
        yield file_of(route), at(route).page(path).encode()
    for doc_id in directory.catalogue.documents:
        route = f"source/{doc_id}"
        yield file_of(route), at(route).source(doc_id).encode()
    for file in dict.fromkeys(image.file for image in view.tables.rows(Image)):
        if not is_svg(file) and (picture := view.home.store.read(file)):
            yield file, picture
    for name, content in (assets() | {"names.js": _names(directory)}).items():
        yield f"static/{name}", content


def _names(directory: Directory) -> bytes:
    """What the search box looks through: each entity's pages, and other words that find it."""
    catalogue, rows = directory.catalogue, []
    for entity_id, by_language in catalogue.pages.items():
        pages = sorted(by_language.values(), key=lambda page: page.language != directory.language)
        notes = (markup.inline(directory.note(page.path)) for page in pages)
        listed = [(page.title, quote(file_of(page_route(page.path))), page.language) for page in pages]
        rows.append((listed, " ".join((*catalogue.entities[entity_id].aliases, *notes))))
    return f"const WIKI_NAMES = {json.dumps(sorted(rows))};\n".encode()
