"""Comparing counts over the corpus.

Documents made from one template keep two counts level, however many there are. Were a lead of one enough, each such
document that came or went would turn a name, and with it every page that has the name.
"""

from collections.abc import Mapping


def outweighs(count: int, other: int) -> bool:
    """By more than a twentieth."""
    return 20 * count > 21 * other


def foremost(counts: Mapping[str, int]) -> str:
    """The first that no other outweighs."""
    most = max(counts.values())
    return next(one for one, count in counts.items() if not outweighs(most, count))
