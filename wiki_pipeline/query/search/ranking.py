"""Ordering the candidates.

A question may need several chunks, each reached from the one before. A chunk's score is the chance
that it comes first in such a chain, plus the chance that it follows the likeliest beginnings.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wiki_pipeline.query.search.corpus import Corpus
from wiki_pipeline.query.search.hops import Hops
from wiki_pipeline.query.search.matches import Matches, Signals

_KEPT_OF_A_HOP = 20
_NEARLY_AS_SIMILAR = 0.1

Chain = tuple[int, ...]


class Ranked(NamedTuple):
    chunk: int
    score: float
    via: int | None


def rank(matches: Matches, tuning: Mapping[str, Any]) -> list[Ranked]:
    pool, beam = matches.pool, tuning["hops"]
    if not len(pool):
        return []
    direct = dict(zip(pool.tolist(), chances(matches.signals(pool), tuning["first"]).tolist(), strict=True))
    leader = max(direct, key=direct.__getitem__)
    scores = defaultdict(float, direct)
    led_by: dict[int, tuple[float, int]] = {}
    hops = Hops(matches)
    chains: dict[Chain, float] = {(chunk,): chance for chunk, chance in direct.items()}
    for width in (beam["first_width"], beam["second_width"]):
        likeliest = sorted(chains.items(), key=lambda item: (-item[1], item[0]))[:width]
        chains = defaultdict(float)
        for chain, chance in likeliest:
            # The less a chain leaves of the question, the less any chunk is needed after it.
            need = min(1, beam["eagerness"] * (1 - matches.joint_coverage(chain)))
            need *= 1 if len(chain) == 1 else beam["second_worth"]
            if chain == (leader,):
                need = max(need, beam["least_need"])
            elif chance * need < beam["least_chance"]:
                continue
            chunks, signals = hops.following(chain)
            gains = chances(signals, tuning["next"]) * chance * need
            best = np.argsort(-gains, kind="stable")[:_KEPT_OF_A_HOP]
            for chunk, gain in zip(chunks[best].tolist(), gains[best].tolist(), strict=True):
                chains[tuple(sorted((*chain, chunk)))] += gain
                scores[chunk] += gain
                if len(chain) == 1 and gain > led_by.get(chunk, (2 * direct.get(chunk, 0),))[0]:
                    led_by[chunk] = gain, chain[0]
    scores[leader] = max(scores.values()) * (1 + direct[leader])  # the best match stays first
    varied = _varied(matches.corpus, scores, tuning["repeats"])
    return [Ranked(chunk, score, led_by.get(chunk, (0, None))[1]) for chunk, score in varied]


def _varied(corpus: Corpus, scores: Mapping[int, float], worth: Mapping[str, float]) -> list[tuple[int, float]]:
    """Best first, where each further chunk of one section or document counts for less."""
    of_section: Counter[int] = Counter()
    of_document: Counter[int] = Counter()
    chunks = sorted(scores, key=lambda chunk: (-scores[chunk], chunk))
    varied = []
    places = zip(chunks, corpus.section_of[chunks].tolist(), corpus.document_of[chunks].tolist(), strict=True)
    for chunk, section, document in places:
        factor = worth["section"] ** of_section[section] * worth["document"] ** of_document[document]
        varied.append((chunk, scores[chunk] * factor))
        of_section[section] += 1
        of_document[document] += 1
    return sorted(varied, key=lambda item: (-item[1], item[0]))


def archived_last(matches: Matches, ranked: list[Ranked], k: int) -> list[Ranked]:
    """The top `k`, with archived chunks behind every current one that is a fair match.

    Current chunks that are much worse are left out, so that they do not bury the only answer.
    """
    archived = [item for item in ranked[:k] if matches.corpus.archived[item.chunk]]
    if not archived:
        return ranked[:k]
    best = archived[0]
    chunks = np.array([best.chunk, *(item.chunk for item in ranked)])
    coverage, similarity = matches.coverage(chunks), matches.similarity[chunks]
    fair = (coverage > coverage[0] / 2) | (similarity > max(similarity[0] - _NEARLY_AS_SIMILAR, 0))
    current = [
        item
        for item, is_fair in zip(ranked, fair[1:], strict=True)
        if not matches.corpus.archived[item.chunk] and (is_fair or item.score >= best.score)
    ]
    scale = min(1, current[-1].score / best.score / 2) if current else 1
    return [*current, *(item._replace(score=item.score * scale) for item in archived)][:k]


def weighed(signals: Signals, weights: Mapping[str, float]) -> NDArray[np.float64]:
    """The sum of each candidate's signals, as log odds."""
    return np.array([weights.get(name, 0) for name in signals], float) @ np.array(list(signals.values()))


def chances(signals: Signals, weights: Mapping[str, float]) -> NDArray[np.float64]:
    """A softmax over the weighted sums."""
    odds = weighed(signals, weights)
    odds = np.exp(odds - odds.max(initial=-np.inf))
    return odds / max(odds.sum(), 1)
