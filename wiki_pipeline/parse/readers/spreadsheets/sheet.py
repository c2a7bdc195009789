"""The cells of one sheet, whichever kind of workbook they come from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.parse.readers.draft import link

#: Its address, and its label where that is plain text.
LINK_FORMULA = re.compile(r'=?\s*HYPERLINK\(\s*"([^"#][^"]*)"\s*(?:\)|[,;]\s*(?:"([^"]*)"\s*\))?)', re.I)


class Area(NamedTuple):
    rows: range
    columns: range


class Sheet:
    def __init__(self) -> None:
        self._rows: dict[int, dict[int, str]] = {}
        self.uncalculated = 0  # formulas that were saved without a value
        self.remarks: list[str] = []  # in text boxes
        self.pictures: list[tuple[bytes, str, tuple[float, ...]]] = []  # each with its description and its crop

    def put(self, row: int, column: int, text: str) -> None:
        if text := text.strip():
            self._rows.setdefault(row, {})[column] = markup.escape(text)

    def link(self, area: Area, address: str) -> None:
        for row in self._filled(area.rows):
            for column, label in row.items():
                if column in area.columns and markup.escape(address) not in (label, f"{label}/", f"mailto:{label}"):
                    row[column] = link(label, address)

    def merge(self, area: Area) -> None:
        """A cell that is merged downwards is repeated in each of its rows."""
        if text := self._rows.get(area.rows.start, {}).get(area.columns.start):
            for row in self._filled(area.rows):
                row[area.columns.start] = text

    def rows(self) -> Iterator[list[str]]:
        """Inline Markdown, with one empty row for each gap."""
        for number, row in sorted(self._rows.items()):
            if number - 1 not in self._rows:
                yield []
            yield [row.get(column, "") for column in range(max(row) + 1)]

    def _filled(self, numbers: range) -> list[dict[int, str]]:
        # An area can span a million empty rows.
        if len(numbers) > len(self._rows):
            return [row for number, row in self._rows.items() if number in numbers]
        return [self._rows[number] for number in numbers if number in self._rows]
