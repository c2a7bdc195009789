"""Drafted evidence that a question needs an asset. A signal is one number for each asset."""

from collections.abc import Iterator

import numpy as np

from wiki_pipeline.discovery.ranking import gate
from wiki_pipeline.discovery.ranking.completion import Chosen
from wiki_pipeline.discovery.ranking.history import History
from wiki_pipeline.discovery.ranking.warehouse import YEAR, Warehouse
from wiki_pipeline.discovery.terms import matrices
from wiki_pipeline.discovery.terms.lexicon import WarehouseQuery
from wiki_pipeline.discovery.terms.matrices import Floats, Places, relative

Signals = dict[str, Floats]

#: The signals that a part of the method is made of, where leaving it out means leaving them out.
_OF_PART = {
    "graph": ("graph", "refined", "unites_leaders"),
    "avoid": ("lookalike_has_more",),
    "schema": (
        "schema_words",
        "schema_cover",
        "schema_meaning",
        "schema_votes",
    ),
    "neighbours": ("nearest_question", "votes", "any_votes", "schema_votes"),
    "joins": (
        "read_together",
        "best_partner",
        "joinable",
        "uncovered_words",
        "link",
        "bridge",
        "like_query",
        "uncovered_own_words",
        "partners",
    ),
}
_COLUMNS_MATCHED = 80
_LEADERS = 4


