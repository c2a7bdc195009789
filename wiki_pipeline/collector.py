"""Python's garbage collector, set for a process of our own. A program that imports us keeps its settings."""

import atexit
import gc


def collect_rarely() -> None:
    """Imports and builds make millions of objects that live on, and looking among them for garbage is wasted time."""
    gc.set_threshold(200_000, 20, 50)
    atexit.register(gc.freeze)  # or the interpreter takes them apart one by one before it exits
