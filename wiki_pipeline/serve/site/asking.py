"""Search, ask and discover."""

from datetime import date, datetime, time
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from wiki_pipeline.errors import NotFound
from wiki_pipeline.index.terms import words
from wiki_pipeline.link.graph import links
from wiki_pipeline.query.ask import Answer, ask, standing_alone
from wiki_pipeline.query.search import Filters, SearchResults, search
from wiki_pipeline.query.suggest import suggest
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.serve.dependencies import wiki_for
from wiki_pipeline.serve.site.visit import Visit, page_router
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.web.addresses import Addresses
from wiki_pipeline.web.markdown import Mark, Writer
from wiki_pipeline.web.pages import Pages, notes_on

router = page_router()

Text = Annotated[str, Query(max_length=2_000)]
_WORDS_OF_A_QUESTION = 5


@router.get("/find")
async def find(q: Text = "", at: str | None = None) -> Response:
    """One box serves both: a sentence is asked, and a few words are searched for."""
    return RedirectResponse(Addresses(at)("ask" if _is_question(q) else "search", q=q.strip()))


@router.get("/suggest")
def suggestions(pages: Visit, q: Text = "") -> str:
    """The list under the search box."""
    names = suggest(pages.view.tables, q, 5)
    # Half of a name also occurs in keys and hashes, which would crowd out the prose.
    filters = Filters(modalities=("text", "table")) if names else None
    return pages.render("suggestions", q=q, is_question=_is_question(q), names=names, **_passages(pages, q, 4, filters))


@router.get("/search")
def search_page(
    pages: Visit,
    q: Text = "",
    folder: Text = "",
    section: Text = "",
    about: Text = "",
    tag: Text = "",
    language: Text = "",
    source: Text = "",
    kind: Literal["", "text", "table", "code", "image"] = "",
    since: date | Literal[""] = "",
    k: Annotated[int, Query(ge=1, le=200)] = 20,
) -> str:
    chosen = {"folder": folder, "section": section, "about": about, "tag": tag, "language": language}
    chosen |= {"source": source, "kind": kind, "since": str(since)}
    given = {name: (value.strip(),) if value.strip() else () for name, value in chosen.items()}
    filters = Filters(
        paths=given["folder"],
        sections=given["section"],
        entities=given["about"],
        tags=given["tag"],
        languages=given["language"],
        sources=given["source"],
        modalities=given["kind"],
        since=datetime.combine(since, time()) if since else None,
    )
    try:
        passages, problem = _passages(pages, q, k, filters), None
    except NotFound as error:  # a filter that is still being typed
        passages, problem = _passages(pages, "", k), str(error)
    names = [] if any(given.values()) else suggest(pages.view.tables, q, 4)
    return pages.render("search", q=q, k=k, chosen=chosen, names=names, problem=problem, **passages)


@router.get("/ask")
def ask_page(pages: Visit, request: Request, q: Text = "", after: Text = "", wait: bool = False) -> str:
    """It does not `wait` for a model: the page asks for itself again, and adds what the model wrote."""
    show = partial(pages.render, "ask", typed=q, as_html=partial(_as_html, pages), notes_on=notes_on)
    if not q.strip():
        return show(q=q, answer=None, written=None, awaited=None)
    view, wiki = pages.view, wiki_for(request, pages.view.version or pages.url.at)
    question = standing_alone(view, q, after, with_model=False)
    quoted = ask(view, question, with_model=False) if view.home.settings.models.compile else None
    # Only `Wiki.ask` logs the question, and each is to be logged once.
    if quoted is None or quoted.route != "search":
        return show(q=question, answer=wiki.ask(question), written=None, awaited=None)
    if wait:
        return show(q=question, answer=quoted, written=wiki.ask(q, after=after), awaited=None)
    return show(q=question, answer=quoted, written=None, awaited=pages.url("ask", q=q, after=after, wait=1))


@router.get("/discover")
def discover(pages: Visit, request: Request, q: Text = "", domain: Text = "") -> str:
    found = problem = None
    if q.strip() and pages.directory.has_assets:
        try:
            wiki = wiki_for(request, pages.view.version or pages.url.at)
            found = wiki.discover(q, domain=domain.strip() or None)
        except NotFound as error:
            problem = str(error)

    def document_at(path: str) -> Document | None:
        return pages.view.tables.one(Document, path=path)

    return pages.render("discover", q=q, domain=domain, found=found, problem=problem, document_at=document_at)


def _is_question(text: str) -> bool:
    length = len(text.split() if text.isascii() else words(text))
    return text.rstrip().endswith(("?", "？")) or length >= _WORDS_OF_A_QUESTION


def _passages(pages: Pages, text: str, k: int, filters: Filters | None = None) -> dict[str, object]:
    found: SearchResults | None = search(pages.view, text, k, filters) if text.strip() else None
    sought = " ".join([text, *found.corrected.values()]) if found else ""
    return {"found": found, "sought": sought}


def _as_html(pages: Pages, answer: Answer) -> Markup:
    """The answer's marks lead to the sources, and the links that it quotes lead to pages."""
    catalogue = pages.directory.catalogue
    cited = [catalogue.documents[citation.doc_id] for citation in answer.citations]
    marks = {
        f"[{number}]": Mark(pages.url.source(document, one.char_start, one.char_end), document.path)
        for number, (document, one) in enumerate(zip(cited, answer.citations, strict=True), 1)
    }

    def resolve(target: str) -> str | None:
        quoting = (row for row, one in zip(cited, answer.citations, strict=True) if target in one.quote)
        origin = next(quoting, None)
        found = links.resolve(pages.view.tables, origin, target) if origin else None
        page = catalogue.document_page(found[0]) if found else None
        return pages.url.page(page.path) if page else None

    labels = Labels(pages.view.home.vocabulary, answer.language)
    return Writer(marks, resolve, labels=labels).block(answer.answer or "")
