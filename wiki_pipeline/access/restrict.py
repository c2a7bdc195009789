"""A reader's tables. They are linked anew from what that reader may read, so hidden text leaves no trace."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from threading import Lock
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from wiki_pipeline.access.rules import Condition, Rules, narrowest, own_condition
from wiki_pipeline.home import Home
from wiki_pipeline.store.steps import Step
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Conflict, Relation
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables

if TYPE_CHECKING:
    from wiki_pipeline.access.support import Support
    from wiki_pipeline.store.keyed import StepCache

_BLANK = Document("", "", "", "", "", "")


class Policy:
    """Today's rules, applied to any version. `latest` holds the restrictions of the last build."""

    def __init__(self, home: Home, latest: Tables) -> None:
        self._rules = Rules(home.settings.access)
        self._latest = latest

    def conditions(self, document: Document) -> list[Condition]:
        """Those of the document as it was, and as it is now: neither a move nor an edit opens old text."""
        found = self._rules.conditions(document.source, document.path, own_condition(document.front_matter))
        latest = self._latest.memo(_restrictions)
        for now in {latest.get(document.doc_id), latest.get((document.source, document.path))}:
            if now:
                found += self._conditions_now(now)
        return found

    def hidden(self, tables: Tables, principals: frozenset[str]) -> frozenset[str]:
        conditions = self._conditions_in(tables)
        if tables.rows(Decision):  # one may rest on a document that has been deleted since
            absent = (row for row in self._latest.rows(Restriction) if row.doc_id not in conditions)
            conditions |= {row.doc_id: self._conditions_now(row) for row in absent}
        return frozenset(
            doc_id for doc_id, each in conditions.items() if not all(one.admits(principals) for one in each)
        )

    def labelled(self, tables: Tables) -> Tables:
        """The tables with each document's visibility brought up to date."""
        documents, conditions = tables.rows(Document), self._conditions_in(tables)
        labelled = [replace(d, **narrowest(conditions[d.doc_id])._asdict()) for d in documents]
        return tables if labelled == documents else tables.with_rows({Document: labelled})

    def _conditions_in(self, tables: Tables) -> dict[str, list[Condition]]:
        documents = tables.rows(Document)
        conditions = {document.doc_id: self.conditions(document) for document in documents}
        for sitemap in _sitemaps(documents):
            conditions[sitemap.doc_id].append(Condition("restricted"))
        return conditions

    def _conditions_now(self, row: Restriction) -> list[Condition]:
        return self._rules.conditions(row.source, row.path, Condition(row.visibility, row.principals))


def _sitemaps(documents: Sequence[Document]) -> Iterator[Document]:
    """Versions built by 0.1.0 hold Notion's list of all pages. An attachment of its name lies below some page."""
    for document in documents:
        if document.path.endswith("/index.html") and not document.page_id:
            export = re.match(r".*?\.zip/", document.path, re.IGNORECASE)
            pages = (d for d in documents if d.page_id and d.source == document.source)
            depths = [page.path.count("/") for page in pages if export and page.path.startswith(export[0])]
            if depths and document.path.count("/") <= min(depths):
                yield document


def _restrictions(latest: Tables) -> dict[object, Restriction]:
    found: dict[object, Restriction] = {}
    for row in latest.rows(Restriction):  # deleted documents come first, so a path's present holder wins
        found[row.doc_id] = found[row.source, row.path] = row
    return found


