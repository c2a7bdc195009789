"""Search by words and vectors, within filters, widened along names and relations."""

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home.view import View
from wiki_pipeline.query.search.results import Filters, SearchResult, SearchResults

__all__ = ["Filters", "SearchResult", "SearchResults", "search"]


def search(view: View, text: str, k: int = 10, filters: Filters | None = None) -> SearchResults:
    """The `k` best chunks that this reader may read, best first."""
    from wiki_pipeline.query.search.listing import best_chunks  # LanceDB takes seconds to import

    if k < 1:
        raise WikiError(f"The number of results must be at least 1, not {k}.")
    text = text.encode(errors="replace").decode()  # a command line can hold lone surrogates
    return best_chunks(view, text, k, filters or Filters())
