"""Weights for the signals, learned from the warehouse's own history.

Each past question is ranked as if it were new, with its fold of the history held out.
Learning starts from the weights in `vocabulary/ranking.toml` and strays only as far as the history warrants.
"""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from wiki_pipeline.discovery.assets import exports, steps
from wiki_pipeline.discovery.ranking.history import History
from wiki_pipeline.discovery.ranking.signals import Evidence, Signals
from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.discovery.terms import matrices, synonyms
from wiki_pipeline.discovery.terms.matrices import Floats, Places
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.runtime import progress
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.warehouse import AssetVector, ModelAnnotation, PastQuery
from wiki_pipeline.store.tableset import Tables

Weights = dict[str, float]

_FEWEST_QUESTIONS = 30
_MOST_QUESTIONS = 1600
_FOLDS = 20
_CANDIDATES = 200
_STIFFNESS = 2.0
_FOLLOWERS = 40


class Passes(NamedTuple):
    first: Weights
    second: Weights
    rest: Weights


class Goal(NamedTuple):
    #: The share of the loss that is for ranking any needed asset first. The rest is for ranking all high.
    first_place: float
    #: How many of the wrong assets a needed one may share the top with.
    places: int
    #: A question that needs n assets counts n to this power.
    breadth: float


LEAD, COMPLETE = Goal(0.4, 1, 0.0), Goal(0.0, 4, 0.5)


class Example(NamedTuple):
    """Signals by candidate, for a past question whose answer is known."""

    signals: Signals
    needed: Places


def weighted(signals: Signals, weights: Weights) -> Floats:
    return np.array([weights.get(name, 0.0) for name in signals]) @ np.array(list(signals.values()))


def defaults(home: Home) -> Passes:
    signals = home.vocabulary.load("ranking")["signals"]
    return Passes(*({name: each[key] for name, each in signals.items() if key in each} for key in Passes._fields))


def weights(tables: Tables, home: Home, warehouse: Warehouse | None = None) -> Passes:
    """Remembered by all that they are learned from, so a reader's rest on nothing hidden from them."""
    start, without = defaults(home), home.settings.discovery.without
    asked = [query for query in tables.rows(PastQuery) if query.question and query.asset_ids]
    if len(asked) < _FEWEST_QUESTIONS or "learning" in without:
        return start
    name = f"ranking/{_inputs(tables, home)}.json"
    if known := home.store.load(name, Passes):
        return known
    if (exported := _as_exported(tables, home)) is not tables or warehouse is None:
        warehouse = Warehouse(exported, home.vocabulary, without)
    found = list(examples(warehouse, start.first))
    second = fit([(found, 1.0)], start.second, LEAD)
    learned = Passes(start.first, second, fit([(followers(found, second), 1.0)], start.rest, COMPLETE))
    with suppress(OSError):  # a home may be read-only
        home.store.save(name, learned)
    return learned


def _as_exported(tables: Tables, home: Home) -> Tables:
    """Without drift patches and a model's drafts, so that approving a patch never waits for learning."""
    decisions = [each for each in tables.rows(Decision) if each.kind != "drift"]
    if len(decisions) == len(tables.rows(Decision)) and not tables.rows(ModelAnnotation):
        return tables
    return tables.with_rows({Decision: decisions, ModelAnnotation: []}).derive(steps.STEPS, home.vocabulary)


def _inputs(tables: Tables, home: Home) -> str:
    return fingerprint(
        (code_version("wiki_pipeline.discovery"), home.settings.discovery.without, home.settings.embedding),
        (home.vocabulary.fingerprint("ranking", "discovery"), synonyms.groups(tables, home.vocabulary)),
        [(each.subject, each.kind, each.value, each.quote) for each in exports.claims(tables)],
        len(tables.rows(AssetVector)),
    )


def examples(warehouse: Warehouse, first: Weights) -> Iterator[Example]:
    # Rewordings of one query share a fold, or each would find the other.
    folds = np.array([zlib.crc32((each.sql or each.question).lower().encode()) % _FOLDS for each in warehouse.queries])
    asked = [place for place in np.argsort(folds, kind="stable") if warehouse.queries[place].question]
    asked = asked[:_MOST_QUESTIONS]
    history, fold = None, None
    for done, place in enumerate(asked, 1):
        if history is None or folds[place] != fold:
            history, fold = History(warehouse, np.flatnonzero(folds != folds[place])), folds[place]
        needed, _ = matrices.row(warehouse.reads, place)
        evidence = Evidence(warehouse, history, warehouse.lexicon.read(warehouse.queries[place].question))
        candidates = matrices.best(evidence.promise(), _CANDIDATES)
        if (among := np.flatnonzero(np.isin(candidates, needed))).size not in (0, len(candidates)):
            signals = evidence.among(candidates)
            yield Example(signals | evidence.in_company(candidates, weighted(signals, first)), among)
        progress.report("Learning from past queries", done, len(asked))


def followers(found: Sequence[Example], second: Weights) -> list[Example]:
    """The contest for the places after the first."""
    contests = []
    for signals, needed in found:
        kept = np.argsort(-weighted(signals, second), kind="stable")[1:_FOLLOWERS]
        if (among := np.flatnonzero(np.isin(kept, needed))).size not in (0, len(kept)):
            contests.append(Example({name: values[kept] for name, values in signals.items()}, among))
    return contests


def fit(sets: Sequence[tuple[Sequence[Example], float]], start: Weights, goal: Goal) -> Weights:
    """Weights for the signals of `start`, from sets of examples, each with its importance."""
    from scipy.optimize import minimize

    every = [(example, importance) for found, importance in sets for example in found]
    if not every:
        return start
    names = [name for name in every[0][0].signals if name in start]
    values = np.hstack([np.array([example.signals[name] for name in names], np.float32) for example, _ in every])
    sizes = [len(example.signals[names[0]]) for example, _ in every]
    starts = np.cumsum([0, *sizes[:-1]])
    owner = np.repeat(np.arange(len(every)), sizes)
    needed = np.zeros(len(owner), bool)
    needed[np.concatenate([at + example.needed for at, (example, _) in zip(starts, every, strict=True)])] = True
    importances = np.array([importance for _, importance in every])
    each_share = (
        needed * (importances * np.bincount(owner, needed) ** (goal.breadth - 1))[owner] * (1 - goal.first_place)
    )
    any_share = importances * goal.first_place
    prior = np.array([start[name] for name in names])

    def loss(trial: Floats) -> tuple[float, Floats]:
        scores = (trial.astype(np.float32) @ values).astype(np.float64)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner]) + 1e-30
        right, wrong = np.bincount(owner, odds * needed), np.bincount(owner, odds * ~needed)
        beats_wrong = odds / (odds + wrong[owner] / goal.places)
        total = -each_share @ np.log(beats_wrong) - any_share @ np.log(right / (right + wrong))
        pull = each_share * (1 - beats_wrong)
        slope = (np.bincount(owner, pull) / wrong)[owner] * odds * ~needed - pull
        slope += any_share[owner] * odds * (1 / (right + wrong)[owner] - needed / right[owner])
        strayed = trial - prior
        return total + _STIFFNESS / 2 * strayed @ strayed, values @ slope.astype(np.float32) + _STIFFNESS * strayed

    best = minimize(loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    return {name: round(float(weight), 2) for name, weight in zip(names, best, strict=True)}
