"""Vectors remembered in the store, by the model and the hash of the embedded text."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint, hash_bytes
from wiki_pipeline.home import Home
from wiki_pipeline.index.embedding import Vectors, embedder
from wiki_pipeline.store.files import Store

_TEXTS_PER_STEP = 64
# What a killed build can lose. It grows in a long build, since every later one lists each file.
_SECONDS_BETWEEN_SAVES, _MOST_SECONDS_BETWEEN_SAVES = 5, 60
_VECTORS_PER_MERGED_FILE = 20_000


def text_key(text: str) -> str:
    return hash_bytes(text.encode(errors="replace"))


class VectorFiles:
    """One folder of write-once Parquet files. Vectors are kept as float16, which ranks the same."""

    def __init__(self, store: Store, model_key: str, purpose: str = "passages") -> None:
        self._store = store
        self._folder = f"vectors/{model_key}/{purpose}"
        self._keys_by_file: dict[str, list[str]] = {}
        self._unsaved: dict[str, Vectors] = {}
        self._saved_at = time.monotonic()
        self._interval = _SECONDS_BETWEEN_SAVES

    def keys(self) -> set[str]:
        return {key for keys in self._listing().values() for key in keys} | set(self._unsaved)

    def read(self, wanted: Collection[str]) -> dict[str, Vectors]:
        """Those of the wanted vectors that have been saved."""
        found: dict[str, Vectors] = {}
        for name, keys in self._listing().items():
            if rows := [row for row, key in enumerate(keys) if key in wanted]:
                column = pq.ParquetFile(self._store.local(name)).read(["vector"])["vector"].combine_chunks()
                matrix = column.flatten().to_numpy().reshape(len(keys), -1)[rows].astype(np.float32)
                found.update(zip((keys[row] for row in rows), matrix, strict=True))
        return found

    def fill(
        self,
        embed: Callable[[Sequence[str]], Vectors],
        texts: Mapping[str, str],
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[str]:
        """Embeds and saves those of the texts, given by key, that have no vector yet. Returns their keys."""
        known = self.keys() if texts else set()
        missing = [key for key in texts if key not in known]
        try:
            for at in range(0, len(missing), _TEXTS_PER_STEP):
                step = missing[at : at + _TEXTS_PER_STEP]
                self.add(step, embed([texts[key] for key in step]))
                on_progress(at + len(step), len(missing))
        finally:
            self.save()
        return missing

    def add(self, keys: Iterable[str], vectors: Vectors) -> None:
        self._unsaved.update(zip(keys, vectors, strict=True))
        if time.monotonic() - self._saved_at > self._interval:
            self._interval = min(self._interval + 1, _MOST_SECONDS_BETWEEN_SAVES)
            self.save()

    def save(self) -> None:
        if self._unsaved:
            self._write(self._unsaved)
        self._unsaved, self._saved_at = {}, time.monotonic()

    def keep_only(self, wanted: Collection[str]) -> None:
        """Drops every other vector, and merges the many small files that builds leave."""
        old = set(self._listing())
        kept = sorted(self.read(wanted).items())
        size = _VECTORS_PER_MERGED_FILE
        new = {self._write(dict(kept[at : at + size])) for at in range(0, len(kept), size)}
        self._store.delete(old - new)

    def _write(self, vectors: Mapping[str, Vectors]) -> str:
        matrix = np.stack(list(vectors.values())).astype(np.float16)
        column = pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
        sink = pa.BufferOutputStream()
        pq.write_table(pa.table({"key": list(vectors), "vector": column}), sink, use_dictionary=False)
        name = f"{self._folder}/{fingerprint(list(vectors))}.parquet"
        self._store.write(name, sink.getvalue().to_pybytes(), durable=True)
        return name

    def _listing(self) -> dict[str, list[str]]:
        listing = {}
        for name in self._store.names(self._folder):
            # The vectors of a file that is damaged, or was just merged away, count as never made.
            with suppress(pa.ArrowInvalid, FileNotFoundError):
                listing[name] = (
                    self._keys_by_file.get(name)
                    or pq.ParquetFile(self._store.local(name)).read(["key"])["key"].to_pylist()
                )
        self._keys_by_file = listing
        return listing


def embed_cached(home: Home, texts: Sequence[str], purpose: str = "texts") -> Vectors:
    """One row of length 1 for each text, embedding only what the store has not seen for this purpose.

    The caller leaves out what the model may not read: see `Embedder.may_read`.
    """
    model = embedder(home)
    if model is None:
        raise WikiError('Vectors are needed, but `embedding.name` is "none".')
    if not texts:
        return np.zeros((0, 0), np.float32)
    keys = [text_key(text) for text in texts]
    files = VectorFiles(home.store, model.key, purpose)
    files.fill(model.embed, dict(zip(keys, texts, strict=True)))
    found = files.read(set(keys))
    return np.stack([found[key] for key in keys])
