"""Stage one: which assets are worth ranking."""

import numpy as np

from wiki_pipeline.discovery.ranking.history import History
from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.discovery.terms import matrices
from wiki_pipeline.discovery.terms.lexicon import WarehouseQuery
from wiki_pipeline.discovery.terms.matrices import Floats, Places

_SEEDS = 50
_SPREAD = 0.5
_PINNED = 3
_BY_INTENT = 3


def graph_scores(history: History, question: WarehouseQuery) -> Floats:
    """Matches of labels, weighted by IDF, and spread one step along edges that high degree damps."""
    matched = matrices.relative(question.by_word(history.labels).sum(axis=0))
    seeds = matrices.best(matched, _SEEDS)
    return matched + _SPREAD * matrices.total(history.spread, seeds, matched[seeds])


def graph_path(warehouse: Warehouse, scores: Floats, count: int) -> Places:
    """The best few, among which the core assets that match at all keep their places."""
    pinned = matrices.best(scores * warehouse.hot, _PINNED)
    others = [place for place in matrices.best(scores, count) if place not in pinned]
    return np.array([*pinned, *others][:count], np.int64)


def intent_path(scores: Floats, fit_for_intent: Floats) -> Places:
    """The best of the assets whose pages have what the intent needs."""
    return matrices.best(scores * fit_for_intent, _BY_INTENT)
