"""What a Word file keeps outside its text: pictures, charts, diagrams, and files that stand for a passage."""

from collections.abc import Iterator
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse import formats
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.readers.office.graphics import add_graphics
from wiki_pipeline.parse.readers.pictures import add_picture, crop_of
from wiki_pipeline.settings.limits import Limits

_INSERTS = "descendant::*[self::w:drawing or self::w:pict or self::w:altChunk]"


def lift_inserts(body: Any) -> None:
    """unstructured shows us only the paragraphs of the body, so those in a table follow it in one."""
    for block in body.xpath("./w:tbl | ./w:altChunk"):
        block.addnext(paragraph := OxmlElement("w:p"))
        paragraph.extend(block.xpath(_INSERTS) if block.tag == qn("w:tbl") else [block])


class Inserts:
    """unstructured's hook for pictures. It marks the place of a paragraph that has inserts."""

    @classmethod
    def iter_elements(cls, paragraph: Paragraph, opts: Any) -> Iterator[Any]:
        from unstructured.documents.elements import Image

        if paragraph._p.xpath(_INSERTS):
            element: Any = Image("")
            element.paragraph = paragraph
            yield element


def add_inserts(draft: Draft, paragraph: Paragraph, limits: Limits) -> None:
    for insert in paragraph._p.xpath(_INSERTS):
        add_graphics(draft, insert, paragraph.part.rels)
        described: Any = next(insert.iter(qn("wp:docPr")), {})
        for found in insert.iter(qn("a:blip"), "{*}imagedata", qn("w:altChunk")):
            relation = paragraph.part.rels.get(found.get(qn("r:embed")) or found.get(qn("r:id")))
            data = relation.target_part.blob if relation and not relation.is_external else b""
            if found.tag != qn("w:altChunk"):
                add_picture(
                    draft, data, described.get("descr") or described.get("title") or "", crop_of(found.getparent())
                )
            elif data:
                _add_file(draft, data, formats.suffix_of(relation.target_ref), limits)


def _add_file(draft: Draft, data: bytes, suffix: str, limits: Limits) -> None:
    """Programs that export to Word often put their whole HTML in such a file."""
    try:
        document = formats.read(data, suffix if formats.is_document(f"file{suffix}") else ".docx", limits)
    except Unreadable as error:
        draft.notices.append(f"a file that is inserted in it was not read: {error}")
    else:
        draft.pictures |= document.pictures
        draft.notices += document.notices
        draft.block(markup.clean(document.text).strip())
