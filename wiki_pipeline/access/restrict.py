"""A reader's tables. They are linked anew from what that reader may read, so hidden text leaves no trace."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from wiki_pipeline.access.rules import Condition, Rules, narrowest, own_condition
from wiki_pipeline.home import Home
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline.store.tables.pages import QaPair
from wiki_pipeline.store.tableset import Tables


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
                found += self._rules.conditions(now.source, now.path, Condition(now.visibility, now.principals))
        return found

    def hidden(self, tables: Tables, principals: frozenset[str]) -> frozenset[str]:
        return frozenset(
            document.doc_id
            for document in tables.rows(Document)
            if not all(condition.admits(principals) for condition in self.conditions(document))
        )

    def labelled(self, tables: Tables) -> Tables:
        """The tables with each document's visibility brought up to date."""
        documents = tables.rows(Document)
        labelled = [replace(d, **narrowest(self.conditions(d))._asdict()) for d in documents]
        return tables if labelled == documents else tables.with_rows({Document: labelled})


def _restrictions(latest: Tables) -> dict[object, Restriction]:
    found: dict[object, Restriction] = {}
    for row in latest.rows(Restriction):  # deleted documents come first, so a path's present holder wins
        found[row.doc_id] = found[row.source, row.path] = row
    return found


def restrict(tables: Tables, hidden: frozenset[str], home: Home) -> Tables:
    if not hidden:
        return tables
    from wiki_pipeline import discovery, link, render

    supported = {
        table: _visible(tables.rows(table), hidden) for table in all_tables().values() if table.access == "supported"
    }
    linked = link.cluster(Tables(supported), tables, home.vocabulary)
    related = link.relate(linked, home.vocabulary, review=False)
    answered = related.on_demand([QaPair], lambda whole: Tables({QaPair: render.qa_pairs(whole, home.vocabulary)}))
    return discovery.assemble_on_demand(answered, home.vocabulary)


def _visible(rows: Sequence[Any], hidden: frozenset[str]) -> list[Any]:
    def is_visible(row: Any) -> bool:
        return getattr(row, "doc_id", None) not in hidden and hidden.isdisjoint(getattr(row, "doc_ids", ()))

    return list(filter(is_visible, rows))


def audience_of_pages(tables: Tables, home: Home, latest: Tables) -> Tables:
    """What `pages/` is rendered from."""
    settings = home.settings.pages
    if settings.audience == "everything":
        return tables
    known = ("",) if settings.audience == "internal" else ()
    return restrict(tables, Policy(home, latest).hidden(tables, frozenset(settings.principals + known)), home)
