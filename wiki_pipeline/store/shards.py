"""Tables as Parquet shards, each named by its content and written once."""

import io
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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

if TYPE_CHECKING:
    import duckdb

R = TypeVar("R", bound=Row)

_SHARD_BYTES = 1024 * 1024
# Hashing, compressing and waiting for the disk or the bucket all let other threads run.
_WRITERS = 4
# Each value that a query lists takes 3 kB to plan.
_MOST_LISTED = 5_000

_TO_STORED: dict[str, Callable[[Any], Any]] = {
    "JSON": lambda value: msgspec.json.encode(value).decode(),
    "TIMESTAMP": lambda value: value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value,
}


class Rows(list[Any]):
    """A list that can be referred to weakly."""

    #: The lists that it was joined from, which stay alive with it.
    parts: Sequence["Rows"] = ()


# Rows that something in this process still holds are not read again.
in_memory: WeakValueDictionary[tuple[str, ...], Rows] = WeakValueDictionary()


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
    return StoredTable(names, len(rows)), in_memory.setdefault(names, Rows(rows))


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
        values = converted(map(attrgetter(column.name), rows), _TO_STORED.get(column.type))
        arrays[column.name] = pa.array(values, types[column.type])
        if arrays[column.name].null_count and not column.nullable:
            raise ValueError(f"{table.table}.{column.name} is declared without nulls, and holds one")
    return pa.table(arrays)


def converted(values: Any, convert: Callable[[Any], Any] | None) -> list[Any]:
    return [None if value is None else convert(value) for value in values] if convert else list(values)


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def is_among(column: str, values: Iterable[str]) -> str:
    if len(listed := list(values)) > _MOST_LISTED:
        return f'"{column}" IN (SELECT unnest({sql_text(msgspec.json.encode(listed).decode())}::JSON::VARCHAR[]))'
    return f'"{column}" IN ({", ".join(map(sql_text, listed)) or "NULL"})'


def table_source(
    store: Store, table: type[Row], stored: StoredTable | None, names: Sequence[str] = (), condition: str = ""
) -> str:
    """The SQL that reads a table or some of its shards with today's columns, whichever release wrote it, or none."""
    source, written = "range(0)", []
    if stored and stored.rows:
        source, written = read_parquet(store, names or stored.files), written_columns(store, table, stored)
        # DuckDB makes a join of a long IN list, and a join keeps no order.
        source += condition and f" WHERE {condition} ORDER BY file_index, file_row_number"
    values = _defaults(table) | {name: f'"{name}"' for name in written}
    selected = ", ".join(f'{values[c.name]}::{c.type} AS "{c.name}"' for c in columns(table))
    return f"(SELECT {selected} FROM {source})"


@lru_cache(256)
def written_columns(store: Store, table: type[Row], stored: StoredTable) -> list[str]:
    """Its columns. A shard is reused only under a name that holds its layout, so the first one speaks for all."""
    with reading(table.table), engine().cursor() as cursor:
        return cursor.sql(f"FROM {read_parquet(store, stored.files[:1])}").columns


@cache
def _defaults(table: type[Row]) -> dict[str, str]:
    """As SQL, what each column holds in rows from before it was added."""
    found = {}
    for column, field in zip(columns(table), msgspec.structs.fields(table), strict=True):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        (value,) = converted([None if field.required else default], _TO_STORED.get(column.type))
        if isinstance(value, tuple):
            found[column.name] = f"[{', '.join(map(sql_text, value))}]"
        else:
            found[column.name] = "NULL" if value is None else sql_text(str(value))
    return found


def read_parquet(store: Store, names: Sequence[str]) -> str:
    return f"read_parquet({_paths(store, names)}, hive_partitioning = false)"


def _paths(store: Store, names: Sequence[str]) -> str:
    # DuckDB reads each path as a glob, and a home's name may hold those characters.
    escape = str.maketrans({character: f"[{character}]" for character in "[*?"})
    return "[" + ", ".join(sql_text(str(store.local(name)).translate(escape)) for name in names) + "]"


@cache
def engine() -> "duckdb.DuckDBPyConnection":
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
