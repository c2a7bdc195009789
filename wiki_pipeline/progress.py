"""Progress of long work. Stages report here, and whoever runs them decides how it is shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, int, int], None]

# Not a context variable: worker threads must reach the same listener.
_listeners: list[Listener] = []
_counts: dict[str, tuple[int, int]] = {}


def report(task: str, done: int, total: int) -> None:
    for listener in _listeners:
        listener(task, done, total)


def expect(task: str, total: int) -> None:
    """Announces a task that `advance` then counts through, perhaps over several runs."""
    if total:
        _counts[task] = 0, total
        report(task, 0, total)


def advance(task: str) -> None:
    if task in _counts:
        done, total = _counts[task]
        _counts[task] = done + 1, total
        report(task, done + 1, total)


@contextmanager
def step(task: str) -> Iterator[None]:
    """A task that has no parts to count."""
    report(task, 0, 1)
    yield
    report(task, 1, 1)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
