"""The four assets that span the corpus, and the checks that stand between them and publishing."""

import dagster as dg

from wiki_pipeline import index, link, progress, render
from wiki_pipeline.compiler import checks, corpus, publishing
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.defs import metadata
from wiki_pipeline.defs.candidate import gate_check
from wiki_pipeline.hashing import code_version
from wiki_pipeline.store import lock
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tables.knowledge import Community, Conflict, Entity, Mention, Relation
from wiki_pipeline.store.tables.pages import Page, QaPair


@dg.asset(
    deps=["extractions"],
    group_name=metadata.GROUP,
    kinds={"parquet"},
    code_version=code_version(link.__name__),
    metadata=metadata.schema(Entity),
)
def entity_clusters(build: dg.ResourceParam[Build]) -> dg.MaterializeResult:
    """Names that mean the same thing, grouped under one lasting id."""
    with lock.writing(build.home.path), progress.step("Linking entities"):
        corpus.cluster_entities(build)
        counts = metadata.summary(build, Entity, Document, Claim, Mention)
    return dg.MaterializeResult(metadata=counts | metadata.model_usage(build))


@dg.asset(
    deps=[entity_clusters],
    group_name=metadata.GROUP,
    kinds={"parquet"},
    code_version=code_version(link.__name__),
    metadata=metadata.schema(Relation),
)
def relations(build: dg.ResourceParam[Build]) -> dg.MaterializeResult:
    """Stated and inferred edges between entities, with conflicts, communities and the review queue."""
    with lock.writing(build.home.path), progress.step("Relating entities"):
        corpus.relate_entities(build)
        counts = metadata.summary(build, Relation, Conflict, Community)
    return dg.MaterializeResult(metadata=counts | metadata.model_usage(build))


@dg.asset(
    deps=[relations],
    group_name=metadata.GROUP,
    kinds={"markdown"},
    code_version=code_version(render.__name__),
    metadata=metadata.schema(Page),
)
def wiki_pages(build: dg.ResourceParam[Build]) -> dg.MaterializeResult:
    """A cited Markdown page for each entity and language, and question-answer pairs, rendered from claims."""
    with lock.writing(build.home.path), progress.step("Rendering pages"):
        corpus.render_pages(build)
        counts = metadata.summary(build, Page, QaPair)
    return dg.MaterializeResult(metadata=counts)


@dg.asset(
    deps=[wiki_pages],
    group_name=metadata.GROUP,
    kinds={"duckdb", "lancedb"},
    code_version=code_version(index.__name__),
    metadata=metadata.schema(Chunk),
)
def indexes(build: dg.ResourceParam[Build]) -> dg.MaterializeResult:
    """The search indexes, wiki.duckdb and pages/, published together unless the gate holds them."""
    with lock.writing(build.home.path), progress.step("Indexing and publishing"):
        outcome = publishing.index_and_publish(build)
        counts = metadata.summary(build, Chunk)
    told = {
        "version": outcome.version,
        "published": outcome.published,
        "held": "; ".join(outcome.held) or None,
    }
    return dg.MaterializeResult(metadata=told | counts)


def _asset_check(name: str) -> dg.AssetChecksDefinition:
    check = checks.CHECKS[name]

    @dg.asset_check(asset=check.asset, name=name, description=check.find_problems.__doc__, blocking=True)
    def run(build: dg.ResourceParam[Build]) -> dg.AssetCheckResult:
        found = checks.problems(build, name)
        description = checks.describe(name, found) if found else None
        return dg.AssetCheckResult(passed=not found, description=description, metadata={"problems": len(found)})

    return run


# Neither of these two blocks: one bad file must not cost the others their version.
@dg.asset_check(asset="parsed_docs")
def readable(build: dg.ResourceParam[Build]) -> dg.AssetCheckResult:
    """Every file of the sources could be read. One that could not keeps its last good content."""
    return _failed_documents(checks.unreadable(build))


@dg.asset_check(asset=entity_clusters)
def fully_extracted(build: dg.ResourceParam[Build]) -> dg.AssetCheckResult:
    """The rules and any model got through every section."""
    return _failed_documents(checks.partly_extracted(build))


def _failed_documents(failed: list[tuple[str, str]]) -> dg.AssetCheckResult:
    if not failed:
        return dg.AssetCheckResult(passed=True, metadata={"failed": 0})
    told = "; ".join(f"{path}: {reason}" for path, reason in failed[:5])
    listed = metadata.preview(("document", "cause"), failed, most=200, width=300)
    return dg.AssetCheckResult(passed=False, description=told, metadata={"failed": len(failed), "documents": listed})


CORPUS_ASSETS = [entity_clusters, relations, wiki_pages, indexes]
ASSET_CHECKS = [*map(_asset_check, checks.CHECKS), readable, fully_extracted, gate_check]
