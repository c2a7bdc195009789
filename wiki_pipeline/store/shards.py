"""Tables as Parquet shards, each named by its content and written once."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC
from functools import cache
from itertools import accumulate, pairwise
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

import msgspec

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.store.columns import columns, layout
from wiki_pipeline.store.cutting import LazyShard, Shard, cut
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import StoredTable
from wiki_pipeline.store.tables.row import Row

if TYPE_CHECKING:
    import duckdb

R = TypeVar("R", bound=Row)

# Hashing, compressing and waiting for the disk or the bucket all let other threads run.
_WRITERS = 4
# NumPy hands rows over a third faster, but its import would be felt in a cold query.
_ROWS_WORTH_NUMPY = 5_000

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


def write_table(
    store: Store, table: type[R], rows: Sequence[R], earlier: StoredTable | None = None
) -> tuple[StoredTable, Sequence[R]]:
    """Stores the shards that are new. While the rows returned are held, reading them back is free.

    Rows that were read from `earlier` and passed on as they are cost next to nothing.
    """
    existing = set(store.names(f"tables/{table.table}"))

    def write(shard: Shard) -> str:
        name = shard.name or _name(table, shard.rows)
        if name not in existing:
            store.write(name, _to_parquet(table, shard.rows), durable=True)
        return name

    held = _held_shards(store, table, earlier) if earlier and existing.issuperset(earlier.files) else []
    with ThreadPoolExecutor(_WRITERS) as pool:
        names = tuple(pool.map(write, cut(table, rows, held)))
    return StoredTable(names, len(rows)), _in_memory.setdefault(names, _Rows(rows))


def write_recipes(store: Store, table: type[R], recipes: Iterable[LazyShard[R]]) -> StoredTable:
    """Makes and stores the shards whose inputs are new. Each is named by its inputs, which decide its content."""
    existing = set(store.names(f"tables/{table.table}"))
    names = []
    for recipe in recipes:
        names.append(name := _name(table, recipe.inputs))
        if name not in existing:
            store.write(name, _to_parquet(table, recipe.make()), durable=True)
    with reading(table.table, ". Delete that file, and the next build makes it again."):
        return StoredTable(tuple(names), sum(_sizes(store, names)))


def _name(table: type[Row], content: object) -> str:
    return f"tables/{table.table}/{fingerprint(table.table, layout(table), content)}.parquet"


def _held_shards(store: Store, table: type[Row], stored: StoredTable) -> list[Shard]:
    """Its shards, if its rows are in memory and it was written with today's columns."""
    if len(stored.files) < 2 or (rows := _in_memory.get(stored.files)) is None:
        return []
    with reading(table.table):
        ends = accumulate(_sizes(store, stored.files), initial=0)
    shards = [Shard(rows[start:end], name) for (start, end), name in zip(pairwise(ends), stored.files, strict=True)]
    return shards if _name(table, shards[0].rows) == shards[0].name else []


def _sizes(store: Store, names: Sequence[str]) -> list[int]:
    """How many rows each file has."""
    if not names:
        return []
    with _database().cursor() as cursor:
        cursor.execute(f"SELECT file_name, num_rows FROM parquet_file_metadata({_paths(store, names)})")
        size_of = {Path(path).name: size for path, size in cursor.fetchall()}
    return [size_of[Path(name).name] for name in names]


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
        source = _read_parquet(store, stored.files)
        # A shard is reused only under a name that holds its layout, so the first one speaks for all.
        with reading(table.table), _database().cursor() as cursor:
            written = cursor.sql(f"FROM {_read_parquet(store, stored.files[:1])}").columns
    values = _defaults(table) | {name: f'"{name}"' for name in written}
    selected = ", ".join(f'{values[c.name]}::{c.type} AS "{c.name}"' for c in columns(table))
    return f"(SELECT {selected} FROM {source})"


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


def repeated_keys(store: Store, table: type[Row], stored: StoredTable) -> list[tuple[Any, ...]]:
    """Each key that several rows have, followed by how many."""
    key = ", ".join(f'"{column}"' for column in table.key)
    query = f"SELECT {key}, count(*) FROM {table_source(store, table, stored)} GROUP BY ALL HAVING count(*) > 1"
    with reading(table.table), _database().cursor() as cursor:
        return cursor.execute(query).fetchall()


class ShardReader:
    """Reads a manifest's tables. DuckDB does it, because it is the quickest reader to import."""

    def __init__(self, store: Store, stored: dict[str, StoredTable]) -> None:
        self._store = store
        self._stored = stored
        self._loaded: dict[type, Sequence[Any]] = {}

    def rows(self, table: type[R]) -> Sequence[R]:
        if table not in self._loaded:
            stored = self._stored.get(table.table)
            if not stored or not stored.rows:
                return ()
            rows = _in_memory.get(stored.files) or _Rows(self._select(table, stored, ""))
            self._loaded[table] = _in_memory.setdefault(stored.files, rows)
        return self._loaded[table]

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        ((column, value),) = equal.items()
        stored = self._stored.get(table.table)
        if stored and stored.rows and stored.files not in _in_memory and _is_plain_text(value):
            return self._select(table, stored, f'WHERE "{column}" = {sql_text(value)}')
        return [row for row in self.rows(table) if getattr(row, column) == value]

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
