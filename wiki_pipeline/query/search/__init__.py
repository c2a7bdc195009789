"""Search by words and vectors, within filters, widened along names and relations."""

from threading import Lock
from typing import TYPE_CHECKING

from wiki_pipeline.errors import WikiError
from wiki_pipeline.query.search.results import Filters, SearchResult, SearchResults
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.view import View

if TYPE_CHECKING:
    from wiki_pipeline.query.search.searcher import Searcher

__all__ = ["Filters", "SearchResult", "SearchResults", "search"]


def search(view: View, text: str, k: int = 10, filters: Filters | None = None) -> SearchResults:
    """The `k` best chunks that this reader may read, best first."""
    if k < 1:
        raise WikiError(f"The number of results must be at least 1, not {k}.")
    text = text.encode(errors="replace").decode()  # a command line can hold lone surrogates
    return view.tables.memo(_Slot).searcher(view).search(view, text, k, filters or Filters())


class _Slot:
    """Keeps a view's searcher with its tables, without holding their lock for the seconds that it takes."""

    def __init__(self, _: Tables) -> None:
        self._lock = Lock()
        self._searcher: Searcher | None = None

    def searcher(self, view: View) -> "Searcher":
        with self._lock:
            if self._searcher is None:
                from wiki_pipeline.query.search.searcher import Searcher

                self._searcher = Searcher(view)
            return self._searcher
