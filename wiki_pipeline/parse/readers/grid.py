"""A sheet of cells as people lay it out: titles, tables and remarks, with empty rows between."""

import re
from collections.abc import Iterable, Sequence

from wiki_pipeline import markup
from wiki_pipeline.parse.readers.draft import Draft

Row = Sequence[str]

_NUMBER = re.compile(r"[-+$€£¥]?\d[\d.,:/ %-]*+")


def add_grid(draft: Draft, rows: Iterable[Row]) -> None:
    """Rows of one cell above a table are text. After a gap, such a row or another shape starts afresh."""
    table: list[Row] = []
    lines: list[str] = []
    shape: set[int] = set()
    gap = 0
    grid = list(rows)
    for at, row in enumerate(grid):
        filled = {column for column, cell in enumerate(row) if cell}
        if not filled:
            gap += 1
            continue
        if table and gap and len(table) > 1 and _starts_afresh(grid[at : at + 3], filled, table, shape):
            _add_table(draft, table, shape)
            table, shape = [], set()
        gap = 0
        if not table and len(filled) == 1:
            lines.append(row[min(filled)])
            continue
        _add_lines(draft, lines)
        table.append(row)
        shape |= filled
    _add_table(draft, table, shape)
    _add_lines(draft, lines)


def _starts_afresh(rows: list[Row], filled: set[int], table: list[Row], shape: set[int]) -> bool:
    """Whether the first of these rows is a title or a header. In doubt it is data, and the gap only a gap."""
    if len(filled) == 1 or not filled <= shape:
        return True
    row, header = rows[0], table[0]
    if any(character.isdigit() for cell in row for character in cell):
        return False
    repeats = sum(own.casefold() == other.casefold() != "" for own, other in zip(row, header, strict=False))
    # Words between numbers above and numbers below are the header of another table.
    around = [*table[1:][-5:], *filter(any, rows[1:])]
    return 2 * repeats >= len(filled) or (
        len(around) > 2
        and any(map(any, rows[1:]))
        and any(all(at < len(other) and _NUMBER.fullmatch(other[at]) for other in around) for at in filled)
    )


def _add_lines(draft: Draft, lines: list[str]) -> None:
    for line in lines:
        draft.paragraph(markup.escape(line))
    lines.clear()


def _add_table(draft: Draft, rows: list[Row], shape: set[int]) -> None:
    columns = sorted(shape)
    draft.table([[markup.escape(row[column]) if column < len(row) else "" for column in columns] for row in rows])
