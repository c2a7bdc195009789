"""PDF: headings from the size and weight of type, paragraphs from spacing, and no running heads."""

import io
import re
from collections import Counter
from itertools import pairwise
from statistics import median
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import PdfminerException

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.draft import Draft, list_marker
from wiki_pipeline.parse.readers.pdf_layout import Line
from wiki_pipeline.parse.readers.pdf_page import lines_of
from wiki_pipeline.parse.structure import timestamp
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.scripts import WRAPS_ANYWHERE
from wiki_pipeline.settings.limits import Limits

_LONGEST_HEADING = 150
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page |第 ?)?#(?: ?页)?(?: ?(?:of|/) ?#)?[-– ]*", re.I)
_SECTION_NUMBER = re.compile(r"\d+((?:\.\d+)*)\.?\s")
_UNSPACED = re.compile(f"[{WRAPS_ANYWHERE}]")
_UNMAPPED = re.compile(r"\(cid:\d+\)")


def read(data: bytes, limits: Limits) -> ParsedDocument:
    pages: list[list[Line]] = []
    pictures = []
    try:
        with pdfplumber.open(io.BytesIO(data)) as pdf:
            for page in pdf.pages:
                pages.append(lines_of(page))
                pictures.append(sum(min(found["width"], found["height"]) > 100 for found in page.images))
                page.close()  # frees its characters
            metadata = {key: value.strip() for key, value in pdf.metadata.items() if isinstance(value, str)}
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("it is encrypted; save a copy without the password") from None
        raise Unreadable(f"it is a damaged or cut-short PDF ({error})") from None
    if not pages:
        raise Unreadable("it is a damaged or cut-short PDF (it has no pages)")
    everything = "\n".join(line.text + "".join(map(" ".join, line.rows)) for lines in pages for line in lines)
    if not everything.strip():
        raise Unreadable("it has no text, as is usual for a scanned PDF; run OCR on it first")
    if len(_UNMAPPED.sub("", everything)) < len(everything) / 5:
        raise Unreadable("it has no text that can be read, because its fonts name no characters; run OCR on it")

    writer = _Writer([_paragraphs(lines) for lines in _without_running_heads(pages)], everything)
    scans = [str(number) for number, lines in enumerate(pages, 1) if not lines and pictures[number - 1]]
    return writer.write(pictures).document(
        fallback_title=_title(metadata.get("Title", "")),
        author=None
        if metadata.get("Author", "").lower().strip("()") in ("anonymous", "unknown")
        else metadata.get("Author"),
        modified_at=_date(metadata.get("ModDate") or metadata.get("CreationDate", "")),
        notices=(f"no text on page {', '.join(scans)}, which may be scanned",) if scans else (),
    )


def _title(stated: str) -> str | None:
    return None if re.search(r"\.\w{2,4}$|^microsoft |^\(?(?:untitled|anonymous)", stated, re.I) else stated


def _date(stated: str) -> str | None:
    found = re.match(r"(?:D:)?(\d{8})(\d{6})?(?:([+-]\d\d)'?(\d\d))?", stated)
    return timestamp(f"{found[1]}T{found[2] or '000000'}{found[3] or ''}{found[4] or ''}") if found else None


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drops page numbers, and keeps only the first of the lines that recur at a page's edge."""

    def key(line: Line) -> tuple[str, int] | None:
        return (re.sub(r"\d+", "#", line.text), round(line.top / 5)) if line.at_edge and not line.rows else None

    keyed = [[(key(line), line) for line in lines] for lines in pages]
    counts = Counter(found for lines in keyed for found, _ in lines)
    seen: set[Any] = set()
    kept: list[list[Line]] = []
    for lines in keyed:
        kept.append([])
        for found, line in lines:
            if not found or not (
                _PAGE_NUMBER.fullmatch(found[0]) or (found in seen and counts[found] > len(pages) / 3)
            ):
                kept[-1].append(line)
            seen.add(found)
    return kept


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    gaps = [below.top - above.bottom for above, below in pairwise(lines) if _runs_on(above, below)]
    usual = median(gaps) if gaps else 0
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues(groups[-1], line, usual):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _runs_on(above: Line, below: Line) -> bool:
    """Whether the first word below would not have fitted on the line above."""
    first = below.words[0]
    needed = below.size if _UNSPACED.match(first.text) else first.right - first.left
    return above.right + needed + 2 * above.size > above.margin


