"""Points for what people wrote: aliases, entities, scenarios and routes. Their weights are settings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wiki_pipeline.discovery.assets.names import Names
from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.discovery.terms import words
from wiki_pipeline.discovery.terms.lexicon import WarehouseQuery
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.home import Home
from wiki_pipeline.store.tables.warehouse import Annotation, AssetEdge
from wiki_pipeline.store.tableset import Tables

# What no sentence has by chance: `shop.orders` or `order_items`.
_SPELLED_NAME = re.compile(r"[A-Za-z_][\w-]*(?:\.[\w-]+)+|[^\W_]+(?:_+[^\W_]+)+", re.ASCII)
_ALTERNATIVES = re.compile(r"[,，、]|\bor\b|或者?")
_LEAST_COVER = 0.5
_MODEL_CONFIDENCE = 0.6


class Award(NamedTuple):
    place: int
    signal: str
    points: float
    detail: str


class Scenario(NamedTuple):
    note: Annotation
    terms: tuple[str, ...]
    #: The terms that decide. For a don't-use scenario, those that the asset's own uses do not have.
    telling: frozenset[str]


class Written:
    def __init__(self, tables: Tables, warehouse: Warehouse, names: Names, home: Home) -> None:
        self._warehouse, self._names, self._weights = warehouse, names, home.settings.discovery.weights
        known, scenarios = home.vocabulary.load("discovery"), home.vocabulary.load("warehouse")["scenarios"]
        lead_in = any_of([*scenarios["avoid"], *scenarios["lead_in"]])
        self._lead_in = re.compile(rf"^(?:\W*{lead_in})+")
        self._instead = re.compile(rf"(?:[;；。—(（]|[.,:，]\s*(?={any_of(scenarios['instead'])})|\.\s).*", re.DOTALL)
        notes = [note for note in tables.rows(Annotation) if note.origin != "drafted"]

        self._aliases = words.Phrases({note.text: [note.text] for note in notes if note.kind == "alias"})
        self._called: dict[str, list[Annotation]] = defaultdict(list)
        own_terms: dict[str, set[str]] = defaultdict(set)
        for note in notes:
            if note.kind == "alias":
                self._called[note.text].append(note)
            if note.kind in ("alias", "use", "entity"):
                own_terms[note.asset_id].update(warehouse.lexicon.terms(f"{note.asset_id} {note.text}"))
        self._scenarios: dict[str, list[Scenario]] = defaultdict(list)
        for note in notes:
            for scenario in self._read(note, own_terms[note.asset_id]):
                for term in sorted(scenario.telling):
                    self._scenarios[term].append(scenario)

        entities = {
            note.text.casefold(): [note.text] for note in notes if note.kind == "entity" and note.origin == "written"
        }
        entities |= {name.casefold(): said for name, said in words.groups(home.vocabulary, "entities").items()}
        self._entities = words.Phrases(entities)
        self._labelled: dict[str, dict[int, float]] = defaultdict(dict)
        for edge in tables.rows(AssetEdge):
            for entity in self._entities.find(words.stems(edge.source))[:1] if edge.kind == "labels" else ():
                self._labelled[entity][warehouse.place[edge.asset_id]] = edge.confidence

        self._routes = {phrase: ids[1:] for phrase, ids in words.groups(home.vocabulary, "routes").items()}
        self._route_phrases = words.Phrases({phrase: [phrase] for phrase in self._routes})
        self._hierarchy = words.Phrases({"hierarchy": known["hierarchy"]})
        self._widths = np.array([len(asset.column_names) for asset in warehouse.assets])

    def _read(self, note: Annotation, own_terms: set[str]) -> Iterator[Scenario]:
        part = {"use": "scenarios", "avoid": "avoid"}.get(note.kind)
        if not part or part in self._warehouse.without:
            return
        text = self._instead.sub("", self._lead_in.sub("", note.text))
        for alternative in _ALTERNATIVES.split(text):
            if terms := self._warehouse.lexicon.terms(alternative):
                own = own_terms | set(self._warehouse.lexicon.terms(note.asset_id)) if note.kind == "avoid" else set()
                yield Scenario(note, terms, frozenset(set(terms) - own or terms))

    def awards(self, question: WarehouseQuery) -> list[Award]:
        """For each asset and signal the strongest, except that entities add up."""
        found = [*self._named(question), *self._matched(question), *self._routed(question)]
        strongest = {(each.place, each.signal): each for each in sorted(found, key=lambda each: abs(each.points))}
        return [*strongest.values(), *self._of_entities(question)]

    def for_hierarchy(self, question: WarehouseQuery, candidates: list[int]) -> list[Award]:
        if not self._hierarchy.find(question.stems):
            return []
        points = self._weights.hierarchy * np.log1p(self._widths) / np.log(2 + self._widths.max())
        return [Award(place, "wide table", points[place], f"{self._widths[place]} columns") for place in candidates]

    def _named(self, question: WarehouseQuery) -> Iterator[Award]:
        place = self._warehouse.place
        for spelled in _SPELLED_NAME.findall(question.text):
            # `event_date` in a question is more likely a column, if there is one of that name.
            if "." in spelled or spelled.casefold() not in self._warehouse.column_names:
                for asset_id in self._names.every(spelled):
                    yield Award(place[asset_id], "named", self._weights.name, spelled)
        for alias in self._aliases.find(question.stems):
            for note in self._called[alias]:
                yield Award(place[note.asset_id], "named", self._weights.name * _trust(note), alias)

    def _matched(self, question: WarehouseQuery) -> Iterator[Award]:
        asked, place, weights = set(question.stems), self._warehouse.place, self._weights
        in_order = f" {' '.join(self._warehouse.lexicon.terms(question.text))} "
        touched = {id(each): each for stem in question.stems for each in self._scenarios.get(stem, ())}
        for note, terms, telling in touched.values():
            cover, held = len(telling & asked) / len(telling), len(asked.intersection(terms))
            # "Today's spend" must not match every question on spend, but it should match "today's cost".
            enough = held >= min(2, len(set(terms))) or (note.kind == "avoid" and cover == 1)
            if cover < _LEAST_COVER or not enough:
                continue
            if note.kind == "use":
                whole = weights.use_phrase * (f" {' '.join(terms)} " in in_order)
                yield Award(
                    place[note.asset_id],
                    "use scenario",
                    (weights.use * cover + whole) * _trust(note),
                    note.text,
                )
            elif cover == 1 or len(telling) < len(set(terms)) or len(telling) > 3:
                yield Award(place[note.asset_id], "don't-use scenario", weights.avoid * _trust(note), note.text)
                if note.other_id:
                    yield Award(place[note.other_id], "recommended instead", weights.use * cover, note.text)

    def _routed(self, question: WarehouseQuery) -> Iterator[Award]:
        for phrase in self._route_phrases.find(question.stems):
            for asset_id in filter(None, map(self._names.one, self._routes[phrase])):
                yield Award(self._warehouse.place[asset_id], "route", self._weights.route, phrase)

    def _of_entities(self, question: WarehouseQuery) -> Iterator[Award]:
        for entity in self._entities.find(question.stems) if "entities" not in self._warehouse.without else ():
            labelled = self._labelled.get(entity, {})
            points = self._weights.entity * max(0.375, 1 - 0.8 * len(labelled) / len(self._widths))
            for place, confidence in labelled.items():
                yield Award(place, "entity", points * confidence, entity)


def _trust(note: Annotation) -> float:
    return _MODEL_CONFIDENCE if note.origin == "model" else 1.0
