"""The assets that span the corpus, and the checks that stand between them and publishing."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster import ResourceParam

from wiki_pipeline.compiler import checks, corpus, draft, publishing
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.defs import lineage, metadata
from wiki_pipeline.defs.candidate import gate_check
from wiki_pipeline.hashing import code_version
from wiki_pipeline.llm import Models
from wiki_pipeline.runtime import progress
from wiki_pipeline.settings import Settings
from wiki_pipeline.store import lock
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.corpus import Chunk
from wiki_pipeline.store.tables.knowledge import Entity, Relation
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.store.tables.warehouse import Asset

#: The table whose columns, number of rows and first rows each asset shows.
_SHOWN: dict[str, type[Row]] = {
    "entity_clusters": Entity,
    "discovery": Asset,
    "relations": Relation,
    "summaries": Summary,
    "wiki_pages": Page,
    "indexes": Chunk,
}


def _declared(asset: str, package: str, *kinds: str) -> dict[str, Any]:
    return {
        "key": asset,
        "group_name": metadata.GROUP,
        "kinds": set(kinds),
        "code_version": code_version(f"wiki_pipeline.{package}"),
        "metadata": metadata.schema(_SHOWN[asset]),
    }


def _result(asset: str, store: Store, made: Manifest, **told: Any) -> dg.MaterializeResult:
    counts = {name: stored.rows for name, stored in made.tables.items() if lineage.maker(name) == asset}
    return dg.MaterializeResult(
        asset_key=asset,
        data_version=lineage.data_version(asset, made),
        metadata=told | metadata.first_rows(store, made, _SHOWN[asset]) | counts,
    )


@dg.asset(deps=["extractions"], **_declared("entity_clusters", "link", "parquet"))
def entity_clusters(
    build: ResourceParam[Build], store: ResourceParam[Store], models: ResourceParam[Models]
) -> dg.MaterializeResult:
    """Names that mean the same thing, grouped under one lasting id."""
    with lock.writing(build.home.path), progress.step("Linking entities"):
        corpus.cluster_entities(build)
        made, _ = draft.load(build, after="entity_clusters")
        return _result("entity_clusters", store, made, **metadata.model_usage(models))


_RELATED = [
    dg.AssetSpec(
        deps=[entity_clusters],
        description="The warehouse's tables, dashboards and past queries, with their annotations and their graph.",
        **_declared("discovery", "discovery", "parquet"),
    ),
    dg.AssetSpec(
        deps=[entity_clusters, "discovery"],
        description="Stated and inferred edges between entities, with conflicts, communities and the review queue.",
        **_declared("relations", "link", "parquet"),
    ),
    dg.AssetSpec(
        deps=["relations"],
        description="Cited summaries of pages and communities. Empty without `models.compile`.",
        **_declared("summaries", "synthesis", "parquet"),
    ),
]


@dg.multi_asset(name="relations", specs=[spec.replace_attributes(skippable=True) for spec in _RELATED], can_subset=True)
def relations(
    context: dg.AssetExecutionContext,
    build: ResourceParam[Build],
    store: ResourceParam[Store],
    models: ResourceParam[Models],
) -> Iterator[dg.MaterializeResult]:
    """One step makes all three, whichever is asked for, since a model's verdicts feed back into the edges."""
    with lock.writing(build.home.path), progress.step("Relating entities"):
        corpus.relate_entities(build)
        made, _ = draft.load(build, after="relations")
        asked = (spec.key.to_user_string() for spec in _RELATED if spec.key in context.selected_asset_keys)
        results = [_result(asset, store, made, **metadata.model_usage(models)) for asset in asked]
    yield from results


@dg.asset(deps=["relations", "summaries"], **_declared("wiki_pages", "render", "markdown"))
def wiki_pages(build: ResourceParam[Build], store: ResourceParam[Store]) -> dg.MaterializeResult:
    """A cited Markdown page for each entity and language, and question-answer pairs."""
    with lock.writing(build.home.path), progress.step("Rendering pages"):
        corpus.render_pages(build)
        made, _ = draft.load(build, after="wiki_pages")
        return _result("wiki_pages", store, made)


@dg.asset(deps=[wiki_pages], **_declared("indexes", "index", "duckdb", "lancedb"))
def indexes(
    build: ResourceParam[Build], store: ResourceParam[Store], settings: ResourceParam[Settings]
) -> dg.MaterializeResult:
    """The search indexes and the new version, unless the gate holds it. Then wiki.duckdb and pages/."""
    with lock.writing(build.home.path), progress.step("Indexing and publishing"):
        outcome = publishing.index_and_publish(build)
        made, _ = draft.load(build, after="wiki_pages")
        told = outcome._asdict() | {"held": "; ".join(outcome.held) or None, "embedding": settings.embedding.name}
        return _result("indexes", store, made, **told)


def _asset_check(name: str) -> dg.AssetChecksDefinition:
    check = checks.CHECKS[name]

    @dg.asset_check(asset=check.asset, name=name, description=check.find_problems.__doc__, blocking=True)
    def run(build: ResourceParam[Build]) -> dg.AssetCheckResult:
        found = checks.problems(build, name)
        description = checks.describe(name, found) if found else None
        return dg.AssetCheckResult(passed=not found, description=description, metadata={"problems": len(found)})

    return run


# Neither of these two blocks: one bad file must not cost the others their version.
@dg.asset_check(asset="parsed_docs")
def readable(build: ResourceParam[Build]) -> dg.AssetCheckResult:
    """Every file of the sources could be read. One that could not keeps its last good content."""
    return _failed_documents(checks.unreadable(build))


@dg.asset_check(asset=entity_clusters)
def fully_extracted(build: ResourceParam[Build]) -> dg.AssetCheckResult:
    """The rules and any model got through every section of every file, as it was listed."""
    return _failed_documents(checks.partly_extracted(build))


def _failed_documents(failed: list[tuple[str, str]]) -> dg.AssetCheckResult:
    if not failed:
        return dg.AssetCheckResult(passed=True, metadata={"failed": 0})
    told = "; ".join(f"{path}: {reason}" for path, reason in failed[:5])
    listed = metadata.preview(("document", "cause"), failed, most=200, width=300)
    return dg.AssetCheckResult(passed=False, description=told, metadata={"failed": len(failed), "documents": listed})


CORPUS_ASSETS = [entity_clusters, relations, wiki_pages, indexes]
ASSET_CHECKS = [*map(_asset_check, checks.CHECKS), readable, fully_extracted, gate_check]
