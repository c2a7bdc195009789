"""Runs the dirty keys of steps. A first build is the case in which every key is dirty."""

import sqlite3
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any

from msgspec import Struct

from wiki_pipeline.store.keyed.encoding import Output, name_of
from wiki_pipeline.store.keyed.outputs import Outputs, slot
from wiki_pipeline.store.keyed.reads import Current, Reads
from wiki_pipeline.store.steps import MAKERS, Step, Value, by_table
from wiki_pipeline.store.tableset import Tables, keys_of

_KEYS_IN_A_COMMIT = 2_000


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
        #: How many keys of each step have run.
        self.ran: dict[Step | Value[Any], int] = {}
        self._fresh: set[Step | Value[Any]] = set()
        self._is_given = False

    @property
    def tables(self) -> Tables:
        """Good until the next input is given."""
        return Reads(self, self._current_for(None))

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
            self.outputs.touched.add(slot(self.outputs.id(kind)))
            self._is_given = True

    def put(self, table: type[Any], rows: Sequence[Struct]) -> None:
        """Replaces the whole of a table that no step makes."""
        self._keep(self.outputs.id(table), "", b"", {table: rows})
        self._is_given = True

    def give(self, step: Step, key: str, rows: Iterable[Struct], version: str = "") -> None:
        """Replaces what an input has under a key."""
        made = by_table(rows)
        self._keep(self.outputs.id(step), key, version if made else None, {one: made[one] for one in step.makes})
        self._is_given = True

    def sync(self, step: Step, versions: Mapping[str, str], load: Callable[[str], Iterable[Struct]]) -> None:
        """Makes an input hold just these keys. Only those with a new version, or with none, are loaded."""
        held = self.versions(step)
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

    def versions(self, step: Step) -> dict[str, str]:
        return dict(self._db.execute("SELECT key, basis FROM work WHERE step = ?", [self.outputs.id(step)]))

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
        for (output,) in self._db.execute("SELECT output FROM upstream WHERE step = ?", [name]).fetchall():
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

    def _current_for(self, reader: Step | Value[Any] | None) -> Current:
        @cache
        def current(output: Output, column: str | None) -> tuple[int, tuple[int, ...]]:
            steps = self.refresh(output)
            if reader:
                self._db.execute(
                    "INSERT OR IGNORE INTO upstream VALUES (?, ?)", [self.outputs.id(reader), name_of(output)]
                )
            return self.outputs.lookup(output, column) if column and isinstance(output, type) else self.outputs.id(
                output
            ), steps

        return current

    def _run(self, step: Step | Value[Any]) -> None:
        name, keys, current = self.outputs.id(step), self.dirty(step), self._current_for(step)
        lookup = self.outputs.lookup(*step.over) if step.over else None
        outputs: Sequence[Output] = [step] if isinstance(step, Value) else step.makes
        for number, key in enumerate(keys, 1):
            reads = Reads(self, current)
            made: Mapping[Any, Any]
            if is_gone := bool(lookup and not self.outputs.exists(lookup, key)):
                made = dict.fromkeys(outputs, ())
            elif isinstance(step, Value):
                made = {step: step.make(reads, key)}
            else:
                made = dict.fromkeys(outputs, ()) | by_table(step.make(reads, key))
            self._keep(name, key, None if is_gone else array("I", sorted(reads.slots)).tobytes(), made, reads.searched)
            self._db.execute("DELETE FROM dirty WHERE step = ? AND key = ?", [name, key])
            if number % _KEYS_IN_A_COMMIT == 0 or number == len(keys):
                self.outputs.commit()
        self.ran[step] = self.ran.get(step, 0) + len(keys)

    def _keep(
        self,
        step: int,
        key: str,
        basis: bytes | str | None,
        made: Mapping[Any, Any],
        searched: Mapping[int, str] | None = None,
    ) -> None:
        """With no `basis`, the key is gone."""
        db = self._db
        found = db.execute("SELECT id, basis FROM work WHERE step = ? AND key = ?", [step, key]).fetchone()
        work: int = (
            found[0]
            if found
            else db.execute("INSERT INTO work VALUES (NULL, ?, ?, ?)", [step, key, basis]).lastrowid or 0
        )
        before = found[1] if found else None
        for output, rows in made.items():
            is_gone = basis is None or (isinstance(output, type) and not rows)
            self.outputs.replace(step, key, work, output, rows, is_new=not found, is_gone=is_gone)
        if basis != before:
            was, now = (set(array("I", one)) if isinstance(one, bytes) else set[int]() for one in (before, basis))
            self.outputs.reread(work, was - now, now - was)
        if before is not None:
            db.execute("DELETE FROM searched WHERE work = ?", [work])
        for lookup, text in (searched or {}).items():
            db.execute("INSERT INTO searched VALUES (?, ?, ?)", [work, lookup, text])
        if basis is None:
            db.execute("DELETE FROM work WHERE id = ?", [work])
        elif before not in (None, basis):
            db.execute("UPDATE work SET basis = ? WHERE id = ?", [basis, work])
