"""`wiki export`."""

from pathlib import Path

import click

from wiki_pipeline.cli.options import show, wiki, with_home, with_reader, with_version
from wiki_pipeline.export import FORMATS


@wiki.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(list(FORMATS)),
    help="What to write. Repeatable. Default: all.",
)
@with_version
@with_reader
@with_home
def export(
    folder: Path | None,
    formats: tuple[str, ...],
    at: str | None,
    principals: tuple[str, ...] | None,
    home: str | None,
    as_json: bool,
) -> None:
    """Write the wiki as files for other tools. FOLDER defaults to export/ in the home."""
    from wiki_pipeline.api import Wiki

    result = Wiki(home, at=at, principals=principals).export(folder, formats)
    show(result, as_json, lambda done: "\n".join([f"Version {done.version}, in {done.folder}:", *done.files]))
