"""A published table as Parquet shards, of which only those with a changed key are written."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from wiki_pipeline.store.files import Store
from wiki_pipeline.store.keyed.cache import StepCache
from wiki_pipeline.store.keyed.encoding import decode
from wiki_pipeline.store.keyed.outputs import END, Outputs
from wiki_pipeline.store.manifest import StoredTable
from wiki_pipeline.store.shards import ShardWriter, ends_a_shard
from wiki_pipeline.store.tables.row import Row

#: About how many times the size of its compressed bytes a key's rows are.
_COMPRESSION = 2


class _Shard(NamedTuple):
    last: Any
    file: str | None
    rows: int


def save(cache: StepCache, store: Store, table: type[Row]) -> StoredTable:
    outputs, writer, saved = cache.outputs, ShardWriter(store, table), []
    for step in cache.refresh(table):
        place = [outputs.id(table), step]
        query = "SELECT last, file, rows FROM shard WHERE output = ? AND step = ? ORDER BY last"
        old = [_Shard(*row) for row in outputs.db.execute(query, place)] or [_Shard(END, None, 0)]
        unsaved = outputs.db.execute("SELECT key FROM unsaved WHERE output = ? AND step = ?", place).fetchall()
        stale = {bisect_left(old, key, hi=len(old) - 1, key=lambda shard: shard.last) for (key,) in unsaved}
        stale |= {number for number, shard in enumerate(old) if shard.file and shard.file not in writer.existing}
        new = list(_shards(outputs, table, step, old, stale, writer))
        if stale:
            for name in ("shard", "unsaved"):
                outputs.db.execute(f"DELETE FROM {name} WHERE output = ? AND step = ?", place)
            outputs.db.executemany("INSERT INTO shard VALUES (?, ?, ?, ?, ?)", ((*place, *shard) for shard in new))
        saved += new
    outputs.commit()
    return StoredTable(tuple(shard.file for shard in saved if shard.file), sum(shard.rows for shard in saved))


def _shards(
    outputs: Outputs, table: type[Row], step: int, old: list[_Shard], stale: set[int], writer: ShardWriter
) -> Iterator[_Shard]:
    """A shard whose last key no longer ends one runs on into the next."""
    rows: list[Any] = []
    for number, shard in enumerate(old):
        if number not in stale and not rows:
            yield shard
            continue
        for key, data in outputs.scan(table, step, f"{old[number - 1].last}\0" if number else "", shard.last):
            rows += decode(table, data)
            if ends_a_shard(key, len(data) * _COMPRESSION):
                yield _Shard(key, writer.write(rows), len(rows))
                rows = []
        if shard.last == END:
            yield _Shard(END, writer.write(rows) if rows else None, len(rows))
