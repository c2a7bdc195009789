"""What this process may use of the machine."""

import atexit
import gc
import os


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_rarely() -> None:
    """For a process of our own. Imports and builds make millions of objects that live on, and little garbage."""
    gc.set_threshold(200_000, 20, 50)
    atexit.register(gc.freeze)  # or the interpreter takes them apart one by one before it exits


def collect_hardly_ever() -> None:
    """For a process that ends with one build. Nearly all that it makes is in use until then, and nobody waits on it."""
    gc.set_threshold(3_000_000)
