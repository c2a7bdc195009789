"""A reader's tables. They are linked anew from what that reader may read, so hidden text leaves no trace."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import starmap
from pathlib import PurePosixPath
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from wiki_pipeline.access.rules import Condition, Rules, narrowest, own_condition
from wiki_pipeline.access.visible import Visible
from wiki_pipeline.home import Home
from wiki_pipeline.settings.access import WIDEST_FIRST
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.corpus import Document, place_of
from wiki_pipeline.store.tables.knowledge import Conflict, Relation
from wiki_pipeline.store.tables.ledger import ListedPicture, Restriction
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables, grouped

if TYPE_CHECKING:
    from wiki_pipeline.access.support import Support
    from wiki_pipeline.store.keyed import StepCache


class _Header(NamedTuple):
    """As much of a document as decides who may read it."""

    doc_id: str
    source: str
    path: str
    front_matter: dict[str, Any]
    page_id: str | None


class Policy:
    """Today's rules, applied to the `tables` of any version. `latest` holds the restrictions of the last build.

    With `levels`, documents of any other `visibility` are taken to be open, and are not read.
    """

    def __init__(self, home: Home, tables: Tables, latest: Tables, levels: Collection[str] | None = None) -> None:
        self._rules = Rules(home.settings.access)
        self._tables, self._latest = tables, latest
        self._among = {} if levels is None else {"visibility": levels}

    def hidden(self, principals: frozenset[str]) -> frozenset[str]:
        barred = (doc_ids for condition, doc_ids in self._guarded.items() if not condition.admits(principals))
        return frozenset().union(*barred)

    def labelled(self) -> Tables:
        """The tables with each document's visibility, and the pictures that it may show, brought up to date."""
        documents = self._tables.rows(Document)
        now: dict[type[Any], Sequence[Any]] = {
            Document: [replace(one, **narrowest(self._conditions[one.doc_id])._asdict()) for one in documents],
            Image: list(filter(self._may_show, self._tables.rows(Image))),
        }
        changes = {table: rows for table, rows in now.items() if rows != list(self._tables.rows(table))}
        return self._tables.with_rows(changes) if changes else self._tables

    def _may_show(self, image: Image) -> bool:
        """By where its file was then, and where it is now. One that is inside its document has no place."""
        document, revision = self._tables.get(Document, image.doc_id), PurePosixPath(image.file).stem
        then, now = (
            [one.path for one in tables.memo(_by_revision).get(revision, ()) if one.source == document.source]
            for tables in (self._tables, self._latest)
        )
        then = then or [image.target] * (not image.target.rpartition("/")[2].startswith("embedded:"))
        may_show = partial(self._rules.may_show, document.source, document.path)
        return all(any(map(may_show, paths)) for paths in (then, now) if paths)

    @cached_property
    def _guarded(self) -> dict[Condition, list[str]]:
        """The documents behind each condition."""
        conditions, found = self._conditions, defaultdict(list)
        if self._tables.rows(Decision):  # one may rest on a document that has been deleted since
            present = {doc_id for (doc_id,) in self._tables.select(Document, "doc_id")}
            absent = (row for row in self._latest.rows(Restriction) if row.doc_id not in present)
            conditions = conditions | {row.doc_id: self._rules.conditions(*_placing(row)) for row in absent}
        for doc_id, each in conditions.items():
            for condition in each:
                found[condition].append(doc_id)
        return found

    @cached_property
    def _conditions(self) -> dict[str, list[Condition]]:
        """Those of each document as it was, and as it is now: neither a move nor an edit opens old text."""
        documents = list(starmap(_Header, self._tables.select(Document, *_Header._fields, **self._among)))
        latest: dict[str, Restriction] = {}
        # At each place, deleted documents come first, so its present holder wins.
        for row in self._latest.rows(Restriction) if documents else ():
            latest[row.doc_id] = latest[place_of(row)] = row
        found: dict[str, list[Condition]] = {one.doc_id: [] for one in documents}
        for one in documents:
            now = filter(None, (latest.get(one.doc_id), latest.get(place_of(one))))
            for placing in {(one.source, one.path, own_condition(one.front_matter)), *map(_placing, now)}:
                found[one.doc_id] += self._rules.conditions(*placing)
        for sitemap in _sitemaps(self._tables, documents):
            found[sitemap.doc_id].append(Condition("restricted"))
        return found


def _by_revision(tables: Tables) -> dict[str, list[ListedPicture]]:
    return grouped(tables.rows(ListedPicture), "revision")


def _placing(row: Restriction) -> tuple[str, str, Condition]:
    return row.source, row.path, Condition(row.visibility, row.principals)


