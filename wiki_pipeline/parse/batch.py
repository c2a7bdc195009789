"""Reads many files, so that a reader that hangs, crashes or eats memory costs only its document."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.formats import MARKDOWN, read
from wiki_pipeline.parse.worker import Worker, attempt
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.runtime.process import cores
from wiki_pipeline.settings.limits import Limits

#: Small Markdown files are read in this process until they add up to more than starting workers costs.
_SMALL_FILE = 100_000
_SMALL_BATCH = 1_000_000
_MOST_WORKERS = 4
#: How far reading may run ahead of the caller.
_AHEAD_FILES = 64
_AHEAD_BYTES = 128 << 20

Result = ParsedDocument | Unreadable


def read_many(files: Iterable[tuple[bytes, str]], limits: Limits) -> Iterator[Result]:
    """One result for each pair of bytes and suffix, in order."""
    pool = _Pool(limits)
    waiting: deque[tuple[Future[Result], int]] = deque()
    allowance, ahead = _SMALL_BATCH, 0
    try:
        for data, suffix in files:
            is_small = suffix in MARKDOWN and len(data) <= min(_SMALL_FILE, allowance)
            if is_small and not data.startswith((b"PK", b"%PDF", b"\x1f\x8b", b"\xd0\xcf", b"{\\rtf")):
                allowance -= len(data)
                result: Future[Result] = Future()
                result.set_result(attempt(read, data, suffix, limits))
            else:
                result = pool.threads.submit(pool.read, data, suffix)
            waiting.append((result, len(data)))
            ahead += len(data)
            while waiting and (waiting[0][0].done() or len(waiting) > _AHEAD_FILES or ahead > _AHEAD_BYTES):
                result, size = waiting.popleft()
                ahead -= size
                yield result.result()
        while waiting:
            yield waiting.popleft()[0].result()
    finally:
        pool.close()


class _Pool:
    """Each thread waits on a worker process of its own, and replaces it when it dies."""

    def __init__(self, limits: Limits) -> None:
        self.threads = ThreadPoolExecutor(min(cores(), _MOST_WORKERS), "reader")
        self._limits = limits
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def read(self, data: bytes, suffix: str) -> Result:
        with self._lock:
            if self._closed:
                return Unreadable("reading was stopped", lasting=False)
            worker = self._workers.get(threading.get_ident())
            if worker is None or not worker.alive:
                worker = self._workers[threading.get_ident()] = Worker(self._limits)
        return worker.attempt(read, data, suffix, self._limits)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers.values():
            worker.kill()
        self.threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.stop()
