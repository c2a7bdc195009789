"""`Wiki`: the one object under the command line, the site, the HTTP API and MCP.

Each method imports what it needs, so that a question never pays for Dagster or LanceDB unless it uses them.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wiki_pipeline.access import open_view
from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.home import Home, configuration
from wiki_pipeline.home.view import View
from wiki_pipeline.store import versions

if TYPE_CHECKING:
    from wiki_pipeline.compiler.model_check import ModelsCheck
    from wiki_pipeline.compiler.report import BuildReport
    from wiki_pipeline.compiler.retention import Collected
    from wiki_pipeline.discovery.results import Discovery
    from wiki_pipeline.export.folder import Exported
    from wiki_pipeline.export.knowledge_node import KnowledgeNode
    from wiki_pipeline.health import Health
    from wiki_pipeline.query.ask import Answer
    from wiki_pipeline.query.curating.decide import Decider
    from wiki_pipeline.query.curating.review import Item
    from wiki_pipeline.query.graph import Direction, Graph
    from wiki_pipeline.query.page import PageResult
    from wiki_pipeline.query.search import Filters, SearchResults
    from wiki_pipeline.query.versions.changes import Diff
    from wiki_pipeline.query.versions.history import VersionInfo
    from wiki_pipeline.query.versions.upgrade import Upgrade


class Wiki:
    """A wiki's home, as one reader sees one version of it.

    `at` defaults to whichever version is current at each call. `principals` defaults to the operator,
    who sees everything; an empty list is an anonymous reader.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        at: int | str | None = None,
        principals: Iterable[str] | None = None,
    ) -> None:
        self.path = Home(home).path
        self.at = at
        self.principals = None if principals is None else _as_tuple(principals)

    @property
    def home(self) -> Home:
        """With the settings as they are now: a changed access rule holds from the next call."""
        return _home(self.path, tuple(sorted(configuration(self.path).items())))

    def view(self) -> View:
        return open_view(self.home, self.at, self.principals)

    def ask(self, question: str, after: str | None = None) -> Answer:
        """A cited answer, from the tables where they hold it and from search where they don't.

        For a follow-up such as "and who owns it?", `after` is the `question` of the answer before.
        """
        from wiki_pipeline.query.ask import standing_alone
        from wiki_pipeline.query.log import logged_ask

        view = self.view()
        return logged_ask(view, standing_alone(view, question, after))

    def search(self, text: str, k: int = 10, filters: Filters | None = None) -> SearchResults:
        from wiki_pipeline.query.search import search

        return search(self.view(), text, k, filters)

    def page(self, name: str, language: str | None = None) -> PageResult:
        """The page of an entity, by name, alias or id."""
        from wiki_pipeline.query.page import page

        return page(self.view(), name, language)

    def neighbourhood(
        self,
        name: str,
        depth: int = 1,
        predicates: Iterable[str] = (),
        direction: Direction = "both",
        limit: int = 200,
    ) -> Graph:
        """At most `limit` entities within `depth` hops of one, nearest first, and the edges among them."""
        from wiki_pipeline.link.entities.lookup import find
        from wiki_pipeline.query.graph import neighbourhood

        tables = self.view().tables
        if not (found := find(tables, name)):
            raise NotFound(f"Nothing is called “{name}”.")
        return neighbourhood(tables, found[0].entity_id, depth, _as_tuple(predicates) or None, direction, limit)

    def node(self, node_id: str) -> KnowledgeNode:
        """A document, section, chunk, entity, claim or summary, by its id."""
        from wiki_pipeline.export.nodes import node

        return node(self.view(), node_id, self.earlier_views())

    def export(self, folder: str | os.PathLike[str] | None = None, formats: Iterable[str] = ()) -> Exported:
        """Writes files for other tools: by default every format, into `export/` in the home."""
        from wiki_pipeline.export.folder import write

        target = Path(folder) if folder else self.path / "export"
        return write(self.view(), target, _as_tuple(formats), self.earlier_views())

    def discover(self, question: str, k: int = 10, domain: str | None = None, among: Sequence[str] = ()) -> Discovery:
        """The warehouse assets that answer a question, and how to use them."""
        from wiki_pipeline.discovery import discover

        return discover(self.view(), question, k, domain, among)

    def sql(self, query: str) -> list[dict[str, Any]]:
        """Rows from the published tables. They are not filtered, so this is for the operator alone."""
        from wiki_pipeline.home import query_log
        from wiki_pipeline.sql import database

        home = self._as_operator()
        manifest = versions.manifest_at(home.store, self.at)
        if self.at is None:
            manifest = versions.with_latest_bookkeeping(home.store, manifest)
        with database.connect(home, manifest, [query]) as connection:
            query_log.attach(connection, home)
            return database.run_query(connection, query)

    def health(self, kind: str | None = None, owner: str | None = None) -> Health:
        """What the documents' owners should fix. Unread files and unanswered questions are for the operator alone."""
        from wiki_pipeline.health import report

        return report(self.view(), kind, owner)

    def log(self) -> list[VersionInfo]:
        """The kept versions, newest first."""
        from wiki_pipeline.query.versions.history import log

        is_operator = self.principals is None
        return log(self.home, self.at, with_counts=is_operator, reader=None if is_operator else self.view())

    def diff(self, old: int | str, new: int | str) -> Diff:
        from wiki_pipeline.query.versions.changes import diff

        return diff(*(open_view(self.home, at, self.principals) for at in (old, new)))

    def earlier_views(self) -> Iterator[View]:
        """The kept versions before this one, newest first, for the same reader."""
        home, version = self.home, self.view().version
        return (open_view(home, at, self.principals) for at in versions.kept(home.store) if at < version)

    def review(self, kind: str | None = None) -> list[Item]:
        """What waits for a person, most useful first."""
        from wiki_pipeline.query.curating.review import queue

        return queue(self.view(), kind)

    def decide(self, author: str | None = None, note: str = "") -> Decider:
        """Records decisions. They take effect with the next build."""
        from wiki_pipeline.query.curating.decide import Decider

        return Decider(self.view(), author, note)

    def build(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        dry_run: bool = False,
        documents: bool = True,
        allow_removal: bool = False,
        defer_copies: bool = False,
    ) -> BuildReport:
        """Materializes what is due, and publishes. `documents=False` leaves the sources unread, and a rollback be.

        `defer_copies` leaves `pages/`, `wiki.duckdb` and a large wiki's overviews to a later build.
        """
        from wiki_pipeline.compiler.driver import run_build
        from wiki_pipeline.query.versions.history import standing_rollback

        home, given = self._as_operator(), os.fspath(source) if source else None
        if source == "":
            raise WikiError("The source is an empty text. Give a folder or a bucket URL.")
        if not documents and (reason := standing_rollback(home)):
            raise WikiError(reason)
        if dry_run:
            from wiki_pipeline.compiler.estimate import estimate

            return estimate(home, given, allow_removal=allow_removal)
        return run_build(
            home, _materialize, given, documents=documents, allow_removal=allow_removal, defer_copies=defer_copies
        )

    def check_models(self) -> ModelsCheck:
        """Tries each configured model on a built-in passage, and gives the fix for each fault."""
        from wiki_pipeline.compiler.model_check import check_models

        return check_models(self._as_operator())

    def rollback(self, version: int | str, author: str | None = None) -> BuildReport:
        """Publishes a kept version again, as a new one."""
        from wiki_pipeline.compiler.driver import republish
        from wiki_pipeline.query.versions.history import sign_rollback

        report = republish(home := self._as_operator(), version)
        sign_rollback(home, report.version or 0, author)
        return report

    def promote(self) -> BuildReport:
        """Publishes the candidate that the gate holds."""
        from wiki_pipeline.compiler.driver import republish

        return republish(self._as_operator(), versions.CANDIDATE)

    def drop(self) -> int | None:
        """Gives up the candidate that the gate holds, and returns the version that stands."""
        from wiki_pipeline.compiler.driver import drop_candidate

        return drop_candidate(self._as_operator())

    def compare(
        self,
        old: int | str | None = None,
        new: int | str = versions.CANDIDATE,
        questions: str | os.PathLike[str] | None = None,
    ) -> Upgrade:
        """The claims that `new` gains, loses and changes, and both versions' scores on a file for `wiki eval`."""
        from wiki_pipeline.compiler import gate
        from wiki_pipeline.query.scoring.evaluate import read_cases
        from wiki_pipeline.query.versions.upgrade import compare

        home = self._as_operator()
        cases = read_cases(Path(questions).read_bytes(), str(questions)) if questions else gate.cases(home)
        return compare(open_view(home, old), open_view(home, new), cases)

    def gc(self, keep: int | None = None) -> Collected:
        """Removes versions past the newest `keep`, and the files that only they needed."""
        from wiki_pipeline.compiler.retention import collect_garbage
        from wiki_pipeline.store import lock

        home = self._as_operator()
        versions.manifest_at(home.store)
        with lock.writing(home.path):
            return collect_garbage(home, keep)

    def _as_operator(self) -> Home:
        if self.principals is not None:
            raise WikiError("Only the operator may do this.")
        return Home(self.path)


@lru_cache(16)
def _home(path: Path, configured_as: object) -> Home:
    return Home(path)


def _as_tuple(texts: Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _materialize(*arguments: Any) -> None:
    from wiki_pipeline.defs.runs import materialize

    materialize(*arguments)
