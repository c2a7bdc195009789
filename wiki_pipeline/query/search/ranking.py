"""Ordering the candidates.

A question may need several chunks, each reached from the one before. A chunk's score is the chance
that it comes first in such a chain, plus the chance that it follows the likeliest beginnings.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from wiki_pipeline.query.search.corpus import Scores
from wiki_pipeline.query.search.evidence import Evidence, Signals

_KEPT_OF_A_STEP = 30


class Ranked(NamedTuple):
    chunk: int
    score: float
    via: int | None


def rank(evidence: Evidence, tuning: Mapping[str, Any]) -> list[Ranked]:
    pool = evidence.pool
    if not len(pool):
        return []
    direct = dict(zip(pool.tolist(), _chances(evidence.direct(pool), tuning["first"]).tolist(), strict=True))
    scores = defaultdict(float, direct)
    led_by: dict[int, tuple[float, int]] = {}
    chains: dict[tuple[int, ...], float] = {(chunk,): chance for chunk, chance in direct.items()}
    for width, worth in zip(tuning["hops"]["widths"], tuning["hops"]["worth"], strict=False):
        best = sorted(chains.items(), key=lambda item: (-item[1], item[0]))[:width]
        chains = defaultdict(float)
        total = sum(chance for _, chance in best)
        for chain, chance in best:
            left_open = min(1, tuning["hops"]["eagerness"] * (1 - evidence.joint_coverage(chain)))
            if chance < total * tuning["hops"]["least_share"] or left_open < 0.01:
                continue
            chunks, signals = evidence.following(chain)
            chances = _chances(signals, tuning["next"]) * chance / total * left_open
            for place in np.argsort(-chances, kind="stable")[:_KEPT_OF_A_STEP]:
                chunk, gain = int(chunks[place]), float(chances[place])
                chains[tuple(sorted((*chain, chunk)))] += gain
                scores[chunk] += worth * gain
                if len(chain) == 1 and gain > led_by.get(chunk, (2 * direct.get(chunk, 0),))[0]:
                    led_by[chunk] = gain, chain[0]
    ranked = [
        Ranked(chunk, score, led_by[chunk][1] if chunk in led_by else None) for chunk, score in scores.items()
    ]
    return sorted(ranked, key=lambda item: (-item.score, item.chunk))


def _chances(signals: Signals, weights: Mapping[str, float]) -> Scores:
    odds = np.sum(
        [weights.get(name, 0) * values for name, values in signals.items()], axis=0, dtype=np.float64
    )
    odds = np.exp(odds - odds.max(initial=-np.inf))
    return odds / max(odds.sum(), 1)
