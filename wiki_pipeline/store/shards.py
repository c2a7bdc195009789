"""Tables as Parquet shards, each named by its content and written once."""

import io
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC
from functools import cache, lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

import msgspec

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.store.columns import columns, layout
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import StoredTable
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import grouped

if TYPE_CHECKING:
    import duckdb

R = TypeVar("R", bound=Row)

_SHARD_BYTES = 1024 * 1024
# Hashing, compressing and waiting for the disk or the bucket all let other threads run.
_WRITERS = 4
# NumPy hands rows over a third faster, but its import would be felt in a cold query.
_ROWS_WORTH_NUMPY = 5_000
# Loading a shard costs as much as scanning it so many times.
_SCANS = 8

_TO_STORED: dict[str, Callable[[Any], Any]] = {
    "JSON": lambda value: msgspec.json.encode(value).decode(),
    "TIMESTAMP": lambda value: value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value,
}
_FROM_STORED: dict[str, Callable[[Any], Any]] = {
    "JSON": msgspec.json.decode,
    "VARCHAR[]": tuple,
    "TIMESTAMP": lambda value: value.replace(tzinfo=UTC),
}


class _Rows(list[Any]):
    """A list that can be referred to weakly."""


# Rows that something in this process still holds are not read again.
_in_memory: WeakValueDictionary[tuple[str, ...], _Rows] = WeakValueDictionary()


def ends_a_shard(key: str, size: int) -> bool:
    """Whether one ends with this key's rows, of so many bytes. No other row has a say, so versions share shards."""
    return zlib.crc32(key.encode()) % _SHARD_BYTES < size


class ShardWriter:
    def __init__(self, store: Store, table: type[Row]) -> None:
        self._store, self._table = store, table
        self.existing = set(store.names(f"tables/{table.table}"))

    def write(self, rows: Sequence[Row]) -> str:
        """Gives the shard's name, and stores it if it is new."""
        table = self._table
        name = f"tables/{table.table}/{fingerprint(table.table, layout(table), rows)}.parquet"
        if name not in self.existing:
            self._store.write(name, _to_parquet(table, rows), durable=True)
        return name


def write_table(store: Store, table: type[R], rows: Sequence[R]) -> tuple[StoredTable, Sequence[R]]:
    """Stores the shards that are new. While the rows returned are held, reading them back is free."""
    key, encode = attrgetter(*table.key), msgspec.msgpack.Encoder().encode
    ends = [end for end, row in enumerate(rows, 1) if ends_a_shard(str(key(row)), len(encode(row)))]
    shards = (rows[start:end] for start, end in pairwise([0, *ends, len(rows)]) if start < end)
    with ThreadPoolExecutor(_WRITERS) as pool:
        names = tuple(pool.map(ShardWriter(store, table).write, shards))
    return StoredTable(names, len(rows)), _in_memory.setdefault(names, _Rows(rows))


def _to_parquet(table: type[Row], rows: Sequence[Row]) -> bytes:
    import pyarrow.parquet as pq

    buffer = io.BytesIO()
    pq.write_table(to_arrow(table, rows), buffer, compression="zstd")
    return buffer.getvalue()


def to_arrow(table: type[Row], rows: Sequence[Row]) -> Any:
    import pyarrow as pa

    types = {
        "VARCHAR": pa.string(),
        "JSON": pa.string(),
        "BIGINT": pa.int64(),
        "DOUBLE": pa.float64(),
        "BOOLEAN": pa.bool_(),
        "BLOB": pa.binary(),
        "TIMESTAMP": pa.timestamp("us"),
        "VARCHAR[]": pa.list_(pa.string()),
    }
    arrays = {}
    for column in columns(table):
        values = _convert(map(attrgetter(column.name), rows), _TO_STORED.get(column.type))
        arrays[column.name] = pa.array(values, types[column.type])
        if arrays[column.name].null_count and not column.nullable:
            raise ValueError(f"{table.table}.{column.name} is declared without nulls, and holds one")
    return pa.table(arrays)


def _convert(values: Any, convert: Callable[[Any], Any] | None) -> list[Any]:
    return [None if value is None else convert(value) for value in values] if convert else list(values)


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def table_source(store: Store, table: type[Row], stored: StoredTable | None, names: Sequence[str] = ()) -> str:
    """The SQL that reads a table or some of its shards with today's columns, whichever release wrote it, or none."""
    source, written = "range(0)", []
    if stored and stored.rows:
        source, written = _read_parquet(store, names or stored.files), _written(store, table, stored)
    values = _defaults(table) | {name: f'"{name}"' for name in written}
    selected = ", ".join(f'{values[c.name]}::{c.type} AS "{c.name}"' for c in columns(table))
    return f"(SELECT {selected} FROM {source})"


@lru_cache(256)
def _written(store: Store, table: type[Row], stored: StoredTable) -> list[str]:
    """Its columns. A shard is reused only under a name that holds its layout, so the first one speaks for all."""
    with reading(table.table), _database().cursor() as cursor:
        return cursor.sql(f"FROM {_read_parquet(store, stored.files[:1])}").columns


