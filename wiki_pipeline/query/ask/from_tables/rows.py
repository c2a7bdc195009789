"""Answers that count, add up or filter all the rows of a document's table."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import duckdb
import pyarrow as pa

from wiki_pipeline import markup
from wiki_pipeline.query.ask.from_prose.reading import Evidence
from wiki_pipeline.query.ask.from_tables import table_queries
from wiki_pipeline.query.ask.from_tables.table_cells import Table
from wiki_pipeline.query.ask.from_tables.table_queries import Condition, Query
from wiki_pipeline.query.ask.reply import MOST_LISTED, Reply
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Chunk, Document, Section
from wiki_pipeline.store.tableset import Tables

_TABLES_TRIED = 8
_ROWS_UNDER_A_FIGURE = 20
_EXPRESSIONS = {"count": "count(*)", "list": "count(*)", "distinct": "count(DISTINCT nullif(lower(text{0}), ''))"}


def answer(question: Question, reply: Reply, evidence: Evidence) -> None:
    if not table_queries.may_be_one(question):
        return
    chunks = (evidence.reading.matches.corpus.chunk(number) for number in evidence.chunks.tolist())
    near = [chunk for chunk in chunks if chunk.modality == "table"]
    # A page may divide its rows among several tables, and other files may have more.
    near += [
        one for first in near[:1] for one in reply.tables.where(Chunk, doc_id=first.doc_id) if one.modality == "table"
    ]
    places = dict.fromkeys(_whole(reply.tables, chunk) for chunk in near)
    tables = (reply.tables.memo(_parsed)(*place) for place in list(places)[:_TABLES_TRIED])
    fitting = [
        (table, query) for table in tables if len(table.rows) > 1 and (query := table_queries.read(question, table))
    ]
    for table, query in fitting:
        names = dict.fromkeys([table.document.title, *table.section.heading_path[-1:]])
        _write(reply, table, query, f"**{literal(' › '.join(names))}**" * (len(fitting) > 1))


def _whole(tables: Tables, chunk: Chunk) -> tuple[str, int, int]:
    """A long table is cut into chunks, each of which points at its header."""
    start = chunk.char_start if chunk.header_start is None else chunk.header_start
    parts = (other for other in tables.where(Chunk, section_id=chunk.section_id) if other.header_start == start)
    return chunk.section_id, start, max([chunk.char_end, *(part.char_end for part in parts)])


def _parsed(tables: Tables) -> Callable[[str, int, int], Table]:
    @lru_cache(maxsize=2 * _TABLES_TRIED)
    def table(section_id: str, start: int, end: int) -> Table:
        section = tables.get(Section, section_id)
        return Table(tables.get(Document, section.doc_id), section, start, end)

    return table


def _run(table: Table, query: Query) -> list[tuple[str, Any, list[int]]]:
    """For each group, or for all: its name, its figure and its rows. Users' text goes in only as values."""
    columns: dict[str, Any] = {f"text{at}": cells for at, cells in enumerate(table.columns)}
    columns |= {f"amount{at}": [v if v is None else float(v) for v in one.values] for at, one in table.amounts.items()}
    tests = [
        f"{'NOT ' * (one.operator == '<>')}list_contains(?, text{one.column})"
        if one.operator in ("=", "<>")
        else f"amount{one.column} {one.operator} (?)[1]"
        for one in query.conditions
    ]
    figure = _EXPRESSIONS.get(query.operation, query.operation + "(amount{0})").format(query.column)
    order = {"max": f"amount{query.column} DESC, ", "min": f"amount{query.column}, "}.get(query.operation, "")
    group = "''" if query.group is None else f"text{query.group}"
    direction = "ASC" if query.ascending else "DESC"
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("cells", pa.table(columns | {"place": list(range(len(table.rows)))}))
        return connection.execute(
            f"SELECT arg_min({group}, place), {figure}, list(place ORDER BY {order}place) FROM cells "
            f"WHERE {' AND '.join(['true', *tests])} GROUP BY lower({group}) ORDER BY 2 {direction}, 1",
            [list(one.values) for one in query.conditions],
        ).fetchall()


def _write(reply: Reply, table: Table, query: Query, label: str) -> None:
    groups = _run(table, query)
    rows = [table.rows[at] for _, _, places in groups for at in places]
    is_one_cell = len(rows) == 1 and all(one.operator == "=" for one in query.conditions)
    if is_one_cell and query.operation in ("list", "sum") and not label:
        return  # the reader shows that row as it stands
    reply.say(label)
    where = reply.phrase("and").join(_worded(reply, table, one) for one in query.conditions)
    counts = {"count": str(len(rows)), "total": str(len(table.rows))}
    mark = reply.cite_span(table.section, *table.span)
    summary = f"{reply.phrase('rows_where' if where else 'rows', where=where, **counts)} {mark}"
    name = reply.phrase(f"table_{query.operation}", column=literal(table.names[query.column or 0]))
    if query.group is not None and rows:
        lines = [[literal(group), _written(table, query, figure)] for group, figure, _ in groups[:MOST_LISTED]]
        reply.say(markup.table([literal(table.names[query.group]), name], lines), summary)
        return
    if query.column is not None and rows and groups[0][1] is not None:
        summary = (
            f"{name}{reply.labels('colon')}**{_written(table, query, groups[0][1])}**{reply.phrase('stop')}{summary}"
        )
    shown = rows[: MOST_LISTED if query.operation == "list" else _ROWS_UNDER_A_FIGURE]
    reply.say(summary, markup.table(rows[0].header, [row.cells for row in shown]) if rows else "")
    if len(rows) > len(shown):
        reply.say(reply.labels("more", count=len(rows) - len(shown)))


def _worded(reply: Reply, table: Table, condition: Condition) -> str:
    spellings = {str(value).casefold(): str(value) for value in reversed(condition.values)}
    values = reply.phrase("or").join(map(literal, reversed(spellings.values())))
    return reply.phrase(condition.operator, column=literal(table.names[condition.column]), value=values)


def _written(table: Table, query: Query, figure: float) -> str:
    if query.operation in _EXPRESSIONS or query.column is None or figure is None:
        return "" if figure is None else str(figure)
    amounts = table.amounts[query.column]
    places = max(-int(value.as_tuple().exponent) for value in amounts.values if value is not None)
    digits = max(places, 2) if query.operation == "avg" else places
    return literal(f"{amounts.before}{figure:.{digits}f}{amounts.after}")
