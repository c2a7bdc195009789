"""Embedding chunks in the background as soon as they are parsed, while the rest of a build runs."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from threading import Event
from types import TracebackType

from wiki_pipeline.home import Home
from wiki_pipeline.index.embedding import Embedder, embedder
from wiki_pipeline.index.passages import texts_to_embed
from wiki_pipeline.index.vectors import VectorFiles, text_key
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.runtime import progress

_TEXTS_PER_STEP = 64


class HeadStart:
    """Fills the store with vectors that `update` will want. It only saves time: `update` makes any others."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._model = embedder(home)
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="embedding")
        self._jobs: list[Future[None]] = []
        self._stopped = Event()
        self._waiting: deque[ParsedDocument] = deque()
        self._files: VectorFiles | None = None
        self._known: set[str] = set()
        self._documents = 0
        self._embedded = 0

    def add(self, document: ParsedDocument, *, confidential: bool) -> None:
        """Returns at once."""
        if self._model and self._model.may_read(confidential):
            self._waiting.append(document)
            self._documents += 1
            self._jobs.append(self._worker.submit(self._work, self._model))

    def finish(self) -> int:
        """Waits for what was added, and returns how many chunk texts the model read. Call before `update`."""
        for job in self._jobs:
            job.result()
        self._jobs.clear()
        if self._files:
            self._files.save()
        return self._embedded

    def close(self) -> None:
        """Stops, keeping what has been made."""
        self._stopped.set()
        self._worker.shutdown(cancel_futures=True)
        if self._files:
            self._files.save()

    def __enter__(self) -> "HeadStart":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def _work(self, model: Embedder) -> None:
        if self._files is None:
            self._files = VectorFiles(self._home.store, model.key)
            self._known = self._files.keys()
        texts = self._new_texts(model)
        try:
            while not self._stopped.is_set() and (step := dict(islice(texts, _TEXTS_PER_STEP))):
                self._files.add(step, model.embed(list(step.values())))
                self._embedded += len(step)
                progress.report("Embedding documents", self._documents - len(self._waiting), self._documents)
        except BaseException:
            self._stopped.set()  # `finish` raises it; the jobs behind this one would only fail again
            raise

    def _new_texts(self, model: Embedder) -> Iterator[tuple[str, str]]:
        while self._waiting:
            for text in texts_to_embed(self._waiting.popleft(), model):
                if (key := text_key(text)) not in self._known:
                    self._known.add(key)
                    yield key, text
