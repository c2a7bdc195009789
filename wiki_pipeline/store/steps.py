"""Keyed steps: how every corpus-wide stage is written.

A step is a pure function of the tables and one key, such as a document, a name or an entity. `Tables` runs it for every
key. `StepCache` records what each key read, and runs only the keys that read a row which has changed since. A step
that another key depends on should therefore leave out what changes often and is not needed, such as offsets.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from msgspec import Struct

if TYPE_CHECKING:
    from wiki_pipeline.store.tableset import Tables

T = TypeVar("T")
Make = Callable[["Tables", str], Iterable[Struct]]
#: The table and column whose distinct values are a step's keys. With None, it has the one key "".
Over = tuple[type[Any], str] | None


class Interim(Struct, gc=False, array_like=True):
    """A row that steps hand to each other, and that is never published. Rows are in order of their steps' keys."""

    #: Sets are then stored in order, so that equal rows are stored alike. So are the keys of dicts.
    has_sets: ClassVar[bool] = False


@dataclass(frozen=True, eq=False)
class Step:
    make: Make
    over: Over
    makes: tuple[type[Any], ...]


@dataclass(frozen=True, eq=False)
class Value(Generic[T]):
    """A step that gives one value for each key. Its declared result must be plain data."""

    make: Callable[["Tables", str], T]
    over: Over

    def __call__(self, tables: "Tables", key: str = "") -> T:
        return tables.value(self, key)


#: The steps that make each interim table. They stand in its module.
MAKERS: dict[type[Any], list[Step]] = defaultdict(list)


def step(over: Over, *makes: type[Any]) -> Callable[[Make], Step]:
    def declare(make: Make) -> Step:
        declared = Step(make, over, makes)
        for table in makes:
            if issubclass(table, Interim):
                MAKERS[table].append(declared)
        return declared

    return declare


def value(over: Over) -> Callable[[Callable[["Tables", str], T]], Value[T]]:
    return lambda make: Value(make, over)


def by_table(rows: Iterable[Struct]) -> dict[type[Any], list[Any]]:
    found = defaultdict(list)
    for row in rows:
        found[type(row)].append(row)
    return found


def connected(key: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """All that a key leads to, in order, if it is the least of them. So one key of a group does the group's work."""
    found, waiting = {key}, [key]
    while waiting:
        for other in neighbours(waiting.pop()):
            if other < key:
                return []
            if other not in found:
                found.add(other)
                waiting.append(other)
    return sorted(found)