def _continues(group: list[Line], line: Line, usual_gap: float) -> bool:
    above = group[-1]
    gap = line.top - above.bottom
    if above.rows or line.rows or above.monospaced != line.monospaced:
        return False
    if line.monospaced:
        return 0 <= gap + line.size < 4 * line.size
    if abs(above.size - line.size) > 0.5 or above.bold != line.bold or list_marker(line.text):
        return False
    is_unfinished = above.text[-1] not in ".!?:。！？：" and line.text[0].islower()
    if gap < -2 * line.size:  # the top of the next column
        return is_unfinished
    if gap > min(usual_gap, 1.2 * line.size) + 0.4 * line.size:
        return False
    is_indented = line.left - above.left > 0.8 * line.size and len(group) > 1
    is_title = line.size > 13 and not _SECTION_NUMBER.match(line.text)
    return is_unfinished or is_title or (_runs_on(above, line) and not is_indented)


class _Writer:
    def __init__(self, pages: list[list[list[Line]]], everything: str) -> None:
        self.pages = pages
        self.words = set(re.findall(r"[\w-]+", everything.lower()))
        broken = re.findall(r"(\w+)-\n(\w+)", everything.lower())
        self.hyphenates = sum(head + tail in self.words for head, tail in broken) > len(broken) / 5
        groups = [group for page in pages for group in page]
        sizes: Counter[float] = Counter()
        for line in (line for group in groups for line in group):
            sizes[line.size] += len(line.text) if not (line.rows or line.monospaced) else 0
        self.body_size = max(sizes, key=sizes.__getitem__, default=0)
        self.typewritten = not sizes.total()
        self.ranks = sorted({self._rank(group) for group in groups if self._is_heading(group)})

    def write(self, pictures: list[int]) -> Draft:
        draft = Draft()
        table: list[list[str]] = []
        for number, groups in enumerate(self.pages, 1):
            for position, group in enumerate(groups):
                rows = [[markup.escape(self._unwrapped(cell.split("\n"))) for cell in row] for row in group[0].rows]
                if table and rows and not position and len(rows[0]) == len(table[0]):  # it goes on overleaf
                    table += rows[1:] if rows[0] == table[0] else rows
                    continue
                draft.table(table)
                draft.page(number)
                table = rows
                if not rows:
                    self._add(draft, group)
            if pictures[number - 1] and groups and not table:
                draft.block(f"![Picture on page {number}](embedded:page-{number})")
        draft.table(table)
        return draft

    def _add(self, draft: Draft, group: list[Line]) -> None:
        first = group[0]
        text = markup.escape(self._unwrapped([line.text for line in group]))
        if first.monospaced:
            left, width = min(line.left for line in group), 0.6 * first.size or 1
            code = "\n".join(" " * round((line.left - left) / width) + line.text for line in group)
            (draft.block if self.typewritten else draft.code)(_UNMAPPED.sub("", code))
        elif self._is_heading(group):
            draft.heading(self.ranks.index(self._rank(group)) + 1, text)
        elif list_marker(text):
            draft.item(text, round(first.left / 9))
        else:
            draft.paragraph(text)

    def _is_heading(self, group: list[Line]) -> bool:
        first, text = group[0], " ".join(line.text for line in group)
        if first.rows or first.monospaced or len(group) > 3 or len(text) > _LONGEST_HEADING:
            return False
        if (
            not re.search(r"[^\W\d]{2}", text)
            or text[-1] in ".,;:。，；："
            or (list_marker(text) and not text[0].isdigit())
        ):
            return False
        return first.size > 1.12 * self.body_size or (
            first.bold and first.size >= self.body_size - 0.5 and len(text) < 90
        )

    def _rank(self, group: list[Line]) -> tuple[float, int]:
        numbered = _SECTION_NUMBER.match(group[0].text)
        return -group[0].size, numbered[1].count(".") if numbered else 0

    def _unwrapped(self, lines: list[str]) -> str:
        """One line. A hyphen at a line's end goes if the document's other words suggest so."""
        parts: list[str] = []
        for line in filter(None, (_UNMAPPED.sub("", re.sub(r"^\(cid:\d+\) ", "• ", line)) for line in lines)):
            head, tail = re.search(r"(\w+)-$", parts[-1][-40:]) if parts else None, re.match(r"\w+", line)
            if head and tail:
                is_compound = f"{head[1]}-{tail[0]}".lower() in self.words or not line[0].islower()
                if not is_compound and (self.hyphenates or (head[1] + tail[0]).lower() in self.words):
                    parts[-1] = parts[-1][:-1]
            elif parts and not (_UNSPACED.match(parts[-1][-1]) and _UNSPACED.match(line)):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)
