"""The version in the making, which the four corpus-wide assets hand from one to the next."""

from msgspec import Struct

from wiki_pipeline.compiler.build import Build
from wiki_pipeline.errors import WikiError
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tableset import Tables

STAGES = ("entity_clusters", "relations", "wiki_pages", "indexes")
DRAFT = "draft.json"


class _Draft(Struct, frozen=True):
    stage: str
    manifest: Manifest


def save(build: Build, stage: str, manifest: Manifest, tables: Tables, since: Tables | None = None) -> None:
    """Stores the tables that a stage made on top of `since`."""
    manifest, stored = versions.with_tables(build.store, manifest, tables.changes(since))
    build.store.save(DRAFT, _Draft(stage, manifest), durable=True)
    build.in_memory[DRAFT] = manifest, (tables if since else stored)
    build.in_memory[stage] = stored


def load(build: Build, after: str) -> tuple[Manifest, Tables]:
    """The draft, once it has passed the stage `after`. With no draft under way, the last build."""
    draft = build.store.load(DRAFT, _Draft)
    manifest = draft.manifest if draft else versions.last_build(build.store)
    if manifest is None or (draft and STAGES.index(draft.stage) < STAGES.index(after)):
        raise WikiError(f"Materialize `{after}` first.")
    held = build.in_memory.get(DRAFT)
    return held if held and held[0] == manifest else (manifest, versions.tables_of(build.store, manifest))
