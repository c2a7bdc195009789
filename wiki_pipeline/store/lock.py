"""One writer at a time. The system drops the lock when its process dies, so none is ever stale."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from wiki_pipeline.runtime import progress


def _lock(home: Path) -> BaseFileLock:
    # One object for each path, so that a build's assets can take the lock that the build holds.
    return FileLock(home / "build.lock", is_singleton=True)


@contextmanager
def writing(home: Path) -> Iterator[None]:
    """Waits for its turn to change the home."""
    home.mkdir(parents=True, exist_ok=True)
    lock = _lock(home)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        with progress.step("Waiting for another build of this wiki to finish"):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def is_being_written(home: Path) -> bool:
    try:
        with _lock(home).acquire(timeout=0):
            return False
    except Timeout:
        return True
