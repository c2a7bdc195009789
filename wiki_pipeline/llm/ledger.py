"""One small record of what is in flight and what was spent, which every process changes in turn."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec import Struct

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home

T = TypeVar("T")


class Usage(Struct):
    """What one model was asked for one purpose. Every request that was sent counts as a call."""

    model: str
    purpose: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    price: float | None = None


class Account(Struct):
    """One build's spending."""

    touched: float = 0
    usage: list[Usage] = []
    #: Reserved by requests that timed out or whose process died. The server may have billed them.
    forfeited: int = 0

    @property
    def spent(self) -> int:
        return self.forfeited + sum(line.input_tokens + line.output_tokens for line in self.usage)


class Lease(Struct):
    """A request in flight."""

    build: str
    endpoint: str
    tokens: int
    expires: float


class Book(Struct):
    accounts: dict[str, Account] = {}
    leases: dict[str, Lease] = {}
    #: For each rate-limited endpoint: the time and the tokens of its last minute's requests, by lease.
    recent: dict[str, dict[str, tuple[float, int]]] = {}
    #: Until when an endpoint asked to be left alone.
    paused: dict[str, float] = {}


class Ledger(Protocol):
    def read(self) -> Book: ...

    def update(self, change: Callable[[Book, float], T]) -> T:
        """Runs `change(book, now)` as one step and keeps the book. `change` may be run more than once."""
        ...


def open_ledger(home: Home) -> Ledger:
    url = home.settings.budget.ledger
    return RedisLedger(url) if url else SqliteLedger(home.path / "ledger.sqlite")


def _decode(data: bytes | None) -> Book:
    return msgspec.json.decode(data, type=Book) if data else Book()


class SqliteLedger:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Book:
        return self.update(lambda book, _: book) if self._path.exists() else Book()

    def update(self, change: Callable[[Book, float], T]) -> T:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE")
                database.execute("CREATE TABLE IF NOT EXISTS ledger (id INTEGER PRIMARY KEY, book BLOB)")
                (before,) = database.execute("SELECT book FROM ledger").fetchone() or (None,)
                book = _decode(before)
                result = change(book, time.time())
                if (after := msgspec.json.encode(book)) != before:
                    database.execute("REPLACE INTO ledger VALUES (1, ?)", (after,))
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise WikiError(f"Cannot keep the token ledger {self._path}: {error}.") from None
        return result


class RedisLedger:
    _KEY = "wiki-pipeline:ledger"

    def __init__(self, url: str) -> None:
        try:
            import redis

            self._redis: Any = redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=30)
        except ImportError:
            raise WikiError("`budget.ledger` needs the extra: install wiki-pipeline[cluster].") from None
        except ValueError as error:
            raise WikiError(f"`budget.ledger` is not a Redis URL: {error}") from None

    def read(self) -> Book:
        return self.update(lambda book, _: book)

    def update(self, change: Callable[[Book, float], T]) -> T:
        import redis

        def attempt(pipe: Any) -> T:
            before = pipe.get(self._KEY)
            seconds, micros = pipe.time()  # the workers' own clocks may disagree
            book = _decode(before)
            result = change(book, seconds + micros / 1e6)
            pipe.multi()
            if (after := msgspec.json.encode(book)) != before:
                pipe.set(self._KEY, after)
            return result

        try:
            result: T = self._redis.transaction(attempt, self._KEY, value_from_callable=True)
        except redis.RedisError as error:
            raise WikiError(f"Cannot reach the Redis server of `budget.ledger`: {error}") from None
        return result
