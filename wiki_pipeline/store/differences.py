"""What differs between two versions. Shards are named by content, so those that both have need not be read."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest, StoredTable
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

    def __init__(self, tables: Tables, differing: Tables | None = None) -> None:
        self.tables, self._differing = tables, differing or tables

    def differing(self, table: type[R]) -> Sequence[R]:
        """At least the rows that the other side lacks. One that is left out is left out on both sides."""
        return self._differing.rows(table)

    def among(self, table: type[R], column: str, values: Collection[str]) -> Sequence[R]:
        self.tables.prefetch(table, column, values)
        return [row for value in sorted(values) for row in self.tables.where(table, **{column: value})]

    def columns(self, table: type[Row], *names: str, differing: bool = False) -> set[tuple[Any, ...]]:
        return set((self._differing if differing else self.tables).select(table, *names))


def sides(store: Store, old: Manifest | None, new: Manifest | None) -> tuple[Side, Side]:
    """Two versions, of which only the shards that differ are read whole."""
    went, came = tables_of(store, unshared(old, new)), tables_of(store, unshared(new, old))
    return Side(tables_of(store, old), went), Side(tables_of(store, new), came)
