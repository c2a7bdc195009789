"""Typed rows from the shards that a manifest names."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from wiki_pipeline.store.columns import columns
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import StoredTable
from wiki_pipeline.store.shards import (
    Rows,
    converted,
    engine,
    in_memory,
    is_among,
    read_parquet,
    reading,
    table_source,
    to_arrow,
    written_columns,
)
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import grouped

if TYPE_CHECKING:
    import duckdb

R = TypeVar("R", bound=Row)

# NumPy hands rows over a third faster, but its import would be felt in a cold query.
_ROWS_WORTH_NUMPY = 5_000
# Loading a shard costs as much as scanning it so many times.
_SCANS = 8
_READERS = 4

_FROM_STORED: dict[str, Callable[[Any], Any]] = {
    "JSON": msgspec.json.decode,
    "VARCHAR[]": tuple,
    "TIMESTAMP": lambda value: value.replace(tzinfo=UTC),
}


class _LookUps:
    """What look-ups by one column have read."""

    def __init__(self, stored: StoredTable) -> None:
        self.stored = stored
        #: The rows by value, and how often each shard was scanned for them.
        self.scanned: dict[str, Sequence[Any]] = {}
        self.scans = Counter[str]()
        #: For each value, the shards that hold it. The first look-up does without.
        self.shards: dict[str, tuple[str, ...]] | None = None
        #: For each shard, its rows, which other columns share while they are held, and those by value.
        self.loaded: dict[str, tuple[Sequence[Any], dict[str, list[Any]]]] = {}

    def holding(self, value: str) -> tuple[str, ...]:
        return self.stored.files if self.shards is None else self.shards.get(value, ())


class ShardReader:
    """Reads a manifest's tables. DuckDB does it, because it is the quickest reader to import."""

    def __init__(self, store: Store, stored: dict[str, StoredTable]) -> None:
        self._store = store
        self._stored = stored
        self._loaded: dict[type, Sequence[Any]] = {}
        self._indexes: dict[tuple[type, str], dict[Any, list[Any]]] = {}
        self._on_disk: dict[type, dict[str, _LookUps]] = {}

    def rows(self, table: type[R]) -> Sequence[R]:
        if table not in self._loaded:
            stored = self._stored.get(table.table)
            self._loaded[table] = self._load(table, stored) if stored and stored.rows else ()
            self._on_disk.pop(table, None)
        return self._loaded[table]

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        ((column, value),) = equal.items()
        known = self._look_ups(table, column) if _is_plain_text(value) else None
        if known is None:
            if (table, column) not in self._indexes:
                self._indexes[table, column] = grouped(self.rows(table), column)
            return self._indexes[table, column].get(value, [])
        if value not in known.scanned:
            self._scan(table, column, known, [value])
        if value in known.scanned:
            return known.scanned[value]
        for name in (names := known.holding(value)):
            if name not in known.loaded:
                rows = self._load(table, StoredTable((name,), 1))
                known.loaded[name] = rows, grouped(rows, column)
        return [row for name in names for row in known.loaded[name][1].get(value, ())]

    def prefetch(self, table: type[Row], column: str, values: Iterable[str]) -> None:
        known = self._look_ups(table, column)
        if known and (new := [one for one in set(values) if one not in known.scanned and _is_plain_text(one)]):
            self._scan(table, column, known, new)

    def _look_ups(self, table: type[Row], column: str) -> _LookUps | None:
        """None if the whole table is in memory."""
        stored = self._stored.get(table.table)
        if table in self._loaded or not stored or not stored.rows or stored.files in in_memory:
            return None
        by_column = self._on_disk.setdefault(table, {})
        return by_column.get(column) or by_column.setdefault(column, _LookUps(stored))

    def _scan(self, table: type[Row], column: str, known: _LookUps, values: Sequence[str]) -> None:
        """The shards that hold these values, unless any version has them loaded, or loading is cheaper by now."""
        stored = known.stored
        if known.scanned and known.shards is None and column in written_columns(self._store, table, stored):
            known.shards = self._find_shards(table, stored, column)
        names = {name for value in values for name in known.holding(value)}
        if any(known.scans[name] < _SCANS and (name,) not in in_memory for name in names):
            known.scans.update(names)
            rows = self._select(
                table, stored, is_among(column, values), [name for name in stored.files if name in names]
            )
            known.scanned.update({value: [] for value in values} | grouped(rows, column))

    def select(self, table: type[Row], *names: str, **among: Collection[str]) -> Sequence[tuple[Any, ...]]:
        condition = " AND ".join(is_among(column, values) for column, values in among.items())
        source = table_source(self._store, table, self._stored.get(table.table), condition=condition)
        with reading(table.table), engine().cursor() as cursor:
            found = _columns(cursor.execute(f"SELECT {', '.join(names)} FROM {source}"), are_many=False)
        convert = {column.name: _FROM_STORED.get(column.type) for column in columns(table)}
        return list(zip(*(converted(found.get(name, ()), convert[name]) for name in names), strict=True))

    def matching(self, table: type[R], condition: str) -> list[R]:
        """The rows for which this SQL is true."""
        stored = self._stored.get(table.table)
        return self._select(table, stored, condition) if stored else []

    def arrow(self, table: type[Row], *names: str) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        def read(name: str) -> pa.Table:
            return pq.ParquetFile(self._store.local(name)).read(names, use_threads=False).select(names)

        stored = self._stored.get(table.table)
        if stored and stored.rows:
            # Through DuckDB, these columns would take longer and twice the memory.
            with suppress(OSError, pa.ArrowInvalid, KeyError), ThreadPoolExecutor(_READERS) as pool:
                return pa.concat_tables(pool.map(read, stored.files))
        # This gives a column that was added later its default, and names a table that is damaged.
        return to_arrow(table, self.rows(table)).select(names)

    def _load(self, table: type[R], stored: StoredTable) -> Sequence[R]:
        rows = in_memory.get(stored.files) or Rows(self._select(table, stored, ""))
        return in_memory.setdefault(stored.files, rows)

    def _find_shards(self, table: type[Row], stored: StoredTable, column: str) -> dict[str, tuple[str, ...]]:
        """For each value of the column, the shards that hold it."""
        query = f'SELECT file_index, list(DISTINCT "{column}") FROM {read_parquet(self._store, stored.files)}'
        found: dict[str, tuple[str, ...]] = {}
        with reading(table.table), engine().cursor() as cursor:
            for number, values in cursor.execute(f"{query} GROUP BY 1 ORDER BY 1").fetchall():
                shard = (stored.files[number],)
                for value in values:
                    found[value] = found.get(value, ()) + shard
        return found

    def _select(self, table: type[R], stored: StoredTable, condition: str, names: Sequence[str] = ()) -> list[R]:
        with reading(table.table), engine().cursor() as cursor:
            cursor.execute(f"SELECT * FROM {table_source(self._store, table, stored, names, condition)}")
            found = _columns(cursor, are_many=not condition and stored.rows >= _ROWS_WORTH_NUMPY)
        return list(map(table, *(converted(found.get(c.name, ()), _FROM_STORED.get(c.type)) for c in columns(table))))


def _columns(result: "duckdb.DuckDBPyConnection", *, are_many: bool) -> dict[str, Sequence[Any]]:
    if are_many:
        return {name: values.tolist() for name, values in result.fetchnumpy().items()}
    names = [entry[0] for entry in result.description]
    return dict(zip(names, zip(*result.fetchall(), strict=True), strict=False))


def _is_plain_text(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()
