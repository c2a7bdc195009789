"""Writes anydoc's model of a document as Markdown. Its own writer keeps struck text and drops pictures."""

from collections.abc import Iterable, Iterator
from typing import Any

import anydoc

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.draft import Draft, image, link
from wiki_pipeline.parse.readers.numerals import numeral
from wiki_pipeline.parse.readers.pictures import add_picture
from wiki_pipeline.parse.readers.spreadsheets.grid import add_grid

_FIRST_LABELS = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_LONGEST_BOLD_HEADING = 80


class Writer:
    def __init__(self, data: bytes, kind: Any) -> None:
        try:
            self._document = anydoc.to_document(data, kind)
        except anydoc.EncryptedError:
            raise Unreadable("it is encrypted; save a copy without the password") from None
        except anydoc.ResourceLimitError as error:
            raise Unreadable(f"it is too large or too deeply nested; split it ({error})") from None
        self._kind, self._draft = kind, Draft()
        self._pictures: list[Any] = []  # those met in the block that is being written
        self._has_headings = any(block.kind == "heading" for block in self._document.blocks)

    def write(self) -> Draft:
        self._add([*self._document.blocks, *(block for note in self._document.notes for block in note.blocks)])
        return self._draft

    def words(self, run: Any) -> str:
        return "" if run.style.strike else run.text

    def _add(self, blocks: Iterable[Any], depth: int = 0) -> None:
        draft = self._draft
        for block in blocks:
            if block.kind == "heading":
                draft.heading(block.level, self._inline(block.content))
            elif block.kind == "list":
                self._add_list(block.list, depth)
            elif block.kind == "table":
                self._add_table(block.table)
            elif block.kind == "code_block":
                draft.code(block.text, block.lang)
            elif block.kind == "block_quote":
                self._add(block.blocks)
            elif self._is_bold_heading(block, text := self._text([block])):
                draft.heading(2, text)
            else:
                draft.paragraph(text)
            while self._pictures:
                found = self._pictures.pop(0)
                if found.source.kind == "asset":
                    add_picture(draft, self._document.assets[found.source.asset_id].data, found.alt or "")
                else:
                    draft.block(image(found.alt or "", found.source.url or "embedded:image"))

    def _is_bold_heading(self, block: Any, text: str) -> bool:
        runs = [run for run in block.content or () if run.kind == "text" and run.text.strip()]
        is_short = 0 < len(text) <= _LONGEST_BOLD_HEADING and text[-1] not in ".:。：!"
        return not self._has_headings and is_short and bool(runs) and all(run.style.bold for run in runs)

    def _add_list(self, items: Any, depth: int) -> None:
        for label, item in _labelled(items):
            opening = [block for block in item.blocks[:1] if block.kind == "paragraph"]
            if text := self._text(opening):
                self._draft.item(label + text, depth)
            self._add(item.blocks[len(opening) :], depth + 1)

    def _add_table(self, table: Any) -> None:
        if table.kind == "layout":
            self._add(block for row in table.grid for slot in row if slot.cell for block in slot.cell.blocks)
            return
        rows: list[list[str]] = []
        for slots in table.grid:
            rows.append([self._text(slot.cell.blocks) if slot.cell else "" for slot in slots])
            for at, slot in enumerate(slots):
                if slot.origin_col == at:  # a cell that is merged downwards is repeated in each of its rows
                    rows[-1][at] = rows[slot.origin_row][at]
        if self._kind == "ods":
            add_grid(self._draft, rows)
        else:
            self._draft.table(rows)

    def _text(self, blocks: Iterable[Any]) -> str:
        """The blocks as inline Markdown, a line for each."""
        lines = []
        for block in blocks:
            if block.kind == "list":
                lines += [label + self._text(item.blocks) for label, item in _labelled(block.list)]
            elif block.kind == "table":
                rows = ([self._text(slot.cell.blocks) for slot in row if slot.cell] for row in block.table.grid)
                lines.append("; ".join(" – ".join(filter(None, row)) for row in rows))
            else:
                own = self._inline(block.content or ()) or markup.escape(block.text or "")
                lines.append(own or self._text(block.blocks or ()))
        return "\n".join(filter(None, lines)).strip()

    def _inline(self, runs: Iterable[Any]) -> str:
        parts, plain = [], ""  # a word can be split over runs, and is escaped as one
        for run in runs:
            if run.kind == "link":
                address = "" if run.target.kind == "anchor" else run.target.value
                parts += [markup.escape(plain), link(self._inline(run.content), address)]
                plain = ""
            elif run.kind == "image":
                self._pictures.append(run)
            elif run.kind == "checkbox":
                plain += "☒ " if run.checked else "☐ "
            else:
                plain += self.words(run) if run.kind == "text" else "\n" if run.kind == "line_break" else run.text or ""
        return "".join(parts) + markup.escape(plain)


def _labelled(items: Any) -> Iterator[tuple[str, Any]]:
    """Each item, after its number and a space if it has one."""
    first = _FIRST_LABELS.get(items.marker)
    for number, item in enumerate(items.items, items.start):
        yield markup.escape(f"{item.marker_label or numeral(number, first) + '.'} ") if first else "", item
