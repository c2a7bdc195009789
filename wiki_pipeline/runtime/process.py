"""What this process may use of the machine."""

import atexit
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def give_way() -> None:
    """Gives this thread, and those that it starts, a smaller share of a core that another one wants."""
    if sys.platform == "linux":  # elsewhere the priority is that of the whole process
        os.nice(5)


class OutOfTime(BaseException):
    """Not an Exception, so that the code that it interrupts does not catch it."""


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Raises OutOfTime at this `time.monotonic()`, even in the middle of a regular expression.

    That takes a signal. On Windows, or on a thread, it can only refuse to begin once the time is up.
    """

    def interrupt(*_: object) -> None:
        raise OutOfTime

    if (left := deadline - time.monotonic()) <= 0:
        interrupt()
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler, timer = signal.signal(signal.SIGALRM, interrupt), signal.setitimer(signal.ITIMER_REAL, left)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def collect_rarely() -> None:
    """For a process of our own. Imports and builds make millions of objects that live on, and little garbage."""
    gc.set_threshold(200_000, 20, 50)
    atexit.register(gc.freeze)  # or the interpreter takes them apart one by one before it exits


def collect_hardly_ever() -> None:
    """For a process that ends with one build. Nearly all that it makes is in use until then, and nobody waits on it."""
    gc.set_threshold(3_000_000)
