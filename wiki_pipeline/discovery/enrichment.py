"""The steps of discovery that only a build takes, because they need a model, a cache or the last version."""

from collections.abc import Sequence
from typing import Any

from wiki_pipeline.discovery.assets import drift
from wiki_pipeline.discovery.ranking import learning
from wiki_pipeline.discovery.terms import synonyms, vectors
from wiki_pipeline.home import Home
from wiki_pipeline.llm import Models
from wiki_pipeline.store.tables.warehouse import AssetVector, DriftItem, ModelAnnotation, SynonymItem
from wiki_pipeline.store.tableset import Tables

Rows = dict[type[Any], Sequence[Any]]


def enrich(tables: Tables, previous: Tables, home: Home, models: Models) -> tuple[Rows, list[str]]:
    """Vectors, a model's drafts and review items, for assembled tables. And a line for each call that failed."""
    items, drafted, failures = drift.items(tables, previous), list[ModelAnnotation](), list[str]()
    if model := models.compile or models.extract:
        from wiki_pipeline.discovery.assets import model_drafts

        items, failures = model_drafts.reword(items, tables, home, model)
        drafted, unannotated = model_drafts.annotate(tables, home, model)
        failures += unannotated
    tables = tables.with_rows({AssetVector: vectors.embed(tables, home)})
    learning.weights(tables, home)  # so that the first question does not wait for them
    proposed = list(synonyms.propose(tables, home))
    return tables.changes() | {DriftItem: items, ModelAnnotation: drafted, SynonymItem: proposed}, failures
