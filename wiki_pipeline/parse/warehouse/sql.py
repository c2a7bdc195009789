"""What a query shows about the tables that it reads: their joins, filters and aggregates."""

import logging
from collections.abc import Callable, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.dialects import Dialect
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from wiki_pipeline.parse.warehouse.layout import ANY_TABLE, fact, qualified

#: Tried in turn when a file does not name its dialect, or names the wrong one.
DIALECTS = ("postgres", "snowflake", "bigquery", "mysql", "tsql", "databricks", "sqlite", "clickhouse")
_DIALECT_NAMES = {"postgresql": "postgres", "mssql": "tsql", "sqlserver": "tsql", "mariadb": "mysql"}
_LONGEST_EXPRESSION = 200

# It warns of every statement that it passes over, and the readers count those themselves.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def parse(sql: str, dialect: str = "") -> tuple[list[exp.Expr], str] | None:
    """The statements, and the first dialect that understands them."""
    named = _DIALECT_NAMES.get(dialect.lower(), dialect.lower())
    for candidate in dict.fromkeys([named, *DIALECTS] if named and Dialect.get(named) else DIALECTS):
        try:
            statements = [statement for statement in sqlglot.parse(sql, candidate) if statement]
        except (SqlglotError, RecursionError):
            continue
        if understood := [each for each in statements if not isinstance(each, exp.Command)]:
            return understood, candidate
    return None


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
