"""Which of many phrases a text holds."""

import zlib
from collections.abc import Iterable

_SIGNATURE_BYTES = 512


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


def signature(text: str) -> bytes:
    """A Bloom filter of the words that stand between two spaces. A text has all the bits of each phrase in it."""
    checksums = map(zlib.crc32, set(text.encode().split(b" ")[1:-1]))
    bits = {half % (8 * _SIGNATURE_BYTES) for checksum in checksums for half in divmod(checksum, 1 << 16)}
    return sum(1 << bit for bit in bits).to_bytes(_SIGNATURE_BYTES)
