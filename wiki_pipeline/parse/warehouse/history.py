"""Past queries: one record each, with its SQL or its tables and, at best, the question that it answered."""

import re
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
    "status": ("execution_status", "status", "state", "query_status"),
}
#: Fields that only one warehouse's history has.
_TELLING_FIELDS = {"warehouse_name": "snowflake", "total_bytes_billed": "bigquery", "executed_by": "databricks"}
_FAILED = re.compile(r"fail|error|incident|cancel|abort", re.IGNORECASE)
_ERROR_FIELDS = ("error", "error_message", "error_code", "error_result", "error_result_reason", "exception", "aborted")
_NO_ERROR = frozenset({"", "0", "null", "[null]", "\\n", "none", "false", "nan", "{}"})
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
    queries, skipped, failed = [], [], []
    for number, record in records:
        if _has_failed(record):
            failed.append(number)
        elif query := past_query(record):
            queries.append(query)
        else:
            skipped.append(number)
    causes = {"could not be parsed or read no table": skipped, "had failed in the warehouse": failed}
    notices = tuple(
        f"{len(lines)} of {len(records)} queries {cause}, and were skipped ({lines_named(lines)})"
        for cause, lines in causes.items()
        if lines
    )
    if not queries:
        raise Unreadable("; ".join(notices) if failed else f"none of its {len(skipped)} queries could be parsed")
    return layout.document("queries", queries=queries, notices=notices)


def _has_failed(record: Mapping[str, Any]) -> bool:
    """Such a query may name columns that do not exist."""
    errors = (str(record.get(key) or "").strip().lower() for key in _ERROR_FIELDS)
    return bool(_FAILED.match(_field(record, "status"))) or not _NO_ERROR.issuperset(errors)


def past_query(record: Mapping[str, Any]) -> PastQuery | None:
    text = _field(record, "sql")
    implied = next((dialect for key, dialect in _TELLING_FIELDS.items() if key in record), "")
    parsed = sql.parse(text, _field(record, "dialect") or implied) if text else None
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


def lines_named(lines: Sequence[int]) -> str:
    return "line " + ", ".join(map(str, lines[:_FIRST_LINES_NAMED])) + (", …" if lines[_FIRST_LINES_NAMED:] else "")
