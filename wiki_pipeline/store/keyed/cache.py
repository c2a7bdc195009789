"""Runs the dirty keys of steps. A first build is the case in which every key is dirty."""

import sqlite3
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any

from msgspec import Struct

from wiki_pipeline.store.keyed.database import make_room
from wiki_pipeline.store.keyed.encoding import Output, decode, encoded, name_of, outputs_of, rows_of
from wiki_pipeline.store.keyed.outputs import Done, Outputs
from wiki_pipeline.store.keyed.reads import Current, Reads
from wiki_pipeline.store.keyed.sharing import Asked, Sharing
from wiki_pipeline.store.steps import MAKERS, Step, Value
from wiki_pipeline.store.tableset import Tables, keys_of

# Each commit writes pages all over the step's indexes, so a large step makes no more of them than a middling one.
_KEYS_IN_A_COMMIT, _MOST_COMMITS = 2_000, 10


class StepCache:
    """Holds its inputs, so it needs no particular version to start from, and losing it costs only time.

    `steps` make published tables. `inputs` are steps that it never runs: their rows are given.
    """

    def __init__(self, connection: sqlite3.Connection, steps: Sequence[Step], inputs: Collection[Step]) -> None:
        self.outputs, self._db = Outputs(connection), connection
        self._steps, self._inputs = [*inputs, *steps], inputs
        self.settings: dict[type[Any], Any] = {}
        #: Steps whose dirty keys wait, once they have run at all. What they made stays as it was.
        self.deferred: Collection[Step | Value[Any]] = ()
        self.sharing: Sharing | None = None
        #: How many keys of each step have run.
        self.ran: dict[Step | Value[Any], int] = {}
        self._fresh: set[Step | Value[Any]] = set()
        self._is_given = False

    @property
    def tables(self) -> Tables:
        """Good until the next input is given."""
        return Reads(self.outputs, self._current_for(None, {}), self.settings)

    def note(self, name: str) -> str | None:
        found = self._db.execute("SELECT text FROM note WHERE name = ?", [name]).fetchone()
        return found[0] if found else None

    def set_note(self, name: str, text: str | None) -> None:
        self._db.execute("INSERT OR REPLACE INTO note VALUES (?, ?)", [name, text])

    def use(self, setting: object, version: str) -> None:
        """Gives steps something that is no table. Those that read it are dirty if its version is new."""
        kind = type(setting)
        self.settings[kind] = setting
        if self.note(name_of(kind)) != version:
            self.set_note(name_of(kind), version)
            self.outputs.touched[self.outputs.id(kind)].add("")
            self._is_given = True

    def put(self, table: type[Any], rows: Sequence[Struct]) -> None:
        """Replaces the whole of a table that no step makes."""
        self.outputs.keep(self.outputs.id(table), [table], Done("", [encoded(table, rows) if rows else None], ""))
        self._is_given = True

    def give(self, step: Step, key: str, rows: Iterable[Struct], version: str = "") -> None:
        """Replaces what an input has under a key."""
        made = rows_of(step, rows)
        self.outputs.keep(self.outputs.id(step), step.makes, Done(key, made, version if any(made) else None))
        self._is_given = True

    def sync(
        self,
        step: Step,
        versions: Mapping[str, str],
        load: Callable[[str], Iterable[Struct]],
        among: Iterable[str] | None = None,
    ) -> None:
        """Makes an input hold just these keys, of all or `among` some. One with a new version, or none, is loaded."""
        held = self.versions(step, among)
        for key in held.keys() - versions.keys():
            self.give(step, key, ())
        due = (key for key, version in versions.items() if not version or held.get(key) != version)
        for number, key in enumerate(due, 1):
            self.give(step, key, load(key), versions[key])
            if number % _KEYS_IN_A_COMMIT == 0:
                self.outputs.commit()

    def copy(self, step: Step, tables: Tables) -> None:
        """Makes an input hold what it makes of these tables."""
        self.sync(step, dict.fromkeys(keys_of(tables, step), ""), lambda key: step.make(tables, key))

    def mirror(self, step: Step, other: "StepCache", without: Container[str]) -> None:
        """Makes an input hold what it does in another cache, but for some keys."""

        def load(key: str) -> Iterator[Struct]:
            for table in step.makes:
                for _, data in other.outputs.scan(table, other.outputs.id(step), key, key):
                    yield from decode(table, data)

        self.sync(step, {key: version for key, version in other.versions(step).items() if key not in without}, load)

    def versions(self, step: Step, among: Iterable[str] | None = None) -> dict[str, str]:
        query, name = "SELECT key, basis FROM work WHERE step = ?", self.outputs.id(step)
        if among is None:
            return dict(self._db.execute(query, [name]))
        return dict(row for key in among for row in self._db.execute(f"{query} AND key = ?", [name, key]))

    def refresh(self, output: Output) -> tuple[int, ...]:
        """Runs what is dirty in the steps that make it, and gives their ids."""
        if self._is_given:
            self.outputs.commit()
            self.outputs.forget()
            self._fresh, self._is_given = set(), False
        makers: Sequence[Step | Value[Any]] = [output] if isinstance(output, Value) else self._makers(output)
        for step in makers:
            waits = step in self.deferred and self._has_run(step)
            if step not in self._fresh and step not in self._inputs and not waits:
                self._run(step)
                self._fresh.add(step)
        return tuple(map(self.outputs.id, makers)) or (self.outputs.id(output),)

    def dirty(self, step: Step | Value[Any]) -> list[str]:
        """The keys that it has to run, once all that it reads is current."""
        name = self.outputs.id(step)
        for (output,) in self._db.execute("SELECT DISTINCT output FROM upstream WHERE step = ?", [name]).fetchall():
            self.refresh(resolve_name(output))
        if step.over:
            self.refresh(step.over[0])
        if not self._has_run(step):
            lookup = self.outputs.lookup(*step.over) if step.over else None
            self._db.execute("INSERT INTO step VALUES (?, ?)", [name, lookup])
            keys = self.outputs.values(lookup) if lookup else [""]
            self._db.executemany("INSERT INTO dirty VALUES (?, ?)", ((name, key) for key in keys))
        return [key for (key,) in self._db.execute("SELECT key FROM dirty WHERE step = ?", [name])]

    def _has_run(self, step: Step | Value[Any]) -> bool:
        return bool(self._db.execute("SELECT 1 FROM step WHERE id = ?", [self.outputs.id(step)]).fetchone())

    def _makers(self, table: type[Any]) -> Sequence[Step]:
        return [step for step in self._steps if table in step.makes] or MAKERS.get(table, [])

    def _current_for(self, reader: Step | Value[Any] | None, asked: Asked) -> Current:
        @cache
        def current(output: Any, column: str | None) -> tuple[int, tuple[int, ...]]:
            steps = self.refresh(output)
            name = self.outputs.lookup(output, column) if column else self.outputs.id(output)
            if reader:
                row = self.outputs.id(reader), name_of(output), name
                self._db.execute("INSERT OR IGNORE INTO upstream VALUES (?, ?, ?)", row)
            return asked.setdefault((name_of(output), column), (name, steps))

        return current

    def _run(self, step: Step | Value[Any]) -> None:
        name, keys, outputs, asked = self.outputs.id(step), self.dirty(step), outputs_of(step), Asked()
        current = self._current_for(step, asked)

        def run(key: str) -> Done:
            return Reads(self.outputs, current, self.settings).run(step, key)

        results = self.sharing.run(self.outputs, step, keys, run, asked) if self.sharing else map(run, keys)
        at_once = max(_KEYS_IN_A_COMMIT, len(keys) // _MOST_COMMITS)
        for number, done in enumerate(results, 1):
            self.outputs.keep(name, outputs, done)
            if number % at_once == 0 or number == len(keys):
                self.outputs.commit()
                make_room(self._db, len(keys))
        self.ran[step] = self.ran.get(step, 0) + len(keys)
