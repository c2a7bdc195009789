"""Word lists from the vocabulary as patterns, for languages with and without spaces."""

import re
from collections.abc import Iterable

HAN = "\u3400-\u9fff"
_WORD = "[A-Za-z0-9_]"


def phrase(words: str) -> str:
    """A pattern for the words, wrapped over lines or not, and not as a part of a longer word or identifier."""
    body = r"\s+".join(re.escape(word).replace("'", "['’]") for word in words.split())
    before = r"(?<![A-Za-z0-9_-])" if re.match(_WORD, words) else ""
    after = r"(?![A-Za-z0-9_-])" if re.match(_WORD, words[-1:]) else ""
    return before + body + after


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of the phrases that fits, in any case. With no phrases it matches nothing."""
    ordered = sorted({words for words in phrases if words.strip()}, key=lambda words: (-len(words), words))
    if not ordered:
        return "(?!)"
    # Looking at the first character spares trying every phrase at every position.
    initials = "".join(sorted({re.escape(words.strip()[0]) for words in ordered}))
    return f"(?i:(?=[{initials}])(?:{'|'.join(map(phrase, ordered))}))"


_SENTENCE_END = re.compile(
    r"`[^`\n]{1,200}`|\]\([^)\s]{1,500}\)|\b(?:e\.g|i\.e|etc|vs|cf|approx|Inc|Mr|Ms|Dr|St)\.(?!\s*$)"
    r"|(?P<end>[.!?][\"'”)*_]{0,3}(?=\s|$)|[。！？]”?)"
)


def sentences(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The spans of the sentences of a paragraph of Markdown. None ends inside code or a link."""
    end = len(text) if end is None else end
    stops = [found.end() for found in _SENTENCE_END.finditer(text, start, end) if found["end"]]
    spans = (trimmed(text, *span) for span in zip([start, *stops], [*stops, end], strict=True))
    return [(first, last) for first, last in spans if first < last]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the white space at its ends."""
    piece = text[start:end]
    first = start + len(piece) - len(piece.lstrip())
    return first, max(first, start + len(piece.rstrip()))
