"""One version of a wiki as one reader sees it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from wiki_pipeline.home import Home
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables


@dataclass(frozen=True, eq=False)
class View:
    """Made by `access.open_view`. `tables` holds nothing that rests on a hidden document."""

    home: Home
    manifest: Manifest
    tables: Tables
    #: The documents that the reader may not read, for filtering the search index. Some may be deleted ones.
    hidden: frozenset[str] = frozenset()
    #: None for the operator; empty for an anonymous reader.
    principals: frozenset[str] | None = None
    #: Gives the reader's share of some decisions, which may be newer than this version.
    readable: Callable[[Iterable[Decision]], list[Decision]] = list

    @property
    def version(self) -> int:
        return self.manifest.version
