"""One version of the index, opened for reading and shared by all of its readers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from weakref import WeakValueDictionary

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lancedb.expr import Expr
from numpy.typing import NDArray
from scipy import sparse

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.index import VERSION
from wiki_pipeline.index.build import IndexState, lance_folder, rebuild
from wiki_pipeline.index.embedding import Embedder, Vectors, embedder_for
from wiki_pipeline.index.lance import PassageTable
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tableset import Tables

Rows = NDArray[np.intp]

# Taking a few rows from Lance costs a fifth of a search, so those that searches have met are kept, up to about 25 MB.
_MOST_VECTORS_KEPT = 16_384


class Snapshot:
    """Lance finds candidates and holds their vectors. Term counts are held here, to score them.

    Lance's own scores would not do: its statistics count deleted rows, and rows that a reader may not see.
    """

    def __init__(self, table: PassageTable, model: Embedder | None) -> None:
        self._table = table
        self.model = model if table.has_vectors else None
        rows = table.read(["kind", "item_id", "doc_id", "terms"])
        if not (np.diff(rows["_rowid"].to_numpy().astype(np.int64)) > 0).all():
            rows = rows.sort_by("_rowid")
        self._row_ids = rows["_rowid"].to_numpy()
        self.size = len(rows)
        self.item_ids, self.doc_ids = rows["item_id"].combine_chunks(), rows["doc_id"].combine_chunks()
        self.is_chunk, self.is_summary = (pc.equal(rows["kind"], kind).to_numpy() for kind in ("chunk", "summary"))

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            lengths, batches = zip(
                *pool.map(_encoded, rows["terms"].chunks or [pa.array([], pa.string())]), strict=True
            )
        self.lengths, encoded = np.concatenate(lengths), pa.chunked_array(batches).combine_chunks()
        del rows, batches
        pa.default_memory_pool().release_unused()  # NumPy could not use what Arrow keeps
        self.terms: list[str] = encoded.dictionary.to_pylist()
        self.term_ids = {term: number for number, term in enumerate(self.terms)}
        starts = np.concatenate([[0], self.lengths]).cumsum(dtype=np.int32)
        ones = np.ones(len(encoded), np.float32)
        #: How often each row holds each term.
        self.counts = sparse.csr_array((ones, encoded.indices.to_numpy(), starts), (self.size, len(self.terms))).tocsc()
        self.counts.sum_duplicates()
        self._vectors: dict[int, Vectors] = {}

    def frequency(self, rows: Rows) -> NDArray[np.int32]:
        """For each term, how many of these rows hold it."""
        chosen = np.zeros(self.size, bool)
        chosen[rows] = True
        return np.add.reduceat(chosen[self.counts.indices], self.counts.indptr[:-1], dtype=np.int32)

    def cosines(self, rows: Rows, vector: Vectors) -> Vectors:
        """0 for a row that has no vector."""
        kept = self._vectors = self._vectors if len(self._vectors) < _MOST_VECTORS_KEPT else {}
        row_ids = self._row_ids[rows].tolist()
        if missing := {row_id for row_id in row_ids if row_id not in kept}:
            kept.update(self._table.vectors(missing))
        # Not BLAS, whose rounding depends on a row's place and whose threads spin after so small a task.
        return np.einsum("ij,j->i", np.stack([kept[row_id] for row_id in row_ids]), vector)

    def matching(self, terms: list[str], limit: int, where: Expr | None) -> Rows:
        return np.searchsorted(self._row_ids, self._table.matching(terms, limit, where))

    def nearest(self, vector: Vectors, limit: int, where: Expr | None) -> Rows:
        return np.searchsorted(self._row_ids, self._table.nearest(vector, limit, where))


def _encoded(texts: pa.Array) -> tuple[NDArray[np.int32], pa.DictionaryArray]:
    """How many terms each text has, and all of them as numbers. As strings, a whole corpus's would take much memory."""
    split = pc.ascii_split_whitespace(texts)
    return split.value_lengths().to_numpy(), split.flatten().dictionary_encode()


_open: WeakValueDictionary[tuple[object, ...], Snapshot] = WeakValueDictionary()
_opening = Lock()


def forget_snapshots() -> None:
    """Has the next `open_snapshot` look at the disk again."""
    with _opening:
        _open.clear()


def open_snapshot(home: Home, manifest: Manifest, whole_tables: Callable[[], Tables]) -> Snapshot:
    """`whole_tables` is called only if the version's Lance table has to be made again."""
    if manifest.index.get("format") != VERSION:
        raise WikiError(f"Version {manifest.version} has no search index in today's format. Run `wiki build`.")
    state = msgspec.convert(manifest.index, IndexState)
    key = home.path, state.table, state.digest, state.embedding
    with _opening:
        snapshot = _open.get(key)
        if snapshot is None:
            table = PassageTable.open(lance_folder(home), state.table, state.digest)
            table = table or rebuild(home, state, whole_tables)
            snapshot = _open[key] = Snapshot(table, embedder_for(state.embedding, home.path))
    return snapshot
