"""What differs between two versions. Shards are named by content, so those that both have need not be read."""

from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

import msgspec

from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest, StoredTable
from wiki_pipeline.store.shards import ShardReader, _database, reading, sql_text, table_source
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import Tables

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


def select(table: type[Row], query: str) -> Iterator[tuple[Any, ...]]:
    """Streams the result of a query over `sources`. An error names `table`."""
    with reading(table.table), _database().cursor() as cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield from rows


class Side:
    """One of two sets of tables that are compared. This one reads whole tables."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables

    def differing(self, table: type[R]) -> Sequence[R]:
        """At least the rows that the other side lacks. One that is left out is left out on both sides."""
        return self.tables.rows(table)

    def among(self, table: type[R], column: str, values: Collection[str]) -> Sequence[R]:
        return [row for row in self.tables.rows(table) if getattr(row, column) in values]

    def columns(self, table: type[Row], *names: str, differing: bool = False) -> set[tuple[Any, ...]]:
        """Two or more columns of plain values, of all rows or of those that are `differing`."""
        return set(map(attrgetter(*names), self.tables.rows(table)))


class _StoredSide(Side):
    def __init__(self, store: Store, own: Manifest | None, other: Manifest | None) -> None:
        self._store, self._all, self._unshared = store, own.tables if own else {}, unshared(own, other).tables
        self._reader, self._differing = ShardReader(store, self._all), ShardReader(store, self._unshared)
        super().__init__(Tables(backing=self._reader))

    def differing(self, table: type[R]) -> Sequence[R]:
        return self._differing.rows(table)

    def among(self, table: type[R], column: str, values: Collection[str]) -> Sequence[R]:
        if not values or not (stored := self._all.get(table.table)):
            return ()
        listed = sql_text(msgspec.json.encode(list(values)).decode())
        return self._reader._select(table, stored, f'WHERE "{column}" IN (SELECT unnest({listed}::JSON::VARCHAR[]))')

    def columns(self, table: type[Row], *names: str, differing: bool = False) -> set[tuple[Any, ...]]:
        source = table_source(self._store, table, (self._unshared if differing else self._all).get(table.table))
        return set(select(table, f"SELECT {', '.join(names)} FROM {source}"))


def sides(store: Store, old: Manifest | None, new: Manifest | None) -> tuple[Side, Side]:
    """Two versions, of which only the shards that differ are read whole."""
    return _StoredSide(store, old, new), _StoredSide(store, new, old)
