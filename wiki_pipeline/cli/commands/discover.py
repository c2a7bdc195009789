"""`wiki discover`."""

from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.options import questions, show, wiki, with_batch, with_home, with_reader, with_version

if TYPE_CHECKING:
    from wiki_pipeline.discovery.results import Discovery

_SHOWN_IN_FULL = 3
_REASONS_SHOWN = 4


@wiki.command()
@click.argument("question", required=False)
@click.option("-k", type=click.IntRange(min=1), default=10, show_default=True, help="How many assets.")
@click.option("--domain", metavar="PREFIX", help="Only assets in this catalog or schema.")
@click.option("--among", metavar="ASSET", multiple=True, help="Only these assets. Repeatable.")
@with_batch
@with_reader
@with_version
@with_home
def discover(
    question: str | None,
    k: int,
    domain: str | None,
    among: tuple[str, ...],
    batch: Path | None,
    principals: tuple[str, ...] | None,
    at: str | None,
    home: str | None,
    as_json: bool,
) -> None:
    """Name the tables and dashboards that answer QUESTION, say why, and say how to use them.

    The text shows the knowledge of the first three, and JSON that of all.
    """
    from wiki_pipeline import discovery
    from wiki_pipeline.api import Wiki

    asked = questions(question, batch)
    view = Wiki(home, at=at, principals=principals).view()
    for text in asked:
        show(discovery.discover(view, text, k, domain, among), as_json or bool(batch), _as_text)


def _as_text(found: "Discovery") -> str:
    if not found.assets:
        return "No asset matches. Assets come from schema exports, DDL, dbt artefacts and asset documents."
    lines = [f"Intent: {found.intent}", ""]
    for number, asset in enumerate(found.assets, 1):
        lines.append(f"{number}. {asset.id} ({asset.kind}, {asset.score:.1f})")
        if number <= _SHOWN_IN_FULL:
            lines += [f"   why: {reason}" for reason in asset.why[:_REASONS_SHOWN]]
            lines += [indent(asset.knowledge, "   | "), ""]
    if found.documents:
        lines += ["", "Also read: " + ", ".join(document.path for document in found.documents)]
    return "\n".join(lines).rstrip()