class Audience:
    """The readers from whom the same documents are hidden. `latest` is as for `Policy`."""

    def __init__(self, whole: Tables, hidden: frozenset[str], home: Home, latest: Tables) -> None:
        self._whole, self._hidden, self._home, self._latest = whole, hidden, home, latest
        self._tables: Tables | None = None
        self._linking = Lock()

    @property
    def tables(self) -> Tables:
        """`whole` itself, if nothing in it is hidden. One of its readers links them, and no other audience waits."""
        with self._linking:  # not `cached_property`, whose lock all instances share before Python 3.12
            self._tables = self._tables or self._linked()
            return self._tables

    @property
    def sees_everything(self) -> bool:
        """Deleted documents may be hidden, if they left no trace."""
        if not self._hidden:
            return True
        decisions, present = list(self._whole.rows(Decision)), self._whole.select(Document, "doc_id")
        return self._hidden.isdisjoint(doc_id for (doc_id,) in present) and self.readable(decisions) == decisions

    def _linked(self) -> Tables:
        if self.sees_everything:
            return self._whole
        from wiki_pipeline import discovery
        from wiki_pipeline.link import clusters, relations
        from wiki_pipeline.render.questions import questions

        vocabulary = self._home.vocabulary
        at_once: list[type[Any]] = [*clusters.MADE, Relation, Conflict, Decision]

        def link(cache: "StepCache") -> dict[type[Any], Sequence[Any]]:
            self.linked_in(cache)
            return {table: _shared(cache.tables.rows(table), self._whole.rows(table)) for table in at_once}

        made = clusters.on_a_copy(self._home, relations.STEPS, link)
        later = (relations.dead_links, relations.upkeep, relations.communities, questions)
        return discovery.assemble_on_demand(self._supported.with_rows(made).derive(later, vocabulary), vocabulary)

    def linked_in(self, cache: "StepCache", whole: "StepCache | None" = None) -> Tables:
        """Has a cache take the hidden documents as a change. Gives the tables that pages need besides that cache's."""
        from wiki_pipeline import discovery
        from wiki_pipeline.link import clusters

        supported = self._supported.with_rows({Decision: self.readable(self._whole.rows(Decision))})
        clusters.feed(cache, supported, whole, self._hidden)
        clusters.link_entities(cache, self._whole)
        if not discovery.has_warehouse(self._whole):
            return supported
        linked = supported.on_demand((*clusters.MADE, Relation), lambda _: cache.tables)
        return discovery.assemble_on_demand(linked, self._home.vocabulary)

    def readable(self, decisions: Iterable[Decision]) -> list[Decision]:
        return self._support.readable(decisions) if self._hidden else list(decisions)

    @cached_property
    def _supported(self) -> Tables:
        def visible(table: type[Any]) -> Step:
            return Step(lambda *_: _visible(self._whole.rows(table), self._hidden), None, (table,))

        return Tables().derive([visible(table) for table in all_tables().values() if table.access == "supported"])

    @cached_property
    def _support(self) -> "Support":
        from wiki_pipeline.access.support import Support

        return Support(self._whole, self._supported, self._hidden, self._latest, self._home)


def restrict(tables: Tables, hidden: frozenset[str], home: Home, latest: Tables | None = None) -> Tables:
    return Audience(tables, hidden, home, latest or tables).tables


def _shared(rows: Sequence[Any], whole: Sequence[Any]) -> list[Any]:
    """With the operator's own row for each that is the same, so that an audience holds only what differs."""
    key = attrgetter(*rows[0].key) if rows else id
    known = {key(row): row for row in whole}
    return [same if (same := known.get(key(row))) == row else row for row in rows]


def _visible(rows: Sequence[Any], hidden: frozenset[str]) -> list[Any]:
    def is_visible(row: Any) -> bool:
        return getattr(row, "doc_id", None) not in hidden and hidden.isdisjoint(getattr(row, "doc_ids", ()))

    return list(filter(is_visible, rows))


def audience_of_pages(tables: Tables, home: Home, latest: Tables) -> Audience:
    """Those for whom `pages/` is rendered. The documents' `visibility` must be up to date."""
    settings, hidden = home.settings.pages, frozenset[str]()
    known, levels = (("",), ("public", "internal")) if settings.audience == "internal" else ((), ("public",))
    may_hide = tables.rows(Decision) or any(level not in levels for (level,) in tables.select(Document, "visibility"))
    if settings.audience != "everything" and may_hide:
        columns = ("doc_id", "source", "path", "front_matter", "page_id")
        headers = [replace(_BLANK, **dict(zip(columns, row, strict=True))) for row in tables.select(Document, *columns)]
        hidden = Policy(home, latest).hidden(
            tables.with_rows({Document: headers}), frozenset(settings.principals + known)
        )
    return Audience(tables, hidden, home, latest)
