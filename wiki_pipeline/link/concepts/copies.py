"""Sentences that say the same in nearly the same words."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from wiki_pipeline.scripts import HAN

T = TypeVar("T")
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
# Sentences that differ in one of these disagree, however alike they are.
_DECISIVE = re.compile(r"\d.*|not?|never|t|cannot|[不无没未]")
_SHARED = 0.65


def near_copies(items: Iterable[T], words_of: Callable[[T], str]) -> list[list[T]]:
    """In order of first appearance. Each group's members are like its first."""
    groups: list[tuple[set[str], list[T]]] = []
    for item in items:
        words = set(_WORD.findall(words_of(item).casefold()))
        for first, members in groups:
            if len(first & words) >= _SHARED * len(first | words) and not any(map(_DECISIVE.fullmatch, first ^ words)):
                members.append(item)
                break
        else:
            groups.append((words, [item]))
    return [members for _, members in groups]
