"""What the Dagster UI shows of our tables."""

from collections.abc import Sequence
from typing import Any

import dagster as dg
import pyarrow.parquet as pq

from wiki_pipeline import markup
from wiki_pipeline.llm import Models
from wiki_pipeline.store.columns import columns
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.row import Row

#: One group for all stages, because the UI shows several groups collapsed.
GROUP = "wiki"
_PREVIEW_ROWS, _PREVIEW_WIDTH = 8, 70


def schema(table: type[Row]) -> dict[str, Any]:
    described = [
        dg.TableColumn(c.name, c.type, c.description, dg.TableColumnConstraints(nullable=c.nullable))
        for c in columns(table)
    ]
    return {"dagster/column_schema": dg.TableSchema(described), "dagster/table_name": table.table}


def first_rows(store: Store, manifest: Manifest, table: type[Row]) -> dict[str, Any]:
    """With the number of rows. Only the first shard is opened."""
    stored = manifest.tables.get(table.table)
    if not stored or not stored.rows:
        return {"dagster/row_count": 0}
    with pq.ParquetFile(store.local(stored.files[0])) as shard:
        first = next(shard.iter_batches(_PREVIEW_ROWS))
    shown = preview(first.schema.names, [list(row.values()) for row in first.to_pylist()])
    return {"dagster/row_count": stored.rows, "preview": shown}


def preview(
    header: Sequence[str], rows: Sequence[Sequence[object]], most: int = _PREVIEW_ROWS, width: int = _PREVIEW_WIDTH
) -> dg.MetadataValue:
    def cell(value: object) -> str:
        text = " ".join(str("" if value is None else value)[: 2 * width].split())
        # As code, so that the UI shows a document's Markdown and does not follow it.
        return f"`{text[:width].replace('`', chr(39))}`" if text else ""

    return dg.MetadataValue.md(markup.table(list(header), [list(map(cell, row)) for row in rows[:most]]))


def model_usage(models: Models) -> dict[str, Any]:
    """What the build has spent so far, in all of its runs."""
    usage = models.usage()
    totals = ("calls", "input_tokens", "output_tokens") if usage else ()
    return {f"model_{name}": sum(getattr(use, name) for use in usage) for name in totals}
