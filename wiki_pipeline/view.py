"""One version of a wiki as one reader sees it."""

from dataclasses import dataclass

from wiki_pipeline.home import Home
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tableset import Tables


@dataclass(frozen=True, eq=False)
class View:
    """Made by `access.open_view`. `tables` holds nothing that rests on a hidden document."""

    home: Home
    manifest: Manifest
    tables: Tables
    #: This version's documents that the reader may not read, for filtering the search index.
    hidden: frozenset[str] = frozenset()
    #: None for the operator; empty for an anonymous reader.
    principals: frozenset[str] | None = None

    @property
    def version(self) -> int:
        return self.manifest.version
