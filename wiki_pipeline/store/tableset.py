"""A set of tables as typed rows: what every corpus-wide stage and every query reads."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from operator import attrgetter
from threading import RLock
from typing import Any, Protocol, TypeVar, TypeVarTuple

from wiki_pipeline.store.tables.row import Row

R = TypeVar("R", bound=Row)
T = TypeVar("T")
Args = TypeVarTuple("Args")

# Past this many look-ups in a table that is not loaded, loading it is the cheaper way.
_LOOKUPS_BEFORE_LOADING = 8


class Backing(Protocol):
    """Where the tables that were not given come from."""

    def rows(self, table: type[R]) -> Sequence[R]: ...

    def where(self, table: type[R], **equal: Any) -> Sequence[R]: ...


class Tables:
    """Immutable, lazy and safe to share between threads. A table that nobody gave is empty."""

    def __init__(self, given: Mapping[type[Any], Sequence[Any]] | None = None, backing: Backing | None = None) -> None:
        self.given = dict(given or {})
        self.backing = backing
        self._memo: dict[Hashable, Any] = {}
        self._lookups: dict[type, int] = defaultdict(int)
        self._lock = RLock()

    def rows(self, table: type[R]) -> Sequence[R]:
        if table in self.given:
            return self.given[table]
        self._lookups[table] = _LOOKUPS_BEFORE_LOADING
        return self.backing.rows(table) if self.backing else ()

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        """The rows whose one named column has this value, in table order. Indexed after first use."""
        ((column, value),) = equal.items()
        holder = self
        while table not in holder.given and isinstance(holder.backing, Tables):
            holder = holder.backing
        if table not in holder.given and holder.backing:
            holder._lookups[table] += 1
            if holder._lookups[table] <= _LOOKUPS_BEFORE_LOADING:
                return holder.backing.where(table, **equal)
        return holder.memo(_index, table, column).get(value, ())

    def one(self, table: type[R], **equal: Any) -> R | None:
        return next(iter(self.where(table, **equal)), None)

    def get(self, table: type[R], key: str) -> R:
        """The row with this key, which must exist."""
        row = self.one(table, **{table.key[0]: key})
        if row is None:
            raise KeyError(f"{table.table} has no row {key}")
        return row

    def with_rows(self, changes: Mapping[type[Any], Sequence[Any]]) -> "Tables":
        """These tables, with some replaced."""
        return Tables(changes, self)

    def on_demand(self, made: Collection[type[Any]], stage: Callable[["Tables"], "Tables"]) -> "Tables":
        """`stage(self)`, put off until one of the tables that it makes is read."""
        return Tables(backing=_OnDemand(self, made, stage))

    def changes(self, since: "Tables | None" = None) -> dict[type[Any], Sequence[Any]]:
        """The tables that were given on top of `since`, or all that were given."""
        if self is since:
            return {}
        below = self.backing.changes(since) if isinstance(self.backing, Tables) else {}
        return below | self.given

    def memo(self, make: Callable[["Tables", *Args], T], *args: *Args) -> T:
        """`make(self, *args)`, computed once: for look-up structures that are built from the rows."""
        key = (make, args)
        if key not in self._memo:
            with self._lock:
                if key not in self._memo:
                    self._memo[key] = make(self, *args)
        return self._memo[key]


class _OnDemand:
    def __init__(self, tables: Tables, made: Collection[type[Any]], stage: Callable[[Tables], Tables]) -> None:
        self._tables, self._made, self._stage = tables, made, stage

    def _holder(self, table: type[R]) -> Tables:
        return self._tables.memo(self._stage) if table in self._made else self._tables

    def rows(self, table: type[R]) -> Sequence[R]:
        return self._holder(table).rows(table)

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        return self._holder(table).where(table, **equal)


def _index(tables: Tables, table: type[R], column: str) -> dict[Any, list[R]]:
    index = defaultdict(list)
    value_of = attrgetter(column)
    for row in tables.rows(table):
        index[value_of(row)].append(row)
    return dict(index)
