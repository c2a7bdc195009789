"""What some past queries say about the assets. To learn weights, it is made with others held out."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.discovery.terms import matrices
from wiki_pipeline.discovery.terms.lexicon import WarehouseQuery
from wiki_pipeline.discovery.terms.matrices import Floats, Matrix, Places

_NEIGHBOURS = 60
_VECTOR_SHARE = 0.6
_RIDGE = 0.3
_OWN_VECTOR = 0.7


class Neighbours(NamedTuple):
    """The past questions that are nearest to a new one, best first."""

    queries: Places
    similarity: Floats
    #: Each one's say in which assets are needed. Near-duplicates share theirs, and some are negative.
    votes: Floats


class History:
    def __init__(self, warehouse: Warehouse, kept: Places) -> None:
        self.reads = reads = warehouse.reads[kept]
        self.reads_schema = (reads @ warehouse.in_schema.T).sign().tocsr()
        self._asked = asked = warehouse.asked[kept]
        self._vectors = None if warehouse.question_vectors is None else warehouse.question_vectors[kept]
        self._rarity = matrices.idf(asked)
        self._weighted = matrices.unit_rows(asked @ sparse.diags_array(self._rarity))
        self._weighted_by_term = self._weighted.T.tocsr()
        #: Low for a word that many questions have, such as "average".
        self.specificity = np.minimum(1, self._rarity / np.log(len(kept) / 3 + 2))
        if "idf" in warehouse.without:
            self.specificity = np.ones_like(self.specificity)

        scenarios = asked * ("scenarios" not in warehouse.without)
        by_asset = (reads.T @ scenarios).tocsr()
        by_schema = ((warehouse.in_schema @ warehouse.own).sqrt() + self.reads_schema.T @ scenarios).tocsr()
        self.words = warehouse.bm25(warehouse.own + by_asset)
        self.labels = warehouse.bm25(warehouse.labels + by_asset.sign())
        self.schema_words = warehouse.bm25(by_schema)
        counted = by_asset.tocoo(copy=True)
        by_asset.data = 0.8 * by_asset.data / (by_asset.data + 1)
        self.holds = warehouse.holds.maximum(by_asset).T.tocsr()
        self.schema_holds = matrices.highest_in_groups(self.holds, warehouse.schema)

        self._profiles = self._make_profiles(warehouse)
        self.uses = reads.sum(axis=0)
        self.lookalike_uses = warehouse.near_copies @ self.uses
        worded = np.array([bool(warehouse.queries[place].question) for place in kept], np.float32)
        self.scenarios = worded @ reads
        self.schema_scenarios = worded @ self.reads_schema
        self.lift = self._lift(warehouse, counted, scenarios)
        together = reads.T @ reads - sparse.diags_array(self.uses)
        #: The share of an asset's queries that read another too.
        self.together = (sparse.diags_array(1 / (self.uses + 1)) @ together).tocsr()
        edges = (self.together + warehouse.joinable + warehouse.lineage).sign()
        damping = sparse.diags_array(1 / np.sqrt(1 + edges.sum(axis=1)))
        self.spread = (damping @ edges @ damping).tocsr()

    def _lift(self, warehouse: Warehouse, by_asset: Matrix, scenarios: Matrix) -> Matrix:
        """How much likelier a word makes an asset, among the past questions on its schema."""
        if by_asset.nnz:
            assets, terms = by_asset.coords
            in_schema = (self.reads_schema.T @ scenarios).tocsr()[warehouse.schema[assets], terms]
            usual = (self.scenarios / (self.schema_scenarios[warehouse.schema] + 1))[assets]
            gain = np.maximum(0, (by_asset.data + usual) / (in_schema + 1) - usual)
            by_asset.data = gain**2 / np.maximum(1 - usual, 0.1)
        return by_asset.T.tocsr()

    def _make_profiles(self, warehouse: Warehouse) -> tuple[Floats, Floats, Floats] | None:
        """Each asset's vector with its questions', whitened so that common phrasing counts for little."""
        if warehouse.vectors is None:
            return None
        rows, owners = _OWN_VECTOR * warehouse.vectors, _OWN_VECTOR * sparse.eye_array(len(warehouse.assets))
        if self._vectors is not None and "scenarios" not in warehouse.without:
            rows, owners = np.vstack([self._vectors, rows]), sparse.vstack([self.reads, owners])
        centre = rows.mean(axis=0)
        rows = rows - centre
        spread = rows.T @ rows
        whitening = np.linalg.inv(spread + (np.trace(spread) / len(spread) + 1e-6) * np.eye(len(spread), dtype="f"))
        sums = (owners.T @ rows).astype(np.float32)
        profiles = sums @ whitening
        return centre, whitening, profiles / np.sqrt((profiles * sums).sum(axis=1, keepdims=True) + 1e-9)

    def profile_fit(self, question: WarehouseQuery) -> Floats:
        if self._profiles is None or question.vector is None:
            return np.zeros(self.reads.shape[1])
        centre, whitening, profiles = self._profiles
        vector = question.vector - centre
        return profiles @ vector / np.sqrt(vector @ whitening @ vector + 1e-9)

    def neighbours(self, question: WarehouseQuery) -> Neighbours:
        """Kernel ridge regression on the nearest alone, so that its cost does not grow with the history."""
        weights = self._rarity[question.exact]
        by_words = matrices.total(self._weighted_by_term, question.exact, weights / (np.linalg.norm(weights) + 1e-9))
        vectors = None if question.vector is None else self._vectors
        by_meaning = by_words if vectors is None or question.vector is None else vectors @ question.vector
        similarity = _VECTOR_SHARE * by_meaning + (1 - _VECTOR_SHARE) * by_words
        near = matrices.best(similarity, _NEIGHBOURS)
        owners, terms, values = matrices.entries(self._weighted, near)
        distinct, columns = np.unique(terms, return_inverse=True)
        rows = np.zeros((len(near), len(distinct)), np.float32)
        rows[owners, columns] = values
        kernel = rows @ rows.T
        if vectors is not None:
            kernel = _VECTOR_SHARE * vectors[near] @ vectors[near].T + (1 - _VECTOR_SHARE) * kernel
        votes = np.linalg.solve(kernel**2 + _RIDGE * np.eye(len(near)), similarity[near] ** 2)
        return Neighbours(near, by_meaning[near], votes)
