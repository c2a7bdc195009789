"""Turning users' files into text."""

import json
from typing import Any

from wiki_pipeline.errors import Unreadable, WikiError

# With every known encoding to choose from, a short Chinese file is often taken for Korean.
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "gb18030",
    "big5",
    "cp932",
    "cp1251",
    "cp1252",
)


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, with `\\n` for line ends and no byte order mark."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise Unreadable("it is not text in any known encoding")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(f"it is not valid {encoding} at byte {error.start}; save it again as UTF-8") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def json_lines(data: bytes, name: str) -> list[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, each with its line number and with its keys in lower case."""
    rows = []
    for number, line in enumerate(decode(data).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise WikiError(f"{name}, line {number}: not valid JSON ({error}).") from None
        if not isinstance(row, dict):
            raise WikiError(f"{name}, line {number}: expected one JSON object on each line.")
        rows.append((number, {key.strip().lower(): value for key, value in row.items()}))
    return rows
