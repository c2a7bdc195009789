"""A version as a DuckDB database: views over its Parquet for queries, or tables in a file."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.sql.models import Model, load_models
from wiki_pipeline.store.columns import columns
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shards import parquet_source, sql_text
from wiki_pipeline.store.tables import all_tables

Connection = duckdb.DuckDBPyConnection

# Tables that serve the build alone stay in the store and out of wiki.duckdb.
_UNPUBLISHED = {"listed_files", "listed_pictures", "restrictions"}
_LISTS_TABLES = re.compile(r"\bshow\b|information_schema|duckdb_|pg_|sqlite_|^\s*describe\W*$", re.IGNORECASE)
_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False}


def connect(home: Home, manifest: Manifest, only_for: Sequence[str] = ()) -> Connection:
    """In memory, with a view for each published table, or for those that some queries need."""
    connection = duckdb.connect(config=_CONFIG)
    _define(connection, home, manifest, "VIEW", only_for)
    return connection


def write_file(home: Home, manifest: Manifest, path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
    try:
        with duckdb.connect(path, config=_CONFIG) as connection:
            _define(connection, home, manifest, "TABLE", ())
            connection.execute("CHECKPOINT")
    except duckdb.Error as error:
        raise WikiError(f"wiki.duckdb cannot be written: {error}") from None


def run_query(connection: Connection, query: str) -> list[dict[str, Any]]:
    """The rows of one statement that only reads."""
    try:
        statements = connection.extract_statements(query)
        readers = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)
        if len(statements) != 1 or statements[0].type not in readers:
            raise WikiError("Give one query that reads, such as SELECT, DESCRIBE or SHOW TABLES.")
        return _records(connection.execute(query))
    except duckdb.Error as error:
        raise WikiError(str(error)) from None


def check_failures(connection: Connection, model: Model, limit: int = 5) -> tuple[int, list[dict[str, Any]]]:
    """How many rows break a check, and the first few."""
    try:
        rows = _records(connection.execute(model.select))
    except duckdb.Error as error:
        raise WikiError(f"The SQL check {model.path} failed: {error}") from None
    return len(rows), rows[:limit]


def _records(result: Connection) -> list[dict[str, Any]]:
    names = _distinct([entry[0] for entry in result.description])
    is_json = [str(entry[1]) == "JSON" for entry in result.description]
    return [
        {
            name: json.loads(value) if decode and value else value
            for name, decode, value in zip(names, is_json, row, strict=True)
        }
        for row in result.fetchall()
    ]


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name}_{names[:at].count(name)}" if name in names[:at] else name for at, name in enumerate(names)]


def _define(connection: Connection, home: Home, manifest: Manifest, kind: str, queries: Sequence[str]) -> None:
    models = [model for model in load_models(home.path) if model.layer != "checks"]
    tables = all_tables()
    if queries and not any(map(_LISTS_TABLES.search, queries)):
        named = _named(queries, models)
        models = [model for model in models if _words(model.name) <= named]
        tables = {name: table for name, table in tables.items() if name in named}
    connection.execute("SET enable_progress_bar = false; ATTACH ':memory:' AS store")
    for name, table in tables.items():
        stored = manifest.tables.get(name)
        source = parquet_source(home.store, stored) if stored and stored.rows else "range(0)"
        values = [f'"{c.name}"' if stored and stored.rows else "NULL" for c in columns(table)]
        selected = ", ".join(f'{v}::{c.type} AS "{c.name}"' for v, c in zip(values, columns(table), strict=True))
        connection.execute(f'CREATE VIEW store."{name}" AS SELECT {selected} FROM {source}')
    connection.begin()
    for name in tables.keys() - _UNPUBLISHED - {model.name for model in models}:
        connection.execute(f'CREATE {kind} "{name}" AS FROM store."{name}"')
    for model in models:
        name = '"' + model.name.replace('"', '""') + '"'
        made = "VIEW" if model.is_view else kind
        try:
            connection.execute(f"CREATE {made} {name} AS {model.select}")
        except duckdb.Error as error:
            raise WikiError(f"The SQL model {model.path} failed: {error}") from None
        connection.execute(f"COMMENT ON {made} {name} IS {sql_text(model.purpose)}")
    connection.commit()


def _named(queries: Sequence[str], models: Sequence[Model]) -> set[str]:
    """The words of the queries and of the models that they name: all the tables that they can need."""
    named = _words(" ".join(queries))
    for model in reversed(models):
        if _words(model.name) <= named:
            named |= _words(model.text)
    return named


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
