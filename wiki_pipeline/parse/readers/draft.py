"""Collects the Markdown that a reader makes of a file."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from wiki_pipeline import markup
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.text.scripts import HAN

_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►✓\uf0a7\uf0b7\uf0d8\uf0fc]\s*|[-*–]\s+")
_NUMBER = re.compile(rf"[(（]?(\d{{1,3}})(?:[.)]\s+|[、）．]\s*|\.(?=[{HAN}]))")
_MARKER = re.compile(r"(\d{1,9})([.)]) ")
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code\b|cmtt|sftt|nimbusmon", re.I)


class Draft:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._page_starts: list[int] = []
        #: For each open level of a list: its depth in the file, and its last marker.
        self._levels: list[tuple[int, str]] = []
        self._ocr_spans: list[tuple[int, int, float]] = []
        self.pictures: dict[str, bytes] = {}
        self.seen_pictures: set[object] = set()
        self.notices: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._parts)

    def page(self, number: int) -> None:
        """What follows lies on this page."""
        self._page_starts += [self._length] * (number - len(self._page_starts))

    def block(self, markdown: str) -> None:
        if markdown.strip():
            self._levels.clear()
            self._append(markdown, "\n\n")

    def heading(self, level: int, markdown: str) -> None:
        if words := " ".join(markdown.split()):
            self.block(f"{'#' * min(level, 6)} {words}")

    def paragraph(self, markdown: str) -> None:
        """A paragraph, or an item where the author typed its bullet or number."""
        if list_marker(markdown):
            self.item(markdown)
        else:
            self.block(markup.as_paragraph(markdown))

    def code(self, code: str, language: str | None = None) -> None:
        """Code that follows a numbered step belongs to it."""
        if not code.strip():
            return
        if self._levels and self._levels[-1][1] != "- ":
            indent = " " * sum(len(marker) for _, marker in self._levels)
            self._append(markup.prefixed(markup.fence(code, language), indent, indent), "\n\n")
        else:
            self.block(markup.fence(code, language))

    def item(self, markdown: str, depth: int = 0) -> None:
        """An item, ordered if its text starts with a number. Labels that Markdown lacks, like "4.2", stay text."""
        markdown, is_open, last = markdown.strip(), bool(self._levels), ""
        while self._levels and self._levels[-1][0] >= depth:
            last = self._levels.pop()[1]
        label = _NUMBER.match(markdown) or _BULLET.match(markdown)
        number = int(label[1]) if label and label.re is _NUMBER else 0
        marker = numbered_after(last, f"{number}. ") if number else "- "
        indent = " " * sum(len(above) for _, above in self._levels)
        text = markup.as_paragraph(markdown[label.end() if label else 0 :])
        self._levels.append((depth, marker))
        is_tight = is_open and (number <= 1 or last[:1].isdigit()) and not self._parts[-1].endswith("```")
        self._append(markup.prefixed(text, indent + marker, indent + " " * len(marker)), "\n" if is_tight else "\n\n")

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        self.block(table(rows))

    def picture(self, name: str, data: bytes, description: str) -> None:
        """`name` is the hash of the data with a suffix, so the text changes when the picture does."""
        self.pictures[name] = data
        self.block(image(description, f"embedded:{name}"))

    @contextmanager
    def read_by_ocr(self, confidence: float) -> Iterator[None]:
        """Marks what is added meanwhile: in its chunks, and with a line under it."""
        start = self._length
        yield
        if self._length > start:
            page = f"page {len(self._page_starts)}, " if self._page_starts else ""
            self.block(f"[Read by OCR: {page}confidence {int(100 * confidence)}%]")
            self._ocr_spans.append((start, self._length, round(confidence, 3)))

    def markdown(self) -> str:
        return "".join(self._parts) + "\n" if self._parts else ""

    def document(self, **fields: Any) -> ParsedDocument:
        fields |= {"pictures": self.pictures, "notices": (*fields.get("notices", ()), *dict.fromkeys(self.notices))}
        return from_markdown(self.markdown(), page_starts=self._page_starts, ocr_spans=self._ocr_spans, **fields)

    def _append(self, markdown: str, gap: str) -> None:
        self._parts.append(gap + markdown if self._parts else markdown)
        self._length += len(self._parts[-1])


def numbered_after(last: str, item: str) -> str:
    """Markdown counts on from a list's first number. Where numbers jump, the other sign starts a new list."""
    before, own = _MARKER.match(last), _MARKER.match(item)
    if not before or not own:
        return item
    sign = before[2] if int(own[1]) == int(before[1]) + 1 else ".)"[before[2] == "."]
    return own[1] + sign + item[own.end(2) :]


def list_marker(text: str) -> bool:
    return bool(_BULLET.match(text) or _NUMBER.match(text))


def is_monospaced(font: str) -> bool:
    return bool(_MONOSPACED.search(font))


def link(markdown: str, address: str) -> str:
    if not markdown.strip() or not address or address.lower().startswith(("javascript:", "data:")):
        return markdown
    label = markdown if markdown.count("[") == markdown.count("]") else re.sub(r"(?<!\\)[][]", r"\\\g<0>", markdown)
    return f"[{label}]({re.sub(r'[ ()<>|]', lambda match: quote(match[0]), address)})"


def is_address(label: str, address: str) -> bool:
    """Whether a link's words already say where it leads."""
    return re.sub(r"^(?:https?://|mailto:)", "", address).strip("/") in label


def image(description: str, address: str) -> str:
    words = " ".join(re.sub(r"[][]", "", description).split())
    return "!" + link(markup.escape(words) or "image", address)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Rows of inline Markdown under the first as their header. A lone cell above them is a caption."""
    rows = [row for row in rows if any(row)]
    if len(rows) > 2 and sum(map(bool, rows[0])) == 1 and rows[0][0] and all(rows[1]) and len(rows[1]) > 1:
        return f"{markup.as_paragraph(rows[0][0])}\n\n{markup.table(rows[1], rows[2:])}"
    return markup.table(rows[0], rows[1:]) if rows else ""


def html_rows(table_html: str) -> list[list[str]]:
    """The texts of an HTML table's cells, with a cell that spans rows repeated in each."""
    tables = [block for block in markup.blocks(table_html) if block.kind == "table"]
    rows = (row for found in tables for row in (found.header, *found.rows))
    return [[html.unescape(re.sub(r"<br */?>", "\n", cell.text)) for cell in row] for row in rows]


def add_table_element(draft: Draft, element: Any) -> None:
    """Adds one of unstructured's tables."""
    if rows := html_rows(element.metadata.text_as_html or ""):
        draft.table([[markup.escape(cell) for cell in row] for row in rows])
    else:
        draft.paragraph(markup.escape(element.text))
