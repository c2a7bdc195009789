"""The sheets of an XLSX workbook."""

import io
import re
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers.cell_formats import shown
from wiki_pipeline.parse.readers.package import transitional
from wiki_pipeline.parse.readers.sheet import Area, Sheet

_LINK_FORMULA = re.compile(r'=?\s*HYPERLINK\(\s*"([^"#][^"]*)"\s*(?:\)|[,;]\s*(?:"([^"]*)"\s*\))?)', re.I)
_SHIFTS = {"superscript": raised, "subscript": lowered}
_LAST_ROW, _LAST_COLUMN = 1 << 20, 1 << 14


def sheets(data: bytes) -> Iterator[tuple[str, Sheet | None]]:
    """None stands for a hidden sheet."""
    file = io.BytesIO(transitional(data))
    book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)
    for source in book.worksheets:
        yield source.title, _sheet(book, source) if source.sheet_state == "visible" else None


class _Parser(WorkSheetParser):
    """A read-only sheet tells of no links, merged cells or styled runs, and a full one needs far more memory."""

    def parse_cell(self, element: Any) -> Any:
        return super().parse_cell(element), _LINK_FORMULA.match(element.findtext(FORMULA_TAG) or "")


def _sheet(book: Any, source: Any) -> Sheet:
    sheet = Sheet()
    dates = {"epoch": book.epoch, "date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    with source._get_source() as xml:
        parser = _Parser(xml, source._shared_strings, data_only=True, rich_text=True, **dates)
        for _, cells in parser.parse():
            for fields, formula in cells:
                cell = ReadOnlyCell(source, **fields)
                if formula and not cell.value:  # never calculated
                    cell = ReadOnlyCell(source, **fields | {"value": formula[2] or formula[1]})
                if cell.value is not None:
                    sheet.put(cell.row, cell.column - 1, _text(cell))
                if formula:
                    sheet.link(_area(cell.coordinate), formula[1])
    relations = get_rels_path(source._worksheet_path)
    if parser.hyperlinks.hyperlink and relations in book._archive.namelist():
        addresses = {relation.id: relation.Target for relation in get_dependents(book._archive, relations)}
        for found in parser.hyperlinks.hyperlink:
            if address := addresses.get(found.id):
                sheet.link(_area(found.ref), f"{address}#{found.location}" if found.location else address)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        sheet.merge(_area(merged.ref))
    return sheet


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(range(top or 1, (bottom or _LAST_ROW) + 1), range((left or 1) - 1, right or _LAST_COLUMN))


def _text(cell: Any) -> str:
    try:
        font, pattern = cell.font, cell.number_format
    except IndexError:  # some programs write no styles
        font, pattern = None, ""
    if not isinstance(cell.value, CellRichText):
        return _styled(shown(cell.value, pattern or ""), font)
    runs = (_styled(str(run), getattr(run, "font", font)) for run in cell.value)
    return shown("".join(runs), "")


def _styled(text: str, font: Any) -> str:
    if font is None:
        return text
    return "" if font.strike else _SHIFTS.get(font.vertAlign, str)(text)
