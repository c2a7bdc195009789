"""Word lists from the vocabulary as patterns, for languages with and without spaces."""

import re
from collections.abc import Iterable

_WORD = re.compile("[A-Za-z0-9_]")
_START, _END = "(?<![A-Za-z0-9_-])", "(?![A-Za-z0-9_-])"


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest phrase that fits: in any case, wrapped or not, and not inside a longer word.

    With no phrases it matches nothing.
    """
    # Phrases share their tests of word edges and of the first letter, or compiling and searching are slow.
    groups: dict[tuple[bool, bool], dict[str, list[str]]] = {}
    for words in sorted({words.strip().lower() for words in phrases} - {""}, key=lambda w: (-len(w), w)):
        edges = bool(_WORD.match(words[0])), bool(_WORD.match(words[-1]))
        rest = r"\s+".join(re.escape(word).replace("'", "['’]") for word in words[1:].split(" "))
        groups.setdefault(edges, {}).setdefault(re.escape(words[0]), []).append(rest)
    patterns = []
    for (starts_word, ends_word), initials in groups.items():
        body = "|".join(f"{initial}(?:{'|'.join(rests)})" for initial, rests in initials.items())
        patterns.append(f"{_START if starts_word else '(?![a-z ])'}(?:{body}){_END * ends_word}")
    return f"(?i:{'|'.join(patterns)})" if patterns else "(?!)"


_SENTENCE_END = re.compile(
    r"`[^`\n]{1,200}`|\]\([^)\s]{1,500}\)|\b(?:e\.?g|i\.?e|etc|vs|cf|approx|Inc|Mr|Ms|Dr|St)\.(?!\s*$)"
    r"|(?P<end>[.!?][\"'”)*_]{0,3}(?=\s|$)|[。！？]”?)"
)


def sentences(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The spans of the sentences of a paragraph of Markdown. None ends inside code or a link."""
    end = len(text) if end is None else end
    stops = [found.end() for found in _SENTENCE_END.finditer(text, start, end) if found["end"]]
    spans = (trimmed(text, *span) for span in zip([start, *stops], [*stops, end], strict=True))
    return [(first, last) for first, last in spans if first < last]


# Emoji, their `:names:`, bullets and arrows. A cross says that what follows is wrong, and "≥" belongs to its number.
_DECORATION = re.compile(
    r"(?:(?![❌❎✗✘🚫])(?:.\ufe0f?\u20e3|.\ufe0f|:[a-z0-9_+-]+:|[-=>*+~!]{1,3}\s|[①-⓿❶-➓]"
    r"|[^\w\s!-~“”‘’«»「『《〈【（¿¡](?!\s*\d))\s*)*+"
)


def after_decoration(text: str, start: int = 0, end: int | None = None) -> int:
    """Where the words begin, after the symbols that a sentence or an item opens with."""
    found = _DECORATION.match(text, start, len(text) if end is None else end)
    return found.end() if found else start


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the white space at its ends."""
    piece = text[start:end]
    first = start + len(piece) - len(piece.lstrip())
    return first, max(first, start + len(piece.rstrip()))
