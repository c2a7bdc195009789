"""Embedding chunks in the background as soon as they are parsed, while the rest of a build runs."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from threading import Event

from wiki_pipeline.home import Home
from wiki_pipeline.index.embedding import Embedder, embedder
from wiki_pipeline.index.passages import texts_to_embed
from wiki_pipeline.index.vectors import TEXTS_PER_STEP, VectorFiles
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.runtime import progress
from wiki_pipeline.runtime.process import give_way


class HeadStart:
    """Fills the store with vectors that `update` will want. It only saves time: `update` makes any others."""

    def __init__(self, home: Home) -> None:
        model = embedder(home)
        self._files = VectorFiles(home.store, model) if model else None
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="embedding", initializer=give_way)
        self._jobs: list[Future[None]] = []
        self._stopped = Event()
        self._waiting: deque[ParsedDocument] = deque()
        self._documents = 0
        self._embedded = 0

    def add(self, document: ParsedDocument, *, confidential: bool) -> None:
        """Returns at once."""
        if self._files and self._files.model.may_read(confidential):
            self._waiting.append(document)
            self._documents += 1
            self._jobs.append(self._worker.submit(self._work, self._files))

    def finish(self) -> int:
        """Waits for what was added, and returns how many chunk texts the model has read in all."""
        for job in self._jobs:
            job.result()
        self._jobs.clear()
        if self._files:
            self._files.save()
        return self._embedded

    def __enter__(self) -> "HeadStart":
        return self

    def __exit__(self, *_: object) -> None:
        """Stops, keeping what has been made."""
        self._stopped.set()
        self._worker.shutdown(cancel_futures=True)
        if self._files:
            self._files.save()

    def _work(self, files: VectorFiles) -> None:
        texts = self._texts(files.model)
        try:
            while not self._stopped.is_set() and (step := list(islice(texts, TEXTS_PER_STEP))):
                self._embedded += len(files.fill(step))
                progress.report("Embedding documents", self._documents - len(self._waiting), self._documents)
        except BaseException:
            self._stopped.set()  # `finish` raises it; the jobs behind this one would only fail again
            raise

    def _texts(self, model: Embedder) -> Iterator[str]:
        while self._waiting:
            yield from texts_to_embed(self._waiting.popleft(), model)
