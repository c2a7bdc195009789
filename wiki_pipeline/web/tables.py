"""Tells the style sheet what a table holds, so that it can be laid out to fit any width."""

from collections.abc import Sequence
from statistics import fmean

#: Mean widths of a cell, in letters: from which the widest column is prose, and from which any other is.
_WIDEST_PROSE, _OTHER_PROSE = 24, 60
#: Beside so many columns, prose has too little room. The style sheet's grid has no more than the last.
_CROWDED = range(4, 13)


def classes(rows: Sequence[Sequence[str]]) -> tuple[str, list[str]]:
    """Of the table and of each column, given the words of the cells under its header.

    A `long` column is prose. A `crowded` table puts that under the rest of its row.
    On a phone, each row of one that `stacks` is a card.
    """
    widths = [fmean(map(width_of, column)) for column in zip(*rows, strict=True)]
    is_long = [
        number > 0 and width >= (_WIDEST_PROSE if width == max(widths[1:]) else _OTHER_PROSE)
        for number, width in enumerate(widths)
    ]
    crowded = any(is_long) and len(widths) in _CROWDED
    stacks = len(widths) > 3 or (any(is_long) and len(widths) > 2)
    return "table" + " crowded" * crowded + " stacks" * stacks, ["long" * long for long in is_long]


def width_of(text: str) -> float:
    """In Latin letters. A Chinese one takes three bytes, and twice the room."""
    return (len(text) + len(text.encode(errors="replace"))) / 2
