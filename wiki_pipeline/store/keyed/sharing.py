"""Running a step's dirty keys on other machines, which get a copy of the tables that it reads through the store."""

import sqlite3
import statistics
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct, msgpack

from wiki_pipeline.store.files import Store
from wiki_pipeline.store.keyed import database
from wiki_pipeline.store.keyed.encoding import name_of
from wiki_pipeline.store.keyed.outputs import Done, Outputs
from wiki_pipeline.store.keyed.reads import Reads
from wiki_pipeline.store.steps import Step, Value

#: What a step's keys have asked for so far, by output and column, with the answers of `Current`.
Asked = dict[tuple[str, str | None], tuple[int, tuple[int, ...]]]

# So many keys run here first. They show what the step reads, and whether it outweighs copying that.
_TRIED = 100
_SECONDS_WORTH_SHARING, _SLOW_KEY_SECONDS, _SECONDS_IN_A_TASK = 30.0, 0.0005, 10.0


class _Task(Struct):
    step: str
    keys: Sequence[str]
    tables: str
    asked: Asked


class _NotCopied(Exception):
    """A key asks for something that none of those tried did."""


class Sharing(Struct):
    store: Store
    folder: str
    #: Has workers call `work` with each of these names, and gives each name back once that is over, however it went.
    dispatch: Callable[[list[str]], Iterable[str]]

    def run(
        self, outputs: Outputs, step: Step | Value[Any], keys: Sequence[str], run: Callable[[str], Done], asked: Asked
    ) -> Iterator[Done]:
        """Each key once. What no worker finishes is `run` here."""
        left, times = dict.fromkeys(keys), [0.0]
        for key in keys[:: max(1, len(keys) // _TRIED)][:_TRIED]:
            started, done = time.perf_counter(), run(key)
            times.append(time.perf_counter() - started)
            del left[key]
            yield done
        each = max(statistics.median(times), 1e-6)
        if left and each >= _SLOW_KEY_SECONDS and each * len(left) >= _SECONDS_WORTH_SHARING:
            for done in self._elsewhere(outputs, step, list(left), asked, int(_SECONDS_IN_A_TASK / each) + 1):
                del left[done.key]
                yield done
        yield from map(run, left)

    def _elsewhere(
        self, outputs: Outputs, step: Step | Value[Any], keys: list[str], asked: Asked, size: int
    ) -> Iterator[Done]:
        prefix = f"{self.folder}/{uuid.uuid4().hex}"
        tables, tasks = f"{prefix}.sqlite", {f"{prefix}-{at}": keys[at : at + size] for at in range(0, len(keys), size)}
        outputs.commit()
        with TemporaryDirectory() as folder:
            names = {outputs.id(output) for output, _ in asked}, {name for name, _ in asked.values()}
            database.copy_part(outputs.db, Path(folder, "part"), *names)
            self.store.write(tables, Path(folder, "part").read_bytes())
        for name, own in tasks.items():
            self.store.write(name, msgpack.encode(_Task(name_of(step), own, tables, asked)))
        for name in self.dispatch(list(tasks)):
            if data := self.store.read(f"{name}.done"):
                yield from msgpack.decode(data, type=list[Done])
        self.store.delete([tables, *tasks, *(f"{name}.done" for name in tasks)])


def work(store: Store, name: str, version: str, settings: Mapping[type[Any], Any]) -> None:
    """A worker's part. Doing it twice is safe."""
    if (data := store.read(name)) is None:
        return
    task, results = msgpack.decode(data, type=_Task), []
    path = store.local(task.tables)
    for earlier in path.parents[1].glob("*/*.sqlite") if store.url else ():
        if earlier != path:
            earlier.unlink(missing_ok=True)

    def current(output: Any, column: str | None) -> tuple[int, tuple[int, ...]]:
        if (found := task.asked.get((name_of(output), column))) is None:
            raise _NotCopied
        return found

    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as connection:
        outputs = Outputs(connection)
        for key in task.keys if database.is_of(connection, version) else ():
            with suppress(_NotCopied):
                results.append(Reads(outputs, current, settings).run(resolve_name(task.step), key))
    store.write(f"{name}.done", msgpack.encode(results))
