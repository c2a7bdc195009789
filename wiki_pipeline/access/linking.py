"""Linking what one audience may read. Its hidden documents are a change to a copy of the step cache."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any
from weakref import WeakValueDictionary

from wiki_pipeline.access.visible import Visible
from wiki_pipeline.hashing import hash_bytes
from wiki_pipeline.home import Home
from wiki_pipeline.link import clusters, inputs, relations
from wiki_pipeline.store.keyed import StepCache
from wiki_pipeline.store.keyed.encoding import decode
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shards import Rows
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.store.versions import tables_of

# What each key made, by its content: audiences share the rows that come out the same.
_decoded: WeakValueDictionary[tuple[type[Any], str], Rows] = WeakValueDictionary()


def linked(
    visible: Visible, decisions: Sequence[Decision], wanted: Iterable[type[Any]], home: Home, manifest: Manifest | None
) -> dict[type[Any], Sequence[Any]]:
    """The `wanted` tables. Linking is quick if a cache holds `manifest`, from which the tables were read."""
    tables = visible.with_rows({Decision: decisions})

    def link(cache: StepCache) -> dict[type[Any], Sequence[Any]]:
        is_held = clusters.holds(cache, manifest) or clusters.holds(cache, manifest, visible.hidden)
        clusters.feed(cache, tables, cache if is_held else None, visible.hidden)
        for place in _relabelled(tables_of(home.store, manifest), visible) if is_held else ():
            cache.give(inputs.contents, place, inputs.contents.make(tables, place))
        clusters.link_entities(cache, visible.whole, holder=cache if is_held else None)
        return {table: _shared(cache, table) for table in wanted}

    return clusters.on_a_copy(home, clusters.nearest_cache(home, manifest, visible.hidden), relations.STEPS, link)


def _relabelled(built: Tables, visible: Visible) -> list[str]:
    """The places of the documents whose readers a rule has changed since the build."""
    then, now = (set(one.select(Document, "doc_id", "visibility", "principals")) for one in (built, visible.whole))
    return sorted(row.place for doc_id, *_ in now - then for row in visible.where(Document, doc_id=doc_id))


def _shared(cache: StepCache, table: type[Any]) -> Sequence[Any]:
    def part(data: bytes) -> Rows:
        key = table, hash_bytes(data)
        return _decoded.get(key) or _decoded.setdefault(key, Rows(decode(table, data)))

    parts = [part(data) for step in cache.refresh(table) for _, data in cache.outputs.scan(table, step)]
    rows = Rows(chain.from_iterable(parts))
    rows.parts = parts
    return rows