def _sitemaps(tables: Tables, documents: Sequence[_Header]) -> Iterator[_Header]:
    """Versions built by 0.1.0 hold Notion's list of all pages. An attachment of its name lies below some page."""
    for document in documents:
        if document.path.endswith("/index.html") and not document.page_id:
            export = re.match(r".*?\.zip/", document.path, re.IGNORECASE)
            pages = tables.memo(_exported, document.source)
            depths = [path.count("/") for path in pages if export and path.startswith(export[0])]
            if depths and document.path.count("/") <= min(depths):
                yield document


def _exported(tables: Tables, source: str) -> list[str]:
    return [path for path, page_id in tables.select(Document, "path", "page_id", source=[source]) if page_id]


class Audience:
    """The readers from whom the same documents are hidden.

    `latest` is as for `Policy`. `manifest` is that of `whole`, if it has one.
    """

    def __init__(
        self, whole: Tables, hidden: frozenset[str], home: Home, latest: Tables, manifest: Manifest | None = None
    ) -> None:
        self._whole, self._hidden, self._home, self._latest = whole, hidden, home, latest
        self._visible, self._manifest = Visible(whole, hidden), manifest
        self._tables: Tables | None = None
        self._linking = Lock()

    @property
    def tables(self) -> Tables:
        """`whole` itself, if nothing in it is hidden. One of its readers links them, and no other audience waits."""
        with self._linking:  # not `cached_property`, whose lock all instances share before Python 3.12
            self._tables = self._tables or (self._whole if self.sees_everything else self._own_tables())
            return self._tables

    @property
    def sees_everything(self) -> bool:
        """Deleted documents may be hidden, if they left no trace."""
        if not self._hidden:
            return True
        decisions, present = list(self._whole.rows(Decision)), self._whole.select(Document, "doc_id")
        return self._hidden.isdisjoint(doc_id for (doc_id,) in present) and self.readable(decisions) == decisions

    def _own_tables(self) -> Tables:
        from wiki_pipeline.discovery.assets import steps as discovery
        from wiki_pipeline.link import clusters, relations
        from wiki_pipeline.render.entity_page import LOOKED_UP
        from wiki_pipeline.render.questions import questions

        linked: tuple[type[Any], ...] = (*clusters.MADE, Relation, Conflict, Decision)
        # A cache that does not hold these tables would be slower to make what pages need than the tables themselves.
        for_pages = LOOKED_UP if self._manifest else ()
        made = self._linked(self.readable(self._whole.rows(Decision)), (*linked, *for_pages))
        later = (relations.dead_links, relations.upkeep, relations.communities, questions, *discovery.STEPS)
        vocabulary = self._home.vocabulary
        tables = self._visible.with_rows({table: made.pop(table) for table in linked}).derive(later, vocabulary)
        return tables.with_rows(made)

    def _linked(self, decisions: Sequence[Decision], wanted: Sequence[type[Any]]) -> dict[type[Any], Sequence[Any]]:
        from wiki_pipeline.access.linking import linked

        return linked(self._visible, decisions, wanted, self._home, self._manifest)

    def linked_in(self, cache: "StepCache", whole: "StepCache") -> Tables:
        """Has a cache take the hidden documents as a change. Gives the tables that pages need besides that cache's."""
        from wiki_pipeline.link import clusters

        visible = self._visible.with_rows({Decision: self.readable(self._whole.rows(Decision))})
        clusters.now_holds(cache, None)
        clusters.feed(cache, visible, whole, self._hidden)
        clusters.link_entities(cache, self._whole, holder=whole)
        clusters.now_holds(cache, self._manifest, self._hidden)
        return visible

    def readable(self, decisions: Iterable[Decision]) -> list[Decision]:
        return self._support.readable(decisions) if self._hidden else list(decisions)

    @cached_property
    def _support(self) -> "Support":
        from wiki_pipeline.access.support import Support

        return Support(self._visible, self._latest, self._home.vocabulary, self._linked)


def restrict(tables: Tables, hidden: frozenset[str], home: Home) -> Tables:
    return Audience(tables, hidden, home, tables).tables


def audience_of_pages(tables: Tables, home: Home, latest: Tables, manifest: Manifest | None = None) -> Audience:
    """Those for whom `pages/` is rendered. The documents' `visibility` must be up to date."""
    settings, hidden = home.settings.pages, frozenset[str]()
    known, levels = (("",), WIDEST_FIRST[2:]) if settings.audience == "internal" else ((), WIDEST_FIRST[1:])
    if settings.audience != "everything":
        hidden = Policy(home, tables, latest, levels).hidden(frozenset(settings.principals + known))
    return Audience(tables, hidden, home, latest, manifest)
