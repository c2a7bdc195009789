"""What steps have made: scanned by key, and replaced by key. A replacement makes dirty whatever read the difference."""

import sqlite3
import zlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import repeat
from typing import Any

from msgspec import Struct

from wiki_pipeline.store.keyed.encoding import Output, decode, encoder, name_of, packed
from wiki_pipeline.store.phrases import Phrases, whole_words
from wiki_pipeline.store.steps import Interim, Step
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import grouped

#: Before a value, it asks only whether any row has it. Alone, it asks which values there are.
ANY = "\1"
#: SQLite sorts bytes after any text.
END = b""
_LOOKUPS_KEPT, _OUTPUTS_KEPT, _SMALL, _FEW_PHRASES = 20_000, 512, 300, 50


def slot(name: int, value: str = "") -> int:
    return zlib.crc32(value.encode(), name * 0x9E3779B1 & 0xFFFFFFFF)


class Done(Struct, array_like=True):
    """What one key made and read. With no `basis`, the key is gone."""

    key: str
    #: For each of its step's outputs. None for no rows.
    made: list[bytes | None]
    #: The slots that it read or, for an input, its version.
    basis: Any = None
    searched: dict[int, str] = {}
    ranges: list[tuple[int, str, str]] = []


class Outputs:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection
        self.id: Callable[[Any], int] = cache(self._id)
        self._columns: dict[int, dict[str, int]] = defaultdict(dict)
        for lookup, output, column in connection.execute("SELECT * FROM lookup"):
            self._columns[output][column] = lookup
        #: Since the last commit: the changes to each table and look-up, and whether each value that changed was there.
        self.touched: dict[int, set[str]] = defaultdict(set)
        self._existed: dict[tuple[int, str], bool] = {}
        self._read: list[tuple[int, int, int]] = []
        self._first_new_text: int | None = None
        self.forget()

    def forget(self) -> None:
        """Drops what was read. Nothing is read before it is current, so only a new input calls for this."""
        self._entries: Callable[..., tuple[list[Any], list[Any]]] = lru_cache(_LOOKUPS_KEPT)(self._read_entries)
        self._grouped: Callable[..., dict[Any, Any]] = lru_cache(_OUTPUTS_KEPT)(
            lambda work, table, column: grouped(self.made(work, table), column)
        )
        self.exists = lru_cache(_LOOKUPS_KEPT)(self._exists)
        self.phrases = cache(lambda lookup: Phrases(self.values(lookup)))

    def _id(self, named: Output | Step | str) -> int:
        text = named if isinstance(named, str) else name_of(named)
        found = self.db.execute("SELECT id FROM name WHERE text = ?", [text]).fetchone()
        return int(found[0] if found else self.db.execute("INSERT INTO name VALUES (NULL, ?)", [text]).lastrowid or 0)

    def made(self, work: int, output: Output) -> Any:
        data = self._stored(work, output)
        return decode(output, data) if data else []

    def scan(self, output: Output, step: int, first: str = "", last: str | None = None) -> Iterator[tuple[str, bytes]]:
        """Each key of a step between these two, with what it made."""
        query = "SELECT key, data FROM work JOIN output ON work = id AND output = ? WHERE step = ? AND key >= ?"
        query += " AND key <= ? ORDER BY key" if last is not None else " ORDER BY key"
        return self.db.execute(query, [self.id(output), step, first, *([] if last is None else [last])])

    def lookup(self, table: type[Any], column: str) -> int:
        """The index on a column, which is made when it is first asked for and is kept current from then on."""
        output = self.id(table)
        if column not in self._columns[output]:
            lookup = self._columns[output][column] = self.id(f"{name_of(table)}.{column}")
            self.db.execute("INSERT INTO lookup VALUES (?, ?, ?)", [lookup, output, column])
            outputs = self.db.execute("SELECT work, data FROM output WHERE output = ?", [output])
            self.db.execute("CREATE TEMP TABLE unsorted (value, work, data)")
            entries = (
                (str(value), work, _entry(table, rows, len(groups)))
                for work, stored in outputs
                for groups in [grouped(decode(table, stored), column)]
                for value, rows in groups.items()
            )
            self.db.executemany("INSERT INTO unsorted VALUES (?, ?, ?)", entries)
            self.db.execute("INSERT INTO entry SELECT ?, * FROM unsorted ORDER BY value, work", [lookup])
            self.db.execute("DROP TABLE unsorted")
        return self._columns[output][column]

    def where(self, table: type[Any], column: str, lookup: int, value: Any, steps: tuple[int, ...]) -> Sequence[Any]:
        """In order of `steps`, and then of their keys."""
        rows, parts = self._entries(table, lookup, str(value), steps)
        if parts:
            return [
                row
                for part in parts
                for row in (self._grouped(part, table, column)[value] if isinstance(part, int) else part)
            ]
        return rows

    def _read_entries(
        self, table: type[Any], lookup: int, value: str, steps: tuple[int, ...]
    ) -> tuple[list[Any], list[Any]]:
        """The rows, if the entries hold them all. Or else each entry's rows or work."""
        query = "SELECT step, key, work, data FROM entry JOIN work ON work = id WHERE lookup = ? AND value = ?"
        found = self.db.execute(query, [lookup, value]).fetchall()
        found.sort(key=lambda entry: (steps.index(entry[0]), entry[1]))
        parts = [decode(table, data) if data else work for _, _, work, data in found]
        return ([row for part in parts for row in part], []) if all(entry[3] for entry in found) else ([], parts)

    def _exists(self, lookup: int, value: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM entry WHERE lookup = ? AND value = ?", [lookup, value]).fetchone())

    def values(self, lookup: int, start: str = "", stop: str | bytes = END) -> list[str]:
        query = "SELECT DISTINCT value FROM entry WHERE lookup = ? AND value >= ? AND value < ?"
        return [one for (one,) in self.db.execute(query, [lookup, start, stop])]

    def _stored(self, work: int, output: Output) -> bytes | None:
        query = "SELECT data FROM output WHERE work = ? AND output = ?"
        found = self.db.execute(query, [work, self.id(output)]).fetchone()
        return found[0] if found else None

    def keep(self, step: int, outputs: Sequence[Output], done: Done) -> None:
        """Replaces all that a key made and read."""
        db, key, basis = self.db, done.key, done.basis
        found = db.execute("SELECT id, basis FROM work WHERE step = ? AND key = ?", [step, key]).fetchone()
        new = "INSERT INTO work VALUES (NULL, ?, ?, ?)"
        work, before = found or (db.execute(new, [step, key, basis]).lastrowid or 0, None)
        for output, data in zip(outputs, done.made, strict=True):
            self._replace(step, key, work, output, self._stored(work, output) if found else None, data)
        if basis != before:
            was, now = (set(array("I", one)) if isinstance(one, bytes) else set[int]() for one in (before, basis))
            self._read += zip(repeat(step), now - was, repeat(work))
            if found:
                unread = zip(repeat(step), was - now, repeat(work))
                db.executemany("DELETE FROM read WHERE (step, slot, work) = (?, ?, ?)", unread)
                db.execute("UPDATE work SET basis = ? WHERE id = ?", [basis, work])
        if done.searched != dict(
            db.execute("SELECT lookup, text FROM searched WHERE work = ?", [work]) if found else ()
        ):
            db.execute("DELETE FROM searched WHERE work = ?", [work])
            for lookup, text in done.searched.items():
                added = db.execute("INSERT INTO searched VALUES (NULL, ?, ?, ?)", [work, lookup, text])
                self._first_new_text = self._first_new_text or added.lastrowid
        if found:
            db.execute("DELETE FROM range WHERE work = ?", [work])
        for read in done.ranges:
            db.execute("INSERT OR IGNORE INTO range VALUES (?, ?, ?, ?)", [work, *read])
        if basis is None:
            db.execute("DELETE FROM work WHERE id = ?", [work])
        db.execute("DELETE FROM dirty WHERE step = ? AND key = ?", [step, key])

    def _replace(self, step: int, key: str, work: int, output: Output, old: bytes | None, new: bytes | None) -> None:
        if old == new:
            return
        name = self.id(output)
        if new is None:
            self.db.execute("DELETE FROM output WHERE work = ? AND output = ?", [work, name])
        else:
            self.db.execute("INSERT OR REPLACE INTO output VALUES (?, ?, ?)", [work, name, new])
        if not isinstance(output, type):
            self.touched[name].add(key)
            return
        self.touched[name].add("")
        if issubclass(output, Row):
            self.db.execute("INSERT OR IGNORE INTO unsaved VALUES (?, ?, ?)", [name, step, key])
        sides = [decode(output, data) if data and self._columns[name] else () for data in (old, new)]
        for column, lookup in self._columns[name].items():
            self._index(lookup, work, output, *(grouped(rows, column) for rows in sides))

    def _index(self, lookup: int, work: int, table: type[Any], was: dict[Any, Any], now: dict[Any, Any]) -> None:
        encode = encoder(table)
        for value in was.keys() | now.keys():
            # As bytes, since 1 and True are equal and are stored differently.
            if value in was and value in now and encode(was[value]) == encode(now[value]):
                continue
            text = str(value)
            self.touched[lookup].add(text)
            if (value in was) != (value in now) and (lookup, text) not in self._existed:
                self._existed[lookup, text] = value in was or self._exists(lookup, text)
            if value in now:
                data = _entry(table, now[value], len(now))
                self.db.execute("INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?)", [lookup, text, work, data])
            else:
                self.db.execute("DELETE FROM entry WHERE (lookup, value, work) = (?, ?, ?)", [lookup, text, work])

    def commit(self) -> None:
        """Outputs and the dirty keys that follow from them are stored together, so a build may die at any point."""
        mark, arrived = "INSERT OR IGNORE INTO dirty", defaultdict[int, list[str]](list)
        again = f"{mark} SELECT step, key FROM work WHERE id = ?"
        for (lookup, value), existed in self._existed.items():
            if existed != self._exists(lookup, value):
                self.touched[lookup] |= {ANY + value, ANY}
                self.db.execute(f"{mark} SELECT id, ? FROM step WHERE lookup = ?", [value, lookup])
                arrived[lookup] += [] if existed else [value]
        if first := self._first_new_text:
            self.db.execute("INSERT INTO words (rowid, text) SELECT id, text FROM searched WHERE id >= ?", [first])
        for lookup in arrived.keys() & {columns.get("phrase") for columns in self._columns.values()}:
            holding = list(self._holding(lookup, arrived[lookup])) if arrived[lookup] else []
            self.db.executemany(again, holding)
        self.db.executemany("INSERT INTO read VALUES (?, ?, ?)", sorted(self._read))
        readers = f"{mark} SELECT read.step, key FROM read JOIN work ON work = id WHERE (read.step, slot) = (?, ?)"
        for name, values in self.touched.items():
            for (step,) in self.db.execute("SELECT step FROM upstream WHERE name = ?", [name]).fetchall():
                self.db.executemany(readers, ((step, slot(name, value)) for value in values))
            self.db.executemany(again, self._spanning(name, values))
        self.touched, self._existed, self._read, self._first_new_text = defaultdict(set), {}, [], None
        self.db.commit()

    def _spanning(self, lookup: int, values: set[str]) -> list[tuple[int]]:
        """The works that read a range with one of these."""
        ranges = self.db.execute("SELECT work, start, stop FROM range WHERE lookup = ?", [lookup]).fetchall()
        before = partial(bisect_left, sorted(values) if ranges else [])
        return [(work,) for work, start, stop in ranges if before(start) < before(stop)]

    def _holding(self, lookup: int, phrases: list[str]) -> Iterator[tuple[int]]:
        """The works whose searched text has one of these. Few phrases rule out most texts by their words."""
        query, within = "SELECT work, CAST(text AS BLOB) FROM searched WHERE lookup = ?", Phrases(phrases).within
        if len(phrases) <= _FEW_PHRASES and all(words := list(map(whole_words, phrases))):
            wanted = " OR ".join(" ".join(f'"{word}"' for word in each) for each in words)
            texts = self.db.execute(f"{query} AND id IN (SELECT rowid FROM words(?))", [lookup, wanted])
        else:
            texts = self.db.execute(query, [lookup])
        return ((work,) for work, text in texts if within(text))


def _entry(table: type[Any], rows: list[Any], values: int) -> bytes | None:
    """Interim rows are held if they are small, or if their work made others that a look-up should not have to read."""
    if not issubclass(table, Interim):
        return None
    data = encoder(table)(rows)
    return packed(data) if values > 1 or len(data) < _SMALL else None
