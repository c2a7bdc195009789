"""`wiki sql`."""

from typing import Any

import click

from wiki_pipeline.cli.options import show, wiki, with_home, with_version

_WIDEST_CELL = 80


@wiki.command()
@click.argument("query")
@with_version
@with_home
def sql(query: str, at: str | None, home: str | None, as_json: bool) -> None:
    """Query the wiki's tables with DuckDB. Try "SHOW TABLES"."""
    from wiki_pipeline.api import Wiki

    show(Wiki(home, at=at).sql(query), as_json, _as_table)


def _as_table(rows: list[dict[str, Any]]) -> str:
    from rich.cells import cell_len, set_cell_size

    if not rows:
        return "No rows."
    if len(rows) == 1 and len(rows[0]) == 1:  # one value is shown whole
        return str(*rows[0].values())
    lines = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["─" * width for width in widths])
    return "\n".join("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)


def _cell(value: object) -> str:
    text = "NULL" if value is None else " ".join(str(value).split())
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"
