"""The numbers that Word shows before clauses and headings. The file holds only the rules that make them."""

import re
from typing import Any

from docx.oxml.ns import qn

from wiki_pipeline.parse.readers.numerals import numeral
from wiki_pipeline.parse.readers.office.word_text import Styles, run_of, value_of

_FIRST = {
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①",
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting"), "一"),
    "taiwaneseCountingThousand": "一",
}


def write_numbers(document: Any, styles: Styles) -> None:
    """Types each number in. unstructured's own miss table cells, legal numbering and Chinese numerals."""
    for relation in document.part.rels.values():
        if relation.reltype.endswith("/numbering") and not relation.is_external:
            numbering = relation.target_part.element
            lists = _Lists(numbering, styles)
            for paragraph in list(document.element.body.iter(qn("w:p"))):
                label = lists.next_label(paragraph)
                if label and (paragraph.text.strip() or paragraph.getparent().tag == qn("w:tc")):
                    paragraph.get_or_add_pPr().addnext(run_of(f"{label} "))
            for pattern in numbering.iter(qn("w:lvlText")):
                pattern.set(qn("w:val"), "")


class _Lists:
    def __init__(self, numbering: Any, styles: Styles) -> None:
        self.styles = styles
        shapes = {shape.get(qn("w:abstractNumId")): shape for shape in numbering.iterchildren(qn("w:abstractNum"))}
        named = {name: shape for shape in shapes.values() if (name := value_of(shape, "w:styleLink"))}
        #: Lists of one shape share their counts, until one of them restarts.
        self.lists: dict[str, tuple[dict[int, Any], dict[int, int]]] = {}
        self.restarts: dict[tuple[str, int], int] = {}
        counts: dict[Any, dict[int, int]] = {}
        for entry in numbering.iterchildren(qn("w:num")):
            if (shape := shapes.get(value_of(entry, "w:abstractNumId"))) is None:
                continue
            shape, key = named.get(value_of(shape, "w:numStyleLink"), shape), entry.get(qn("w:numId"))
            levels = {_depth(level): level for holder in (shape, entry) for level in holder.iter(qn("w:lvl"))}
            self.lists[key] = levels, counts.setdefault(shape, {})
            for override in entry.iterchildren(qn("w:lvlOverride")):
                if start := value_of(override, "w:startOverride"):
                    self.restarts[key, _depth(override)] = _integer(start, 1)

    def next_label(self, paragraph: Any) -> str:
        holders = [paragraph, *self.styles.lineage(paragraph.style)]
        key, stated = (
            next(filter(None, (value_of(holder, f"w:pPr/w:numPr/w:{name}") for holder in holders)), "")
            for name in ("numId", "ilvl")
        )
        levels, counts = self.lists.get(key, ({}, {}))
        own = (at for at, level in levels.items() if value_of(level, "w:pStyle") == paragraph.style)
        depth = _integer(stated, next(own, 0))
        if depth not in levels:
            return ""
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        counts[depth] = self.restarts.pop((key, depth), counts[depth] + 1 if depth in counts else _start(levels[depth]))
        for below in [at for at in counts if at > depth]:
            if depth < _integer(value_of(levels.get(below), "w:lvlRestart"), below):
                del counts[below]
        if value_of(levels[depth], "w:numFmt") == "bullet":
            return ""

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            series = value_of(levels.get(at), "w:numFmt")
            is_legal = levels[depth].find(qn("w:isLgl")) is not None and series != "decimalZero"
            if at not in counts or series == "none":
                return ""
            return numeral(counts[at], "1" if is_legal else _FIRST.get(series, "1"))

        return re.sub(r"%(\d)", shown, value_of(levels[depth], "w:lvlText")[:100]).strip()


def _depth(level: Any) -> int:
    return min(_integer(level.get(qn("w:ilvl"), ""), 0), 8)


def _start(level: Any) -> int:
    return _integer(value_of(level, "w:start"), 1)


def _integer(text: str, default: int) -> int:
    return int(text[:9]) if text.isdecimal() else default
