"""DOCX, through unstructured. The file is first rewritten in the few forms that it recognises."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from wiki_pipeline import markup
from wiki_pipeline.parse.readers import partition
from wiki_pipeline.parse.readers.draft import Draft, add_table_element, is_monospaced, link
from wiki_pipeline.parse.readers.office.graphics import unread_objects
from wiki_pipeline.parse.readers.office.word_inserts import Inserts, add_inserts, lift_inserts
from wiki_pipeline.parse.readers.office.word_numbers import write_numbers
from wiki_pipeline.parse.readers.office.word_text import Styles, simplify, unnest_tables
from wiki_pipeline.parse.readers.package import properties, transitional
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim|macro text|代码", re.I)
_CODE = "Source Code"
_LONGEST_BOLD_HEADING = 80


def read(data: bytes, limits: Limits) -> ParsedDocument:
    document = docx.Document(io.BytesIO(transitional(data)))
    body, styles = document.element.body, Styles(document)
    simplify(body, styles, document.part.rels)
    _lift_margin_tables(document, styles)
    _mark_pages(body)
    _restyle(document)
    write_numbers(document, styles)
    unnest_tables(body)
    lift_inserts(body)
    rewritten = io.BytesIO()
    document.save(rewritten)
    partition.partitioner("docx").register_picture_partitioner(Inserts)
    elements = partition.elements("docx", file=rewritten, include_page_breaks=False)

    draft = Draft()
    draft.notices += unread_objects(body)
    has_title = any(element.metadata.style_name == "Title" for element in elements)
    for style, group in groupby(elements, lambda element: element.metadata.style_name or ""):
        run = list(group)
        if style == _CODE:
            draft.page(run[0].metadata.page_number or 0)
            draft.code("\n".join(element.text for element in run))
        elif not style.lower().startswith("toc"):
            for element in run:
                draft.page(element.metadata.page_number or 0)
                if hasattr(element, "paragraph"):
                    add_inserts(draft, element.paragraph, limits)
                else:
                    _add(draft, element, style, has_title)
    margins = (element.text for element in elements if element.category in ("Header", "Footer"))
    for note in (*_notes(document, styles), *dict.fromkeys(margins)):
        if re.search(r"[^\W\d]", note):
            draft.block(markup.as_paragraph(markup.escape(note)))
    return draft.document(**properties(data))


def _add(draft: Draft, element: Any, style: str, has_title: bool) -> None:
    depth = element.metadata.category_depth or 0
    if element.category == "Table":
        add_table_element(draft, element)
    elif element.category == "Title" and style != "Subtitle":
        draft.heading(depth + 1 + (has_title and style != "Title"), markup.escape(element.text))
    elif element.category == "ListItem":
        draft.item(_linked(element), depth)
    elif element.category not in ("Header", "Footer"):
        draft.paragraph(_linked(element))


def _linked(element: Any) -> str:
    parts, rest = [], element.text
    for found in element.metadata.links or ():
        before, words, after = rest.partition(found["text"])
        if words and words != found["url"]:
            parts += [markup.escape(before), link(markup.escape(words), found["url"])]
            rest = after
    return "".join(parts) + markup.escape(rest)


def _lift_margin_tables(document: Any, styles: Styles) -> None:
    """Moves the tables of page headers and footers to the end of the body, where they keep their rows."""
    tables = {}
    for section in document.sections:
        margins = [section.header, section.footer]
        if section.different_first_page_header_footer:
            margins += [section.first_page_header, section.first_page_footer]
        if document.settings.odd_and_even_pages_header_footer:
            margins += [section.even_page_header, section.even_page_footer]
        for part in (margin.part for margin in margins if not margin.is_linked_to_previous):
            simplify(part.element, styles, part.rels)
            for table in part.element.findall(qn("w:tbl")):
                if len(list(table.iter(qn("w:tr")))) > 1:  # a single row only spreads words across the page
                    tables["".join(table.xpath(".//w:t/text()"))] = table
                    part.element.remove(table)
    for table in tables.values():
        document.element.body._insert_tbl(table)


def _mark_pages(body: Any) -> None:
    """Moves page breaks between blocks, since unstructured would cut a paragraph in two at one."""
    path = ".//w:lastRenderedPageBreak" if body.xpath(".//w:lastRenderedPageBreak") else ".//w:br[@w:type='page']"
    for found in body.xpath(path):
        block = next(above for above in found.iterancestors() if above.getparent() is body)
        first_text = next(block.iter(qn("w:t"), found.tag))
        marker = OxmlElement("w:p")
        marker.add_r().append(OxmlElement("w:lastRenderedPageBreak"))
        (block.addprevious if first_text is found else block.addnext)(marker)
        found.getparent().remove(found)


def _restyle(document: Any) -> None:
    """Gives code and headings the built-in styles, whatever the author used to make them look so."""
    styles: dict[str | None, list[Any]] = {}
    ids: dict[str, str] = {}
    paragraphs = document.paragraphs
    for paragraph in paragraphs:
        if paragraph._p.style not in styles:
            styles[paragraph._p.style] = list(_lineage(paragraph.style))
    levels = [_outline_level(paragraph, styles[paragraph._p.style]) for paragraph in paragraphs]
    has_headings = any(levels)
    for paragraph, level in zip(paragraphs, levels, strict=True):
        lineage = styles[paragraph._p.style]
        if lineage and lineage[0].name == "List Paragraph" and not paragraph._p.xpath("./w:pPr/w:numPr"):
            paragraph._p.style = None  # Word leaves this style on the plain text that follows a list
        if not level and not has_headings and _is_bold_line(paragraph):
            level = 2
        if name := f"Heading {level}" if level else _CODE if _is_code(paragraph, lineage) else None:
            if name not in ids:
                known = name in document.styles
                ids[name] = (
                    document.styles[name] if known else document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
                ).style_id
            if not (lineage and lineage[0].name == "Title"):
                paragraph._p.style = ids[name]


def _lineage(style: Any) -> Iterator[Any]:
    for _ in range(10):  # styles can be based on each other in a circle
        if style is None:
            return
        yield style
        style = getattr(style, "base_style", None)


def _outline_level(paragraph: Paragraph, lineage: list[Any]) -> int:
    if lineage and (named := re.fullmatch(r"heading ([1-9])", lineage[0].name or "", re.I)):
        return int(named[1])
    for holder in (paragraph._p, *(style.element for style in lineage)):
        if (level := holder.find(f"{qn('w:pPr')}/{qn('w:outlineLvl')}")) is not None:
            value = level.get(qn("w:val"), "")
            return int(value) + 1 if value in tuple("012345678") and len(paragraph.text) < 200 else 0
    return 0


def _is_bold_line(paragraph: Paragraph) -> bool:
    text = paragraph.text.strip()
    is_short = 0 < len(text) <= _LONGEST_BOLD_HEADING and text[-1] not in ".:。：!"
    return (
        is_short
        and not paragraph._p.xpath("./w:pPr/w:numPr")
        and all(run.bold for run in paragraph.runs if run.text.strip())
        and not paragraph.hyperlinks
    )


def _is_code(paragraph: Paragraph, lineage: list[Any]) -> bool:
    if any(_CODE_STYLE.search(style.name or "") for style in lineage):
        return True
    fonts = [run.font.name or "" for run in paragraph.runs if run.text.strip()]
    return bool(fonts) and all(map(is_monospaced, fonts)) and not paragraph._p.xpath("./w:pPr/w:numPr")


def _notes(document: Any, styles: Styles) -> Iterator[str]:
    """Footnotes and endnotes."""
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes")) and not relation.is_external:
            notes = parse_xml(relation.target_part.blob)
            simplify(notes, styles, relation.target_part.rels)
            for note in notes:
                yield "\n".join(paragraph.text for paragraph in note.iter(qn("w:p")))
