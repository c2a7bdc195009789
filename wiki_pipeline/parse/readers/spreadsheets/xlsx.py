"""The sheets of an XLSX workbook."""

import io
from collections.abc import Iterator
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers.office import slide_text
from wiki_pipeline.parse.readers.package import transitional, xml_part
from wiki_pipeline.parse.readers.pictures import crop_of
from wiki_pipeline.parse.readers.spreadsheets.cell_formats import shown
from wiki_pipeline.parse.readers.spreadsheets.sheet import LINK_FORMULA, Area, Sheet

_SHIFTS = {"superscript": raised, "subscript": lowered}
#: Built-in formats, which a file names only by number. openpyxl lacks East Asia's dates, and garbles Accounting.
_DATES = (*range(27, 37), *range(50, 59))
_BUILT_IN = {44: '"$"#,##0.00;"$"(#,##0.00);"$"-'}
_EMBED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}embed"
_LAST_ROW, _LAST_COLUMN = 1 << 20, 1 << 14


def sheets(data: bytes) -> Iterator[tuple[str, Sheet | None]]:
    """None stands for a hidden sheet."""
    file = io.BytesIO(transitional(data))
    book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)
    book._date_formats = {
        *book._date_formats,
        *(at for at, one in enumerate(book._cell_styles) if one.numFmtId in _DATES),
    }
    for source in book.worksheets:
        yield source.title, _sheet(book, source) if source.sheet_state == "visible" else None


class _Parser(WorkSheetParser):
    """A read-only sheet tells of no links, merged cells or styled runs, and a full one needs far more memory."""

    uncalculated = 0

    def parse_cell(self, element: Any) -> Any:
        formula = element.findtext(FORMULA_TAG)
        link = LINK_FORMULA.match(formula or "")
        if formula is not None and not (link or element.findtext(VALUE_TAG) or element.get("t") == "str"):
            self.uncalculated += 1
        return super().parse_cell(element), link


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
    sheet.uncalculated = parser.uncalculated
    related = _related(book._archive, source._worksheet_path)
    for found in parser.hyperlinks.hyperlink:
        if address := found.id in related and related[found.id].Target:
            sheet.link(_area(found.ref), f"{address}#{found.location}" if found.location else address)
    for relation in related.values():
        if relation.Type.endswith("/drawing") and relation.Target in book._archive.namelist():
            _add_drawing(sheet, book._archive, relation.Target)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        sheet.merge(_area(merged.ref))
    return sheet


def _related(archive: Any, path: str) -> dict[str, Any]:
    relations = get_rels_path(path)
    return {one.id: one for one in get_dependents(archive, relations)} if relations in archive.namelist() else {}


def _add_drawing(sheet: Sheet, archive: Any, path: str) -> None:
    """The text boxes and pictures that lie over a sheet."""
    drawing, related = xml_part(archive, path), _related(archive, path)
    etree.strip_elements(drawing, "{*}Fallback")
    for paragraph in drawing.iterfind(".//{*}txBody/{*}p"):
        sheet.remarks.append("".join(map(slide_text.as_shown, paragraph.iterfind("{*}r"))))
    for blip in drawing.iterfind(".//{*}pic/{*}blipFill/{*}blip"):
        if (relation := related.get(blip.get(_EMBED))) and relation.Target in archive.namelist():
            described: Any = next(blip.getparent().getparent().iter("{*}cNvPr"), {})
            sheet.pictures.append(
                (archive.read(relation.Target), described.get("descr", ""), crop_of(blip.getparent()))
            )


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(range(top or 1, (bottom or _LAST_ROW) + 1), range((left or 1) - 1, right or _LAST_COLUMN))


def _text(cell: Any) -> str:
    try:
        font, pattern = cell.font, _BUILT_IN.get(cell.style_array.numFmtId) or cell.number_format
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
