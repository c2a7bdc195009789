"""A version as a DuckDB database: views over its Parquet for queries, or tables in a file."""

import json
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

import duckdb

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.sql.contents import Contents
from wiki_pipeline.sql.models import Model
from wiki_pipeline.store import differences
from wiki_pipeline.store.columns import columns
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shards import reading, sql_text, table_source, to_arrow
from wiki_pipeline.store.tables import all_tables

Connection = duckdb.DuckDBPyConnection
Given = Mapping[type[Any], Sequence[Any]]

FILE = "wiki.duckdb"
_UNFINISHED = ".next.duckdb"
_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False}
# DuckDB writes a group of rows again when one of them changes.
_ROW_GROUP = 16_384


def connect(
    home: Home,
    manifest: Manifest,
    only_for: Sequence[str] = (),
    given: Given | None = None,
    since: Manifest | None = None,
) -> Connection:
    """In memory, with a view for each published table, or for those that some queries need.

    Rows that are `given` stand in for their stored table. With `since`, the schemas `added` and `removed` hold
    the shards that came and went after that version.
    """
    contents = Contents.of(home).needed_by(only_for) if only_for else Contents.of(home)
    connection = duckdb.connect(config=_CONFIG)
    _define(connection, home, manifest, "VIEW", contents, given)
    if since:
        _attach(connection, "added", home, differences.unshared(manifest, since), contents.stored)
        _attach(connection, "removed", home, differences.unshared(since, manifest), contents.stored)
    return connection


def try_own_models(home: Home, manifest: Manifest) -> None:
    """Raises if one of the home's SQL models fails on this version, or breaks one of ours."""
    contents = Contents.of(home)
    if own := [model.name for model in contents.models if model.path.is_relative_to(home.path / "dbt_like_sql")]:
        connect(home, manifest).close()
        with duckdb.connect(config=_CONFIG) as connection:
            _define(connection, home, manifest, "TABLE", contents.needed_by(own))


def write_file(home: Home, manifest: Manifest, held: Manifest | None = None) -> None:
    """If the file is known to hold the version `held`, a copy of it gets only the rows that differ."""
    remove_unfinished(home)
    if held:
        shutil.copyfile(home.path / FILE, home.path / _UNFINISHED)
    try:
        with duckdb.connect(config=_CONFIG) as connection:
            path = sql_text(str(home.path / _UNFINISHED))
            connection.execute(f"ATTACH {path} AS wiki (ROW_GROUP_SIZE {_ROW_GROUP}); USE wiki")
            if held:
                _update(connection, home, held, manifest)
            else:
                _define(connection, home, manifest, "TABLE", Contents.of(home))
            connection.execute("CHECKPOINT wiki")
    except duckdb.Error as error:
        raise WikiError(f"{FILE} cannot be written: {error}") from None
    # A client that has the old file open keeps reading it. Its log must not be replayed onto the new one.
    (home.path / f"{FILE}.wal").unlink(missing_ok=True)
    (home.path / _UNFINISHED).replace(home.path / FILE)


def remove_unfinished(home: Home) -> None:
    """What a failed or killed build wrote, also one of an earlier release. The caller holds the home's lock."""
    for name in (_UNFINISHED, ".early.duckdb"):
        for path in home.path.glob(f"{name}*"):
            path.unlink()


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


def _define(
    connection: Connection, home: Home, manifest: Manifest, kind: str, contents: Contents, given: Given | None = None
) -> None:
    _attach(connection, "store", home, manifest, contents.stored, given)
    connection.begin()
    for name in contents.copied:
        connection.execute(f'CREATE {kind} "{name}" AS FROM store."{name}"')
    for model in contents.models:
        _create(connection, model, "VIEW" if model.is_view else kind)
    connection.commit()


def _update(connection: Connection, home: Home, held: Manifest, manifest: Manifest) -> None:
    contents = Contents.of(home)
    models = {model: contents.keyed_inputs(model) for model in contents.models if not model.is_view}
    changed = differences.changed(held, manifest) & contents.copied.union(*filter(None, models.values()))
    _attach(connection, "store", home, manifest, contents.needed_by([model.text for model in models]).stored)
    connection.execute("ATTACH ':memory:' AS changes")
    for name in changed:
        connection.execute(
            f'CREATE TABLE changes."{name}" AS {differences.net(home.store, all_tables()[name], held, manifest)}'
        )
    connection.begin()
    for name in changed & contents.copied:
        same = " AND ".join(f'kept."{key}" IS NOT DISTINCT FROM gone."{key}"' for key in all_tables()[name].key)
        connection.execute(f'DELETE FROM "{name}" AS kept USING changes."{name}" AS gone WHERE _net < 0 AND {same}')
        connection.execute(f'INSERT INTO "{name}" SELECT * EXCLUDE _net FROM changes."{name}" WHERE _net > 0')
    for model, inputs in models.items():
        if inputs is None:
            connection.execute(f"DROP TABLE {_quoted(model.name)}")
            _create(connection, model, "TABLE")
        elif where := _among_changed(connection, f'"{model.incremental_by}"', changed & inputs):
            connection.execute(f"DELETE FROM {_quoted(model.name)} {where}")
            connection.execute(f"INSERT INTO {_quoted(model.name)} FROM ({model.select}\n) {where}")
    connection.commit()


def _among_changed(connection: Connection, column: str, tables: set[str]) -> str:
    """A WHERE clause, or nothing if no row differs. With a subquery, DuckDB would filter only at the end."""
    query = " UNION ".join(f'SELECT DISTINCT {column}::VARCHAR FROM changes."{name}"' for name in tables)
    values = {value for (value,) in connection.execute(query).fetchall()} if tables else set()
    listed = ", ".join("NULL" if value is None else sql_text(value) for value in values)
    return listed and f"WHERE {column} IN ({listed})" + f" OR {column} IS NULL" * (None in values)


def _attach(
    connection: Connection, schema: str, home: Home, manifest: Manifest, names: set[str], given: Given | None = None
) -> None:
    connection.execute(f"SET enable_progress_bar = false; ATTACH ':memory:' AS {schema}")
    for name in names:
        table = all_tables()[name]
        if given and table in given:
            connection.register(f"given_{name}", to_arrow(table, given[table]))
            typed = ", ".join(f'"{column.name}"::{column.type} AS "{column.name}"' for column in columns(table))
            connection.execute(f'CREATE TABLE {schema}."{name}" AS SELECT {typed} FROM "given_{name}"')
            continue
        source = table_source(home.store, table, manifest.tables.get(name))
        with reading(name):
            connection.execute(f'CREATE VIEW {schema}."{name}" AS FROM {source}')


def _create(connection: Connection, model: Model, kind: str) -> None:
    try:
        connection.execute(f"CREATE {kind} {_quoted(model.name)} AS {model.select}")
    except duckdb.Error as error:
        raise WikiError(f"The SQL model {model.path} failed: {error}") from None
    connection.execute(f"COMMENT ON {kind} {_quoted(model.name)} IS {sql_text(model.purpose)}")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
