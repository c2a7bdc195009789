"""Tables as Parquet shards, each named by its content and written once."""

import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC
from functools import cache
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
# Past so many look-ups by a column, it is cheaper to load the shards that they lead to. A key leads to only one.
_SCANS, _SCANS_BY_KEY = 8, 1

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


def table_source(store: Store, table: type[Row], stored: StoredTable | None) -> str:
    """The SQL that reads a table with today's columns, whichever release wrote it, or if none did."""
    source, written = "range(0)", []
    if stored and stored.rows:
        source, written = _read_parquet(store, stored.files), _written(store, table, stored)
    values = _defaults(table) | {name: f'"{name}"' for name in written}
    selected = ", ".join(f'{values[c.name]}::{c.type} AS "{c.name}"' for c in columns(table))
    return f"(SELECT {selected} FROM {source})"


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


class ShardReader:
    """Reads a manifest's tables. DuckDB does it, because it is the quickest reader to import."""

    def __init__(self, store: Store, stored: dict[str, StoredTable]) -> None:
        self._store = store
        self._stored = stored
        self._loaded: dict[type, Sequence[Any]] = {}
        self._shards: dict[type, dict[str, tuple[Sequence[Any], dict[str, dict[Any, list[Any]]]]]] = {}
        self._indexes: dict[tuple[type, str], dict[Any, list[Any]]] = {}
        self._holding: dict[tuple[type, str], dict[str, tuple[str, ...]]] = {}
        self._scanned: dict[tuple[type, str], dict[str, Sequence[Any]]] = {}

    def rows(self, table: type[R]) -> Sequence[R]:
        if table not in self._loaded:
            stored = self._stored.get(table.table)
            self._loaded[table] = self._load(table, stored) if stored and stored.rows else ()
            self._shards.pop(table, None)
        return self._loaded[table]

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        """The first few look-ups scan the shards. Later ones load those that hold their value, and keep them."""
        ((column, value),) = equal.items()
        by, stored = (table, column), self._stored.get(table.table)
        is_on_disk = table not in self._loaded and stored and stored.rows and stored.files not in _in_memory
        if stored and is_on_disk and _is_plain_text(value):
            scanned = self._scanned.setdefault(by, {})
            if value not in scanned and len(scanned) < (_SCANS_BY_KEY if column in (*table.key, "doc_id") else _SCANS):
                scanned[value] = self._select(table, stored, f'WHERE "{column}" = {sql_text(value)}')
            if value in scanned:
                return scanned[value]
            if by not in self._holding and len(stored.files) > 1 and column in _written(self._store, table, stored):
                self._holding[by] = self._find_shards(table, stored, column)
            if by in self._holding:
                names = self._holding[by].get(value, ())
                return [row for name in names for row in self._in_shard(table, name, column)[value]]
        if by not in self._indexes:
            self._indexes[by] = grouped(self.rows(table), column)
        return self._indexes[by].get(value, [])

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
        source = table_source(self._store, table, self._stored.get(table.table))
        with reading(table.table), _database().cursor() as cursor:
            return cursor.sql(f"SELECT {', '.join(names)} FROM {source}").to_arrow_table()

    def _load(self, table: type[R], stored: StoredTable) -> Sequence[R]:
        rows = _in_memory.get(stored.files) or _Rows(self._select(table, stored, ""))
        return _in_memory.setdefault(stored.files, rows)

    def _in_shard(self, table: type[R], name: str, column: str) -> dict[Any, list[R]]:
        shards = self._shards.setdefault(table, {})
        rows, by_column = shards.get(name) or shards.setdefault(name, (self._load(table, StoredTable((name,), 1)), {}))
        return by_column.get(column) or by_column.setdefault(column, grouped(rows, column))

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

    def _select(self, table: type[R], stored: StoredTable, condition: str) -> list[R]:
        with reading(table.table), _database().cursor() as cursor:
            cursor.execute(f"SELECT * FROM {table_source(self._store, table, stored)} {condition}")
            found = _columns(cursor, are_many=not condition and stored.rows >= _ROWS_WORTH_NUMPY)
        return list(map(table, *(_convert(found.get(c.name, ()), _FROM_STORED.get(c.type)) for c in columns(table))))


def _columns(result: "duckdb.DuckDBPyConnection", *, are_many: bool) -> dict[str, Sequence[Any]]:
    if are_many:
        return {name: values.tolist() for name, values in result.fetchnumpy().items()}
    names = [entry[0] for entry in result.description]
    return dict(zip(names, zip(*result.fetchall(), strict=True), strict=False))


def _is_plain_text(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()
