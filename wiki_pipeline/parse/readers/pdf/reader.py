"""PDF: each page's text and pictures. A page that is only a picture of text is read by OCR."""

import io
import re
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException
from PIL import Image

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.hashing import hash_bytes
from wiki_pipeline.parse import tools
from wiki_pipeline.parse.readers import ocr, pictures
from wiki_pipeline.parse.readers.pdf import typeset
from wiki_pipeline.parse.readers.pdf.page_lines import lines_of
from wiki_pipeline.parse.readers.pdf.reading_order import Line
from wiki_pipeline.parse.structure import timestamp
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

_DOTS_PER_INCH = 200
_MOST_DOTS = 4000  # along a page
_SMALLEST_PICTURE = 60  # points
#: A scan may have this much real text besides what is stamped in its margins.
_LONGEST_STAMP = 80
_WHOLE = 0.8  # of a page


def read(data: bytes, limits: Limits) -> ParsedDocument:
    pages: list[typeset.Page] = []
    unread: list[str] = []
    seen: set[object] = set()
    try:
        with pdfplumber.open(io.BytesIO(data)) as pdf:
            for page in pdf.pages:
                lines = lines_of(page)
                is_scan = _is_scan(page, lines)
                scan = ocr.scan(_printed(page)) if is_scan and tools.has_ocr() else None
                if scan and scan.letters > 2 * len(_readable(lines)):
                    is_whole = _covered(page, page.images) > _WHOLE or not lines
                    shown = {} if is_whole else _pictures(page, seen, backgrounds=False)
                    pages.append(typeset.Page(scan.lines, shown, confidence=scan.confidence))
                else:
                    pages.append(typeset.Page(lines, _pictures(page, seen, backgrounds=is_scan)))
                    unread += [str(page.page_number)] if is_scan and not scan else []
                page.close()  # frees its characters
            metadata = {key: value.strip() for key, value in pdf.metadata.items() if isinstance(value, str)}
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise Unreadable(f"it is a damaged or cut-short PDF ({error})") from None
    if not pages:
        raise Unreadable("it is a damaged or cut-short PDF (it has no pages)")
    if not any(_readable(page.lines) for page in pages):
        if unread:
            raise Unreadable(f"it has no text that can be copied, as is usual for a scanned PDF; {tools.ADD_OCR}")
        raise Unreadable("it has no text")
    return typeset.write(pages).document(
        fallback_title=_title(metadata.get("Title", "")),
        author=None
        if metadata.get("Author", "").lower().strip("()") in ("anonymous", "unknown")
        else metadata.get("Author"),
        modified_at=_date(metadata.get("ModDate") or metadata.get("CreationDate", "")),
        notices=(f"page {', '.join(unread)} may be scanned, and was not read; {tools.ADD_OCR}",) if unread else (),
    )


def _readable(lines: list[Line]) -> str:
    """A page's text, unless its fonts name hardly any characters."""
    text = typeset.text_of(lines).strip()
    named = typeset.UNMAPPED.sub("", text)
    return named if len(named) >= len(text) / 5 else ""


def _is_scan(page: Any, lines: list[Line]) -> bool:
    """Also a page whose letters are drawn as outlines, or come from fonts that name no characters."""
    if _readable(lines):
        body = _readable([line for line in lines if not line.at_edge])
        return len(body) <= _LONGEST_STAMP and _covered(page, page.images) > (_WHOLE if body else 0.5)
    return bool(lines or page.images or len(page.curves) > 20)


def _covered(page: Any, images: list[dict[str, Any]]) -> float:
    """Their share of the page. Some scanners cut a page into strips."""
    return float(sum(found["width"] * found["height"] for found in images) / (page.width * page.height))


def _printed(page: Any) -> Image.Image:
    resolution = min(_DOTS_PER_INCH, 72 * _MOST_DOTS / max(page.width, page.height))
    printed: Image.Image = page.to_image(resolution=resolution, antialias=True, force_mediabox=True).original
    return printed


def _pictures(page: Any, seen: set[object], *, backgrounds: bool) -> dict[str, bytes]:
    """They are cut from the printed page, so what was drawn over one, to label or to hide, stays on it."""
    printed, cut = None, {}
    for found in page.images:
        left, top, right, bottom = page.bbox
        box = max(found["x0"], left), max(found["top"], top), min(found["x1"], right), min(found["bottom"], bottom)
        is_small = min(box[2] - box[0], box[3] - box[1]) < _SMALLEST_PICTURE
        identity = found["stream"].objid or object()
        if is_small or identity in seen or (_covered(page, [found]) > _WHOLE and not backgrounds):
            continue
        seen.add(identity)
        try:
            printed = printed or _printed(page)
        except (MalformedPDFException, RuntimeError):  # PDFium refuses some files whose text pdfminer reads
            return {}
        x0, y0, x1, y1 = (
            round((at - edge) * printed.width / page.width) for at, edge in zip(box, (left, top) * 2, strict=True)
        )
        data, suffix = pictures.encoded(printed.crop((x0, y0, x1, y1)))
        cut[f"{hash_bytes(data)}.{suffix}"] = data
    return cut


def _title(stated: str) -> str | None:
    return None if re.search(r"\.\w{2,4}$|^microsoft |^\(?(?:untitled|anonymous)", stated, re.I) else stated


def _date(stated: str) -> str | None:
    found = re.match(r"(?:D:)?(\d{8})(\d{6})?(?:([+-]\d\d)'?(\d\d))?", stated)
    return timestamp(f"{found[1]}T{found[2] or '000000'}{found[3] or ''}{found[4] or ''}") if found else None
