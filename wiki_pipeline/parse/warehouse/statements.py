"""A SQL script, cut into statements before any is parsed, so that a strange one costs only itself."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_FLAGS = re.DOTALL | re.MULTILINE | re.IGNORECASE
# SQL Server and Oracle end a batch with a line of its own.
_BATCH_END = re.compile(r"^[ \t]*GO(?: +\d+)?[ \t;]*(?:--[^\n]*)?$|^[ \t]?/[ \t]*$", _FLAGS)
# Comments, and commands to the client such as psql's `\connect`. MySQL runs what stands in `/*!...*/`.
_PREAMBLE = re.compile(r"(?:\s+|(?:--|//|#|\\|(?:prompt|rem)\b)[^\n]*|/\*(?!!).*?\*/)*", _FLAGS)
_LINE_COMMENT = re.compile(r"^\s*--+ *(.*\w.*)$", re.MULTILINE)
_VERSIONED = re.compile(r"/\*!\d*(.*?)\*/", re.DOTALL)
_DELIMITER = re.compile(r"delimiter[ \t]+(\S+)", _FLAGS)
_COPY = re.compile(r"copy\b.*\bfrom\s+stdin\b", _FLAGS)
_COPY_END = re.compile(r"^\\\.$|\Z", _FLAGS)
_ROUTINE = re.compile(
    r"(?:create|alter)\s+(?:(?!table\b|view\b)\S+\s+){0,4}?(?:proc|procedure|function|trigger|package|event|task)\b",
    _FLAGS,
)
# These may have a line that looks like the start of another statement.
_NESTING = re.compile(r"(?:with|grant|revoke|explain|show)\b", _FLAGS)
_OPENING = re.compile(
    r"^[ \t]*(?:create\s+[a-z]|(?:alter|drop)\s+(?:table|view)\s|comment\s+on\s|insert\s+into\s|/\*!\d+ create\s)",
    _FLAGS,
)
_PLAIN_STRINGS = r"""'[^']*(?:''[^']*)*'|"[^"]*(?:""[^"]*)*["]"""
_ESCAPED_STRINGS = r"""'{3}(?!').*?'{3}|"{3}.*?"{3}|'(?:[^'\\]+|\\.|'')*+'|"(?:[^"\\]+|\\.|"")*+["]"""


class Statement(NamedTuple):
    line: int
    #: The comment right above it.
    comment: str
    text: str


class _Extent(NamedTuple):
    end: int
    next_start: int
    #: False if its quotes do not pair up as they would in valid SQL.
    sound: bool = True


def split(script: str, dialect: str) -> Iterator[Statement]:
    script = script.replace("\r\n", "\n")
    has_batches = bool(_BATCH_END.search(script))
    escapes = dialect in ("mysql", "snowflake", "bigquery", "databricks")
    delimiter, position, line = ";", 0, 1
    while position < len(script):
        preamble = _PREAMBLE.match(script, position)
        assert preamble
        start = preamble.end()
        line += preamble[0].count("\n")
        if changed := _DELIMITER.match(script, start):
            delimiter, position = changed[1], changed.end()
            continue
        # The statements in a routine's body are not the script's own.
        is_routine = bool(_ROUTINE.match(script, start))
        ending = "" if is_routine and has_batches else delimiter
        nests = is_routine or delimiter != ";" or bool(_NESTING.match(script, start))
        end, position, _ = _extent(script, start, ending, nests, escapes)
        text = script[start:end]
        if _COPY.match(text) and (rows := _COPY_END.search(script, position)):
            position = rows.end()
        if text.startswith("/*!"):
            text = _VERSIONED.sub(r"\1", text)
        nearest = preamble[0].rstrip(" \t").rpartition("\n\n")[2]
        yield Statement(line, " ".join(_LINE_COMMENT.findall(nearest)), text.strip())
        line += script.count("\n", start, position)


def _extent(script: str, start: int, delimiter: str, nests: bool, escapes: bool) -> _Extent:
    """Databases differ on whether a backslash escapes a quote, so the other reading is tried if one fails."""
    likely = _scan(script, start, _pieces(delimiter, escapes), nests)
    if likely.sound:
        return likely
    other = _scan(script, start, _pieces(delimiter, not escapes), nests)
    if other.sound:
        return other
    # A quote was left open, and would swallow the statements after it.
    following = _OPENING.search(script, start + 1, likely.end)
    return _Extent(following.start(), following.start()) if following else likely


def _scan(script: str, start: int, pieces: re.Pattern[str], nests: bool) -> _Extent:
    sound = True
    for piece in pieces.finditer(script, start):
        if piece["end"] is not None:
            return _Extent(piece.start(), piece.end(), sound)
        if piece["opening"] is not None and piece.start() > start and not nests:
            return _Extent(piece.start(), piece.start(), sound)
        if piece["stray"] or (piece["string"] and script[piece.end() : piece.end() + 1].isalnum()):
            sound = False
    return _Extent(len(script), len(script), sound)


@cache
def _pieces(delimiter: str, escapes: bool) -> re.Pattern[str]:
    ends = [_BATCH_END.pattern, *([re.escape(delimiter)] if delimiter else [])]
    pieces = (
        f"(?P<end>{'|'.join(ends)})",
        f"(?P<opening>{_OPENING.pattern})",
        r"--[^\n]*|(?<!\S)(?:#|//) [^\n]*|/\*.*?\*/",
        r"`[^`\n]*`|\[\w[^\]\n]*\]",
        r"(?<![\w$])(?P<tag>\$\w*\$).*?(?P=tag)",
        r"\bq'(?:\[.*?\]|\{.*?\}|\(.*?\)|!.*?!)'|\be'(?:[^'\\]+|\\.|'')*+'",
        f"(?P<string>{_ESCAPED_STRINGS if escapes else _PLAIN_STRINGS})",
        r"""(?P<stray>['"])""",
    )
    return re.compile("|".join(pieces), _FLAGS)
