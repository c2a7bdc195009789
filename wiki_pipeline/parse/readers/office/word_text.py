"""Rewrites a part of a Word file so that its plain paragraphs and tables say what the page shows."""

import re
from itertools import groupby
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import nsmap, qn
from lxml import etree

from wiki_pipeline.markup.raised import LEAST_LIFT, lifted, lowered, raised
from wiki_pipeline.parse.readers import symbols
from wiki_pipeline.parse.readers.draft import is_address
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
    _accept_deletions(root)
    for control in root.findall(".//w:sdtPr/w:showingPlcHdr/../..", nsmap):  # "Click here to enter text"
        for text in control.iter(qn("w:t")):
            text.text = ""
    for ruby in list(root.iter(qn("w:ruby"))):  # the word, without the pronunciation above it
        for run in ruby.findall("w:rubyBase/w:r", nsmap):
            ruby.getparent().addprevious(run)
    etree.strip_elements(root, qn("w:ruby"), _FALLBACK, *map(qn, _UNSEEN), with_tail=False)
    etree.strip_tags(root, *map(qn, _WRAPPERS))
    for box in reversed(list(root.iter(qn("w:txbxContent")))):
        if (holder := next(box.iterancestors(qn("w:p")), None)) is not None:
            for block in reversed(list(box)):
                holder.addnext(block)
    for paragraph in root.iter(qn("w:p")):
        _write_looks(paragraph, styles)
        _write_fields(paragraph)
    for found in root.findall(".//w:r/w:br[@w:type]", nsmap):  # or the words on its two sides would join
        found.addprevious(space := OxmlElement("w:t"))
        space.text = " "
    for name in ("oMathPara", "oMath"):
        for equation in list(root.iter(OMML + name)):
            written = run_of(from_omml(equation))
            if next(equation.iterancestors(qn("w:p")), None) is None:
                run, written = written, OxmlElement("w:p")
                written.append(run)
            equation.getparent().replace(equation, written)
    for anchor in root.findall(".//w:tc//w:hyperlink", nsmap):  # unstructured keeps no links in a table
        relation = relations.get(anchor.get(qn("r:id")))
        if relation and anchor.text.strip() and not is_address(anchor.text, relation.target_ref):
            anchor.addnext(run_of(f" ({relation.target_ref})"))


def _accept_deletions(root: Any) -> None:
    """A deleted row goes, and a deleted clause gives up its number."""
    for row in root.findall(".//w:trPr/w:del/../..", nsmap):
        row.getparent().remove(row)
    for name in ("del", "moveFrom"):
        for settings in root.findall(f".//w:pPr/w:rPr/w:{name}/../..", nsmap):
            if settings.getparent().find("w:r/w:t", nsmap) is None:
                etree.strip_elements(settings, qn("w:numPr"), qn("w:pStyle"))


def _write_fields(paragraph: Any) -> None:
    """What a field holds outside its text: a tick, a choice from a list, or a link's address."""
    instructions: list[str] = []
    for part in paragraph.findall("w:r/*", nsmap):
        run, kind = part.getparent(), part.get(qn("w:fldCharType"))
        if kind == "begin":
            instructions.append("")
            if (box := part.find("w:ffData/w:checkBox", nsmap)) is not None:
                states = [*box.iterfind("w:checked", nsmap), *box.iterfind("w:default", nsmap)]
                run.addnext(run_of("☒" if states and states[0].get(qn("w:val")) not in _OFF else "☐"))
            if (choices := part.find("w:ffData/w:ddList", nsmap)) is not None:
                entries = {str(at): one.get(qn("w:val")) for at, one in enumerate(choices.iter(qn("w:listEntry")))}
                chosen = value_of(choices, "w:result") or value_of(choices, "w:default") or "0"
                if (words := entries.get(chosen)) and words not in paragraph.text:
                    run.addnext(run_of(words))
        elif instructions and part.tag == qn("w:instrText"):
            instructions[-1] += part.text or ""
        elif instructions and kind == "end":
            target = re.match(r'\s*HYPERLINK\s+"([^"]+)"', instructions.pop())
            if target and paragraph.text.strip() and not is_address(paragraph.text, target[1]):
                run.addnext(run_of(f" ({target[1]})"))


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
    pieces = []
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
            text.text = "" if is_gone else symbols.as_shown(words, font)
            pieces.append((shift, text))
    for shift, group in groupby(pieces, lambda piece: piece[0]):  # Word cuts an exponent wherever it was edited
        if shift is not str:
            first, *rest = texts = [text for _, text in group]
            first.text = shift("".join(text.text for text in texts))
            for text in rest:
                text.text = ""
