"""The prose documents of a wiki, as the gate sees them."""

from collections import defaultdict

import numpy as np

from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.discovery.terms import matrices
from wiki_pipeline.discovery.terms.lexicon import WarehouseQuery
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.warehouse import AssetEdge
from wiki_pipeline.store.tableset import Tables

# A document's opening says what it is about, and a wiki may have ten thousand documents.
_OPENING = 4000
_PASSED = 3
_LEAST_SHARE_OF_BEST = 0.7
# Of the score that a document would get for having every word of the question.
_LEAST_FIT = 0.12


class Documents:
    def __init__(self, tables: Tables, warehouse: Warehouse) -> None:
        self._terms = warehouse.lexicon.terms
        self._documents = [document for document in tables.rows(Document) if document.kind == "prose"]
        self._columns: dict[str, int] = {}
        texts = (f"{each.title} {each.title} {each.text[:_OPENING]}" for each in self._documents)
        counted = matrices.counts(
            [[term for word in text.split() for term in self._terms(word)] for text in texts], self._columns
        )
        self._bm25, self._rarity = warehouse.bm25(counted), matrices.idf(counted)
        #: The assets that each document names.
        self.assets: dict[str, list[int]] = defaultdict(list)
        for edge in tables.rows(AssetEdge):
            if edge.kind == "describes":
                self.assets[edge.source].append(warehouse.place[edge.asset_id])

    def matching(self, question: WarehouseQuery) -> list[Document]:
        asked = dict.fromkeys(term for term in question.stems if term in self._columns)
        terms = np.array([self._columns[term] for term in asked], np.int64)
        scores = matrices.total(self._bm25, terms, np.ones(len(terms)))
        unknown = len(set(self._terms(question.text))) - len(terms)
        most = self._rarity[terms].sum() + max(0, unknown) * self._rarity.max(initial=0)
        least = max(_LEAST_SHARE_OF_BEST * scores.max(initial=0), _LEAST_FIT * most)
        return [self._documents[place] for place in matrices.best(scores * (scores >= least), _PASSED)]
