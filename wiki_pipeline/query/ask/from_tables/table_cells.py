"""A whole table of a document: its cells as words, and as numbers where a column holds nothing else."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.index.terms import words
from wiki_pipeline.query.reading.pieces import Piece, pieces_of
from wiki_pipeline.store.tables.corpus import Document, Section

_AMOUNT = re.compile(r"([$€£¥]?) ?(-?\d(?:[\d,.]*\d)?)( ?[^\d\s]{0,8})")
_WITH_POINT, _WITH_COMMA = (
    re.compile(rf"-?(?:\d{{1,3}}(?:[{group}]\d{{3}})+|\d+)(?:[{point}]\d+)?") for group, point in (",.", ".,")
)
_BLANK = ("", "-", "–", "—", "n/a")
_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum)\b|合计|总计|小计", re.IGNORECASE)
_EVERYTHING = re.compile(r"(?:all|overall)\b|全部", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?:\b(?:id|no\.?|number|code|year|zip)|#|编号|年份)$", re.IGNORECASE)
_YES, _NO = ("yes", "y", "true", "是"), ("no", "n", "false", "否")
_LONGEST_VALUE = 100


class Amounts(NamedTuple):
    values: list[Decimal | None]
    #: What every cell has around its number, such as a currency or a unit.
    before: str
    after: str


class Table:
    def __init__(self, document: Document, section: Section, start: int, end: int) -> None:
        self.document, self.section, self.span = document, section, (start, end)
        rows = [piece for piece in pieces_of(document.text[start:end], start) if piece.kind == "row"]
        self.rows = [row for at, row in enumerate(rows) if not _is_total(rows, at)]
        self.names = [markup.inline(name) for name in rows[0].header] if rows else []
        self.columns = [[markup.inline(row.cells[at]) for row in self.rows] for at in range(len(self.names))]
        names = [(section.heading_path or [document.title])[-1], *self.names[:1]]
        names += [PurePosixPath(document.path).stem] * (len(section.heading_path) < 2)
        #: The last word of its heading, its first column's name and its file's name: what its rows may be.
        self.nouns = {noun for name in names for noun in [word for word in words(name) if word.isalpha()][-1:]}
        self.about = " ".join([document.path, document.title, *section.heading_path])

    @cached_property
    def amounts(self) -> dict[int, Amounts]:
        """The columns of quantities. Numbers that only name their rows are not among them."""
        return {
            at: found
            for at, cells in enumerate(self.columns)
            if not (_IDENTIFIER.search(self.names[at]) or (at == 0 and all(map(str.isdigit, cells))))
            and (found := _amounts(cells))
        }

    def yeses(self, column: int) -> list[str] | None:
        """The cells that say yes, if the column holds only yes and no."""
        cells = dict.fromkeys(self.columns[column])
        is_flag = all(cell.lower() in (*_YES, *_NO, *_BLANK) for cell in cells)
        return [cell for cell in cells if cell.lower() in _YES] if is_flag else None

    @cached_property
    def columns_by_name(self) -> dict[tuple[str, ...], int]:
        """By its whole name, or by a word that no other column's name has."""
        holders = defaultdict(set)
        for at, name in enumerate(self.names):
            for word in words(name):
                holders[word].add(at)
        by_word = {(word,): min(found) for word, found in holders.items() if len(found) == 1}
        return by_word | {tuple(words(name)): at for at, name in enumerate(self.names) if words(name)}

    @cached_property
    def cells_by_words(self) -> dict[tuple[str, ...], dict[int, list[str]]]:
        found: dict[tuple[str, ...], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for at, cells in enumerate(self.columns):
            for cell in cells:
                if len(cell) <= _LONGEST_VALUE and (said := tuple(words(cell))):
                    found[said][at].append(cell)
        return dict(found)


def number(text: str, *, decimal_comma: bool = False) -> Decimal | None:
    if not (_WITH_COMMA if decimal_comma else _WITH_POINT).fullmatch(text):
        return None
    return Decimal(text.replace(".", "").replace(",", ".") if decimal_comma else text.replace(",", ""))


def _is_total(rows: Sequence[Piece], at: int) -> bool:
    """ "Total" alone is one. "Total revenue" or "All offices" is one if it adds up the rows above it."""
    label = next((text for cell in rows[at].cells if (text := markup.inline(cell)) and not _AMOUNT.fullmatch(text)), "")
    if _TOTAL.fullmatch(label.rstrip(":：")):
        return True
    if at < 2 or not (_TOTAL.match(label) or (label and at == len(rows) - 1 and _EVERYTHING.match(label))):
        return False
    for column in zip(*(row.cells for row in rows[: at + 1]), strict=True):
        *above, own = found.values if (found := _amounts([markup.inline(cell) for cell in column])) else [None]
        if own and own in accumulate(value or 0 for value in reversed(above)):
            return True
    return False


def _amounts(cells: Sequence[str]) -> Amounts | None:
    """None unless every cell is blank or a number, in one unit and one way of writing."""
    filled = {cell: _AMOUNT.fullmatch(cell) for cell in cells if cell.lower() not in _BLANK}
    parts = {cell: found for cell, found in filled.items() if found}
    units = {(found[1], found[3]) for found in parts.values()}
    if len(parts) == len(filled) and len(units) == 1:
        for decimal_comma in (False, True):
            values = {cell: number(found[2], decimal_comma=decimal_comma) for cell, found in parts.items()}
            if None not in values.values():
                return Amounts([values.get(cell) for cell in cells], *units.pop())
    return None
