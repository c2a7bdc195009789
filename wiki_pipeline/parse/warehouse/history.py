"""Past queries: one record each, with its SQL or its tables and, at best, the question that it answered."""

from collections.abc import Mapping, Sequence
from typing import Any

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.warehouse import layout, sql
from wiki_pipeline.parse.warehouse.layout import PastQuery, fact
from wiki_pipeline.records import ParsedDocument

_FIELDS = {
    "sql": ("sql", "query_text", "statement_text", "query", "statement"),
    "question": ("question", "title", "description", "name"),
    "dialect": ("dialect",),
    "catalog": ("catalog", "database_name", "database", "project_id"),
    "schema": ("schema", "schema_name", "dataset", "db_id"),
}
_FIRST_LINES_NAMED = 5


def is_header(header: Sequence[str]) -> bool:
    return any(key in header for key in _FIELDS["sql"])


def _is_query(record: Mapping[str, Any]) -> bool:
    """Search logs have a `query` too, so the text must look like SQL."""
    words = set(_field(record, "sql").lower().split())
    return bool(_field(record, "question") and _listed_tables(record)) or {"select", "from"} <= words


def read(records: Sequence[tuple[int, Mapping[str, Any]]]) -> ParsedDocument | None:
    """`records` have their line numbers and lower-case keys. A line that held no record is empty."""
    if not any(_is_query(record) for _, record in records):
        return None
    queries, skipped = [], []
    for number, record in records:
        if query := past_query(record):
            queries.append(query)
        else:
            skipped.append(number)
    if not queries:
        raise Unreadable(f"none of its {len(skipped)} queries could be parsed")
    return layout.document("queries", queries=queries, notices=_notices(skipped, len(records)))


def past_query(record: Mapping[str, Any]) -> PastQuery | None:
    text = _field(record, "sql")
    parsed = sql.parse(text, _field(record, "dialect")) if text else None
    tables, facts = sql.usage(*parsed) if parsed else ([], [])
    tables = _listed_tables(record) or tables
    if not tables:
        return None
    catalog, schema = _field(record, "catalog"), _field(record, "schema")
    # A catalog alone keeps its dot, which tells it from a schema.
    namespace = f"{catalog}.{schema}" if catalog else schema
    head = [fact("namespace", namespace=namespace)] if namespace else []
    reads = [fact("reads", table=table) for table in tables]
    return PastQuery(_field(record, "question"), text if parsed else "", head + reads + facts)


def _field(record: Mapping[str, Any], name: str) -> str:
    values = (record.get(key) for key in _FIELDS[name])
    return next((value.strip() for value in values if isinstance(value, str) and value.strip()), "")


def _listed_tables(record: Mapping[str, Any]) -> list[str]:
    tables = record.get("tables")
    return [name for name in tables if isinstance(name, str) and name.strip()] if isinstance(tables, list) else []


def _notices(skipped: list[int], total: int) -> tuple[str, ...]:
    if not skipped:
        return ()
    lines = ", ".join(map(str, skipped[:_FIRST_LINES_NAMED])) + (", …" if skipped[_FIRST_LINES_NAMED:] else "")
    count = f"{len(skipped)} of {total} queries"
    return (f"{count} could not be parsed or read no table, and were skipped (line {lines})",)
