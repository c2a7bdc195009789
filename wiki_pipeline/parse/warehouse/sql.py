"""What a query shows about the tables that it reads: their joins, filters and aggregates."""

import logging
import re
from collections.abc import Callable, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.dialects import Dialect
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from wiki_pipeline.parse.warehouse.layout import ANY_TABLE, fact, qualified

#: Tried in turn when a file does not name its dialect, or names the wrong one.
DIALECTS = (
    "postgres",
    "snowflake",
    "bigquery",
    "mysql",
    "tsql",
    "databricks",
    "sqlite",
    "clickhouse",
    "oracle",
    "redshift",
)
_DIALECT_NAMES = {"postgresql": "postgres", "mssql": "tsql", "sqlserver": "tsql", "mariadb": "mysql"}
_LONGEST_EXPRESSION = 200
_CALL = re.compile(r"\b(\w+)\(")
_WORD = re.compile(r"\w+")
# sqlglot writes `x::date` as a cast, and that runs everywhere.
_HARMLESS_CALLS = {"cast"}

# It warns of every statement that it passes over, and the readers count those themselves.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def parse(sql: str, dialect: str = "") -> tuple[list[exp.Expr], str] | None:
    """The statements and their dialect: the named one, else the first that would write them back as they are.

    A dialect parses much that is not its own, and then writes it as something that the warehouse cannot run.
    """
    named = _DIALECT_NAMES.get(dialect.lower(), dialect.lower())
    readings = []
    for candidate in dict.fromkeys([named, *DIALECTS] if named and Dialect.get(named) else DIALECTS):
        try:
            statements = [each for each in sqlglot.parse(sql, candidate) if each and not isinstance(each, exp.Command)]
            if not statements:
                continue
            if candidate == named or not (changes := _changes(sql, statements, candidate)):
                return statements, candidate
        except (SqlglotError, RecursionError):
            continue
        readings.append((changes, statements, candidate))
    return min(readings, key=lambda reading: reading[0])[1:] if readings else None


def _changes(sql: str, statements: list[exp.Expr], dialect: str) -> int:
    """How many functions the dialect would add to the queries or take from them."""
    if not any(statement.find(exp.Select) for statement in statements):
        return 0
    before, after = sql.lower(), " ".join(statement.sql(dialect) for statement in statements).lower()
    lost = set(_CALL.findall(before)) - set(_WORD.findall(after))
    added = set(_CALL.findall(after)) - set(_WORD.findall(before))
    return len((lost | added) - _HARMLESS_CALLS)


def table_name(table: exp.Table) -> str:
    return qualified(*(part.name for part in table.parts))


def usage(statements: list[exp.Expr], dialect: str) -> tuple[list[str], list[str]]:
    """The tables that the statements read, as written, and the facts about them."""
    tables, facts = [], []
    for statement in statements:
        try:
            for scope in traverse_scope(statement):
                tables += [table_name(table) for table in _tables(scope)]
                facts += [*_joins(scope), *_filters(scope, dialect), *_aggregates(scope, dialect)]
        except (SqlglotError, RecursionError):
            continue
    return list(dict.fromkeys(tables)), facts


def _tables(scope: Scope) -> list[exp.Table]:
    # A name that differs from a CTE's in case alone means the CTE, and sqlglot takes it for a table.
    ctes = {name.casefold() for name in scope.cte_sources}
    return [
        source
        for source in scope.sources.values()
        if isinstance(source, exp.Table) and source.name and (source.db or source.name.casefold() not in ctes)
    ]


def _origin(scope: Scope, alias: str, column: str) -> tuple[str, str] | None:
    """The stored table and column behind a column, through CTEs that hand it on unchanged."""
    sources = {name.casefold(): source for name, (_, source) in scope.selected_sources.items()}
    source = next(iter(sources.values())) if not alias and len(sources) == 1 else sources.get(alias.casefold())
    if isinstance(source, exp.Table):
        return (table_name(source), column) if source.name else None
    if isinstance(source, Scope) and isinstance(source.expression, exp.Select):
        selects = source.expression.selects
        named = [each for each in selects if each.alias_or_name.casefold() == column.casefold()]
        for select in named or [each for each in selects if each.is_star]:
            inner = select.unalias()
            if isinstance(inner, exp.Column | exp.Star):
                return _origin(source, inner.text("table"), column if inner.is_star else inner.name)
    return None


def _joins(scope: Scope) -> Iterator[str]:
    pairs = [
        [_origin(scope, side.table, side.name) for side in (equal.left, equal.right)]
        for equal in scope.find_all(exp.EQ)
        if isinstance(equal.left, exp.Column) and isinstance(equal.right, exp.Column)
    ]
    first = next(iter(scope.selected_sources), "")
    pairs += [
        [_origin(scope, alias, column.name) for alias in (first, join.alias_or_name)]
        for join in scope.expression.args.get("joins") or ()
        for column in join.args.get("using") or ()
    ]
    for left, right in pairs:
        if left and right and left != right:
            yield fact("join", table=left[0], column=left[1], other_table=right[0], other_column=right[1])


def _filters(scope: Scope, dialect: str) -> Iterator[str]:
    if where := scope.expression.args.get("where"):
        for condition in where.this.flatten() if isinstance(where.this, exp.And) else [where.this]:
            yield from _expression_fact("filter", condition, scope, dialect, _has_constant)


def _has_constant(condition: exp.Expr) -> bool:
    return bool(condition.find(exp.Literal, exp.Null, exp.Boolean)) or not condition.find(exp.EQ)


def _aggregates(scope: Scope, dialect: str) -> Iterator[str]:
    if isinstance(scope.expression, exp.Select):
        for select in scope.expression.selects:
            name = select.alias if isinstance(select, exp.Alias) else ""
            yield from _expression_fact("aggregate", select.unalias(), scope, dialect, _has_aggregate, name)


def _has_aggregate(expression: exp.Expr) -> bool:
    return bool(expression.find(exp.AggFunc)) and not expression.find(exp.Window)


def _expression_fact(
    kind: str,
    expression: exp.Expr,
    scope: Scope,
    dialect: str,
    wanted: Callable[[exp.Expr], bool],
    note: str = "",
) -> Iterator[str]:
    """The expression without table aliases, if it is short and about one table."""
    columns = list(expression.find_all(exp.Column))
    if not columns or not wanted(expression) or expression.find(exp.Select):
        return
    origins = [_origin(scope, column.table, column.name) for column in columns]
    tables = {origin[0] for origin in origins if origin}
    renamed = any(origin and origin[1] != column.name for origin, column in zip(origins, columns, strict=True))
    if len(tables) > 1 or renamed or not (all(origins) or _tables(scope)):
        return
    bare = expression.copy()
    for column in bare.find_all(exp.Column):
        if _origin(scope, column.table, column.name):
            column.set("table", None)
    if len(text := bare.sql(dialect, comments=False)) <= _LONGEST_EXPRESSION:
        yield fact(kind, note, sql=text, table=tables.pop() if tables else ANY_TABLE)
