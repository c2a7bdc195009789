"""A sheet of cells as people lay it out: titles, tables and remarks, with empty rows between."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from wiki_pipeline.parse.readers.draft import Draft

#: Cells of inline Markdown.
Row = Sequence[str]

_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?\d[\d.,:/ %-]*+[$€£¥]?\)?")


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
        draft.paragraph(line)
    lines.clear()


def _add_table(draft: Draft, rows: list[Row], shape: set[int]) -> None:
    """Tables that stand side by side, with an empty column between, are added one after the other."""
    groups: list[list[int]] = []
    for _, run in groupby(enumerate(sorted(shape)), lambda pair: pair[1] - pair[0]):
        columns = [column for _, column in run]
        if groups and not _stand_apart(_cut(rows, groups[-1]), _cut(rows, columns)):
            groups[-1] += columns
        else:
            groups.append(columns)
    for columns in groups:
        if len(groups) > 1:
            add_grid(draft, _cut(rows, columns))
        else:
            draft.table(_cut(rows, columns))


def _cut(rows: list[Row], columns: list[int]) -> list[Row]:
    return [[row[column] if column < len(row) else "" for column in columns] for row in rows]


def _stand_apart(left: list[Row], right: list[Row]) -> bool:
    """False where the empty column only spaces out one table, whose figures need the names to their left."""
    if min(len(left[0]), len(right[0]), sum(map(any, left)), sum(map(any, right))) < 2:
        return False
    if left[0] == right[0] or any(any(other) and not any(own) for own, other in zip(left, right, strict=True)):
        return True
    body = [row for row in right if any(row)][1:]
    return any(cell and not _NUMBER.fullmatch(cell) for row in body[-2:] for cell in row[:2])
