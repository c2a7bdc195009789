"""The SQLite file that holds what each key of each step read and made.

Steps look up single keys by the million, which takes SQLite microseconds and a scan of Parquet milliseconds.
"""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from wiki_pipeline.errors import WikiError

_SCHEMA = """
CREATE TABLE note (name TEXT PRIMARY KEY, text TEXT) WITHOUT ROWID;
-- Steps, tables and look-ups go by these numbers.
CREATE TABLE name (id INTEGER PRIMARY KEY, text TEXT UNIQUE);
-- The steps that have run, with the look-up that gives their keys, and each table or look-up that they have read.
CREATE TABLE step (id INTEGER PRIMARY KEY, lookup INT);
CREATE TABLE upstream (step INT, output TEXT, name INT, PRIMARY KEY (name, step)) WITHOUT ROWID;
-- One key of one step. `basis` lists the slots that it read or, for an input, is its version.
CREATE TABLE work (id INTEGER PRIMARY KEY, step INT, key TEXT, basis BLOB, UNIQUE (step, key));
CREATE TABLE output (work INT, output INT, data BLOB, UNIQUE (output, work));
-- A slot is the checksum of a question. Two that share one cause only needless work.
-- A step's reads lie together, or each commit of a large build would rewrite pages all over the table.
CREATE TABLE read (step INT, slot INT, work INT, PRIMARY KEY (step, slot, work)) WITHOUT ROWID;
-- The texts in which keys looked for phrases, and an index of their words. It keeps those of texts that are gone.
CREATE TABLE searched (id INTEGER PRIMARY KEY AUTOINCREMENT, work INT, lookup INT, text TEXT, UNIQUE (work, lookup));
CREATE INDEX searched_for ON searched (lookup);
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = ascii);
CREATE TABLE range (work INT, lookup INT, start TEXT, stop TEXT, PRIMARY KEY (work, lookup, start, stop)) WITHOUT ROWID;
CREATE TABLE dirty (step INT, key TEXT, PRIMARY KEY (step, key)) WITHOUT ROWID;
-- An index on a column. An entry holds its rows, or else they are among its work's output.
CREATE TABLE lookup (id INTEGER PRIMARY KEY, output INT, name TEXT);
CREATE TABLE entry (lookup INT, value TEXT, work INT, data BLOB, PRIMARY KEY (lookup, value, work)) WITHOUT ROWID;
-- The Parquet files of published tables, each with its last key, and the keys that have changed since.
CREATE TABLE shard (output INT, step INT, last TEXT, file TEXT, rows INT, PRIMARY KEY (output, step, last));
CREATE TABLE unsaved (output INT, step INT, key TEXT, PRIMARY KEY (output, step, key)) WITHOUT ROWID;
"""
_CACHED_KILOBYTES, _KILOBYTES_FOR_A_KEY = 48_000, 3


@contextmanager
def opened(path: Path, version: str) -> Iterator[sqlite3.Connection]:
    """Empty if the file is damaged or of another version. The caller holds the home's lock."""
    path.parent.resolve().mkdir(parents=True, exist_ok=True)  # also behind a link to a scratch disk that was wiped
    try:
        if not (is_good := is_current(path, version)):
            remove(path)
        with closing(sqlite3.connect(path)) as connection:
            if not is_good:
                _create(connection, version)
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            make_room(connection, 0)
            connection.execute(f"PRAGMA wal_autocheckpoint = {_CACHED_KILOBYTES}")
            yield connection
    except sqlite3.DatabaseError as error:
        remove(path)
        raise WikiError(f"{path} could not be used ({error}). It is only a cache, and is gone. Build again.") from error


def scratch(original: Path | None, version: str) -> sqlite3.Connection:
    """A copy that nobody else sees, and that is gone once it is closed. Empty if there is nothing to copy."""
    connection = sqlite3.connect("")
    if original and original.exists():
        with suppress(sqlite3.Error), closing(sqlite3.connect(original)) as source:
            if is_of(source, version):
                source.backup(connection)
    if not is_of(connection, version):
        _create(connection, version)
    connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -{_CACHED_KILOBYTES}")
    return connection


def make_room(connection: sqlite3.Connection, keys: int) -> None:
    """Keeps in memory the indexes that so many keys of one step go through."""
    connection.execute(f"PRAGMA cache_size = -{max(_CACHED_KILOBYTES, keys * _KILOBYTES_FOR_A_KEY)}")


def copy(connection: sqlite3.Connection, path: Path) -> None:
    connection.commit()
    remove(path)
    with closing(sqlite3.connect(path)) as other:
        connection.backup(other)


def copy_part(connection: sqlite3.Connection, path: Path, outputs: Collection[int], lookups: Collection[int]) -> None:
    """Writes a file from which just these can be read."""
    with closing(sqlite3.connect(path)) as part:
        part.executescript(_SCHEMA)
    made, entered = (", ".join(map(str, names)) for names in (outputs, lookups))
    connection.execute("ATTACH ? AS part", [str(path)])
    connection.executescript(f"""
        PRAGMA part.journal_mode = OFF; PRAGMA part.synchronous = OFF;
        INSERT INTO part.note SELECT * FROM note;
        INSERT INTO part.name SELECT * FROM name;
        INSERT INTO part.output SELECT * FROM output WHERE output IN ({made});
        INSERT INTO part.entry SELECT * FROM entry WHERE lookup IN ({entered});
        INSERT INTO part.work SELECT id, step, key, NULL FROM work WHERE id IN (SELECT work FROM part.output);
        DETACH part;
    """)


def remove(path: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        Path(f"{path}{ending}").unlink(missing_ok=True)


def is_current(path: Path, version: str) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        return is_of(connection, version)


def is_of(connection: sqlite3.Connection, version: str) -> bool:
    try:
        return bool(connection.execute("SELECT text FROM note WHERE name = 'version'").fetchone() == (version,))
    except sqlite3.DatabaseError:
        return False


def _create(connection: sqlite3.Connection, version: str) -> None:
    connection.executescript(f"PRAGMA synchronous = OFF; BEGIN; {_SCHEMA}")
    connection.execute("INSERT INTO note VALUES ('version', ?)", [version])
    connection.commit()
