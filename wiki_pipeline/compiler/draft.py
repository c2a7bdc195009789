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


def save(build: Build, stage: str, manifest: Manifest) -> None:
    build.store.save(DRAFT, _Draft(stage, manifest), durable=True)


def load(build: Build, after: str) -> tuple[Manifest, Tables]:
    """The draft, once it has passed the stage `after`. With no draft under way, the last build."""
    draft = build.store.load(DRAFT, _Draft)
    manifest = draft.manifest if draft else versions.last_build(build.store)
    if manifest is None or (draft and STAGES.index(draft.stage) < STAGES.index(after)):
        raise WikiError(f"Materialize `{after}` first.")
    return manifest, versions.tables_of(build.store, manifest)
