"""What differs between two versions. Shards are named by content, so those that both have need not be read."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest, StoredTable
from wiki_pipeline.store.shard_reader import ShardReader
from wiki_pipeline.store.shards import engine, reading, table_source
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.store.versions import tables_of

R = TypeVar("R", bound=Row)

_ROWS_AT_ONCE = 200


def unshared(one: Manifest | None, other: Manifest | None) -> Manifest:
    """The shards of `one` that `other` lacks: every row that differs, and its neighbours. `rows` is an estimate."""
    ours, theirs = (side.tables if side else {} for side in (one, other))
    return Manifest(tables={name: part for name in ours if (part := _unshared(ours[name], theirs.get(name)))})


def _unshared(one: StoredTable | None, other: StoredTable | None) -> StoredTable | None:
    shared = set(other.files if other else ())
    if one and one.rows and (files := tuple(file for file in one.files if file not in shared)):
        return StoredTable(files, max(1, one.rows * len(files) // len(one.files)))
    return None


def sources(store: Store, table: type[Row], old: Manifest | None, new: Manifest) -> tuple[str, str, str]:
    """As SQL: the table's shards that went, those that came, and all that it has now."""
    before, after = (one.tables.get(table.table) if one else None for one in (old, new))
    parts = _unshared(before, after), _unshared(after, before), after
    went, came, now = (table_source(store, table, part) for part in parts)
    return went, came, now


def changed(old: Manifest | None, new: Manifest) -> set[str]:
    """The tables in which a shard came or went."""
    return unshared(old, new).tables.keys() | unshared(new, old).tables.keys()


def net(store: Store, table: type[Row], old: Manifest | None, new: Manifest) -> str:
    """A query for just the rows that differ, with a column `_net`: 1 for a row that came, -1 for one that went."""
    went, came, _ = sources(store, table, old, new)
    both = f"SELECT *, -1 AS _side FROM {went} UNION ALL SELECT *, 1 FROM {came}"
    return f"SELECT * EXCLUDE _side, sum(_side)::INT AS _net FROM ({both}) GROUP BY ALL HAVING _net <> 0"


def select(table: type[Row], query: str) -> Iterator[tuple[Any, ...]]:
    """Streams the result of a query over `sources`. An error names `table`."""
    with reading(table.table), engine().cursor() as cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield from rows


class Side:
    """One of two sets of tables that are compared."""

    def __init__(self, tables: Tables) -> None:
        self.tables = self._differing = tables

    def differing(self, table: type[R]) -> Sequence[R]:
        """At least the rows that the other side lacks. One that is left out is left out on both sides."""
        return self._differing.rows(table)

    def among(self, table: type[R], column: str, values: Collection[str]) -> list[R]:
        return _among(self.tables, table, column, values)

    def with_keys(self, table: type[R], keys: set[str]) -> list[R]:
        """They are mostly near what differs, so the rest is seldom scanned."""
        (column,) = table.key
        near = _among(self._differing, table, column, keys)
        return near + self.among(table, column, keys.difference(getattr(row, column) for row in near))

    def columns(self, table: type[Row], *names: str, differing: bool = False) -> set[tuple[Any, ...]]:
        return set((self._differing if differing else self.tables).select(table, *names))


class _StoredSide(Side):
    """A version, of which only the shards that the `other` lacks are compared."""

    def __init__(self, store: Store, manifest: Manifest | None, other: Manifest | None) -> None:
        self._store, self._ours, self._theirs = store, unshared(manifest, other), unshared(other, manifest)
        self.tables, self._differing = tables_of(store, manifest), tables_of(store, self._ours)

    def differing(self, table: type[R]) -> Sequence[R]:
        if table.table not in self._theirs.tables:
            return super().differing(table)
        theirs, ours, _ = sources(self._store, table, self._theirs, self._ours)
        key = ", ".join(f'"{column}"' for column in table.key)
        is_ours = f"({key}) IN (SELECT {key} FROM (FROM {ours} EXCEPT FROM {theirs}))"
        return ShardReader(self._store, self._ours.tables).matching(table, is_ours)


def sides(store: Store, old: Manifest | None, new: Manifest | None) -> tuple[Side, Side]:
    return _StoredSide(store, old, new), _StoredSide(store, new, old)


def _among(tables: Tables, table: type[R], column: str, values: Collection[str]) -> list[R]:
    tables.prefetch(table, column, values)
    return [row for value in sorted(values) for row in tables.where(table, **{column: value})]
