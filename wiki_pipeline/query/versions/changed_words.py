"""Which words differ between two texts."""

import re
from difflib import SequenceMatcher

Span = tuple[int, int]

_WORD = re.compile(r"[A-Za-z0-9_À-ɏͰ-ӿ]+|\S")
_CONTEXT = 40
# Comparing takes quadratic time at worst.
_MOST_COMPARED = 400


def changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The spans of each that the other lacks, pair by pair. A span is empty where only the other has words."""
    sides = [list(_WORD.finditer(text)) for text in (old, new)]
    one, other = ([word[0] for word in side] for side in sides)
    head = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), None)
    head = min(len(one), len(other)) if head is None else head
    while len(one) > head < len(other) and one[-1] == other[-1]:
        del one[-1], other[-1]
    if max(len(one), len(other)) - head > _MOST_COMPARED:
        steps = [(0, len(one) - head, 0, len(other) - head)]
    else:
        matcher = SequenceMatcher(None, one[head:], other[head:], autojunk=False)
        steps = [step[1:] for step in matcher.get_opcodes() if step[0] != "equal"]

    def span(words: list[re.Match[str]], first: int, stop: int) -> Span:
        if first < stop:
            return words[head + first].start(), words[head + stop - 1].end()
        return (end := words[head + first - 1].end() if head + first else 0), end

    return [span(sides[0], *step[:2]) for step in steps], [span(sides[1], *step[2:]) for step in steps]


def around(text: str, spans: list[Span], lead: int = 0) -> tuple[str, tuple[Span, ...]]:
    """The first `lead` characters and each span with its context, and where the spans then are."""
    shown, moved, position = text[:lead], list[Span](), min(lead, len(text))
    for start, end in spans:
        if start - position > 2 * _CONTEXT + 3:
            shown += f"{text[position : position + _CONTEXT * bool(moved)]} … "
            position = start - _CONTEXT
        shift = len(shown) - position
        shown, position = shown + text[position:end], max(position, end)
        moved.append((start + shift, end + shift))
    shown += text[position : position + _CONTEXT] + "…" * (position + _CONTEXT < len(text))
    return shown, tuple((start, end) for start, end in moved if start < end)
