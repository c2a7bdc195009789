"""Readers of what a warehouse exports. Each is chosen by content, and imported only when needed."""

import json
import re
from itertools import islice
from typing import Any

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.text.decoding import decode

_HEADER_BYTES = 8192
#: The header may stand under titles and remarks.
_HEADER_ROWS = 10
_TELLING_HEADER = re.compile(rb"column.name|field_path|query|sql|statement", re.IGNORECASE)


def read(data: bytes, suffix: str) -> ParsedDocument | None:
    """The document, or None when the file is not about a warehouse."""
    reader = _READERS.get(suffix)
    return reader(data) if reader else None


def _delimited(data: bytes) -> ParsedDocument | None:
    # Without its zero bytes, a header in UTF-16 reads as ASCII.
    if not _TELLING_HEADER.search(data[:_HEADER_BYTES].replace(b"\0", b"")):
        return None
    from wiki_pipeline.parse.readers.spreadsheets.delimited import numbered_rows
    from wiki_pipeline.parse.warehouse import columns, history

    rows = ((number, row) for number, row in numbered_rows(decode(data)) if any(row))
    widest = 0
    for _, row in islice(rows, _HEADER_ROWS):
        header = [columns.header_key(name) for name in row]
        # A title has fewer cells than the header. Under a row as full, these words are another table's data.
        if (width := sum(map(bool, row))) > widest:
            widest = width
            if columns.is_header(header):
                return columns.read(header, (cells for _, cells in rows))
            if history.is_header(header):
                return history.read([(number, dict(zip(header, cells, strict=False))) for number, cells in rows])
    return None


def _json(data: bytes) -> ParsedDocument | None:
    from wiki_pipeline.parse.warehouse import columns, dbt, history

    text = decode(data)
    # jq prints one object after another, each over several lines.
    whole = _json_value("[" + text.replace("\n}\n{\n", "},{") + "]" if "\n}\n{\n" in text else text)
    if isinstance(whole, dict) and (artefact := dbt.read(whole)):
        return artefact
    if whole is None and '"dbt_schema_version"' in text[:_HEADER_BYTES]:
        raise Unreadable("it is a dbt artefact, but not valid JSON: it may have been cut short")
    if whole is None:
        lines = enumerate(text.split("\n"), 1)
        values = [(number, _json_value(line.rstrip(", \t"))) for number, line in lines if line.strip()]
    else:
        values = list(enumerate(whole if isinstance(whole, list) else [whole], 1))
    records = [
        (number, {columns.header_key(key): field for key, field in value.items()} if isinstance(value, dict) else {})
        for number, value in values
    ]
    header = list(dict.fromkeys(key for _, record in records for key in record))
    rows = ([str(record.get(key) or "") for key in header] for _, record in records)
    return (columns.read(header, rows) if columns.is_header(header) else None) or history.read(records)


def _json_value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _script(data: bytes) -> ParsedDocument | None:
    from wiki_pipeline.parse.warehouse import ddl

    return ddl.read(decode(data))


_READERS = {
    **dict.fromkeys((".csv", ".tsv"), _delimited),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    **dict.fromkeys((".sql", ".ddl"), _script),
}
