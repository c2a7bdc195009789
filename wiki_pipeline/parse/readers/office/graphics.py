"""What a chart or a SmartArt diagram says. Word and PowerPoint keep each in a part of its own."""

from typing import Any

from lxml import etree
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from wiki_pipeline import markup
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.readers.office.slide_text import as_shown
from wiki_pipeline.parse.readers.spreadsheets.cell_formats import shown

_RELATIONS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def add_graphics(draft: Draft, holder: Any, relations: Any) -> None:
    for found in holder.iter("{*}chart", "{*}relIds"):
        relation = relations.get(found.get(f"{_RELATIONS}id") or found.get(f"{_RELATIONS}dm"))
        if relation and not relation.is_external:
            root = etree.fromstring(relation.target_part.blob, etree.XMLParser(resolve_entities=False))
            for paragraph in root.iter("{*}p"):  # a chart's titles, or a diagram's boxes
                draft.paragraph(markup.escape("".join(map(as_shown, paragraph.iterfind("{*}r")))))
            for plot in root.iterfind(".//{*}plotArea/*[{*}ser]"):
                _add_plot(draft, plot)


def unread_objects(holder: Any) -> list[str]:
    """A notice for each kind of file that is embedded whole, such as a workbook or an old equation."""
    kinds = (found.get("ProgID") or found.get("progId") for found in holder.iter("{*}OLEObject", "{*}oleObj"))
    return [f"an embedded object ({kind}) was not read" for kind in dict.fromkeys(kinds) if kind]


def _add_plot(draft: Draft, plot: Any) -> None:
    """A row for each category. Series with other categories, as in a scatter chart, get a table of their own."""
    tables: dict[tuple[tuple[str, str], ...], list[tuple[str, dict[str, str]]]] = {}
    for series in plot.iterfind("{*}ser"):
        values = _points(series, "val", "yVal")
        categories = _points(series, "cat", "xVal") or dict.fromkeys(values, "")
        tables.setdefault(tuple(categories.items()), []).append((series.findtext("{*}tx//{*}v", ""), values))
    for labels, columns in tables.items():
        rows = [["", *(name or "Value" for name, _ in columns)]]
        rows += ([label, *(values.get(at, "") for _, values in columns)] for at, label in labels)
        draft.table([list(map(markup.escape, row)) for row in rows])


def _points(series: Any, *names: str) -> dict[str, str]:
    """By their places, and as their format shows them. Of categories in several levels, the lowest."""
    points: dict[str, str] = {}
    for holder in series.iterchildren(*(f"{{*}}{name}" for name in names)):
        for point in holder.iter("{*}pt"):
            text = point.findtext("{*}v", "")
            pattern = point.get("formatCode") or holder.findtext(".//{*}formatCode")
            try:
                value = from_excel(float(text)) if is_date_format(pattern) else float(text)
                text = shown(value, pattern) if pattern else text
            except (ValueError, ArithmeticError):
                pass
            points.setdefault(point.get("idx"), text)
    return points
