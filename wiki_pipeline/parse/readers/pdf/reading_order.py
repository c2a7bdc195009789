"""The words of a PDF page, put into lines and tables in reading order."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from wiki_pipeline.parse.readers.draft import is_monospaced, list_marker
from wiki_pipeline.parse.readers.pdf.right_to_left import in_reading_order

_BOLD = ("bold", "black", "heavy", "demi", "-medi", "cmbx", "sfbx", "simhei")
#: A gap of more than this many times the type size divides cells or columns.
_WIDE_GAP = 0.9
#: The labels of clauses, which Markdown's lists lack.
CLAUSE = re.compile(r"\((?:[a-z]|[ivx]{2,4})\)|(?:[a-z]|[ivx]{2,4})[.)](?=\s|$)|\d{1,2}(?:\.\d{1,2})+\.?(?=\s|$)")


@dataclass
class Word:
    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float = 0
    font: str = ""
    rows: list[list[str]] = field(default_factory=list)  # a ruled table moves through the layout as one word
    held: list["Word"] = field(default_factory=list)  # and so do the words in a box
    is_mirrored: bool = False  # its place is, on a right-to-left page; its text is as drawn

    @property
    def is_block(self) -> bool:
        return bool(self.rows or self.held)


@dataclass
class Line:
    words: list[Word]
    rows: list[list[str]] = field(default_factory=list)  # set when the line stands for a table
    margin: float = 0  # the right edge of its column
    at_edge: bool = False  # of the page, where running heads and page numbers lie
    links: list[tuple[str, str]] = field(default_factory=list)  # the letters that are a link, and its address

    def __post_init__(self) -> None:
        self.left, self.right = self.words[0].left, max(word.right for word in self.words)
        self.top, self.bottom = min(word.top for word in self.words), max(word.bottom for word in self.words)
        self.size = round(median(word.size for word in self.words) * 2) / 2
        self.bold = all(any(mark in word.font.lower() for mark in _BOLD) for word in self.words)
        self.monospaced = all(is_monospaced(word.font) for word in self.words)
        self.text = _joined(self.words)
        self.cells = [[self.words[0]]]
        for before, word in pairwise(self.words):
            if word.left - before.right > _WIDE_GAP * self.size:
                self.cells.append([])
            self.cells[-1].append(word)


def in_rows(words: list[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: (word.top + (0 if word.is_block else word.size / 2), word.left)):
        first = rows[-1][0] if rows else None
        is_level = first and abs(word.top + word.bottom - first.top - first.bottom) < max(word.size, first.size)
        if first and is_level and not word.is_block and not first.is_block:
            rows[-1].append(word)
        else:
            rows.append([word])
    return [Line(sorted(row, key=lambda word: word.left), row[0].rows) for row in rows]


def in_order(words: list[Word]) -> list[Line]:
    """Columns are read one after the other, between the lines that span them."""
    lines = in_rows(words)
    gutter = _gutter(lines)
    if gutter is None:
        return _one_column(lines, lines)
    ordered: list[Line] = []
    runs: list[tuple[bool, list[Line]]] = []
    for line in lines:
        spans = any(cell[0].left < gutter < cell[-1].right for cell in line.cells)
        if not runs or runs[-1][0] != spans:
            runs.append((spans, []))
        runs[-1][1].append(line)
    across: list[Word] = []
    for spans, run in runs:
        held = [word for line in run for word in line.words]
        if spans or not _has_prose(run):
            across += held
            continue
        ordered += _one_column(in_rows(across), lines)
        ordered += in_order([word for word in held if word.left < gutter])
        ordered += in_order([word for word in held if word.left >= gutter])
        across = []
    return ordered + _one_column(in_rows(across), lines)


def is_spread(left: list[Word], right: list[Word]) -> bool:
    """Whether these halves of a wide sheet are two pages, and not the two sides of one table."""
    if not left or not right or min(word.left for word in right) - max(word.right for word in left) < 30:
        return False
    facing = [line for line in in_rows(left + right) if len(line.cells) > 1]
    are_rows = len(facing) > 2 and not any(all(map(_is_prose, line.cells)) for line in facing)
    return _is_page(left) and _is_page(right) and not are_rows


def _is_page(words: list[Word]) -> bool:
    lines = in_rows(words)
    return sum(len(line.cells) == 1 and _is_prose(line.words) for line in lines) >= len(lines) / 4


def _one_column(lines: list[Line], around: list[Line]) -> list[Line]:
    margin = max((line.right for line in around), default=0)
    for line in lines:
        line.margin = margin
    return _with_aligned_tables(lines)


def _is_prose(cell: list[Word]) -> bool:
    return cell[-1].right - cell[0].left > 11 * cell[0].size and not cell[0].is_block


def _has_prose(lines: list[Line]) -> bool:
    return sum(any(map(_is_prose, line.cells)) for line in lines) >= max(2, len(lines) / 4)


def _gutter(lines: list[Line]) -> float | None:
    """A place just left of where many lines of prose start, with prose to its left too."""
    prose = [cell for line in lines for cell in line.cells if _is_prose(cell)]
    # From the left, so that the edge of a column is tried before the indents of its paragraphs.
    for start, count in sorted(Counter(round(cell[0].left) for cell in prose).most_common(5)):
        gutter = start - 6  # clear of punctuation that hangs into the margin
        right = [cell for cell in prose if abs(cell[0].left - start) <= 1]
        top, bottom = right[0][0].top - 20, right[-1][0].bottom + 20
        beside = [cell for line in lines if top <= line.top <= bottom for cell in line.cells if cell[0].left < gutter]
        left = [cell for cell in beside if cell[-1].right < gutter]
        if count >= 4 and sum(map(_is_prose, left)) >= max(4, len(left) / 2, (len(beside) - len(left)) / 2):
            return gutter
    return None


def _with_aligned_tables(lines: list[Line]) -> list[Line]:
    """Finds the tables that have no rules: runs of lines whose gaps line up."""
    result: list[Line] = []
    start = 0
    while start < len(lines):
        end, columns = _aligned_run(lines, start)
        full = sum(len(line.cells) > 1 for line in lines[start:end])
        if full < (2 if len(columns) > 2 else 3):
            result.append(lines[start])
            start += 1
            continue
        rows: list[list[str]] = []
        for above, line in pairwise([lines[start], *lines[start:end]]):
            row = [_joined([word for word in line.words if left <= word.left <= right]) for left, right in columns]
            wraps = not row[0] and line.top - above.bottom < 0.45 * line.size
            if rows and wraps:
                rows[-1] = [f"{upper}\n{lower}".strip() for upper, lower in zip(rows[-1], row, strict=True)]
            else:
                rows.append(row)
        result.append(Line([word for line in lines[start:end] for word in line.words], rows))
        start = end
    return result


def _aligned_run(lines: list[Line], start: int) -> tuple[int, list[tuple[float, float]]]:
    columns: list[tuple[float, float]] = []
    end = start
    for line in lines[start:]:
        label = line.words[0].text if len(line.cells) == 2 and len(line.cells[0]) == 1 else ""
        is_item = list_marker(f"{label} ") or (end == start and CLAUSE.fullmatch(label))
        is_far = end > start and line.top - lines[end - 1].bottom > 2 * line.size
        if line.words[0].is_block or line.monospaced or is_item or is_far:
            break
        merged: list[tuple[float, float]] = []
        for left, right in sorted(columns + [(cell[0].left, cell[-1].right) for cell in line.cells]):
            if merged and left <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
            else:
                merged.append((left, right))
        if len(merged) < max(2, len(columns)) or (len(line.cells) == 1 and line.left <= merged[0][1]):
            break
        columns, end = merged, end + 1
    return end, columns


def _joined(words: list[Word]) -> str:
    parts = [words[0].text] if words else []
    for before, word in pairwise(words):
        parts += [" " if word.left - before.right > 0.1 * word.size else "", word.text]
    is_mirrored = bool(words) and words[0].is_mirrored
    return in_reading_order("".join(parts[::-1] if is_mirrored else parts), is_mirrored)
