"""The steps of discovery that only a build takes, because they need a model, a cache or the last version."""

from wiki_pipeline.discovery.assets import assembly, drift
from wiki_pipeline.discovery.ranking import learning
from wiki_pipeline.discovery.terms import synonyms, vectors
from wiki_pipeline.home import Home
from wiki_pipeline.llm import Models
from wiki_pipeline.store.tables.warehouse import AssetVector, DriftItem, ModelAnnotation, SynonymItem
from wiki_pipeline.store.tableset import Tables


def enrich(tables: Tables, previous: Tables, home: Home, models: Models | None) -> Tables:
    model = models and (models.compile or models.extract)
    tables = assembly.assemble(tables, home.vocabulary)
    changes = drift.detect(tables, previous)
    drafted = []
    if model:
        from wiki_pipeline.discovery.assets import model_drafts

        changes = model_drafts.reword(changes, tables, home, model)
        drafted = model_drafts.annotate(tables, home, model)
    stale = list(tables.rows(ModelAnnotation)) != drafted
    tables = tables.with_rows(
        {
            DriftItem: drift.carry_over(tables, previous, changes) + changes,
            ModelAnnotation: drafted,
            AssetVector: vectors.embed(tables, home),
        }
    )
    if stale:
        tables = assembly.assemble(tables, home.vocabulary)
    learning.weights(tables, home)  # so that the first question does not wait for them
    return tables.with_rows({SynonymItem: list(synonyms.propose(tables, home))})
