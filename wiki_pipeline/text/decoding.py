"""Turning users' files into text."""

import json
import re
from typing import Any

from wiki_pipeline.errors import Unreadable, WikiError

# With every known encoding to choose from, a short Chinese file is often taken for Korean.
_ENCODINGS = (
    "ascii",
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
# chardet scores a right guess above 0.06, and under 0.02 when it has only found a code page that takes any byte.
_LEAST_CONFIDENCE = 0.02
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, with `\\n` for line ends and no byte order mark."""
    encoding = "utf-8" if _is_plain_utf8(data) else _guess(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(f"it is not text, or not valid {encoding} at byte {error.start}; save it as UTF-8") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _is_plain_utf8(data: bytes) -> bool:
    """As most files are. They need not wait for chardet to load its models."""
    return not _CONTROL.search(data) and data.decode(errors="ignore").encode() == data


def _guess(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    # chardet names none for text that begins as a binary format does, such as "BMW" for a bitmap.
    encoding = found["encoding"] or "utf-8"
    if (found["confidence"] < _LEAST_CONFIDENCE and not data.isascii()) or _is_damaged_utf8(data, encoding):
        raise Unreadable("it has a stray byte or mixes encodings; save it as UTF-8")
    return encoding


def _is_damaged_utf8(data: bytes, guess: str) -> bool:
    """A code page takes any byte, so one stray byte would turn every é of a UTF-8 file into Ã©."""
    if not guess.lower().startswith(("cp125", "windows-125")):
        return False
    valid = data.decode(errors="ignore")
    return len(valid) - len(valid.encode("ascii", "ignore")) >= len(data) - len(valid.encode()) > 0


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
