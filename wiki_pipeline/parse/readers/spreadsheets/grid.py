"""A sheet of cells as people lay it out: titles, tables and remarks, with empty rows between."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby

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
            draft.table(_under_one_header(draft, _cut(rows, columns)))


def _under_one_header(draft: Draft, rows: list[Row]) -> list[Row]:
    """A row that groups the columns becomes a line above them, or part of their names if those repeat."""
    if not _has_two_headers(rows):
        return rows
    groups = list(accumulate(rows[0][1:], lambda before, cell: cell or before, initial=rows[0][0]))
    names = [name or group for name, group in zip(rows[1], groups, strict=True)]
    pairs = [(group * (group != name), name) for group, name in zip(groups, names, strict=True)]
    if len(set(names)) < len(names):
        return [[f"{group} {name}".strip() for group, name in pairs], *rows[2:]]
    grouped = ((group, [name for _, name in run]) for group, run in groupby(pairs, lambda pair: pair[0]) if group)
    draft.paragraph("; ".join(f"{group}: {', '.join(members)}" for group, members in grouped))
    return [names, *rows[2:]]


def _has_two_headers(rows: list[Row]) -> bool:
    """The first row has gaps, where the second has words: most of its width, or above columns of figures."""
    if len(rows) < 3 or not all(map(any, zip(*rows[:2], strict=True))) or any(map(_NUMBER.fullmatch, rows[1])):
        return False
    first = next((at for at, cell in enumerate(rows[0]) if cell), 0)
    gaps = [at for at, cell in enumerate(rows[0]) if not cell and at > first]
    heads_figures = any(all(_NUMBER.fullmatch(row[at]) for row in rows[2:7]) for at in gaps)
    return heads_figures or len(gaps) >= max(2, len(rows[0]) / 2)


def _cut(rows: list[Row], columns: list[int]) -> list[Row]:
    return [[row[column] if column < len(row) else "" for column in columns] for row in rows]


def _stand_apart(left: list[Row], right: list[Row]) -> bool:
    """False where the empty column only spaces out one table, whose figures need the names to their left."""
    if min(len(left[0]), len(right[0]), sum(map(any, left)), sum(map(any, right))) < 2:
        return False
    if (
        left[0] == right[0]
        or left[0][0] == right[0][0] != ""
        or any(any(other) and not any(own) for own, other in zip(left, right, strict=True))
    ):
        return True
    body = [row for row in right if any(row)][1:]
    return any(cell and not _NUMBER.fullmatch(cell) for row in body[-2:] for cell in row[:2])
