"""Pairs of names that mean nearly the same, by their vectors."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from wiki_pipeline.link.merges.blocking import Pair
from wiki_pipeline.link.merges.profiles import Profile, Profiles

Embed = Callable[[Sequence[str]], np.ndarray]

_NEAR = 0.85
_LARGEST_BLOCK = 2048


def near_pairs(profiles: Profiles, candidates: Sequence[Profile], embed: Embed) -> Iterator[Pair]:
    """Names that are each other's nearest within a block, and that the documents do not tell apart."""
    if len(candidates) < 2:
        return
    vectors = embed([profile.entity.name for profile in candidates])
    for block in _blocks(vectors, np.arange(len(candidates)), np.random.default_rng(0)):
        cosines = vectors[block] @ vectors[block].T
        np.fill_diagonal(cosines, -1)
        nearest = cosines.argmax(axis=1)
        for row, column in enumerate(nearest):
            if row < column and nearest[column] == row and cosines[row, column] >= _NEAR:
                keep, other = sorted((candidates[block[n]] for n in (row, column)), key=lambda one: -one.claims)
                if not profiles.known_apart(keep, other) and not profiles.told_apart(keep, other):
                    score = round(0.6 * float(cosines[row, column]), 2)
                    yield Pair(keep, other, score, "the names are close in meaning")


def _blocks(vectors: np.ndarray, members: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Halves the names along random directions, so that near ones tend to stay together."""
    if len(members) <= _LARGEST_BLOCK:
        yield members
        return
    order = np.argsort(vectors[members] @ random.standard_normal(vectors.shape[1]), kind="stable")
    for half in np.array_split(members[order], 2):
        yield from _blocks(vectors, half, random)
