"""A process that reads documents, and that can be stopped when one takes too long or too much memory.

It is started with `subprocess`: `multiprocessing` refuses to run inside a Celery worker, and would import
the caller's main module again.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.settings.limits import Limits

T = TypeVar("T")

_WATCH_SECONDS = 0.1


class Worker:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._deadline: float | None = None
        self._stopped_for: str | None = None
        # -P keeps the working directory, which may be a folder of documents, off the import path.
        start = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._stopped_for is None and self.process.poll() is None

    def attempt(self, reader: Callable[..., T], *arguments: object) -> T | Unreadable:
        assert self.process.stdin and self.process.stdout
        self._deadline = time.monotonic() + self._limits.read_seconds
        try:
            pickle.dump((reader, *arguments), self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            reason = self._stopped_for or f"its reader crashed (exit status {self.process.returncode})"
            return Unreadable(reason, lasting=False)
        finally:
            self._deadline = None

    def kill(self) -> None:
        """With any program that a reader has started."""
        with suppress(psutil.Error):
            for child in (
                psutil.Process(self.process.pid).children(recursive=True) if self.process.poll() is None else ()
            ):
                child.kill()
        self.process.kill()

    def stop(self) -> None:
        self.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _watch(self) -> None:
        limits = self._limits
        with suppress(psutil.Error):
            usage = psutil.Process(self.process.pid)
            while self.alive:
                time.sleep(_WATCH_SECONDS)
                if (deadline := self._deadline) is None:
                    continue
                if time.monotonic() > deadline:
                    self._stopped_for = f"reading it took over {limits.read_seconds} s (limits.read_seconds)"
                elif usage.memory_info().rss > limits.read_memory_megabytes << 20:
                    most = limits.read_memory_megabytes
                    self._stopped_for = f"it needs over {most} MB of memory (limits.read_memory_megabytes)"
            self.kill()


def within_limits(limits: Limits, reader: Callable[..., T], *arguments: object) -> T:
    """Calls a module's function in a worker of its own."""
    worker = Worker(limits)
    try:
        result = worker.attempt(reader, *arguments)
    finally:
        worker.stop()
    if isinstance(result, Unreadable):
        raise result
    return result


def serve() -> None:
    """Answers requests until the parent closes the pipe."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not enter the pipe
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError):
        while True:
            pickle.dump(attempt(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def attempt(reader: Callable[..., T], *arguments: object) -> T | Unreadable:
    try:
        return reader(*arguments)
    except Unreadable as error:
        return error


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
