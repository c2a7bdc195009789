"""ODT, ODS and ODP, through anydoc. The file is first rewritten so that its plain text says what it shows."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers import symbols
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.readers.office.anydoc_blocks import Writer
from wiki_pipeline.parse.readers.office.opendocument_numbers import write_numbers
from wiki_pipeline.parse.readers.package import opendocument_suffix, xml_part
from wiki_pipeline.parse.readers.pictures import add_picture
from wiki_pipeline.parse.readers.spreadsheets.cell_formats import LOSS
from wiki_pipeline.parse.readers.spreadsheets.sheet import LINK_FORMULA
from wiki_pipeline.parse.structure import timestamp
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

_OFFICE, _TEXT, _TABLE, _STYLE, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "text", "table", "style", "drawing")
)
_FIELD = "{urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0}"
_UNSEEN = (
    f"{_OFFICE}annotation",
    *(_TEXT + name for name in ("page-number", "table-of-content", "tracked-changes", "ruby-text")),
)
_ADDRESS = "{http://www.w3.org/1999/xlink}href"


def read(data: bytes, limits: Limits) -> ParsedDocument:
    archive = zipfile.ZipFile(io.BytesIO(data))
    names, kind = archive.namelist(), (opendocument_suffix(archive) or ".odt")[1:]
    manifest = archive.read("META-INF/manifest.xml") if "META-INF/manifest.xml" in names else b""
    if b":encryption-data" in manifest:
        raise Unreadable("it is encrypted; save a copy without the password")
    content = xml_part(archive, "content.xml")
    common = xml_part(archive, "styles.xml") if "styles.xml" in names else etree.Element("styles")
    styles = _Styles([common, content])
    _lift_margins(common, content)
    etree.strip_elements(content, *_UNSEEN, with_tail=False)
    notices = [*_simplify_sheets(content, styles), *_drop_hidden_slides(content, styles)]
    if kind != "ods" and b"opendocument.chart" in manifest:
        notices.append("its charts were not read")
    _write_fields(content)
    _write_looks(content, styles)
    if kind == "odt":
        write_numbers(content, [common, content])
    _raise_title(content, styles)
    for table in content.findall(f".//{{*}}frame/{_TABLE}table"):
        etree.strip_elements(table.getparent(), "{*}image")  # a slide's table comes with a drawing of itself
    parts = {"content.xml": content, "styles.xml": common}
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(names):
            copy.writestr(name, etree.tostring(parts[name]) if name in parts else archive.read(name))
    meta = xml_part(archive, "meta.xml") if "meta.xml" in names else etree.Element("meta")
    draft = Writer(rewritten.getvalue(), kind).write()
    _add_drawings(draft, content, archive)
    first_slide = re.match(r"## (.*)", draft.markdown()) if kind == "odp" else None
    return draft.document(
        titled_by_heading=kind == "odt",
        fallback_title=first_slide[1] if first_slide else meta.findtext(".//{*}title"),
        author=meta.findtext(".//{*}initial-creator") or meta.findtext(".//{*}creator"),
        modified_at=timestamp(meta.findtext(".//{*}date")),
        notices=tuple(notices),
    )


class _Styles:
    def __init__(self, parts: list[Any]) -> None:
        self._named = {style.get(f"{_STYLE}name"): style for part in parts for style in part.iter(f"{_STYLE}style")}
        self._looks: dict[str | None, dict[str, str]] = {None: {}}

    def look(self, name: str | None) -> dict[str, str]:
        """A style's properties with those that it inherits. The names of its ancestors are keys too."""
        if name not in self._looks:
            self._looks[name] = {}  # styles can be based on each other in a circle
            style = self._named.get(name, etree.Element("style"))
            own = {key.rpartition("}")[2]: value for group in style for key, value in group.items()}
            self._looks[name] = self.look(style.get(f"{_STYLE}parent-style-name")) | own | {str(name): ""}
        return self._looks[name]


def _lift_margins(common: Any, content: Any) -> None:
    """A text's page headers and footers follow it, each once."""
    margins = common.iter(f"{_STYLE}header", f"{_STYLE}footer", f"{_STYLE}header-first", f"{_STYLE}footer-first")
    shown = (margin for margin in margins if margin.get(f"{_STYLE}display") != "false")
    blocks = {"".join(block.itertext()): block for margin in shown for block in margin}
    for body in content.iterfind(f"*/{_OFFICE}text"):
        body.extend(block for words, block in blocks.items() if re.search(r"[^\W\d]", words))


