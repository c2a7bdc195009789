"""What each candidate adds to the likeliest tables, so that an answer holds all that a query needs."""

import numpy as np

from wiki_pipeline.discovery.ranking.history import History
from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.discovery.terms import matrices
from wiki_pipeline.discovery.terms.matrices import Floats, Matrix, Places

_CHOSEN = 10
_QUERIES_COMPARED = 30


class Chosen:
    """The candidates that are likeliest to be needed, given how likely each is."""

    def __init__(self, warehouse: Warehouse, history: History, candidates: Places, needed: Floats) -> None:
        self._warehouse, self._history, self._candidates, self._needed = warehouse, history, candidates, needed
        self._among = matrices.best(needed, _CHOSEN)
        self._assets, self._sure = candidates[self._among], needed[self._among]

    def links(self) -> Floats:
        """How well each candidate joins its second best and its best partner. A bridge has both."""
        joins = np.maximum(self._to_candidates(self._warehouse.joinable), self._read_with())
        return np.sort(np.vstack([np.zeros(len(self._candidates)), joins * self._sure[:, None]]), axis=0)[-2:]

    def in_like_query(self) -> Floats:
        """How like the chosen tables the others are, in the likest past query that read the candidate."""
        reads, sure = self._history.reads, np.zeros(len(self._warehouse.assets))
        sure[self._assets] = self._sure
        sizes, shared = np.diff(reads.indptr), reads @ sure
        queries = matrices.best(shared / np.sqrt(sizes), _QUERIES_COMPARED)
        owners, assets, _ = matrices.entries(reads, queries)
        lengths = np.maximum(sizes[queries][owners] - 1, 1) * np.maximum(sure @ sure - sure[assets] ** 2, 0.5)
        likeness = (shared[queries][owners] - sure[assets]) ** 2 / lengths
        return matrices.highest(assets, likeness, len(sure))[self._candidates]

    def uncovered(self, holds: Floats) -> Floats:
        """Of each word that a candidate holds, what no likelier table of its schema covers."""
        schema = self._warehouse.schema[self._candidates]
        ahead = (schema[self._among, None] == schema) & (self._sure[:, None] > self._needed)
        cover = (ahead * np.sqrt(self._sure)[:, None]).astype(np.float32)
        return np.maximum(0, holds - (holds[:, self._among, None] * cover).max(axis=1))

    def _read_with(self) -> Floats:
        return np.sqrt(self._to_candidates(self._history.together))

    def _to_candidates(self, edges: Matrix) -> Floats:
        owners, assets, weights = matrices.entries(edges, self._assets)
        rows = np.zeros((len(self._assets), edges.shape[1]), np.float32)
        rows[owners, assets] = weights
        return rows[:, self._candidates]
