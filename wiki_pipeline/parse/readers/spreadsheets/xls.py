"""The sheets of a workbook from before 2007."""

import io
from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from typing import Any

import xlrd

from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers.spreadsheets.cell_formats import shown
from wiki_pipeline.parse.readers.spreadsheets.sheet import Area, Sheet

_SHIFTS = {1: raised, 2: lowered}


def sheets(data: bytes) -> Iterator[tuple[str, Sheet | None]]:
    """None stands for a hidden sheet."""
    # Its warnings would go to standard output.
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    for source in book.sheets():
        yield source.name, None if source.visibility else _sheet(book, source)


def _sheet(book: Any, source: Any) -> Sheet:
    sheet = Sheet()
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.value != "":
                sheet.put(row, column, _text(book, cell, source.rich_text_runlist_map.get((row, column), ())))
    for found in source.hyperlink_list:
        if isinstance(address := found.url_or_path, str):
            area = Area(range(found.frowx, found.lrowx + 1), range(found.fcolx, found.lcolx + 1))
            sheet.link(area, f"{address}#{found.textmark}" if found.textmark else address)
    for top, bottom, left, right in source.merged_cells:
        sheet.merge(Area(range(top, bottom), range(left, right)))
    return sheet


def _text(book: Any, cell: Any, runs: Any) -> str:
    style = book.xf_list[cell.xf_index]
    pattern = getattr(book.format_map.get(style.format_key), "format_str", None) or ""
    text = cell.value if runs else shown(_value(book, cell, pattern), pattern)
    parts = []
    for (start, index), (end, _) in pairwise([(0, style.font_index), *runs, (len(text), 0)]):
        font = book.font_list[min(index, len(book.font_list) - 1)]
        parts.append("" if font.struck_out else _SHIFTS.get(font.escapement, str)(text[start:end]))
    return "".join(parts)


def _value(book: Any, cell: Any, pattern: str) -> object:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value)
    if cell.ctype != xlrd.XL_CELL_DATE:
        return cell.value
    if "[h" in pattern.lower():
        return timedelta(days=cell.value)
    try:
        moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
    except OverflowError:
        return str(cell.value)
    return moment.time() if cell.value < 1 else moment
