"""Discovery's share of the `relations` step."""

from msgspec.structs import replace

from wiki_pipeline.compiler import caches
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.discovery.assets import steps
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.store import versions
from wiki_pipeline.store.keyed import StepCache
from wiki_pipeline.store.manifest import Manifest, StoredTable
from wiki_pipeline.store.tables.warehouse import AssetVector, DriftItem, ModelAnnotation, SynonymItem

_ENRICHED = (AssetVector, ModelAnnotation, DriftItem, SynonymItem)
_NOTE = "enriched"


def discovered(build: Build, cache: StepCache, manifest: Manifest) -> Manifest:
    """What needs a model or the last build is no step. It is made again when the warehouse or a setting changes."""
    version, last = steps.version(cache.tables), versions.last_build(build.store) or Manifest()
    basis = version, [manifest.inputs.get(name) for name in ("rules", "layouts", "models", "index")]
    if not version or cache.note(_NOTE) == fingerprint(basis, _enriched(last)):
        manifest = replace(manifest, tables=manifest.tables | _enriched(last if version else Manifest()))
    else:
        from wiki_pipeline.discovery.enrichment import enrich

        cache.put(ModelAnnotation, [])
        tables = versions.tables_of(build.store, caches.saved(build, cache, manifest, steps.MADE))
        rows, failures = enrich(tables.with_rows({ModelAnnotation: []}), build.last, build.home, build.models)
        manifest, _ = versions.with_tables(build.store, build.told_of(failures, manifest), rows)
        cache.set_note(_NOTE, None if failures else fingerprint(basis, _enriched(manifest)))
    cache.put(ModelAnnotation, versions.tables_of(build.store, manifest).rows(ModelAnnotation))
    return caches.saved(build, cache, manifest, steps.MADE)


def _enriched(manifest: Manifest) -> dict[str, StoredTable]:
    return {table.table: manifest.tables.get(table.table, StoredTable((), 0)) for table in _ENRICHED}
