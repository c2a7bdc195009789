"""The log of questions: JSON Lines in the home's `queries/` folder, outside every version.

Each entry is one append to a file opened with O_APPEND, so any number of processes can write with no lock.
A full file is left for the next number, never renamed, and the oldest files are deleted.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from wiki_pipeline.home import Home
from wiki_pipeline.store.shards import sql_text

if TYPE_CHECKING:
    import duckdb

FILE_BYTES = 2_000_000
FILES_KEPT = 5
#: An entity is core once this many questions have been about it.
CORE_QUESTIONS = 3

_COLUMNS = {
    "asked_at": "TIMESTAMP",
    "question": "VARCHAR",
    "route": "VARCHAR",
    "found": "BOOLEAN",
    "entities": "VARCHAR[]",
    "version": "BIGINT",
    "nearest": "VARCHAR[]",
}
_UNANSWERED = r"""
    SELECT arg_max(question, asked_at) AS question, count(*) AS times_asked,
           min(asked_at) AS first_asked, max(asked_at) AS last_asked, arg_max(nearest, asked_at) AS nearest
    FROM queries
    GROUP BY trim(regexp_replace(lower(question), '[\s?？.。!！]+', ' ', 'g'))
    HAVING NOT arg_max(found, asked_at)
    ORDER BY times_asked DESC, last_asked DESC
"""


class Entry(msgspec.Struct, frozen=True):
    """One question. Who asked it is not kept."""

    asked_at: datetime
    question: str
    route: str
    found: bool
    entities: tuple[str, ...]
    version: int
    #: If nothing was found, the paths of the documents that came closest.
    nearest: tuple[str, ...] = ()


def append(home: Home, entry: Entry) -> None:
    """Never fails: on a read-only or full disk the question goes unrecorded."""
    with suppress(OSError):
        folder = home.path / "queries"
        files = _files(folder)
        if not files:
            folder.mkdir(exist_ok=True)
        number = int(files[-1].stem) if files else 1
        if files and files[-1].stat().st_size >= FILE_BYTES:
            number += 1
            for old in files[: 1 - FILES_KEPT]:
                old.unlink(missing_ok=True)
        with (folder / f"{number:08}.jsonl").open("ab", buffering=0) as file:
            file.write(msgspec.json.encode(entry) + b"\n")


def entries(home: Home) -> Iterator[Entry]:
    """Oldest first. A line that a full disk cut short is skipped."""
    for path in _files(home.path / "queries"):
        with suppress(FileNotFoundError):
            for line in path.read_bytes().splitlines():
                with suppress(msgspec.DecodeError, UnicodeDecodeError):
                    yield msgspec.json.decode(line, type=Entry)


def core_entities(home: Home, limit: int = 20) -> list[str]:
    """The names of the entities that are asked about most."""
    counts = Counter(name for entry in entries(home) for name in entry.entities)
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return [name for name in ranked if counts[name] >= CORE_QUESTIONS][:limit]


def attach(connection: "duckdb.DuckDBPyConnection", home: Home) -> None:
    """Adds `queries` and `unanswered_questions` to a connection, which may be read-only."""
    # A copy, so that it stays whole while writers go on and after the connection is closed to files.
    log = sql_text(msgspec.json.encode(list(entries(home))).decode())
    shape = sql_text(msgspec.json.encode([_COLUMNS]).decode())
    connection.execute(
        f"CREATE TEMP VIEW queries AS SELECT entry.* FROM (SELECT unnest(from_json({log}, {shape})) AS entry)"
    )
    connection.execute(f"CREATE TEMP VIEW unanswered_questions AS {_UNANSWERED}")


def _files(folder: Path) -> list[Path]:
    try:
        names = os.listdir(folder)  # noqa: PTH208 (every question pays for this, and it is the quicker call)
    except OSError:
        return []
    return [folder / name for name in sorted(names) if name.endswith(".jsonl") and name[:-6].isdecimal()]
