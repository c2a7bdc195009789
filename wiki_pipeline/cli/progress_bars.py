"""Shows the progress of long work on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from wiki_pipeline import progress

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
        bars.update(tasks[task], completed=done, total=total, count=f"{done}/{total}" if total > 1 else "")

    with bars, progress.listening(update):
        yield


@contextmanager
def _lines() -> Iterator[None]:
    last = time.monotonic()

    def update(task: str, done: int, total: int) -> None:
        nonlocal last
        is_waiting = task.startswith("Waiting")
        if done < total and (is_waiting or time.monotonic() - last >= _SECONDS_BETWEEN_LINES):
            last = time.monotonic()
            click.echo(f"{task}: {done}/{total}" if total > 1 else f"{task}...", err=True)

    with progress.listening(update):
        yield
