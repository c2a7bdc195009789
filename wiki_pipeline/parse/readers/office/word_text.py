"""Rewrites a part of a Word file so that its plain paragraphs and tables say what the page shows."""

import re
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import nsmap, qn
from lxml import etree

from wiki_pipeline.markup.raised import LEAST_LIFT, lifted, lowered, raised
from wiki_pipeline.parse.readers import symbols
from wiki_pipeline.parse.readers.equations import OMML, from_omml

_WRAPPERS = ("w:sdt", "w:sdtContent", "w:ins", "w:moveTo", "w:smartTag", "w:fldSimple", "w:customXml", "w:dir", "w:bdo")
_UNSEEN = ("w:sdtPr", "w:sdtEndPr", "w:del", "w:moveFrom")
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SHIFTS = {"superscript": raised, "subscript": lowered}
_LOOKS = tuple(qn(f"w:{name}") for name in ("strike", "dstrike", "vanish", "vertAlign", "position", "rFonts"))
_OFF = ("0", "false", "off")


class Styles:
    def __init__(self, document: Any) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in document.styles.element.iter(qn("w:style"))}
        self._looks: dict[str, dict[str, str]] = {}

    def lineage(self, key: str | None) -> list[Any]:
        """A style, and those that it is based on."""
        found: list[Any] = []
        while key and key in self._styles and self._styles[key] not in found:
            found.append(self._styles[key])
            key = value_of(found[-1], "w:basedOn")
        return found

    def look(self, key: str) -> dict[str, str]:
        if key not in self._looks:
            looks = map(_look, reversed(self.lineage(key)))
            self._looks[key] = {name: value for look in looks for name, value in look.items()}
        return self._looks[key]


def value_of(element: Any, path: str) -> str:
    found = None if element is None else element.find(path, nsmap)
    return "" if found is None else str(found.get(qn("w:val"), ""))


def run_of(text: str) -> Any:
    run: Any = OxmlElement("w:r")
    run.text = text
    return run


def simplify(root: Any, styles: Styles, relations: Any) -> None:
    """Accepts tracked changes, and lifts text out of content controls, text boxes and equations."""
    etree.strip_elements(root, _FALLBACK, *map(qn, _UNSEEN), with_tail=False)
    etree.strip_tags(root, *map(qn, _WRAPPERS))
    for box in reversed(list(root.iter(qn("w:txbxContent")))):
        if (holder := next(box.iterancestors(qn("w:p")), None)) is not None:
            for block in reversed(list(box)):
                holder.addnext(block)
    for paragraph in root.iter(qn("w:p")):
        _write_looks(paragraph, styles)
    for name in ("oMathPara", "oMath"):
        for equation in list(root.iter(OMML + name)):
            written = run_of(from_omml(equation))
            if next(equation.iterancestors(qn("w:p")), None) is None:
                run, written = written, OxmlElement("w:p")
                written.append(run)
            equation.getparent().replace(equation, written)
    for anchor in root.findall(".//w:tc//w:hyperlink", nsmap):  # unstructured keeps no links in a table
        relation = relations.get(anchor.get(qn("r:id")))
        if relation and anchor.text.strip() and anchor.text.strip() not in relation.target_ref:
            anchor.addnext(run_of(f" ({relation.target_ref})"))


def unnest_tables(root: Any) -> None:
    """Keeps apart the rows of a table inside a table, which unstructured runs together."""
    for table in list(root.iter(qn("w:tbl"))):
        rows = _cells(table)
        is_layout = len(rows) == 1 or all(len(row) == 1 for row in rows)
        if is_layout and table.find(".//w:tbl", nsmap) is not None:
            for block in table.findall("w:tr/w:tc/*", nsmap):
                if block.tag != qn("w:tcPr"):
                    table.addprevious(block)
            table.getparent().remove(table)
    for table in reversed(root.findall(".//w:tc/w:tbl", nsmap)):
        texts = ([_text(cell) for cell in row] for row in _cells(table))
        paragraph = OxmlElement("w:p")
        paragraph.append(run_of("; ".join(" – ".join(filter(None, row)) for row in texts if any(row))))
        table.getparent().replace(table, paragraph)


def _cells(table: Any) -> list[list[Any]]:
    return [row.findall(qn("w:tc")) for row in table.findall(qn("w:tr"))]


def _text(cell: Any) -> str:
    return " ".join(paragraph.text for paragraph in cell.iter(qn("w:p"))).strip()


def _look(holder: Any) -> dict[str, str]:
    settings = holder.find(qn("w:rPr"))
    found = () if settings is None else settings.iterchildren(*_LOOKS)
    return {one.tag.rpartition("}")[2]: one.get(qn("w:val"), one.get(qn("w:ascii"), "on")) for one in found}


def _write_looks(paragraph: Any, styles: Styles) -> None:
    """Struck and hidden text goes, as deleted text does. Raised text and symbols get characters of their own."""
    inherited = styles.look(value_of(paragraph, "w:pPr/w:pStyle"))
    for run in paragraph.iter(qn("w:r"), f"{OMML}r"):
        look = inherited | styles.look(value_of(run, "w:rPr/w:rStyle")) | _look(run)
        is_gone = any(look.get(name, "off") not in _OFF for name in ("strike", "dstrike", "vanish"))
        is_lifted = look.get("position", "").isdecimal() and int(look["position"][:9]) >= LEAST_LIFT
        shift = _SHIFTS.get(look.get("vertAlign", ""), lifted if is_lifted else str)
        for text in list(run.iterchildren("{*}t", qn("w:sym"), qn("w:noBreakHyphen"))):
            words, font = text.text or "", text.get(qn("w:font"), look.get("rFonts", ""))
            if not text.tag.endswith("}t"):
                code = text.get(qn("w:char"), "")
                words = chr(int(code, 16)) if re.fullmatch(r"(?i)(?:00|f0)[2-9a-f][\da-f]", code) else "-" * (not code)
                run.replace(text, text := OxmlElement("w:t"))
            text.text = "" if is_gone else shift(symbols.as_shown(words, font))
