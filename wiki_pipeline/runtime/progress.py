"""Progress of long work. Stages report here, and whoever runs them decides how it is shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, int, int], None]

_SECONDS_FOR_A_RATE = 2

# Not a context variable: worker threads must reach the same listener.
_listeners: list[Listener] = []
_counts: dict[str, tuple[int, int]] = {}
#: How far `following` has moved a task ahead of its count.
_ahead: dict[str, int] = {}


def report(task: str, done: int, total: int) -> None:
    for listener in _listeners:
        listener(task, done, total)


def expect(task: str, total: int) -> None:
    """Announces a task that `advance` then counts through, perhaps over several runs."""
    if total:
        _counts[task], _ahead[task] = (0, total), 0
        report(task, 0, total)


def advance(task: str) -> None:
    if task in _counts:
        done, total = _counts[task]
        _counts[task] = done + 1, total
        report(task, max(done + 1, _ahead[task]), total)


@contextmanager
def following(task: str, parts: int, leader: str) -> Iterator[None]:
    """Moves an expected task through its next `parts` as `leader` goes, for parts that all finish together."""

    def follow(reported: str, done: int, total: int) -> None:
        if reported == leader and task in _counts:
            counted, expected = _counts[task]
            _ahead[task] = min(counted + parts * done // total, expected)
            report(task, _ahead[task], expected)

    with listening(follow):
        yield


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


class Pace:
    """The time that each task has left, at its rate so far."""

    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, int]] = {}

    def seconds_left(self, task: str, done: int, total: int, now: float) -> float | None:
        """None until there is a rate. It is taken from the first finished part: a task may be announced early."""
        if not 0 < done < total:
            self._starts.pop(task, None)
            return None
        since, first = self._starts.setdefault(task, (now, done))
        if done <= first or now - since < _SECONDS_FOR_A_RATE:
            return None
        return (total - done) * (now - since) / (done - first)
