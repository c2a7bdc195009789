"""The tables as one key of a step reads them, which notes each question that it asks."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from wiki_pipeline.store.keyed.encoding import decode, encoded, outputs_of, rows_of
from wiki_pipeline.store.keyed.outputs import ANY, Done, Outputs, slot
from wiki_pipeline.store.steps import Step, Value
from wiki_pipeline.store.tableset import R, Tables

T = TypeVar("T")
#: Makes an output current. Gives its id or that of the look-up on a column, and the ids of the steps that make it.
Current = Callable[[Any, str | None], tuple[int, tuple[int, ...]]]


class Reads(Tables):
    def __init__(self, outputs: Outputs, current: Current, settings: Mapping[type[Any], Any]) -> None:
        super().__init__()
        self._outputs, self._current, self._by_kind = outputs, current, settings
        self.slots: set[int] = set()
        #: The texts in which it looked for each table's phrases. A new phrase that one of them holds makes it dirty.
        self.searched: dict[int, str] = {}
        self.ranges: list[tuple[int, str, str]] = []

    def run(self, step: Step | Value[Any], key: str) -> Done:
        if step.over and not self._outputs.exists(self._current(*step.over)[0], key):
            return Done(key, [None for _ in outputs_of(step)])
        made: list[bytes | None] = (
            [encoded(step, step.make(self, key))] if isinstance(step, Value) else rows_of(step, step.make(self, key))
        )
        return Done(key, made, array("I", sorted(self.slots)).tobytes(), self.searched, self.ranges)

    def rows(self, table: type[R]) -> Sequence[R]:
        return self._memo[table] if table in self._memo else self._memo.setdefault(table, self._scan(table))

    def _scan(self, table: type[R]) -> list[R]:
        name, steps = self._current(table, None)
        self.slots.add(slot(name))
        return [row for step in steps for _, data in self._outputs.scan(table, step) for row in decode(table, data)]

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        ((column, value),) = equal.items()
        lookup, steps = self._current(table, column)
        self.slots.add(slot(lookup, str(value)))
        return self._outputs.where(table, column, lookup, value, steps)

    def has(self, table: type[R], **equal: Any) -> bool:
        ((column, value),) = equal.items()
        lookup, _ = self._current(table, column)
        self.slots.add(slot(lookup, ANY + value))
        return self._outputs.exists(lookup, value)

    def keys(self, table: type[R], column: str) -> Sequence[str]:
        lookup, _ = self._current(table, column)
        self.slots.add(slot(lookup, ANY))
        return self._outputs.values(lookup)

    def between(self, table: type[R], column: str, start: str, stop: str) -> list[R]:
        lookup, steps = self._current(table, column)
        self.ranges.append((lookup, start, stop))
        found = self._outputs.values(lookup, start, stop)
        return [row for value in found for row in self._outputs.where(table, column, lookup, value, steps)]

    def occurring(self, table: type[R], text: str) -> list[R]:
        lookup, _ = self._current(table, "phrase")
        self.searched[lookup] = self.searched.get(lookup, "") + text
        return [
            row for phrase in self._outputs.phrases(lookup).within(text) for row in self.where(table, phrase=phrase)
        ]

    def value(self, step: Value[T], key: str) -> T:
        if (step, key) not in self._memo:
            name, _ = self._current(step, None)
            self.slots.add(slot(name, key))
            stored = list(self._outputs.scan(step, name, key, key))
            self._memo[step, key] = decode(step, stored[0][1]) if stored else step.make(self, key)
        found: T = self._memo[step, key]
        return found

    def setting(self, kind: type[T]) -> T:
        self.slots.add(slot(self._current(kind, None)[0]))
        found: T = self._by_kind[kind]
        return found
