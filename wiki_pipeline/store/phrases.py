"""Which of many phrases a text holds."""

from collections.abc import Iterable


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        from ahocorasick_rs import AhoCorasick, Implementation

        self._phrases = list(filter(None, phrases))
        self._automaton = AhoCorasick(self._phrases, implementation=Implementation.ContiguousNFA)

    def within(self, text: str) -> list[str]:
        found = self._automaton.find_matches_as_indexes(text, overlapping=True)
        return [self._phrases[number] for number in sorted({match[0] for match in found})]
