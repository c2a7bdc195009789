"""Workbooks. Each visible sheet is a section.

XLSX is read with openpyxl, since unstructured passes cells through pandas and loses how they are shown:
15% becomes 0.15, and a date gains a time. The old XLS format goes through unstructured.
"""

import io
import re
from collections.abc import Iterator
from datetime import datetime, time
from itertools import groupby
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from wiki_pipeline import markup
from wiki_pipeline.parse.readers import partition
from wiki_pipeline.parse.readers.draft import Draft, add_table_element
from wiki_pipeline.parse.readers.grid import add_grid
from wiki_pipeline.parse.readers.package import properties
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

_UNNAMED = re.compile(r"(?:sheet|tabelle|feuil|hoja|工作表|シート) ?\d*", re.I)
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def read(data: bytes, limits: Limits) -> ParsedDocument:
    if not data.startswith(b"PK"):
        return _read_xls(data)
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    draft = Draft()
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    hidden = [f'the hidden sheet "{sheet.title}" was not read' for sheet in book.worksheets if sheet not in visible]
    filled = [(sheet.title, content) for sheet in visible if (content := _sheet(sheet))]
    for name, content in filled:
        if len(filled) > 1 or not _UNNAMED.fullmatch(name):
            draft.heading(2, markup.escape(name))
        draft.block(content.markdown().rstrip())
    fields = properties(data)
    return draft.document(titled_by_heading=False, notices=tuple(hidden), **fields)


def _sheet(sheet: Any) -> Draft:
    draft = Draft()
    add_grid(draft, _rows(sheet))
    return draft


def _rows(sheet: Any) -> Iterator[list[str]]:
    """A cell that is merged downwards is repeated in each of its rows."""
    with sheet._get_source() as source:  # a read-only sheet does not list its merged cells
        ranges = [range_boundaries(found.decode()) for found in _MERGED.findall(source.read())]
    merged: dict[int, list[tuple[int, int]]] = {}
    for column, top, _, bottom in ranges:
        merged.setdefault(top, []).append((column - 1, bottom))
    carried: dict[int, tuple[str, int]] = {}
    sheet.reset_dimensions()  # many programs state them wrongly
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_shown(cell) for cell in cells]
        carried = {column: held for column, held in carried.items() if held[1] >= number}
        for column, (value, _) in carried.items() if any(row) else ():
            row += [""] * (column + 1 - len(row))
            row[column] = value
        carried |= {column: (row[column], last) for column, last in merged.get(number, ()) if column < len(row)}
        yield row


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value.replace(microsecond=0))
    if not isinstance(value, int | float):
        return re.sub(r"_x000D_", "", str(value)).strip()
    pattern = cell.number_format or ""
    if re.fullmatch(r"0{2,}", pattern) and value == int(value):
        return str(int(value)).zfill(len(pattern))
    if pattern.endswith("%"):
        return f"{value * 100:.13g}%"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _read_xls(data: bytes) -> ParsedDocument:
    draft = Draft()
    elements = partition.elements("xlsx", file=io.BytesIO(data))
    for name, group in groupby(elements, lambda element: element.metadata.page_name):
        draft.heading(2, markup.escape(name))
        for element in group:
            add_table_element(draft, element)
    return draft.document(titled_by_heading=False)
