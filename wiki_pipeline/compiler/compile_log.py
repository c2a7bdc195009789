"""The table `compile_log`, to which each version adds what it changed."""

from msgspec.structs import replace

from wiki_pipeline.query.versions.changes import Comparison
from wiki_pipeline.store import differences, versions
from wiki_pipeline.store.columns import layouts_fingerprint
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest, StoredTable
from wiki_pipeline.store.tables.ledger import Change


def changes_in(store: Store, manifest: Manifest) -> list[Change]:
    """What it would change as the next version."""
    version, current = versions.next_number(store), versions.current(store)
    comparison = Comparison(*differences.sides(store, current, manifest))
    made = {("entity", "entity_clusters"): comparison.entities(), ("relation", "relations"): comparison.relations()}
    return [
        Change(version, kind, one.change, one.id, one.summary, one.cause, stage, one.paths)
        for (kind, stage), found in made.items()
        for one in found
    ]


def extended(store: Store, manifest: Manifest, changes: list[Change]) -> Manifest:
    """The manifest that is to be the next version, with the current version's log and its own changes."""
    current = versions.current(store) or Manifest()
    log = current.tables.get(Change.table, StoredTable((), 0))
    # Only the last shard is written again, unless the others have other columns.
    closed = log.files[:-1] if current.inputs.get("layouts") == layouts_fingerprint() else ()
    last = Manifest(tables={Change.table: StoredTable(log.files[len(closed) :], log.rows)})
    rows = [*versions.tables_of(store, last).rows(Change), *changes]
    written = versions.with_tables(store, Manifest(), {Change: rows})[0].tables[Change.table]
    log = StoredTable((*closed, *written.files), log.rows + len(changes))
    return replace(manifest, tables=manifest.tables | {Change.table: log})
