"""What the Dagster UI shows of our tables."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from wiki_pipeline import markup
from wiki_pipeline.compiler import draft
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.store.columns import columns
from wiki_pipeline.store.tables.row import Row

#: One group for all six assets, because the UI shows several groups collapsed.
GROUP = "wiki"
_PREVIEW_ROWS, _PREVIEW_WIDTH = 8, 70


def schema(table: type[Row]) -> dict[str, Any]:
    described = [
        dg.TableColumn(c.name, c.type, c.description, dg.TableColumnConstraints(nullable=c.nullable))
        for c in columns(table)
    ]
    return {"dagster/column_schema": dg.TableSchema(described), "dagster/table_name": table.table}


def summary(build: Build, main: type[Row], *others: type[Row]) -> dict[str, Any]:
    """The number of rows of each table as the build has left it, and the first rows of the main one."""
    manifest, tables = draft.load(build, after=draft.STAGES[0])
    rows = tables.rows(main)
    names = [column.name for column in columns(main)]
    shown = preview(names, [[getattr(row, name) for name in names] for row in rows[:_PREVIEW_ROWS]])
    counts = {table.table: manifest.tables[table.table].rows for table in (main, *others)}
    return {"dagster/row_count": len(rows), **counts, "preview": shown}


def preview(
    header: Sequence[str], rows: Sequence[Sequence[object]], most: int = _PREVIEW_ROWS, width: int = _PREVIEW_WIDTH
) -> dg.MetadataValue:
    def cell(value: object) -> str:
        text = " ".join(str("" if value is None else value)[: 2 * width].split())
        # As code, so that the UI shows a document's Markdown and does not follow it.
        return f"`{text[:width].replace('`', chr(39))}`" if text else ""

    return dg.MetadataValue.md(markup.table(list(header), [list(map(cell, row)) for row in rows[:most]]))


def model_usage(build: Build) -> dict[str, Any]:
    """What the build has spent so far, in all of its runs."""
    usage = build.models.usage()
    totals = ("calls", "input_tokens", "output_tokens") if usage else ()
    return {f"model_{name}": sum(getattr(use, name) for use in usage) for name in totals}
