"""Which of many phrases a text holds."""

import re
from collections.abc import Iterable


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        from ahocorasick_rs import BytesAhoCorasick, Implementation

        self._phrases = list(filter(None, phrases))
        self._automaton = BytesAhoCorasick(map(str.encode, self._phrases), implementation=Implementation.ContiguousNFA)

    def within(self, text: str | bytes) -> list[str]:
        """Searched as UTF-8, since the library would take far longer to number a text's characters than to scan it."""
        data = text.encode() if isinstance(text, str) else text
        found = self._automaton.find_matches_as_indexes(data, overlapping=True)
        return [self._phrases[number] for number in sorted({match[0] for match in found})]


def whole_words(phrase: str) -> list[str]:
    """Those that any text with the phrase has, as SQLite's `ascii` tokenizer cuts them."""
    return re.findall(r"[a-zA-Z0-9\x80-\U0010ffff]+", " ".join(phrase.split(" ")[1:-1]))
