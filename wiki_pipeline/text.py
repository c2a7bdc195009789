"""Turning users' files into text."""

import json
from typing import Any

from wiki_pipeline.errors import Unreadable, WikiError


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, with `\\n` for line ends and no byte order mark."""
    from charset_normalizer import from_bytes

    match = from_bytes(data).best()
    if match is None:
        raise Unreadable("it is not text in any known encoding")
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