class Evidence:
    def __init__(self, warehouse: Warehouse, history: History, question: WarehouseQuery) -> None:
        self.warehouse, self.history, self.question = warehouse, history, question
        self._count = len(warehouse.assets)
        self._specific = np.ones(question.length, np.float32)
        self._specific[question.words[question.weights == 1]] = history.specificity[question.exact]
        self._in_schemas = question.by_word(history.schema_holds)
        #: How much each word of the question tells about its schema.
        self._telling = self._specific * np.sqrt(self._in_schemas.max(axis=1))
        if "idf" not in warehouse.without:
            self._telling *= np.log((self._in_schemas.shape[1] + 1) / (self._in_schemas.sum(axis=1) + 0.5))
        self._holds = question.by_word(history.holds)
        self._own_holds = question.by_word(warehouse.holds_by_term)
        by_words = [*self._own_words(), *self._schema(), *self._standing()]  # before any wait for the vector
        self.neighbours = history.neighbours(question)
        self.signals = self._less_parts(dict([*by_words, *self._meaning(), *self._past_questions()]))

    def promise(self) -> Floats:
        """A rough score, to choose the candidates. It is zero for an asset with nothing in its favour."""
        signals = self.signals
        rough = signals["words"] + signals["schema_words"] + (signals["own_words"] + signals["votes"]) / 2
        rough = rough + (signals["meaning"] + signals["schema_votes"]) / 3 + signals["schema_meaning"] / 4
        return np.maximum(rough, 0) * np.exp(signals["share_of_schema"] / 10)

    def among(self, candidates: Places) -> Signals:
        return {name: values[candidates] for name, values in self.signals.items()}

    def in_company(self, candidates: Places, scores: Floats) -> Signals:
        """The second pass: what each candidate is to those that the first pass favours."""
        warehouse, schema = self.warehouse, self.warehouse.schema[candidates]
        chance = np.exp(scores - scores.max()) + 1e-12
        chance /= chance.sum()
        in_schema = np.bincount(schema, chance).astype(np.float64)[schema]
        best_in_schema = matrices.highest(schema, chance, int(schema.max()) + 1)[schema]
        # A question needs several tables of one schema, so runners-up there count beyond their chance.
        needed = np.sqrt(chance / best_in_schema) * in_schema**0.3
        owners, partners, shares = matrices.entries(self.history.together, candidates)
        holds, leaders = self._holds[:, candidates], matrices.best(chance, _LEADERS)
        ahead = (schema[leaders, None] == schema) & (chance[leaders, None] > chance)
        covered = (holds[:, leaders, None] * ahead).max(axis=1)
        weights = np.sqrt(self._telling / (self._telling.sum() + 1e-9))
        # The drafted don't-use scenario: words of the question that only a look-alike has.
        alike, others, _ = matrices.entries(warehouse.resembles, candidates)
        lacking = weights @ np.maximum(0, self._holds[:, others] - holds[:, alike])
        signals = {
            "read_together": np.sqrt(matrices.total(self.history.together, candidates, chance)[candidates]),
            "best_partner": matrices.highest(partners, shares * needed[owners], self._count)[candidates],
            "joinable": np.log1p(matrices.total(warehouse.joinable, candidates, needed)[candidates]),
            "uncovered_words": weights @ np.maximum(0, holds - covered),
            "copy_fits": np.sqrt(matrices.total(warehouse.copies, candidates, chance)[candidates]),
            "lookalike_fits": np.sqrt(matrices.total(warehouse.resembles, candidates, chance)[candidates]),
            "lookalike_has_more": matrices.highest(alike, lacking, len(candidates)),
            "unites_leaders": self._unites(candidates, chance),
            "used_in_schema": in_schema * np.log1p(self.history.uses[candidates]) / 2,
            "schema_chance": in_schema,
            "schema_focus": np.log(best_in_schema / in_schema) / 2,
        }
        return self._less_parts(signals | self._completing(candidates, needed, in_schema, weights))

    def _completing(self, candidates: Places, needed: Floats, in_schema: Floats, weights: Floats) -> Signals:
        warehouse, history = self.warehouse, self.history
        chosen = Chosen(warehouse, history, candidates, needed)
        bridge, link = chosen.links()
        uses = history.uses[candidates]
        return {
            "link": link,
            "bridge": bridge,
            "like_query": chosen.in_like_query(),
            "uncovered_own_words": weights @ chosen.uncovered(self._own_holds[:, candidates]) * np.sqrt(in_schema),
            "partners": in_schema * np.log1p(np.diff(history.together.indptr)[candidates]) / 2,
            "used_for_long_question": in_schema * np.log1p(len(weights) / 8) * np.log1p(uses) / 2,
            "share_of_lookalikes": np.log((uses + 0.5) / (uses + history.lookalike_uses[candidates] + 0.5)) / 2,
            "variant": warehouse.variant[candidates],
            "name_length": np.log(warehouse.name_lengths[candidates]),
        }

    def _unites(self, candidates: Places, chance: Floats) -> Floats:
        """When a question fits several tables equally, the one that is built from them all is meant."""
        parents, children, _ = matrices.entries(self.warehouse.feeds, candidates)
        beyond_best = np.bincount(children, chance[parents], self._count) - matrices.highest(
            children, chance[parents], self._count
        )
        return np.sqrt(np.maximum(beyond_best, 0))[candidates]

    def _less_parts(self, signals: Signals) -> Signals:
        left_out = {name for part in self.warehouse.without for name in _OF_PART.get(part, ())}
        return {name: values * (name not in left_out) for name, values in signals.items()}

    def _own_words(self) -> Iterator[tuple[str, Floats]]:
        warehouse, question, specific = self.warehouse, self.question, self._specific
        yield "name", matrices.total(warehouse.name_shares, *question.best_terms)
        yield "graph", gate.graph_scores(self.history, question)
        yield "words", relative(specific @ question.by_word(self.history.words))
        yield "own_words", relative(specific @ question.by_word(warehouse.own_bm25))
        yield "distinctive_words", self._distinctive(self._holds, np.sqrt(self._telling))
        yield "distinctive_own_words", self._distinctive(self._own_holds, specific)

        whole = np.minimum(1, matrices.total(warehouse.column_shares, *question.best_terms)) ** 3
        whole *= np.minimum(warehouse.column_lengths, 3)
        columns = matrices.best(whole, _COLUMNS_MATCHED)
        owners, assets, _ = matrices.entries(warehouse.with_column, columns)
        keys = owners * len(warehouse.schema_sizes) + warehouse.schema[assets]
        sharers = np.bincount(keys)[keys]
        yield "columns", np.log1p(np.bincount(assets, whole[columns][owners] / np.sqrt(sharers), self._count))

        years = np.array([int(year) for year in YEAR.findall(question.text)]).reshape(-1, 1)
        within = ((warehouse.first_year <= years) & (years <= warehouse.last_year)).any(axis=0)
        yield "period", np.where(within, 1.0, -1.0) * (warehouse.first_year > 0) * bool(len(years))

    def _distinctive(self, holds: Floats, weights: Floats) -> Floats:
        """The question's words that an asset has and the rest of its schema has not."""
        words, assets = np.divmod(np.flatnonzero(holds > 0), self._count)
        values = holds[words, assets]
        keys = words * len(self.warehouse.schema_sizes) + self.warehouse.schema[assets]
        shares = values**2 / (np.bincount(keys, values)[keys] + 0.3)
        return np.bincount(assets, shares * weights[words], self._count) / (np.linalg.norm(weights) + 1e-9)

    def _schema(self) -> Iterator[tuple[str, Floats]]:
        history, question, schema = self.history, self.question, self.warehouse.schema
        yield "schema_words", relative(self._specific @ question.by_word(history.schema_words))[schema]
        yield (
            "schema_cover",
            (self._telling @ self._in_schemas / (np.linalg.norm(self._telling) + 1e-9))[schema],
        )

    def _meaning(self) -> Iterator[tuple[str, Floats]]:
        warehouse, vector = self.warehouse, self.question.vector
        missing = warehouse.vectors is None or vector is None
        near = np.zeros(self._count) if missing else 5 * np.maximum(warehouse.vectors @ vector, 0)  # type: ignore[operator]
        yield "meaning", near
        yield "profile", 5 * self.history.profile_fit(self.question)
        yield (
            "schema_meaning",
            matrices.highest(warehouse.schema, near, len(warehouse.schema_sizes))[warehouse.schema],
        )

    def _past_questions(self) -> Iterator[tuple[str, Floats]]:
        queries, similarity, votes = self.neighbours
        owners, assets, _ = matrices.entries(self.history.reads, queries)
        yield "nearest_question", 2 * matrices.highest(assets, similarity[owners], self._count)
        voted = 2 * matrices.total(self.history.reads, queries, votes)
        yield "votes", voted
        yield "telling_words", np.log1p(self.question.by_word(self.history.lift).sum(axis=0))
        yield "any_votes", np.log1p(20 * np.maximum(voted, 0)) / 2
        yield (
            "schema_votes",
            2 * matrices.total(self.history.reads_schema, queries, votes)[self.warehouse.schema],
        )

    def _standing(self) -> Iterator[tuple[str, Floats]]:
        """Whatever the question. An asset with past questions matches more words, which these make up for."""
        warehouse, history = self.warehouse, self.history
        in_schema = history.schema_scenarios[warehouse.schema]
        yield "asked_before", np.sign(history.scenarios)
        yield "schema_asked_before", np.sign(in_schema)
        yield "schema_questions", np.log1p(in_schema) / 2
        yield "asked_often", np.log1p(history.scenarios) / 2
        yield "share_of_schema", np.log((history.scenarios + 0.3) / (in_schema + 1)) / 2
        yield "read_without_question", np.log1p(history.uses - history.scenarios) / 2
        yield "schema_size", np.log(warehouse.schema_sizes)[warehouse.schema] / 2
        yield "refined", warehouse.refined
        yield "has_copy", np.sign(np.diff(warehouse.copies.indptr)).astype(float)
        yield "copy_used", np.log1p(warehouse.copies @ history.uses)
        yield "sharded", (warehouse.last_year > warehouse.first_year).astype(float)
