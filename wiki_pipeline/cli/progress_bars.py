"""Shows the progress of long work on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from wiki_pipeline.runtime import progress

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def showing_progress() -> Iterator[None]:
    """Bars in a terminal. In a log, a line every few seconds, so that quick work prints nothing."""
    with _bars() if sys.stderr.isatty() else _lines():
        yield


@contextmanager
def _bars() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    tasks: dict[str, TaskID] = {}
    pace = progress.Pace()
    columns = (
        SpinnerColumn(finished_text="✓"),
        "{task.description}",
        BarColumn(),
        TextColumn("{task.fields[count]}"),
    )
    bars = Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False)

    def update(task: str, done: int, total: int) -> None:
        if task not in tasks:
            tasks[task] = bars.add_task(task, count="")
        bars.update(tasks[task], completed=done, total=total, count=_count(pace, task, done, total))

    with bars, progress.listening(update):
        yield


@contextmanager
def _lines() -> Iterator[None]:
    started, pace = time.monotonic(), progress.Pace()
    # By task, or a busy one would keep the others from ever being shown.
    shown: dict[str, float] = {}

    def update(task: str, done: int, total: int) -> None:
        now, count = time.monotonic(), _count(pace, task, done, total)
        is_due = now - shown.get(task, started) >= _SECONDS_BETWEEN_LINES
        if done < total and (is_due or task.startswith("Waiting")):
            shown[task] = now
            click.echo(f"{task}: {count}" if count else f"{task}...", err=True)

    with progress.listening(update):
        yield


def _count(pace: progress.Pace, task: str, done: int, total: int) -> str:
    if total <= 1:
        return ""
    left = pace.seconds_left(task, done, total, time.monotonic())
    return f"{done}/{total}" if left is None else f"{done}/{total}, about {duration(left)} left"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
