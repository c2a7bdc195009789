"""Sentences that say the same in nearly the same words."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from wiki_pipeline.text.scripts import HAN

T = TypeVar("T")
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
# A copy may differ in these and still support the same line.
_SLIGHT = re.compile("an?|the|each|every|our|your|also|please|that|[的了也都请]")
_SHARED = 0.65


def near_copies(items: Iterable[T], words_of: Callable[[T], str]) -> list[list[T]]:
    """Groups that can share one line and its citations, in order of first appearance."""
    groups: dict[tuple[str, ...], list[T]] = {}
    for item in items:
        groups.setdefault(tuple(word for word in _words(words_of(item)) if not _SLIGHT.fullmatch(word)), []).append(
            item
        )
    return list(groups.values())


def is_like(one: str, other: str) -> bool:
    """Whether a page that has one would be repeating itself with the other."""
    left, right = set(_words(one)), set(_words(other))
    return len(left & right) >= _SHARED * len(left | right)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
