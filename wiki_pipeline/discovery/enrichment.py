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


def enrich(tables: Tables, previous: Tables, home: Home, models: Models) -> tuple[dict[type[Any], Sequence[Any]], bool]:
    """Vectors, a model's drafts and review items, for assembled tables. And whether every call was answered."""
    changes, drafted, is_complete = drift.detect(tables, previous), list[ModelAnnotation](), True
    if model := models.compile or models.extract:
        from wiki_pipeline.discovery.assets import model_drafts

        changes = model_drafts.reword(changes, tables, home, model)
        drafted, is_complete = model_drafts.annotate(tables, home, model)
    items = drift.carry_over(tables, previous, changes) + changes
    tables = tables.with_rows({AssetVector: vectors.embed(tables, home)})
    learning.weights(tables, home)  # so that the first question does not wait for them
    proposed = list(synonyms.propose(tables, home))
    return tables.changes() | {DriftItem: items, ModelAnnotation: drafted, SynonymItem: proposed}, is_complete
