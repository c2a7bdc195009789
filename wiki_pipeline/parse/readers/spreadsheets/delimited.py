"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.readers.spreadsheets.grid import add_grid
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 200


def read(data: bytes, limits: Limits) -> ParsedDocument:
    draft = Draft()
    add_grid(draft, (list(map(markup.escape, row)) for _, row in numbered_rows(decode(data))))
    return draft.document()


def numbered_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 2))
    if fenced := re.fullmatch(r"(\s*+)```\w*+(\n.*\n)```\s*+", text, re.S):  # as copied from a chat
        text = fenced[1] + fenced[2]
    hint = re.match(r'"?sep=([^"\n])"?\n', text, re.I)  # Excel's
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    # An extra line is swallowed only by a quote that is never closed.
    lines = io.StringIO(text[hint.end() - 1 if hint else 0 :] + "\n\0")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for row in reader:
        if row and row[-1].endswith("\n\0"):
            raise Unreadable(f"the quotation mark that opens a cell on line {line} is never closed")
        if row != ["\0"]:
            yield line, [cell.strip() for cell in row]
        line = reader.line_num + 1


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many rows agree on a width, and that width. csv.Sniffer is misled by title rows."""
    rows = csv.reader(io.StringIO(text[:200_000]), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, separator == ","))
