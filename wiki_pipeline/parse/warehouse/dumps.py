"""Statements as databases dump them, with clauses on storage and security that sqlglot does not know."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from wiki_pipeline.parse.warehouse import sql

_FLAGS = re.IGNORECASE | re.DOTALL
#: What only one database writes, the surest first.
_MARKS = {
    "postgres": r"^-- PostgreSQL database|^SET standard_conforming_strings",
    "mysql": r"^/\*!\d{5}|\)\s*ENGINE\s*=\s*(?:InnoDB|MyISAM|Aria)|\bAUTO_INCREMENT\b",
    "tsql": r"^GO\s*$|\[dbo\]",
    "oracle": r"\bVARCHAR2\b|^/\s*$",
    "snowflake": r"^create or replace (?:transient )?(?:database|schema)\b|\bTIMESTAMP_[NL]TZ\(|\bNUMBER\(38,0\)",
}
_NAME = r"""(?:"[^"]+"|`[^`]+`|\[[^\]]+\]|[\w$#-]+)"""
_QUALIFIED = rf"{_NAME}(?:\.{_NAME})*"
_STRING = r"'(?:[^'\\]|\\.|'')*'"
_CREATE = re.compile(
    rf"create\s+(?P<modifiers>(?:\S+\s+){{0,9}}?)(?P<kind>table|view)\s+"
    rf"(?:if\s+not\s+exists\s+)?(?P<name>{_QUALIFIED})\s*"
    r"(?:cluster\s+by\s*\w*\((?:[^()]|\([^()]*\))*\)\s*)?",
    _FLAGS,
)
_COLUMN = re.compile(
    rf"(?!(?:constraint|primary|foreign|unique|check|key|index|fulltext|spatial|period|exclude|like|supplemental)\b)"
    rf"(?P<name>{_NAME})(?:\s+(?!comment\b|with\b)(?P<type>{_QUALIFIED}(?:\s*\([^()]*\))?))?",
    _FLAGS,
)
_COMMENT = re.compile(rf"\bcomment\s*=?\s*({_STRING})", _FLAGS)
_REMARKS = re.compile(r"(?:\s+|--[^\n]*|/\*.*?\*/)*", _FLAGS)
_PIECE = re.compile(rf"\bq'\[.*?\]'|{_STRING}(?!\w)|'[^']*'|\"\"|--[^\n]*|/\*.*?\*/|{_NAME}|[(),'\"]", _FLAGS)
_VIEW_ENDING = re.compile(
    r"\bwith\s+(?:(?:no\s+)?data|read\s+only|(?:\w+\s+)?check\s+option|no\s+schema\s+binding)\s*$", _FLAGS
)
_OWNER = re.compile(rf",\s*owner\s+to\s+{_NAME}", _FLAGS)
_KEY_OPTIONS = re.compile(r"\bwith\s+(?:no)?check\s+(?=add\b)|\b(?:non)?clustered\b|\b(?:asc|desc)(?=\s*[,)])", _FLAGS)


def dialect_of(script: str) -> str:
    return next((name for name, mark in _MARKS.items() if re.search(mark, script, re.IGNORECASE | re.MULTILINE)), "")


def parse(text: str, dialect: str) -> tuple[exp.Expr, str] | None:
    """The statement and its dialect. If it cannot be parsed whole, then without what a wiki does not show."""
    if whole := _one(text, dialect):
        return whole
    if head := _CREATE.match(text):
        return _created(head, text[head.end() :], dialect)
    if text[:5].lower() == "alter":
        return next(filter(None, (_one(each, dialect) for each in _shortened(_OWNER.sub("", text)))), None)
    return None


def _one(text: str, dialect: str) -> tuple[exp.Expr, str] | None:
    parsed = sql.parse(text, dialect)
    return (parsed[0][0], parsed[1]) if parsed else None


