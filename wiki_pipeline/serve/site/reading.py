"""Pages, listings, sources and the graph."""

import mimetypes
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from wiki_pipeline import link
from wiki_pipeline.errors import NotFound
from wiki_pipeline.query.graph import edges
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.serve.site.moved import moved_page
from wiki_pipeline.serve.site.visit import Visit, page_router
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.web.assets import assets
from wiki_pipeline.web.drawing import draw
from wiki_pipeline.web.markdown import Writer
from wiki_pipeline.web.pages import Pages

router = page_router()

Offset = Annotated[int, Query(ge=0)]
#: What a screen of 1280 by 800 pixels has room for.
_BOXES_IN_A_COLUMN, _GRAPH_WIDTH = 10, 930


@router.get("/")
def home(pages: Visit) -> str:
    return pages.home()


@router.get("/wiki/{path:path}")
def page(pages: Visit, path: str) -> Response:
    try:
        return HTMLResponse(pages.page(f"{path}.md"))
    except NotFound:
        if moved := moved_page(pages.view.tables, path):
            return RedirectResponse(pages.url.page(moved.path))
        raise


@router.get("/entity/{name:path}")
def entity(pages: Visit, name: str) -> Response:
    """A lasting address: by id, former id, name or alias."""
    entity_id = _entity(pages, name).entity_id
    if entity_id in pages.directory.catalogue.pages:
        return RedirectResponse(pages.url.page(pages.directory.page(entity_id).path))
    return RedirectResponse(pages.url("graph", of=entity_id))


@router.get("/source/{doc_id}")
def source(pages: Visit, doc_id: str, start: Offset = 0, end: Offset = 0) -> str:
    return pages.source(doc_id, start, end)


@router.get("/images/{name}")
def image(pages: Visit, name: str) -> Response:
    shown = pages.view.tables.one(Image, file=f"images/{name}")
    if shown is None:
        raise NotFound("There is no such image.")
    # An SVG file that is opened by itself could otherwise run its scripts.
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
    return Response(pages.view.home.store.read(shown.file), headers=headers, media_type=mimetypes.guess_type(name)[0])


@router.get("/graph")
def graph(pages: Visit, of: str = "", depth: Annotated[int, Query(ge=1, le=3)] = 1, only: str = "") -> str:
    tables, of = pages.view.tables, of or next(iter(pages.directory.concepts + pages.directory.central), "")
    if not of:
        return pages.render("graph", entity=None)
    centre, labels = _entity(pages, of), Labels(pages.view.home.vocabulary, "en")
    predicates = sorted({edge.predicate for edge in edges(tables, centre.entity_id)} | {only} - {""})
    drawing = draw(
        tables,
        centre.entity_id,
        labels,
        depth=depth,
        predicates=[only] if only else None,
        most=_BOXES_IN_A_COLUMN,
        width=_GRAPH_WIDTH,
    )
    return pages.render(
        "graph", entity=centre, drawing=drawing, depth=depth, only=only, predicates=predicates, label=labels
    )


@router.get("/docs")
def api_reference(pages: Visit, request: Request) -> str:
    return pages.render("api", schema=request.app.openapi(), write=Writer())


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in assets():
        raise NotFound("There is no such file.")
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(assets()[name], headers=headers, media_type=mimetypes.guess_type(name)[0])


def _entity(pages: Pages, name: str) -> Entity:
    if found := link.find(pages.view.tables, name):
        return found[0]
    raise NotFound("There is no such page.")
