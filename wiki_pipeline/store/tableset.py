"""A set of tables as typed rows: what every corpus-wide stage and every query reads."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from threading import RLock
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, TypeVarTuple

from msgspec import Struct

from wiki_pipeline.store.phrases import Phrases
from wiki_pipeline.store.steps import MAKERS, Step, Value, by_table

if TYPE_CHECKING:
    import pyarrow as pa

R = TypeVar("R", bound=Struct)
T = TypeVar("T")
Args = TypeVarTuple("Args")


class Backing(Protocol):
    """Where the tables that were not given come from."""

    def rows(self, table: type[Any]) -> Sequence[Any]: ...

    def where(self, table: type[Any], **equal: Any) -> Sequence[Any]: ...

    def prefetch(self, table: type[Any], column: str, values: Iterable[str]) -> None: ...

    def select(self, table: type[Any], *columns: str, **among: Collection[str]) -> Sequence[tuple[Any, ...]]: ...

    def arrow(self, table: type[Any], *columns: str) -> "pa.Table": ...


class Tables:
    """Immutable, lazy and safe to share between threads. A table that nobody gave and no step makes is empty."""

    def __init__(self, given: Mapping[type[Any], Sequence[Any]] | None = None, backing: Backing | None = None) -> None:
        self.given = dict(given or {})
        self.backing = backing
        self._steps: Sequence[Step] = ()
        self._settings: Sequence[object] = ()
        self._memo: dict[Hashable, Any] = {}
        self._making: dict[Hashable, RLock] = {}

    def rows(self, table: type[R]) -> Sequence[R]:
        if table in self.given:
            return self.given[table]
        if self._makers(table):
            return self.memo(_made, table)
        return self.backing.rows(table) if self.backing else ()

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        """The rows whose one named column has this value, in table order. Indexed after first use."""
        ((column, value),) = equal.items()
        if (index := self._memo.get((_index, (table, column)))) is not None:
            found: Sequence[R] = index.get(value, ())
            return found
        if self.backing and not self._holds(table):
            return self.backing.where(table, **equal)
        return self.memo(_index, table, column).get(value, ())

    def prefetch(self, table: type[R], column: str, values: Iterable[str]) -> None:
        """Says that `where` will be asked for each of these values, so that one scan can serve them all."""
        if self.backing and not self._holds(table):
            self.backing.prefetch(table, column, values)

    def one(self, table: type[R], **equal: Any) -> R | None:
        return next(iter(self.where(table, **equal)), None)

    def get(self, table: type[R], key: str) -> R:
        """The row that has this key in its first column. It must exist."""
        row = self.one(table, **{table.__struct_fields__[0]: key})
        if row is None:
            raise KeyError(f"There is no {table.__name__} {key}")
        return row

    def has(self, table: type[R], **equal: Any) -> bool:
        return bool(self.where(table, **equal))

    def select(self, table: type[R], *columns: str, **among: Collection[str]) -> Sequence[tuple[Any, ...]]:
        """These columns of every row, or of those with one of some values in one column. Others need not be read."""
        if self.backing and not self._holds(table):
            return self.backing.select(table, *columns, **among)
        found = (row for name, values in among.items() for one in values for row in self.where(table, **{name: one}))
        rows = found if among else self.rows(table)
        return [tuple(getattr(row, column) for column in columns) for row in rows]

    def arrow(self, table: type[Any], *columns: str) -> "pa.Table":
        """As `select`, with no Python object for each row."""
        from wiki_pipeline.store.shards import to_arrow

        if self.backing and not self._holds(table):
            return self.backing.arrow(table, *columns)
        return to_arrow(table, self.rows(table)).select(columns)

    def keys(self, table: type[R], column: str) -> Sequence[str]:
        """The distinct values of a column, in order."""
        return sorted(set(map(attrgetter(column), self.rows(table))))

    def between(self, table: type[R], column: str, start: str, stop: str) -> list[R]:
        """In order of that column, from `start` and short of `stop`."""
        keys = self.memo(Tables.keys, table, column)
        found = keys[bisect_left(keys, start) : bisect_left(keys, stop)]
        return [row for key in found for row in self.where(table, **{column: key})]

    def occurring(self, table: type[R], text: str) -> list[R]:
        """The rows whose `phrase` is somewhere in the text."""
        return [row for phrase in self.memo(_phrases, table).within(text) for row in self.where(table, phrase=phrase)]

    def value(self, step: Value[T], key: str) -> T:
        return self.memo(step.make, key)

    def setting(self, kind: type[T]) -> T:
        """What `derive` was given of this type."""
        found = next((one for one in self._settings if isinstance(one, kind)), None)
        if found is None and isinstance(self.backing, Tables):
            return self.backing.setting(kind)
        assert found is not None, f"A step needs a {kind.__name__}"
        return found

    def with_rows(self, changes: Mapping[type[Any], Sequence[Any]]) -> "Tables":
        """These tables, with some replaced."""
        return Tables(changes, self)

    def derive(self, steps: Sequence[Step], *settings: object) -> "Tables":
        """These tables, with those that the steps make. A step runs when one of its tables is first read."""
        derived = Tables(backing=self)
        derived._steps, derived._settings = steps, settings
        return derived

    def changes(self) -> dict[type[Any], Sequence[Any]]:
        """The tables that were given, here or below."""
        return (self.backing.changes() if isinstance(self.backing, Tables) else {}) | self.given

    def memo(self, make: Callable[["Tables", *Args], T], *args: *Args) -> T:
        """`make(self, *args)`, computed once: for look-up structures that are built from the rows.

        Only threads that want the same one wait for it: a first page may take seconds, and a question needs others.
        """
        key = (make, args)
        if key not in self._memo:
            with self._making.setdefault(key, RLock()):
                if key not in self._memo:
                    self._memo[key] = make(self, *args)
                    del self._making[key]
        found: T = self._memo[key]
        return found

    def _makers(self, table: type[Any]) -> Sequence[Step]:
        return MAKERS.get(table) or [step for step in self._steps if table in step.makes]

    def _holds(self, table: type[Any]) -> bool:
        return table in self.given or bool(self._makers(table))


class Lookup(Mapping[str, T]):
    """A table as a mapping from its first column, so that a step depends only on the keys that it asks for.

    `value` takes a key's rows, and may give None to leave the key out.
    """

    def __init__(self, tables: Tables, table: type[R], value: Callable[[Sequence[R]], T | None]) -> None:
        self._tables, self._table, self._value = tables, table, value
        self._column = table.__struct_fields__[0]

    def __getitem__(self, key: str) -> T:
        rows = self._tables.where(self._table, **{self._column: key})
        if not rows or (found := self._value(rows)) is None:
            raise KeyError(key)
        return found

    def __iter__(self) -> Iterator[str]:
        index = self._tables.memo(_index, self._table, self._column)
        return (key for key, rows in index.items() if self._value(rows) is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def keys_of(tables: Tables, step: Step) -> Sequence[str]:
    return tables.keys(*step.over) if step.over else [""]


def _made(tables: Tables, table: type[R]) -> list[R]:
    return [row for step in tables._makers(table) for row in tables.memo(_run, step).get(table, ())]


def _run(tables: Tables, step: Step) -> dict[type[Any], list[Any]]:
    return by_table(row for key in keys_of(tables, step) for row in step.make(tables, key))


def _phrases(tables: Tables, table: type[R]) -> Phrases:
    return Phrases(tables.keys(table, "phrase"))


def _index(tables: Tables, table: type[R], column: str) -> dict[Any, list[R]]:
    return grouped(tables.rows(table), column)


def grouped(rows: Iterable[T], by: str | Callable[[T], Hashable]) -> dict[Any, list[T]]:
    """By a column or a function, in order of first appearance."""
    index = defaultdict(list)
    value_of = attrgetter(by) if isinstance(by, str) else by
    for row in rows:
        index[value_of(row)].append(row)
    return dict(index)
