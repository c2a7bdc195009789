"""The numbers before an OpenDocument text's clauses and headings. anydoc miscounts a list that is continued."""

from typing import Any

from lxml import etree

from wiki_pipeline.parse.readers.numerals import numeral

_TEXT, _STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style"))
_ID = "{http://www.w3.org/XML/1998/namespace}id"

#: The last number at each level of a list.
_Counts = dict[int, int]


def write_numbers(content: Any, parts: list[Any]) -> None:
    """Types each number in, and leaves plain bullets. `parts` hold the styles."""
    styles = {style.get(f"{_STYLE}name"): style for part in parts for style in part.iter(f"{_TEXT}list-style")}
    etree.strip_elements(content, f"{_TEXT}number", with_tail=False)
    by_id: dict[str, _Counts] = {}
    by_style: dict[str, _Counts] = {}
    for found in list(content.iter(f"{_TEXT}list")):
        if found.getparent().tag not in (f"{_TEXT}list-item", f"{_TEXT}list-header"):
            name = found.get(f"{_TEXT}style-name", "")
            last = by_style.get(name, {}) if found.get(f"{_TEXT}continue-numbering") == "true" else {}
            by_id[found.get(_ID, "")] = by_style[name] = by_id.get(found.get(f"{_TEXT}continue-list"), last)
            _number(found, 1, by_style[name], None, styles)
    counts: _Counts = {}
    for outline in [style for part in parts for style in part.iter(f"{_TEXT}outline-style")][:1]:
        for heading in content.iter(f"{_TEXT}h"):
            if heading.getparent().tag != f"{_TEXT}list-item" and heading.get(f"{_TEXT}is-list-header") != "true":
                _count(heading, heading, _integer(heading, "outline-level", 1), counts, outline)
        outline.getparent().remove(outline)


def _number(found: Any, depth: int, counts: _Counts, style: Any, styles: dict[str, Any]) -> None:
    style = styles.get(found.attrib.pop(f"{_TEXT}style-name", None), style)
    for item in found:
        for at, block in enumerate(item):
            if block.tag == f"{_TEXT}list":
                _number(block, depth + 1, counts, style, styles)
            elif not at and item.tag == f"{_TEXT}list-item" and style is not None:
                _count(item, block, depth, counts, style)


def _count(item: Any, paragraph: Any, depth: int, counts: _Counts, style: Any) -> None:
    levels = {_integer(level, "level", 1): level for level in style}
    if depth not in levels:
        return
    for at, level in levels.items():
        if at > depth:
            counts.pop(at, None)
        elif at < depth:
            counts.setdefault(at, _integer(level, "start-value", 1))
    following = counts[depth] + 1 if depth in counts else _integer(levels[depth], "start-value", 1)
    counts[depth] = _integer(item, "start-value", following)
    shown = [at for at in sorted(levels) if depth - _integer(levels[depth], "display-levels", 1) < at <= depth]
    series = {at: first[0] for at in shown if (first := levels[at].get(f"{_STYLE}num-format"))}
    if depth in series:
        before, after = (levels[depth].get(f"{_STYLE}num-{side}", "") for side in ("prefix", "suffix"))
        label = ".".join(numeral(counts[at], first) for at, first in series.items())
        paragraph.text = f"{before}{label}{after} {paragraph.text or ''}"


def _integer(element: Any, name: str, default: int) -> int:
    value = element.get(f"{_TEXT}{name}", "")
    return int(value[:9]) if value.isdecimal() else default
