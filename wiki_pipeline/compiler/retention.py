"""Bounds the disk: forgets old versions, and removes the files that nothing kept refers to."""

from collections.abc import Iterable

from msgspec import Struct

from wiki_pipeline import index
from wiki_pipeline.compiler.draft import DRAFT
from wiki_pipeline.compiler.extraction import extraction_file
from wiki_pipeline.compiler.parsing import IMAGES, failure_file, parsed_file
from wiki_pipeline.home import Home
from wiki_pipeline.sources.storage import IN_STORE
from wiki_pipeline.sql import database
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile, ListedPicture
from wiki_pipeline.store.tables.pages import Image

_VERSIONS_BETWEEN_SWEEPS = 10


class Collected(Struct, frozen=True):
    versions_removed: list[int]
    files_removed: int


def apply(home: Home) -> None:
    """After a build. Finding the unused files means listing them all, so it waits until some versions have gone."""
    every = min(home.settings.retention.versions, _VERSIONS_BETWEEN_SWEEPS)
    if any(version % every == 0 for version in _forget_old_versions(home)):
        collect_garbage(home, thorough=False)


def _forget_old_versions(home: Home, keep: int | None = None) -> list[int]:
    old = versions.kept(home.store)[keep or home.settings.retention.versions :]
    home.store.delete(map(versions.version_file, old))
    return old


def collect_garbage(home: Home, keep: int | None = None, *, thorough: bool = True) -> Collected:
    """No build may be under way. Model replies always stay, because they were paid for.

    Without `thorough`, vectors stay too: finding the unused ones means reading them all.
    """
    store = home.store
    database.remove_unfinished(home)
    forgotten = _forget_old_versions(home, keep)
    last, state = versions.last_build(store), versions.state(store)
    if last is None:  # a first build that was cut short goes on from what it left
        return Collected(forgotten, 0)
    manifests = [last, *(versions.manifest_at(store, version) for version in versions.kept(store))]
    store.delete([DRAFT])
    needed = {state.last_build, *_shards(manifests)}
    folders = ["builds", *(f"tables/{name}" for name in all_tables())]
    for file in versions.tables_of(store, last).rows(BuiltFile):
        needed |= {parsed_file(file.parsed or ""), extraction_file(file.extracted or "")}
        needed.add(failure_file(home, file.parse_key))
    for listed in (ListedFile, ListedPicture):
        needed |= {file.uri.removeprefix(IN_STORE) for file in versions.tables_of(store, last).rows(listed)}
    needed |= {row.file for one in manifests for row in versions.tables_of(store, one).rows(Image)}
    folders += ["parsed", "extracted", "failed", "unpacked", IMAGES]
    unused = [name for folder in folders for name in store.names(folder) if name not in needed]
    store.delete(unused)
    store.delete_folder("running")
    index.collect_garbage(home, [manifest.index for manifest in manifests], vectors=thorough)
    if thorough:
        for scratch in store.folder.rglob(".*.tmp"):
            scratch.unlink()
    return Collected(forgotten, len(unused))


def _shards(manifests: Iterable[Manifest]) -> set[str]:
    return {name for manifest in manifests for table in manifest.tables.values() for name in table.files}
