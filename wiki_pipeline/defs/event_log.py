"""Dagster's SQLite event log, made quick enough for a partition per document."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher


class EventLog(ConsolidatedSqliteEventLogStorage):
    """The original makes a new engine and waits for the disk at every statement, most of its cost."""

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self._conn_string, connect_args={"timeout": 60}, max_overflow=-1)
        # With a write-ahead log this cannot corrupt the file. A power cut may lose the last events.
        sqlalchemy.event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA synchronous = NORMAL"))
        return engine

    @cached_property
    def _tables(self) -> list[str]:
        return sqlalchemy.inspect(self._engine).get_table_names()

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        # The original watches the database file, which no longer changes with each event.
        return SqlPollingEventWatcher(self)

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def has_table(self, table_name: str) -> bool:
        return table_name in self._tables

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()
