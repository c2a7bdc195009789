"""Pipe tables and HTML tables, with the place of every cell."""

import re
from itertools import pairwise

from wiki_pipeline.markup.block import Block, Cell
from wiki_pipeline.markup.tags import read_tag

DELIMITER_ROW = re.compile(r"[|: \t]*+-[-|: \t]*+$")
_PIPE = re.compile(r"(?<!\\)\|")
_PIPE_OR_CODE = re.compile(r"`[^`]*+`|(?<!\\)\|")
_HTML_PART = re.compile(r"<(/?)(table|tr|td|th)\b[^<>]*+>", re.I)
#: Spans count in this many columns, and a table may always be this wide.
_WIDE = 64
_LONGEST_REPEATED = 2000


def pipe_table(text: str, lines: list[tuple[int, int]], end: int) -> Block:
    """The table whose header and rows are at these spans."""
    header = _cells(text, *lines[0], _PIPE)
    width = min(len(header), _widest(end - lines[0][0], len(lines)))
    rows = []
    for start, stop in lines[1:]:
        row = _cells(text, start, stop, _PIPE)
        if len(row) > len(header):  # authors forget to escape a pipe inside code
            row = _cells(text, start, stop, _PIPE_OR_CODE)
        rows.append(_fitted(text, row, width, stop))
    return Block("table", lines[0][0], end, header=_fitted(text, header, width, end), rows=tuple(rows))


def html_table(text: str, start: int, limit: int) -> Block | None:
    """The `<table>` at `start`, if it closes before `limit`. A table inside a cell stays in the cell."""
    rows: list[list[Cell]] = []
    above: dict[int, tuple[Cell, int]] = {}  # column -> a cell that spans rows, and its last row
    depth = 0
    opened: re.Match[str] | None = None
    for part in _HTML_PART.finditer(text, start, limit):
        closing, name = bool(part[1]), part[2].lower()
        if name == "table":
            depth += -1 if closing else 1
        if depth > 1 or (name == "table" and depth):
            continue
        if opened:
            _place(_cell(text, opened.end(), part.start()), opened[0], rows, above)
            _carry_down(rows, above)
        opened = part if name in ("td", "th") and not closing else None
        if (name == "tr" and not closing) or (opened and not rows):
            rows.append([])
        if depth == 0:
            width = min(max(map(len, rows)), _widest(part.end() - start, len(rows))) if rows else 0
            fitted = [_fitted(text, row, width, row[-1].end) for row in rows if row]
            if not fitted:
                return None
            return Block("table", start, part.end(), header=fitted[0], rows=tuple(fitted[1:]))
    return None


def _widest(characters: int, rows: int) -> int:
    """Short rows are filled up, so without a bound a small text could stand for billions of cells."""
    return max(_WIDE, 4 * characters // rows)


def _place(cell: Cell, tag: str, rows: list[list[Cell]], above: dict[int, tuple[Cell, int]]) -> None:
    _carry_down(rows, above)
    row = rows[-1]
    spans = read_tag(tag).arguments if len(row) < _WIDE else {}
    across, down = (
        int(value[:6]) if (value := spans.get(name, "")).isdecimal() else 1 for name in ("colspan", "rowspan")
    )
    blank = Cell("", cell.end, cell.end)
    for shown in (cell, *[blank] * (min(across, _WIDE) - 1)):
        above[len(row)] = (shown if len(shown.text) <= _LONGEST_REPEATED else blank, len(rows) + down - 1)
        row.append(shown)


def _carry_down(rows: list[list[Cell]], above: dict[int, tuple[Cell, int]]) -> None:
    """Repeats the cells of rows above that reach the next places of the last row."""
    row = rows[-1]
    while len(row) in above and above[len(row)][1] >= len(rows):
        row.append(above[len(row)][0])


def _cells(text: str, start: int, end: int, separator: re.Pattern[str]) -> list[Cell]:
    cuts = [match.start() for match in separator.finditer(text, start, end) if match[0] == "|"]
    edges = [start - 1, *cuts, end]
    if cuts and cuts[0] == start:
        del edges[0]
    if cuts and cuts[-1] == end - 1 and len(edges) > 2:
        del edges[-1]
    return [_cell(text, left + 1, right) for left, right in pairwise(edges)]


def _cell(text: str, start: int, end: int) -> Cell:
    written = text[start:end].lstrip()
    start = end - len(written)
    written = written.rstrip()
    return Cell(written.replace("\\|", "|"), start, start + len(written))


def _fitted(text: str, row: list[Cell], width: int, end: int) -> tuple[Cell, ...]:
    """The row at the header's width. Surplus cells join the last one, so that no word is lost."""
    while len(row) > width and not row[-1].text:
        row.pop()
    if len(row) > width:
        row[width - 1 :] = [_cell(text, row[width - 1].start, row[-1].end)]
    return (*row, *[Cell("", end, end)] * (width - len(row)))
