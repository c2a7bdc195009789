"""PPTX, through unstructured. Each slide is a section, and a page."""

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml.xmlchemy import OxmlElement
from pptx.shapes.group import GroupShape

from wiki_pipeline import markup
from wiki_pipeline.parse.readers import partition
from wiki_pipeline.parse.readers.draft import Draft, add_table_element, is_monospaced, link
from wiki_pipeline.parse.readers.office.graphics import add_graphics, unread_objects
from wiki_pipeline.parse.readers.office.slide_text import address, label, simplify
from wiki_pipeline.parse.readers.package import properties, transitional
from wiki_pipeline.parse.readers.pictures import add_picture
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def read(data: bytes, limits: Limits) -> ParsedDocument:
    deck = pptx.Presentation(io.BytesIO(transitional(data)))
    for slide in deck.slides:
        simplify(slide.part, slide.element)
        if slide.has_notes_slide:
            simplify(slide.notes_slide.part, slide.notes_slide.element)
        for shape in _shapes(slide.shapes):
            if shape.has_text_frame:
                _rewrite(shape)
    rewritten = io.BytesIO()
    deck.save(rewritten)
    partition.partitioner("pptx").register_picture_partitioner(_Pictures)
    by_slide = defaultdict(list)
    for element in partition.elements("pptx", file=rewritten, include_page_breaks=False):
        by_slide[element.metadata.page_number].append(element)

    draft = Draft()
    for number, slide in enumerate(deck.slides, 1):
        draft.page(number)
        if slide.element.get("show") in ("0", "false"):
            draft.notices.append(f"the hidden slide {number} was not read")
            continue
        # Only a slide's own title has depth 0; unstructured's other titles are guesses.
        titles = [
            found for found in by_slide[number] if found.category == "Title" and not found.metadata.category_depth
        ]
        if titles:
            draft.heading(1 if number == 1 else 2, titles[0].text)
        for element in by_slide[number]:
            if not titles or element is not titles[0]:
                _add(draft, element)
        add_graphics(draft, slide.element, slide.part.rels)
        draft.notices += unread_objects(slide.element)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            for paragraph in notes.paragraphs:
                draft.paragraph(markup.escape(paragraph.text.replace("\v", "\n")))
    return draft.document(**properties(data))


def _add(draft: Draft, element: Any) -> None:
    if element.category == "Table":
        add_table_element(draft, element)
    elif element.category == "Image":
        add_picture(draft, *element.picture)
    elif element.text.startswith("```"):
        draft.block(element.text)
    elif element.category == "ListItem":
        draft.item(element.text, element.metadata.category_depth or 0)
    else:
        draft.paragraph(element.text)


def _shapes(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        yield from _shapes(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _rewrite(shape: Any) -> None:
    """Writes a shape's text as Markdown, and spells out the bullets and numbers that it inherits."""
    role = shape.placeholder_format.type if shape.is_placeholder else None
    frame = shape.text_frame
    runs = [run for paragraph in frame.paragraphs for run in paragraph.runs if run.text.strip()]
    if role in _FURNITURE or (runs and all(is_monospaced(run.font.name or "") for run in runs)):
        code = "" if role in _FURNITURE else markup.fence(frame.text.replace("\v", "\n"))
        frame.text = code.replace("\n", "\v")  # line breaks keep it in one paragraph
        return
    for run in runs:
        run.text = link(markup.escape(run.text), address(shape.part, run._r))
    counts: dict[int, int] = {}
    paragraphs = [paragraph for paragraph in frame.paragraphs if paragraph.runs]  # a struck item keeps its number
    for paragraph in paragraphs:
        numbering = paragraph._p.xpath("./a:pPr/a:buAutoNum")
        counts = {level: count for level, count in counts.items() if level < paragraph.level + bool(numbering)}
        if numbering:
            counts[paragraph.level] = counts.get(paragraph.level, int(numbering[0].get("startAt", 1)) - 1) + 1
        if not paragraph.text.strip():
            continue
        if numbering:
            paragraph.runs[0].text = f"{label(counts[paragraph.level], numbering[0])} {paragraph.runs[0].text}"
        inherits = role in _BULLETED and len(paragraphs) > 1 and not paragraph._p.xpath("./a:pPr/a:buNone")
        if numbering or inherits:
            paragraph._p.get_or_add_pPr().append(OxmlElement("a:buChar"))


class _Pictures:
    @classmethod
    def iter_elements(cls, picture: Any, opts: Any) -> Iterator[Any]:
        description = "".join(picture._element.xpath("./p:nvPicPr/p:cNvPr/@descr"))
        relation = picture.part.rels.get(picture._element.blip_rId)
        data = relation.target_part.blob if relation and not relation.is_external else b""
        yield partition.picture_element(data, description, picture._element, opts.text_metadata())
