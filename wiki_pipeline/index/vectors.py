"""Vectors remembered in the store, by the model and the hash of the embedded text."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint, hash_bytes
from wiki_pipeline.home import Home
from wiki_pipeline.index.embedding import Embedder, Vectors, embedder
from wiki_pipeline.store.files import Store

Report = Callable[[int, int], None]

TEXTS_PER_STEP = 64
# What a killed build can lose. It grows in a long build, since every later one lists each file.
_SECONDS_BETWEEN_SAVES, _MOST_SECONDS_BETWEEN_SAVES = 5, 60
_VECTORS_PER_MERGED_FILE = 20_000


def text_key(text: str) -> str:
    return hash_bytes(text.encode(errors="replace"))


class VectorFiles:
    """One folder of write-once Parquet files. Vectors are kept as float16, which ranks the same."""

    def __init__(self, store: Store, model: Embedder, purpose: str = "passages") -> None:
        self._store, self.model = store, model
        self._folder = f"vectors/{model.key}/{purpose}"
        self._unsaved: dict[str, Vectors] = {}
        self._saved_at = time.monotonic()
        self._interval = _SECONDS_BETWEEN_SAVES

    def __enter__(self) -> "VectorFiles":
        return self

    def __exit__(self, *_: object) -> None:
        self.save()

    def read(self, wanted: Collection[str]) -> dict[str, Vectors]:
        """Those of the wanted vectors that have been saved."""
        found: dict[str, Vectors] = {}
        among = pa.array(wanted, pa.string())
        for name, keys in self._keys.items():
            if (is_wanted := pc.is_in(keys, among)).true_count:
                column = pq.ParquetFile(self._store.local(name)).read(["vector"])["vector"].filter(is_wanted)
                matrix = pc.list_flatten(column).to_numpy().reshape(len(column), -1).astype(np.float32)
                found.update(zip(keys.filter(is_wanted).to_pylist(), matrix, strict=True))
        return found

    def fill(self, texts: Iterable[str], report: Report = lambda done, total: None) -> list[str]:
        """Embeds those of the texts that have no vector yet, and returns them. The last wait for `save`."""
        by_key = {key: text for text in texts if (key := text_key(text)) not in self._unsaved}
        saved = pa.chunked_array(list(self._keys.values()) if by_key else [], pa.string())
        known = set(saved.filter(pc.is_in(saved, pa.array(by_key, pa.string()))).to_pylist())
        missing = [key for key in by_key if key not in known]
        for at in range(0, len(missing), TEXTS_PER_STEP):
            step = missing[at : at + TEXTS_PER_STEP]
            self._unsaved.update(zip(step, self.model.embed([by_key[key] for key in step]), strict=True))
            report(at + len(step), len(missing))
            if time.monotonic() - self._saved_at > self._interval:
                self._interval = min(self._interval + 1, _MOST_SECONDS_BETWEEN_SAVES)
                self.save()
        return [by_key[key] for key in missing]

    def save(self) -> None:
        if self._unsaved:
            self._write(self._unsaved)
        self._unsaved, self._saved_at = {}, time.monotonic()

    def keep_only(self, wanted: Collection[str]) -> None:
        """Drops every other vector, and merges the many small files that builds leave."""
        old = set(self._keys)
        kept = sorted(self.read(wanted).items())
        size = _VECTORS_PER_MERGED_FILE
        new = {self._write(dict(kept[at : at + size])) for at in range(0, len(kept), size)}
        self._store.delete(old - new)

    def _write(self, vectors: Mapping[str, Vectors]) -> str:
        matrix = np.stack(list(vectors.values())).astype(np.float16)
        column = pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
        keys, sink = pa.array(list(vectors)), pa.BufferOutputStream()
        pq.write_table(pa.table({"key": keys, "vector": column}), sink, use_dictionary=False)
        name = f"{self._folder}/{fingerprint(list(vectors))}.parquet"
        self._store.write(name, sink.getvalue().to_pybytes(), durable=True)
        self._keys[name] = keys
        return name

    @cached_property
    def _keys(self) -> dict[str, pa.Array]:
        """By file."""
        keys = {}
        for name in self._store.names(self._folder):
            # The vectors of a file that is damaged, or was just merged away, count as never made.
            with suppress(pa.ArrowInvalid, FileNotFoundError):
                keys[name] = pq.ParquetFile(self._store.local(name)).read(["key"])["key"].combine_chunks()
        return keys


def embed_cached(home: Home, texts: Sequence[str], purpose: str = "texts") -> Vectors:
    """One row of length 1 for each text, embedding only what the store has not seen for this purpose.

    The caller leaves out what the model may not read: see `Embedder.may_read`.
    """
    model = embedder(home)
    if model is None:
        raise WikiError('Vectors are needed, but `embedding.name` is "none".')
    if not texts:
        return np.zeros((0, 0), np.float32)
    with VectorFiles(home.store, model, purpose) as files:
        files.fill(texts)
    keys = list(map(text_key, texts))
    found = files.read(set(keys))
    return np.stack([found[key] for key in keys])
