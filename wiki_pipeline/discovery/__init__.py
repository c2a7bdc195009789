"""Finding the warehouse asset that answers a question. NumPy and SciPy load only for a warehouse."""

from collections.abc import Collection

from wiki_pipeline.discovery.results import Discovery
from wiki_pipeline.home.view import View

__all__ = ["Discovery", "discover"]


def discover(
    view: View, question: str, k: int = 10, domain: str | None = None, among: Collection[str] = ()
) -> Discovery:
    """The `k` best assets, within a catalog or schema if `domain` is given, or `among` the given ids."""
    from wiki_pipeline.discovery import answering

    return answering.discover(view, question, k, domain, among)
