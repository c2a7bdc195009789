"""Progress of long work. Stages report here, and whoever runs them decides how it is shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, int, int], None]

# Not a context variable: worker threads must reach the same listener.
_listeners: list[Listener] = []


def report(task: str, done: int, total: int) -> None:
    for listener in _listeners:
        listener(task, done, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