def _created(head: re.Match[str], rest: str, dialect: str) -> tuple[exp.Expr, str] | None:
    pieces = list(_pieces(rest))
    if any(piece[0] in ("'", '"') for _, piece in pieces):  # with a quote left open, no column can be trusted
        return None
    outer = [piece for depth, piece in pieces if depth == 0]
    listed = next((piece.end() for piece in outer if piece[0] == ")"), 0) if rest.startswith("(") else 0
    query_at = next((at.start() for at, then in pairwise(outer) if _opens_query(at[0], then[0])), len(rest))
    query = _VIEW_ENDING.sub("", rest[query_at:])
    if not listed and not query:
        return None
    temporary = "TEMPORARY" if re.search(r"\b(?:temp|volatile)", head["modifiers"], _FLAGS) else ""
    opening = f"CREATE {temporary} {head['kind']} {head['name']}"
    # A view's own list of columns is worth having even if its query cannot be parsed.
    parsed = _one(f"{opening} {query}", dialect) or (_one(opening, dialect) if listed else None)
    if not parsed or not isinstance(create := parsed[0], exp.Create):
        return None
    if listed:
        parts = [_part(text, parsed[1]) for text in _listed(rest[:listed])]
        create.set("this", exp.Schema(this=create.this, expressions=[part for part in parts if part]))
    if (comment := _comment(rest[listed:query_at], parsed[1])) and not temporary:
        create.set("properties", exp.Properties(expressions=[exp.SchemaCommentProperty(this=comment)]))
    return parsed


def _opens_query(word: str, following: str) -> bool:
    return word.lower() == "as" and following.lower() in ("select", "with", "(")


def _part(text: str, dialect: str) -> exp.Expr | None:
    """A column or a constraint. Of a column that cannot be parsed, the name, the type and the comment are kept."""
    remarks = _REMARKS.match(text)
    column = _COLUMN.match(text, remarks.end() if remarks else 0)
    for attempt in [text] if column else _shortened(text):
        if (parsed := _one(f"CREATE TABLE t ({attempt}\n)", dialect)) and parsed[0].this.expressions:
            part: exp.Expr = parsed[0].this.expressions[0]
            return part
    if not column:
        return None
    comment = _comment(text, dialect)
    constraints: list[exp.Expr] = [exp.CommentColumnConstraint(this=comment)] if comment else []
    if re.search(r"\bprimary\s+key\b", text, _FLAGS):
        constraints.append(exp.PrimaryKeyColumnConstraint())
    kind = exp.var(re.sub(r'[\[\]"`]', "", column["type"])) if column["type"] else None
    return exp.ColumnDef(this=exp.to_identifier(column["name"].strip('[]"`')), kind=kind, constraints=constraints)


def _comment(text: str, dialect: str) -> exp.Expr | None:
    found = _COMMENT.search(text)
    parsed = _one(found[1], dialect) if found else None
    return parsed[0] if parsed else None


def _shortened(text: str) -> list[str]:
    """A constraint, with less and less of what follows its brackets."""
    text = _KEY_OPTIONS.sub("", text)
    ends = [piece.end() for depth, piece in _pieces(text) if depth == 0 and piece[0] == ")"]
    return [text, *(text[:end] for end in reversed(ends[:3]))]


def _listed(bracketed: str) -> list[str]:
    commas = [piece.start() for depth, piece in _pieces(bracketed) if depth == 1 and piece[0] == ","]
    # A remark after a comma is about the column before it, and must not describe the next one.
    parts = (bracketed[start + 1 : end] for start, end in pairwise([0, *commas, len(bracketed) - 1]))
    return [re.sub(r"^[ \t]*--.*", "", part) for part in parts]


def _pieces(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Words, strings and punctuation, each with the number of brackets around it."""
    depth = 0
    for piece in _PIECE.finditer(text):
        depth -= piece[0] == ")"
        yield depth, piece
        depth += piece[0] == "("
