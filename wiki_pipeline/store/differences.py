"""What differs between two versions. Shards are named by content, so those that both have need not be read."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest, StoredTable
from wiki_pipeline.store.shard_reader import ShardReader
from wiki_pipeline.store.shards import engine, reading, sql_text, table_source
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
    """One of two sets of tables that are compared. This one reads whole tables."""

    def __init__(self, tables: Tables, differing: Tables | None = None) -> None:
        self.tables, self._differing = tables, differing or tables

    def differing(self, table: type[R]) -> Sequence[R]:
        """At least the rows that the other side lacks. One that is left out is left out on both sides."""
        return self._differing.rows(table)

    def among(self, table: type[R], column: str, values: Collection[str]) -> Sequence[R]:
        return [row for row in self.tables.rows(table) if getattr(row, column) in values]

    def columns(self, table: type[Row], *names: str, differing: bool = False) -> set[tuple[Any, ...]]:
        return set((self._differing if differing else self.tables).select(table, *names))


class _StoredSide(Side):
    def __init__(self, store: Store, own: Manifest | None, other: Manifest | None) -> None:
        self._reader = ShardReader(store, own.tables if own else {})
        super().__init__(Tables(backing=self._reader), Tables(backing=ShardReader(store, unshared(own, other).tables)))

    def among(self, table: type[R], column: str, values: Collection[str]) -> Sequence[R]:
        listed = sql_text(msgspec.json.encode(list(values)).decode())
        is_among = f'"{column}" IN (SELECT unnest({listed}::JSON::VARCHAR[]))'
        return self._reader.matching(table, is_among) if values else ()


def sides(store: Store, old: Manifest | None, new: Manifest | None) -> tuple[Side, Side]:
    """Two versions, of which only the shards that differ are read whole."""
    return _StoredSide(store, old, new), _StoredSide(store, new, old)
