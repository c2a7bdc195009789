"""A sheet of cells as people lay it out: titles, tables and remarks, with empty rows between."""

from collections.abc import Iterable, Sequence

from wiki_pipeline import markup
from wiki_pipeline.parse.readers.draft import Draft

Row = Sequence[str]


def add_grid(draft: Draft, rows: Iterable[Row]) -> None:
    """Rows of one cell above a table are text. After a gap, such a row or another shape starts afresh."""
    table: list[Row] = []
    lines: list[str] = []
    shape: set[int] = set()
    gap = 0
    for row in rows:
        filled = {column for column, cell in enumerate(row) if cell}
        if not filled:
            gap += 1
            continue
        if table and gap and len(table) > 1 and _starts_afresh(row, filled, table, shape):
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


def _starts_afresh(row: Row, filled: set[int], table: list[Row], shape: set[int]) -> bool:
    if len(filled) == 1 or not filled <= shape:
        return True
    # Words above a column of numbers are the header of another table.
    numeric = [
        column for column in filled if all(column < len(last) and last[column][:1].isdigit() for last in table[1:][-5:])
    ]
    return bool(numeric) and not any(character.isdigit() for column in filled for character in row[column])


def _add_lines(draft: Draft, lines: list[str]) -> None:
    for line in lines:
        draft.paragraph(markup.escape(line))
    lines.clear()


def _add_table(draft: Draft, rows: list[Row], shape: set[int]) -> None:
    columns = sorted(shape)
    draft.table([[markup.escape(row[column]) if column < len(row) else "" for column in columns] for row in rows])
