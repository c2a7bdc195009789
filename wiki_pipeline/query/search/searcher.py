"""One view's index, opened once."""

from functools import lru_cache
from threading import Lock

from wiki_pipeline.home.view import View
from wiki_pipeline.index.lance import TableLost
from wiki_pipeline.index.snapshot import forget_snapshots, open_snapshot
from wiki_pipeline.query.search.corpus import Corpus
from wiki_pipeline.query.search.matches import Matches
from wiki_pipeline.query.search.names import Names
from wiki_pipeline.query.search.question import SearchQuery
from wiki_pipeline.query.search.results import Filters
from wiki_pipeline.query.search.scope import Scope
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.store.versions import tables_of


def match(view: View, text: str, k: int, filters: Filters) -> Matches:
    return view.tables.memo(Searcher).match(view, text, k, filters)


class Searcher:
    """What searches of one version by one reader have in common. Safe to share between threads."""

    def __init__(self, _: Tables) -> None:
        # Opened later, since that takes a view, and again if the index is lost.
        self._opened: Opened | None = None
        self._opening = Lock()

    def match(self, view: View, text: str, k: int, filters: Filters) -> Matches:
        try:
            return self.opened(view).match(text, k, filters)
        except TableLost:  # lance/ was removed under a running server
            forget_snapshots()
            self._opened = None
            return self.opened(view).match(text, k, filters)

    def opened(self, view: View) -> "Opened":
        with self._opening:
            opened = self._opened = self._opened or Opened(view)
        return opened


class Opened:
    def __init__(self, view: View) -> None:
        snapshot = open_snapshot(view.home, view.manifest, lambda: tables_of(view.home.store, view.manifest))
        self._vocabulary = view.home.vocabulary
        self.corpus = corpus = Corpus(view.tables, snapshot, self._vocabulary)
        self._names = names = Names(corpus)
        self._scope = lru_cache(maxsize=32)(lambda filters: Scope(corpus, names, filters))

    def match(self, text: str, k: int, filters: Filters) -> Matches:
        scope = self._scope(filters)
        return Matches(
            self.corpus, self._names, SearchQuery(text, self.corpus, self._names, self._vocabulary), scope, k
        )