def _simplify_sheets(content: Any, styles: _Styles) -> list[str]:
    """As in other workbooks: hidden sheets go, dates become ISO, a loss has its sign and a link its address."""
    notices = []
    for sheet in content.findall(f"*/{_OFFICE}spreadsheet/{_TABLE}table"):
        if styles.look(sheet.get(f"{_TABLE}style-name")).get("display") == "false":
            notices.append(f'the hidden sheet "{sheet.get(f"{_TABLE}name")}" was not read')
            sheet.getparent().remove(sheet)
    for cell in content.iter(f"{_TABLE}table-cell"):
        if date := cell.get(f"{_OFFICE}date-value"):
            cell[:] = [etree.Element(f"{_TEXT}p")]
            cell[0].text = date.removesuffix("T00:00:00").replace("T", " ")
        elif (words := cell.find(f"{_TEXT}p")) is not None and words.text and not len(words):
            if cell.get(f"{_OFFICE}value", "").startswith("-") and re.search("[1-9]", words.text):
                words.text = words.text if LOSS.search(words.text) else f"-{words.text}"
            elif formula := LINK_FORMULA.match(cell.get(f"{_TABLE}formula", "").removeprefix("of:")):
                etree.SubElement(words, f"{_TEXT}a", {_ADDRESS: formula[1]}).text, words.text = words.text, None
        if cell.find(f"{_TEXT}p") is not None:  # or anydoc would fill a struck cell from its value
            for name in [name for name in cell.attrib if name.startswith(_OFFICE)]:
                del cell.attrib[name]
    return notices


def _drop_hidden_slides(content: Any, styles: _Styles) -> Iterator[str]:
    for number, slide in enumerate(content.findall(f"*/{_OFFICE}presentation/{_DRAW}page"), 1):
        if styles.look(slide.get(f"{_DRAW}style-name")).get("visibility") == "hidden":
            slide.getparent().remove(slide)
            yield f"the hidden slide {number} was not read"


def _write_fields(content: Any) -> None:
    """A form's ticks and choices become text, and the prompts of its empty fields go."""
    for field in list(content.iter("{*}fieldmark", "{*}content-control")):
        own = {key.rpartition("}")[2]: value for key, value in field.items()}
        stated = [(one.get(f"{_FIELD}name"), one.get(f"{_FIELD}value")) for one in field.iter(f"{_FIELD}param")]
        entries = {str(at): value for at, value in enumerate(value for name, value in stated if "ListEntry" in name)}
        if own.get("type", "").endswith("CHECKBOX"):
            text = "☒" if ("Checkbox_Checked", "true") in stated else "☐"
        elif entries or own.get("showing-place-holder") == "true":
            text = entries.get(dict(stated).get("Dropdown_Selected", "0"), "")
        else:
            continue
        field.clear(keep_tail=True)
        field.tag, field.text = f"{_TEXT}span", text


def _add_drawings(draft: Draft, content: Any, archive: zipfile.ZipFile) -> None:
    """The text boxes and pictures that lie over a workbook's sheets follow them, since anydoc passes them over."""
    for sheet in content.findall(f"*/{_OFFICE}spreadsheet/{_TABLE}table"):
        boxes = (*sheet.iterfind(f".//{{*}}text-box/{_TEXT}p"), *sheet.iterfind(f".//{{*}}custom-shape/{_TEXT}p"))
        remarks = list(filter(None, ("".join(words.itertext()).strip() for words in boxes)))
        paths = (found.get(_ADDRESS, "") for found in sheet.iterfind(".//{*}frame/{*}image[1]"))
        pictures = [archive.read(path) for path in paths if path.startswith("Pictures/") and path in archive.namelist()]
        if remarks or pictures:
            draft.heading(2, markup.escape(sheet.get(f"{_TABLE}name", "")))
        for remark in remarks:
            draft.paragraph(markup.escape(remark))
        for picture in pictures:
            add_picture(draft, picture, "")


def _write_looks(content: Any, styles: _Styles) -> None:
    for element in content.iter(f"{_TEXT}span", f"{_TEXT}p", f"{_TEXT}h"):
        look = styles.look(element.get(f"{_TEXT}style-name"))
        if element.getparent().tag == f"{_TABLE}table-cell":
            look = styles.look(element.getparent().get(f"{_TABLE}style-name")) | look
        change = _change(look)
        for part in element.iter():
            part.text = part.text and change(part.text)
            part.tail = part.tail and (part.tail if part is element else change(part.tail))


def _change(look: dict[str, str]) -> Callable[[str], str]:
    height = look.get("text-position", "0").partition(" ")[0]
    is_struck = look.get("text-line-through-style", look.get("text-line-through-type", "none")) != "none"
    if is_struck or look.get("display") == "none":
        return lambda text: ""
    if height.startswith(("sub", "-")):
        return lowered
    if height.strip("0.%"):
        return raised
    font = look.get("font-name", "").rstrip("1")  # LibreOffice numbers a font that it declares twice
    return lambda text: symbols.as_shown(text, font, private_only=True)


def _raise_title(content: Any, styles: _Styles) -> None:
    """A paragraph in the style Title becomes the heading over all others."""
    paragraphs = content.iterfind(f"*/{_OFFICE}text/{_TEXT}p")
    title = next((one for one in paragraphs if "Title" in styles.look(one.get(f"{_TEXT}style-name"))), None)
    if title is not None:
        for heading in content.iter(f"{_TEXT}h"):
            heading.set(f"{_TEXT}outline-level", str(int(heading.get(f"{_TEXT}outline-level", "1")) + 1))
        title.tag = f"{_TEXT}h"
        title.set(f"{_TEXT}outline-level", "1")
