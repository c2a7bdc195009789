"""A ranking as an answer: for each asset why it scored, and the knowledge that the intent calls for."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from wiki_pipeline.discovery.ranking.intents import Intents
from wiki_pipeline.discovery.ranking.ranker import Ranker, Ranking
from wiki_pipeline.discovery.results import Discovery, FoundAsset, FoundDocument, Source
from wiki_pipeline.discovery.slices import Knowledge
from wiki_pipeline.discovery.terms import matrices, words
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.llm import tokens
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.warehouse import Annotation, Asset
from wiki_pipeline.store.tableset import Tables

_ASSETS_REMEMBERED = 2000
_LEAST_POINTS_SHOWN = 0.05
_WORDS_SHOWN = 6
_LONGEST_DETAIL = 100


def discover(view: View, question: str, k: int, domain: str | None, among: Collection[str]) -> Discovery:
    if k < 1:
        raise WikiError("Ask for at least one asset.")
    if not view.tables.rows(Asset):
        return Discovery(question, Intents(view.home).of(question), (), (), view.version)
    among = [among] if isinstance(among, str) else among
    ranking = view.tables.memo(Ranker, view.home).rank(question, k, domain, among)
    documents = tuple(FoundDocument(document.path, document.title) for document in ranking.documents)
    assets = view.tables.memo(Presenter, view.home).assets(ranking, k)
    return Discovery(question, ranking.intent, assets, documents, view.version)


class Presenter:
    def __init__(self, tables: Tables, home: Home) -> None:
        self._tables, self._ranker = tables, tables.memo(Ranker, home)
        self._warehouse = self._ranker.warehouse
        self._labels = home.vocabulary.load("discovery")["labels"]
        self._reasons = {name: each["reason"] for name, each in home.vocabulary.load("ranking")["signals"].items()}
        self._knowledge = lru_cache(_ASSETS_REMEMBERED)(self._gather)

    def _gather(self, place: int) -> Knowledge:
        asset = self._warehouse.assets[place]
        return Knowledge(asset, self._tables.where(Annotation, asset_id=asset.asset_id), self._labels)

    def assets(self, ranking: Ranking, k: int) -> tuple[FoundAsset, ...]:
        places = ranking.places[:k].tolist()
        beside = {self._warehouse.assets[place].asset_id for place in places}
        parts, stems = self._ranker.intents.known[ranking.intent]["sections"], set(ranking.question.stems)
        points = {name: values[:k].tolist() for name, values in ranking.points.items()}
        found = []
        for rank, place in enumerate(places):
            asset = self._warehouse.assets[place]
            signals: dict[str, float] = defaultdict(float)
            for name, values in points.items():
                signals[self._reasons[name]] += values[rank]
            for award in ranking.awards.get(place, ()):
                signals[award.signal] += award.points
            signals = {name: round(float(value), 3) for name, value in signals.items() if round(value, 3)}
            text, claim_ids = self._knowledge(place).slice(parts, stems, beside, self._ranker.settings.slice_tokens)
            found.append(
                FoundAsset(
                    asset.asset_id,
                    round(float(ranking.scores[rank]), 3),
                    self._why(ranking, place, signals, beside),
                    text,
                    asset.kind,
                    asset.description,
                    asset.entity_id,
                    tokens.generous(text),
                    signals,
                    tuple(map(self._source, claim_ids or asset.claim_ids)),
                )
            )
        return tuple(found)

    def _source(self, claim_id: str) -> Source:
        claim = self._tables.get(Claim, claim_id)
        return Source(self._tables.get(Document, claim.doc_id).path, claim.char_start, claim.char_end)

    def _why(self, ranking: Ranking, place: int, signals: dict[str, float], beside: set[str]) -> tuple[str, ...]:
        warehouse, reasons = self._warehouse, self._reasons
        asset = warehouse.assets[place]
        in_name = set(words.stems(warehouse.name(asset)))
        held = set(matrices.row(warehouse.holds, place)[0].tolist())
        matched = [(word, term) for word, term in ranking.question.spelled if warehouse.lexicon.columns[term] in held]
        asked = (warehouse.queries[query] for query in ranking.neighbours)
        partners = self._knowledge(place).joined & beside - {asset.asset_id}
        details = {
            reasons["name"]: ", ".join(word for word, term in matched if term in in_name),
            reasons["own_words"]: ", ".join(word for word, _ in matched[:_WORDS_SHOWN]),
            reasons["schema_words"]: asset.namespace,
            reasons["votes"]: next(
                (f'"{_short(each.question)}"' for each in asked if asset.asset_id in each.asset_ids), ""
            ),
            reasons["read_together"]: ", ".join(sorted(partners)[:2]),
        }
        for award in ranking.awards.get(place, ()):
            details[award.signal] = ", ".join(filter(None, [details.get(award.signal), _short(award.detail)]))
        shown = sorted(signals.items(), key=lambda each: -each[1])
        return tuple(
            ": ".join(filter(None, [name, details.get(name)])) + f" ({value:+.1f})"
            for name, value in shown
            if abs(value) >= _LEAST_POINTS_SHOWN
        )


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_DETAIL else f"{text[:_LONGEST_DETAIL]}…"
