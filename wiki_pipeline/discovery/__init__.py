"""Finding the warehouse asset that answers a question. NumPy and SciPy load only for a warehouse."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from wiki_pipeline.discovery.results import Discovery
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.store.tables import warehouse
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wiki_pipeline.llm import Models

__all__ = ["Discovery", "assemble", "assemble_on_demand", "discover", "enrich", "has_warehouse"]


_ASSEMBLED = (warehouse.Asset, warehouse.Annotation, warehouse.PastQuery, warehouse.AssetEdge)
_ENRICHED = (
    warehouse.AssetVector,
    warehouse.ModelAnnotation,
    warehouse.DriftItem,
    warehouse.SynonymItem,
)


def assemble(tables: Tables, vocabulary: Vocabulary) -> Tables:
    """Assets, their annotations and their graph, from linked claims. Pure, so it can run for each reader."""
    if not has_warehouse(tables):
        return tables.with_rows(dict.fromkeys(_ASSEMBLED, ()))
    from wiki_pipeline.discovery.assets import assembly

    return assembly.assemble(tables, vocabulary)


def assemble_on_demand(tables: Tables, vocabulary: Vocabulary) -> Tables:
    """The same, put off until one of its tables is read: most of a reader's questions need none."""
    return tables.on_demand(_ASSEMBLED, partial(assemble, vocabulary=vocabulary))


def enrich(tables: Tables, previous: Tables, home: Home, models: "Models | None" = None) -> Tables:
    """Assembles, and adds what only a build does: vectors, a model's drafts, weights and review items."""
    if not has_warehouse(tables):
        return tables.with_rows(dict.fromkeys((*_ASSEMBLED, *_ENRICHED), ()))
    from wiki_pipeline.discovery import enrichment

    return enrichment.enrich(tables, previous, home, models)


def discover(
    view: View, question: str, k: int = 10, domain: str | None = None, among: Collection[str] = ()
) -> Discovery:
    """The `k` best assets, within a catalog or schema if `domain` is given, or `among` the given ids."""
    from wiki_pipeline.discovery import answering

    return answering.discover(view, question, k, domain, among)


def has_warehouse(tables: Tables) -> bool:
    return any(kind != "prose" for (kind,) in tables.select(Document, "kind"))
