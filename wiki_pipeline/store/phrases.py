"""Which of many phrases a text holds."""

from collections.abc import Callable, Iterable
from functools import cached_property

# Building the automaton costs about as much as looking for each phrase in so many characters.
_CHARACTERS_BEFORE_BUILDING = 50_000


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = list(filter(None, phrases))
        self._searched = 0

    def within(self, text: str) -> list[str]:
        self._searched += len(text) + 1
        if self._searched <= _CHARACTERS_BEFORE_BUILDING or not self._phrases:
            return [phrase for phrase in self._phrases if phrase in text]
        return [self._phrases[number] for number in sorted({match[0] for match in self._find(text, True)})]

    @cached_property
    def _find(self) -> Callable[[str, bool], list[tuple[int, int, int]]]:
        from ahocorasick_rs import AhoCorasick, Implementation

        return AhoCorasick(self._phrases, implementation=Implementation.ContiguousNFA).find_matches_as_indexes
