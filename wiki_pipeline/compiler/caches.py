"""The step caches of a build, and the published tables that they hold."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from wiki_pipeline import index
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.discovery.assets import steps as discovery
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.index import passages
from wiki_pipeline.link import clusters, relations
from wiki_pipeline.link.clusters import LINKED, holds, now_holds
from wiki_pipeline.link.graph.communities import partition
from wiki_pipeline.link.merges.verdicts import near_names
from wiki_pipeline.link.review.queue import likely_merges
from wiki_pipeline.render import files, questions
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store import keyed, versions
from wiki_pipeline.store.keyed import StepCache, sharing
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.corpus import Document

LATER = (
    *discovery.STEPS,
    *relations.STEPS,
    questions.questions,
    files.entity_pages,
    files.listing_pages,
    passages.document_keys,
    passages.summary_keys,
)
# Below this, the overviews take less time than publishing twice.
_DOCUMENTS_WORTH_DEFERRING = 1_000


def defers(build: Build) -> bool:
    """Whether the overviews wait until the version is published. A model and a user's checks may need them before."""
    last = versions.last_build(build.store)
    if last is None or last.tables[Document.table].rows < _DOCUMENTS_WORTH_DEFERRING or build.models.compile:
        return False
    return not any(
        one.layer == "checks" and one.path.is_relative_to(build.home.path) for one in load_models(build.home.path)
    )


@contextmanager
def opened(build: Build, *, for_pages: bool = False) -> Iterator[StepCache]:
    home = build.home
    with clusters.step_cache(home.pages_cache if for_pages else home.step_cache, home.vocabulary, LATER) as cache:
        cache.deferred = (near_names, likely_merges, partition) if defers(build) and not for_pages else ()
        cache.sharing = sharing.Sharing(build.store, build.folder, build.dispatch) if build.dispatch else None
        yield cache


def work_for_a_build(home: Home, task: str) -> None:
    """On a worker, with the build's own settings."""
    settings = home.vocabulary, files.Style(home), passages.Indexing(index.embedder(home))
    sharing.work(home.store, task, clusters.cache_version(), {type(one): one for one in settings})


@contextmanager
def holding(build: Build, manifest: Manifest) -> Iterator[StepCache]:
    """With this manifest's documents and entities, also if it was lost or another build has used it since."""
    with opened(build) as cache:
        if not holds(cache, manifest):
            tables = versions.tables_of(build.store, manifest)
            now_holds(cache, None)
            clusters.feed(cache, tables)
            clusters.link_entities(cache, tables)
            now_holds(cache, saved(build, cache, manifest, LINKED))
            if not holds(cache, manifest):
                raise WikiError("These entities were linked under other rules. Materialize `entity_clusters` first.")
        yield cache


def saved(build: Build, cache: StepCache, manifest: Manifest, tables: Iterable[type[Any]]) -> Manifest:
    stored = {table.table: keyed.save(cache, build.store, table) for table in tables}
    return replace(manifest, tables=manifest.tables | stored)
