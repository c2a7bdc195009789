"""The Markdown that warehouse files become, and the way back from it.

A table or a past query is one section. Under its heading stand a paragraph, a list of facts in the
forms of `FACTS`, and a table of columns or a block of SQL. Claims quote that text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wiki_pipeline.markup import code_span, fence
from wiki_pipeline.records import ParsedChunk, ParsedDocument, ParsedSection

#: Each kind of fact, as a line. A field is a code span, and the first one is the claim's value.
FACTS = {
    "category": "Kind: {kind}",
    "asset_alias": "Also called: {name}",
    "shards": "Shards: {names}",
    "relation": "Built from: {table}",
    "key": "Unique by: {columns}",
    "namespace": "Runs in: {namespace}",
    "reads": "Reads: {table}",
    "join": "Join: {table}.{column} = {other_table}.{other_column}",
    "filter": "Filter: {sql} on {table}",
    "aggregate": "Aggregate: {sql} on {table}",
    "metric": "Metric: {name} = {sql}",
    "bi_use": "Address: {url}",
}
#: Stands for the table of an expression whose SQL does not say which of its tables is meant.
ANY_TABLE = "*"
QUERY_HEADING = "Query: "
COLUMNS_HEADER = "| Column | Type | Description |\n|---|---|---|\n"

_ROWS_IN_CHUNK = 100
_HEADING_LENGTH = 80
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~#]|(?<!\w)_|_(?!\w)|^[-+=]|(?<=\d)[.)](?= |$)")
_ESCAPED = re.compile(r"\\(.)")
_CELL_BORDER = re.compile(r"(?<!\\)\| | \|$")
_FIELD = re.compile(r"\\\{(\w+)\\\}")
_FACT_PATTERNS = {
    kind: re.compile(
        "- " + _FIELD.sub(r"(?P<\1_fence>`+) ?(?P<\1>.+?) ?(?P=\1_fence)", re.escape(form)) + "(?: — (?P<note>.*))?"
    )
    for kind, form in FACTS.items()
}


class Column(NamedTuple):
    name: str
    type: str = ""
    comment: str = ""


@dataclass
class Table:
    """A table, a family of shards or a dashboard, as a reader found it."""

    id: str
    kind: str = "table"
    description: str = ""
    columns: dict[str, Column] = field(default_factory=dict)
    facts: list[str] = field(default_factory=list)


@dataclass
class PastQuery:
    question: str
    sql: str
    facts: list[str]


def qualified(*parts: str | None) -> str:
    return ".".join(one_line(part) for part in parts if part and part.strip())


def one_line(text: str) -> str:
    return " ".join(text.split())


def escape(text: str) -> str:
    """Unlike `markup.escape`, it fits a paragraph and a cell alike, and `unescape` takes it back."""
    return _SPECIAL.sub(r"\\\g<0>", one_line(text))


def unescape(markdown: str) -> str:
    return _ESCAPED.sub(r"\1", markdown) if "\\" in markdown else markdown


def fact(kind: str, /, note: str = "", **fields: str) -> str:
    line = "- " + FACTS[kind].format(**{name: code_span(one_line(value)) for name, value in fields.items()})
    return f"{line} — {escape(note)}" if note.strip() else line


def read_fact(line: str) -> tuple[str, dict[str, str]] | None:
    """The kind and the fields of a line that `fact` wrote."""
    for kind, pattern in _FACT_PATTERNS.items():
        if match := pattern.fullmatch(line):
            fields = match.groupdict().items()
            return kind, {name: value for name, value in fields if value and not name.endswith("_fence")}
    return None


def read_columns(markdown: str) -> list[Column]:
    """The rows of a table of columns that `document` wrote."""
    rows = markdown.removeprefix(COLUMNS_HEADER).split("\n")
    return [Column(*(unescape(cell.strip()) for cell in _CELL_BORDER.split(row)[1:4])) for row in rows]


def document(
    kind: str, tables: Iterable[Table] = (), queries: Iterable[PastQuery] = (), **fields: Any
) -> ParsedDocument:
    """Sections and chunks are laid out here, as parsing megabytes of our own Markdown would be slow."""
    entries = [(table.id, _table_blocks(table)) for table in tables]
    entries += [(_query_title(query), _query_blocks(query)) for query in queries]
    texts: list[str] = []
    sections = []
    position = 0
    for title, blocks in entries:
        start = position
        chunks: list[ParsedChunk] = []
        for modality, text in [("heading", f"## {escape(title)}"), *blocks]:
            if modality == "table":
                chunks += _row_chunks(text, position)
            elif modality == "code":
                chunks.append(ParsedChunk(position, position + len(text), modality, "sql"))
            elif modality == "text":
                first = chunks.pop().char_start if chunks else position
                chunks.append(ParsedChunk(first, position + len(text)))
            texts.append(f"{text}\n\n")
            position += len(text) + 2
        sections.append(ParsedSection((title,), start, position, chunks=tuple(chunks)))
    return ParsedDocument("".join(texts), tuple(sections), "en", kind=kind, **fields)


def _table_blocks(table: Table) -> Iterator[tuple[str, str]]:
    if table.description.strip():
        yield "text", escape(table.description)
    yield "text", "\n".join(dict.fromkeys([fact("category", kind=table.kind), *table.facts]))
    if table.columns:
        rows = ("| " + " | ".join(map(escape, column)) + " |" for column in table.columns.values())
        yield "table", COLUMNS_HEADER + "\n".join(rows)


def _query_title(query: PastQuery) -> str:
    return QUERY_HEADING + one_line(query.question or query.sql)[:_HEADING_LENGTH].strip()


def _query_blocks(query: PastQuery) -> Iterator[tuple[str, str]]:
    if query.question.strip():
        yield "text", escape(query.question)
    yield "text", "\n".join(dict.fromkeys(query.facts))
    if sql := query.sql.strip().replace("\r\n", "\n").replace("\r", "\n"):
        yield "code", fence(sql, "sql")


def _row_chunks(table: str, start: int) -> Iterator[ParsedChunk]:
    header = (start, start + len(COLUMNS_HEADER) - 1)
    ends = [match.start() for match in re.finditer(r"\n|\Z", table)][2:]
    begin = 0
    for first in range(0, len(ends), _ROWS_IN_CHUNK):
        end = ends[first : first + _ROWS_IN_CHUNK][-1]
        yield ParsedChunk(start + begin, start + end, "table", header=header if first else None)
        begin = end + 1
