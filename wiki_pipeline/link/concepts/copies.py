"""Sentences that say the same in nearly the same words."""

import re
from collections.abc import Callable, Iterable
from itertools import filterfalse
from typing import TypeVar

from wiki_pipeline.store.tableset import grouped
from wiki_pipeline.text.scripts import HAN

T = TypeVar("T")
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
# A copy may differ in these and still support the same line.
_SLIGHT = re.compile("an?|the|each|every|our|your|also|please|that|[的了也都请]")
_SHARED = 0.65


def near_copies(items: Iterable[T], words_of: Callable[[T], str]) -> list[list[T]]:
    """Groups that can share one line and its citations, in order of first appearance."""
    return list(grouped(items, lambda item: tuple(filterfalse(_SLIGHT.fullmatch, _words(words_of(item))))).values())


def is_like(one: str, other: str) -> bool:
    """Whether a page that has one would be repeating itself with the other."""
    left, right = set(_words(one)), set(_words(other))
    return len(left & right) >= _SHARED * len(left | right)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
