"""From a question to ranked assets: the gate, then the ranking by scenario."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from wiki_pipeline import index
from wiki_pipeline.discovery.assets.names import Names
from wiki_pipeline.discovery.ranking import gate, learning
from wiki_pipeline.discovery.ranking.documents import Documents
from wiki_pipeline.discovery.ranking.history import History
from wiki_pipeline.discovery.ranking.intents import Intents
from wiki_pipeline.discovery.ranking.signals import Evidence, Signals
from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.discovery.ranking.written import Award, Written
from wiki_pipeline.discovery.terms import matrices
from wiki_pipeline.discovery.terms.lexicon import WarehouseQuery
from wiki_pipeline.discovery.terms.matrices import Floats, Places
from wiki_pipeline.errors import NotFound
from wiki_pipeline.home import Home
from wiki_pipeline.parse.warehouse.layout import qualified
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.warehouse import Annotation
from wiki_pipeline.store.tableset import Tables

_FROM_COMMUNITY = 20
# With less than these in words and in meaning, a question is not about this warehouse.
_LEAST_WORD_WEIGHT, _LEAST_MEANING = 0.55, 1.5
# A dashboard or data set takes its rank above tables when its words fit nearly as well as the best asset's.
_CONTENDER = 0.7
_LEAD = 0.01


@dataclass(frozen=True)
class Ranking:
    question: WarehouseQuery
    intent: str
    #: What the graph and the intent passed on, and the documents among it.
    passed: Places
    documents: list[Document]
    #: All that was scored, best first. `scores` and `points` are in the same order.
    places: Places
    scores: Floats
    points: Signals
    awards: dict[int, list[Award]]
    #: The past queries that are nearest to the question, best first.
    neighbours: Places


class Ranker:
    """Get it with `tables.memo(Ranker, home)`."""

    def __init__(self, tables: Tables, home: Home) -> None:
        self.settings = home.settings.discovery
        self.warehouse = warehouse = Warehouse(tables, home.vocabulary, self.settings.without)
        self.intents = Intents(home)
        self.names = Names()
        for asset in warehouse.assets:
            for name in (asset.asset_id, *(qualified(asset.namespace, shard) for shard in asset.shards)):
                self.names.add(name, asset.asset_id)
        self._history = History(warehouse, np.arange(len(warehouse.queries)))
        self._weights = learning.weights(tables, home, warehouse)
        self._written = Written(tables, warehouse, self.names, home)
        self._documents = Documents(tables, warehouse)
        self._model = index.embedder(home)
        self._community = np.array([warehouse.place[asset.community] for asset in warehouse.assets])
        self._is_table = np.array([asset.kind == "table" for asset in warehouse.assets])
        self._having: dict[str, Floats] = defaultdict(lambda: np.zeros(len(warehouse.assets)))
        for note in tables.rows(Annotation):
            self._having[note.kind][warehouse.place[note.asset_id]] = 1

    def rank(self, text: str, k: int, domain: str | None = None, among: Collection[str] = ()) -> Ranking:
        warehouse, without = self.warehouse, self.settings.without
        allowed = self._allowed(domain, among)
        question, intent = warehouse.lexicon.read(text, self._model), self.intents.of(text)
        evidence = Evidence(warehouse, self._history, question)
        documents = [] if "documents" in without else self._documents.matching(question)
        awards = self._written.awards(question) + [
            Award(place, "document", self.settings.weights.document, document.path)
            for document in documents[:1]
            for place in self._documents.assets.get(document.doc_id, ())
        ]
        passed = self._gate(evidence, intent, documents, allowed)
        found = [passed, np.array([award.place for award in awards if award.points > 0], np.int64)]
        if "wide_gate" not in without:
            promise = evidence.promise() * allowed
            found.append(matrices.best(promise, max(k, self.settings.candidates)))
            leading = self._community[matrices.best(promise, 1)]
            found.append(matrices.best((promise + 1) * np.isin(self._community, leading), _FROM_COMMUNITY))
        if not awards and not _is_about_warehouse(evidence):
            found = [passed[:0]]
        candidates = np.unique(np.concatenate([*found, np.flatnonzero(allowed * bool(among))]))
        candidates = candidates[allowed[candidates]]

        awards += self._written.for_hierarchy(question, candidates.tolist())
        awards += self._by_kind(evidence, intent, candidates, awards)
        by_asset, written = defaultdict(list), np.zeros(len(allowed))
        for award in awards:
            by_asset[award.place].append(award)
            written[award.place] += award.points
        points = self._points(evidence, candidates, written[candidates]) if len(candidates) else {}
        scores = sum(points.values(), written[candidates])
        # Rounded, so that assets with the same evidence are in order of id on any machine.
        order = np.argsort(-scores.round(4), kind="stable")
        ordered = {name: values[order] for name, values in points.items()}
        neighbours = evidence.neighbours.queries
        return Ranking(
            question,
            intent,
            passed,
            documents,
            candidates[order],
            scores[order],
            ordered,
            by_asset,
            neighbours,
        )

    def _allowed(self, domain: str | None, among: Collection[str]) -> np.ndarray:
        assets = self.warehouse.assets
        allowed = np.full(len(assets), not among)
        for name in among:
            if not (meant := self.names.every(name)):
                raise NotFound(f"No asset is called {name}.")
            allowed[[self.warehouse.place[asset_id] for asset_id in meant]] = True
        if domain:
            segments = f".{domain.strip('.').casefold()}."
            within = np.array([segments in f".{asset.namespace.casefold()}." for asset in assets])
            if not within.any():
                raise NotFound(f"No asset is in a catalog or schema called {domain}.")
            allowed &= within
        return allowed

    def _gate(self, evidence: Evidence, intent: str, documents: list[Document], allowed: np.ndarray) -> Places:
        """The graph's path first, then the intent's. A document stands for the assets that it names."""
        scores = evidence.signals["graph"] * allowed
        wanted = self.intents.known[intent]["documents"]
        fit = sum((self._having[kind] for kind in wanted if kind in self._having), np.zeros(len(scores)))
        fit += ~self._is_table * ("bi" in wanted)
        named = [
            place
            for document in documents[: len(documents) if "prose" in wanted else 1]
            for place in self._documents.assets.get(document.doc_id, ())
        ]
        by_graph = gate.graph_path(self.warehouse, scores, self.settings.gate_documents)
        passed = dict.fromkeys([*by_graph, *gate.intent_path(scores, np.sign(fit)), *named])
        return np.array([place for place in passed if allowed[place]], np.int64)

    def _points(self, evidence: Evidence, candidates: Places, written: Floats) -> Signals:
        """The first place goes to the likeliest asset, and the others to those that complete the answer."""
        signals = evidence.among(candidates)
        signals |= evidence.in_company(candidates, learning.weighted(signals, self._weights.first))
        rest = self._weights.second if "completion" in self.settings.without else self._weights.rest
        leader = np.argmax((learning.weighted(signals, self._weights.second) + written).round(4))
        scores, lead = learning.weighted(signals, rest) + written, np.zeros(len(candidates))
        if (behind := scores.max() - scores[leader]) > 0:
            lead[leader] = behind + _LEAD
        return {name: rest.get(name, 0.0) * values for name, values in signals.items()} | {"likeliest": lead}

    def _by_kind(self, evidence: Evidence, intent: str, candidates: Places, awards: list[Award]) -> list[Award]:
        """A strict order of kinds, but only among assets that fit: no dashboard should top every list."""
        others = candidates[~self._is_table[candidates]]
        weights, assets = self.settings.weights, self.warehouse.assets
        if self.intents.known[intent].get("needs_tables"):
            dashboards = (place for place in others.tolist() if assets[place].kind == "dashboard")
            return [Award(place, "kind", weights.table - weights.dashboard, "not a table") for place in dashboards]
        said = {award.place for award in awards if award.signal in ("use scenario", "named", "route")}
        forbidden = {award.place for award in awards if award.points < 0}
        fits = evidence.signals["own_words"] >= _CONTENDER
        return [
            Award(place, "kind", getattr(weights, assets[place].kind) - weights.table, assets[place].kind)
            for place in others.tolist()
            if (place in said or fits[place]) and place not in forbidden
        ]


def _is_about_warehouse(evidence: Evidence) -> bool:
    strongest = evidence.question.weights.max(initial=0)
    return bool(strongest >= _LEAST_WORD_WEIGHT or evidence.signals["meaning"].max() >= _LEAST_MEANING)
