"""What came of a person's action on the site: where they go next, and what that page tells them."""

from concurrent.futures import wait
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wiki_pipeline import link
from wiki_pipeline.home.view import View
from wiki_pipeline.link.review import decisions
from wiki_pipeline.query.curating.review import decided_for
from wiki_pipeline.query.versions.history import standing_rollback
from wiki_pipeline.serve.dependencies import wiki_for
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.web.addresses import Addresses
from wiki_pipeline.web.directory import Directory

#: After that the page is shown as it was, and says that a version is on its way.
_SECONDS_WAITED = 15
_TOLD = ("done", "undone", "again", "said")


class Told:
    """For `curating.html`. The address only names a decision: its words come from the home, for this caller."""

    def __init__(self, request: Request, view: View) -> None:
        self._request, self._view, self._caller = request, view, request.state.caller
        self.said = request.query_params.get("said")

    @property
    def here(self) -> str:
        """This page's address, to come back to."""
        return back_to(f"{Addresses()(self._request.url.path[1:])}?{self._request.url.query}")

    def decision(self, name: str) -> Decision | None:
        identifier = self._request.query_params.get(name)
        if not identifier or not self._caller.may("reviewer"):
            return None
        undone = decisions.undone(self._view.home, identifier) if name == "undone" else None
        rows = self._view.readable([undone]) if undone else decided_for(self._view) if name != "undone" else ()
        return next((row for row in rows if row.decision_id == identifier), None)

    def is_own(self, decision: Decision) -> bool:
        """Another person's decision may name what this caller cannot read."""
        return self._caller.principals is None or decision.author == self._caller.name

    def has_page(self, name: str) -> bool:
        pages = _directory(self._view).catalogue.pages
        return any(entity.entity_id in pages for entity in link.find(self._view.tables, name))

    @property
    def busy(self) -> bool:
        return bool(self._request.app.state.rebuilder.busy)

    @property
    def rollback(self) -> str | None:
        return standing_rollback(self._view.home)

    @property
    def problem(self) -> str | None:
        problem = self._request.app.state.rebuilder.outcome.problem
        return problem if self._caller.principals is None else problem and "The operator can see why."


def back_to(then: str, **told: str) -> str:
    """An address on this site, whatever `then` says, that tells of this action and no earlier one."""
    path, _, query = then.partition("#")[0].partition("?")
    kept = [(name, value) for name, value in parse_qsl(query) if name not in _TOLD] + list(told.items())
    return Addresses()(unquote(path).lstrip("/")) + f"?{urlencode(kept)}" * bool(kept)


def published(request: Request, then: str, about: str = "", **told: str) -> Response:
    """Publishes the decisions, and then shows the page of the name `about`, or else `then`, wherever it now is."""
    view, then = wiki_for(request).view(), back_to(then)
    path = f"{unquote(urlsplit(then).path).removeprefix('/wiki/')}.md"
    entity_id, language = _directory(view).pages.get(path, ("", None))
    if not standing_rollback(view.home):
        building = request.app.state.rebuilder.request(documents=False)
        # The queue is answered item after item, and follows the build by itself.
        wait([building], 0 if urlsplit(then).path == "/review" else _SECONDS_WAITED)
    if about or entity_id:
        view = wiki_for(request).view()
        entities = (row for name in filter(None, (about, entity_id)) for row in link.find(view.tables, name))
        pages = (_directory(view).catalogue.page(row.entity_id, language) for row in entities)
        page = next(filter(None, pages), None)
        then = Addresses().page(page.path) if page else "/"
    return RedirectResponse(back_to(then, **told), 303)


def _directory(view: View) -> Directory:
    return view.tables.memo(Directory)
