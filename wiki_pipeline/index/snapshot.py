"""One version of the index, opened for reading and shared by all of its readers."""

from collections import Counter
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple
from weakref import WeakValueDictionary

import msgspec
import numpy as np
import pyarrow.compute as pc
from lancedb.expr import Expr
from numpy.typing import NDArray

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.index import VERSION, prepared
from wiki_pipeline.index.build import IndexState, lance_folder, rebuild
from wiki_pipeline.index.embedding import Embedder, Vectors, embedder_for
from wiki_pipeline.index.lance import PassageTable
from wiki_pipeline.index.postings import Numbers, Postings, count_terms
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tableset import Tables

Rows = NDArray[np.intp]

# Taking a few rows from Lance costs a fifth of a search, so those that searches have met are kept, up to about 25 MB.
_MOST_VECTORS_KEPT = 16_384


class Frequencies(NamedTuple):
    """How many of some chosen rows hold a term."""

    parts: list[tuple[Postings, NDArray[np.bool_]]]

    def of(self, term: str) -> int:
        return int(sum(np.count_nonzero(chosen.take(part.holding(term)[0])) for part, chosen in self.parts))

    def beginning(self, prefix: str) -> Counter[str]:
        return sum((Counter(part.frequencies(chosen, prefix)) for part, chosen in self.parts), Counter())


class Snapshot:
    """Lance finds candidates and holds their vectors. They are scored by our own term counts.

    Lance's scores would not do: its statistics count deleted rows, and rows that a reader may not see.
    """

    def __init__(self, table: PassageTable, model: Embedder | None) -> None:
        self._table = table
        self.model = model if table.has_vectors else None
        rows = table.read(["kind", "item_id", "doc_id"])
        self._row_ids = rows["_rowid"].to_numpy()
        self.size = len(rows)
        self.item_ids, self.doc_ids = rows["item_id"], rows["doc_id"]
        self.is_chunk = pc.equal(rows["kind"], "chunk").to_numpy()

        self.prepared = prepared.load(table)
        parts = [Postings(self.prepared or count_terms(table.read(["terms"])))]
        if added := self._row_ids[~np.isin(self._row_ids, parts[0].row_ids)].tolist():
            parts.append(Postings(count_terms(table.take(added, "terms"))))
        #: Each with the places of its rows in this version, or -1 for those that have been deleted.
        self._postings = [(part, self._places(part.row_ids)) for part in parts]
        self.lengths = np.concatenate([part.lengths[places >= 0] for part, places in self._postings])
        self._vectors: dict[int, Vectors] = {}

    def holding(self, term: str) -> tuple[Numbers, Numbers]:
        """The rows that hold it, in order, and how often each does."""
        found = [(places, *part.holding(term)) for part, places in self._postings]
        rows = np.concatenate([places[own] for places, own, _ in found])
        return rows[rows >= 0], np.concatenate([counts for *_, counts in found])[rows >= 0]

    def among(self, chosen: NDArray[np.bool_]) -> Frequencies:
        return Frequencies([(part, np.append(chosen, False)[places]) for part, places in self._postings])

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

    def _places(self, row_ids: NDArray[np.uint64]) -> Numbers:
        places = self._row_ids.searchsorted(row_ids).astype(np.int32)
        return np.where(places < self._row_ids.searchsorted(row_ids, "right"), places, -1)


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
            try:
                table = table or rebuild(home, state, whole_tables)
            except OSError as error:
                raise WikiError(
                    f"The search index is missing from {lance_folder(home)}, and cannot be made there ({error}). "
                    "Search once as a user who may write to the home, or copy it with its lance/ folder."
                ) from None
            snapshot = _open[key] = Snapshot(table, embedder_for(state.embedding, home.path))
    return snapshot