@cache
def _defaults(table: type[Row]) -> dict[str, str]:
    """As SQL, what each column holds in rows from before it was added."""
    found = {}
    for column, field in zip(columns(table), msgspec.structs.fields(table), strict=True):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        (value,) = _convert([None if field.required else default], _TO_STORED.get(column.type))
        if isinstance(value, tuple):
            found[column.name] = f"[{', '.join(map(sql_text, value))}]"
        else:
            found[column.name] = "NULL" if value is None else sql_text(str(value))
    return found


def _read_parquet(store: Store, names: Sequence[str]) -> str:
    return f"read_parquet({_paths(store, names)}, hive_partitioning = false)"


def _paths(store: Store, names: Sequence[str]) -> str:
    # DuckDB reads each path as a glob, and a home's name may hold those characters.
    escape = str.maketrans({character: f"[{character}]" for character in "[*?"})
    return "[" + ", ".join(sql_text(str(store.local(name)).translate(escape)) for name in names) + "]"


@cache
def _database() -> "duckdb.DuckDBPyConnection":
    import duckdb

    return duckdb.connect(config={"autoinstall_known_extensions": False})


@contextmanager
def reading(table: str, advice: str = "") -> Iterator[None]:
    """Names the table whose file is missing or damaged."""
    import duckdb

    try:
        yield
    except (duckdb.IOException, duckdb.InvalidInputException) as error:
        cause = str(error).partition("\n")[0]
        raise WikiError(f"The stored table `{table}` cannot be read: {cause}{advice}") from None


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
        if table in self._loaded or not stored or not stored.rows or stored.files in _in_memory:
            return None
        by_column = self._on_disk.setdefault(table, {})
        return by_column.get(column) or by_column.setdefault(column, _LookUps(stored))

    def _scan(self, table: type[Row], column: str, known: _LookUps, values: Sequence[str]) -> None:
        """The shards that hold these values, unless so many scans of them have been made that loading is cheaper."""
        stored = known.stored
        if known.scanned and known.shards is None and column in _written(self._store, table, stored):
            known.shards = self._find_shards(table, stored, column)
        names = {name for value in values for name in known.holding(value)}
        if any(known.scans[name] < _SCANS for name in names):
            known.scans.update(names)
            condition = f'WHERE "{column}" IN ({", ".join(map(sql_text, values))})'
            rows = self._select(table, stored, condition, [name for name in stored.files if name in names])
            known.scanned.update({value: [] for value in values} | grouped(rows, column))

    def select(self, table: type[Row], *names: str) -> Sequence[tuple[Any, ...]]:
        source, types = (
            table_source(self._store, table, self._stored.get(table.table)),
            {column.name: column.type for column in columns(table)},
        )
        with reading(table.table), _database().cursor() as cursor:
            found = _columns(cursor.execute(f"SELECT {', '.join(names)} FROM {source}"), are_many=False)
        return list(zip(*(_convert(found.get(name, ()), _FROM_STORED.get(types[name])) for name in names), strict=True))

    def matching(self, table: type[R], condition: str) -> list[R]:
        """The rows for which this SQL is true."""
        stored = self._stored.get(table.table)
        return self._select(table, stored, f"WHERE {condition}") if stored else []

    def arrow(self, table: type[Row], *names: str) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        stored = self._stored.get(table.table)
        if stored and stored.rows:
            # Through DuckDB, these columns would take longer and twice the memory.
            with suppress(OSError, pa.ArrowInvalid, KeyError):
                files = (pq.ParquetFile(self._store.local(name)) for name in stored.files)
                return pa.concat_tables(file.read(names, use_threads=False).select(names) for file in files)
        # This gives a column that was added later its default, and names a table that is damaged.
        return to_arrow(table, self.rows(table)).select(names)

    def _load(self, table: type[R], stored: StoredTable) -> Sequence[R]:
        rows = _in_memory.get(stored.files) or _Rows(self._select(table, stored, ""))
        return _in_memory.setdefault(stored.files, rows)

    def _find_shards(self, table: type[Row], stored: StoredTable, column: str) -> dict[str, tuple[str, ...]]:
        """For each value of the column, the shards that hold it."""
        query = f'SELECT file_index, list(DISTINCT "{column}") FROM {_read_parquet(self._store, stored.files)}'
        found: dict[str, tuple[str, ...]] = {}
        with reading(table.table), _database().cursor() as cursor:
            for number, values in cursor.execute(f"{query} GROUP BY 1 ORDER BY 1").fetchall():
                shard = (stored.files[number],)
                for value in values:
                    found[value] = found.get(value, ()) + shard
        return found

    def _select(self, table: type[R], stored: StoredTable, condition: str, names: Sequence[str] = ()) -> list[R]:
        with reading(table.table), _database().cursor() as cursor:
            cursor.execute(f"SELECT * FROM {table_source(self._store, table, stored, names)} {condition}")
            found = _columns(cursor, are_many=not condition and stored.rows >= _ROWS_WORTH_NUMPY)
        return list(map(table, *(_convert(found.get(c.name, ()), _FROM_STORED.get(c.type)) for c in columns(table))))


def _columns(result: "duckdb.DuckDBPyConnection", *, are_many: bool) -> dict[str, Sequence[Any]]:
    if are_many:
        return {name: values.tolist() for name, values in result.fetchnumpy().items()}
    names = [entry[0] for entry in result.description]
    return dict(zip(names, zip(*result.fetchall(), strict=True), strict=False))


def _is_plain_text(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()
