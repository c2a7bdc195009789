"""`wiki search`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wiki_pipeline.cli.options import (
    questions,
    show,
    wiki,
    with_batch,
    with_home,
    with_reader,
    with_version,
)

if TYPE_CHECKING:
    from wiki_pipeline.query.search import SearchResults

_EXCERPT = 500


def _moment(_context: click.Context, _parameter: click.Parameter, value: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if value else None
    except ValueError:
        raise click.BadParameter("give a date such as 2025-03-31, or an RFC 3339 time.") from None


@wiki.command()
@click.argument("text", required=False)
@click.option("-k", type=click.IntRange(min=1), default=10, show_default=True, help="How many results.")
@click.option("--path", "paths", metavar="PATTERN", multiple=True, help="Only this folder, file or pattern.")
@click.option("--section", "sections", metavar="HEADING", multiple=True, help="Only under such a heading.")
@click.option("--entity", "entities", metavar="NAME", multiple=True, help="Only what is about it or names it.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Only documents with this tag.")
@click.option("--language", "languages", metavar="CODE", multiple=True, help="Only this language, such as zh.")
@click.option("--source", "sources", metavar="NAME", multiple=True, help="Only this source.")
@click.option(
    "--modality",
    "modalities",
    type=click.Choice(["text", "table", "code", "image"], case_sensitive=False),
    multiple=True,
    help="Only chunks of this kind.",
)
@click.option("--since", metavar="DATE", callback=_moment, help="Only documents changed on or after it.")
@click.option("--until", metavar="DATE", callback=_moment, help="Only documents last changed before it.")
@with_batch
@with_reader
@with_version
@with_home
def search(
    text: str | None,
    k: int,
    batch: Path | None,
    principals: tuple[str, ...] | None,
    at: str | None,
    home: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Find the passages that best match TEXT.

    A filter can be repeated to allow any of its values. Different filters must all hold.
    """
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.query import search as searching

    asked = questions(text, batch)
    view = Wiki(home, at=at, principals=principals).view()
    for question in asked:
        show(
            searching.search(view, question, k, searching.Filters(**filters)),
            as_json or bool(batch),
            _as_text,
        )


def _as_text(found: "SearchResults") -> str:
    if not found.results:
        return "Nothing found."
    lines = [] if found.relevant else ["No close match. The nearest passages:", ""]
    for number, result in enumerate(found.results, 1):
        notes = [f"page {result.page}"] if result.page else []
        notes += [result.status] if result.status != "published" else []
        notes += [f"via {result.via}"] if result.via else []
        place = f"{result.path}:{result.char_start}-{result.char_end}"
        lines += [
            f"{number}. {' > '.join(dict.fromkeys((result.title, *result.heading_path)))}",
            f"   {' · '.join((place, *notes))}",
            f"   {_excerpt(result.snippet)}",
            *(f"   ({note})" for note in result.review),
            "",
        ]
    return "\n".join(lines).rstrip()


def _excerpt(markdown: str) -> str:
    from wiki_pipeline import markup

    flat = " ".join((markup.plain(markdown) or markdown).split())
    return flat[:_EXCERPT] + (" …" if len(flat) > _EXCERPT else "")
