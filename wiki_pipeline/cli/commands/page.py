"""`wiki page`."""

import click

from wiki_pipeline.cli.options import show, wiki, with_home, with_reader, with_version


@wiki.command()
@click.argument("name")
@click.option("--language", metavar="CODE", help="Prefer the page in this language, such as en or zh.")
@with_version
@with_reader
@with_home
def page(
    name: str,
    language: str | None,
    at: str | None,
    principals: tuple[str, ...] | None,
    home: str | None,
    as_json: bool,
) -> None:
    """Print a page as Markdown. NAME is a name, an alias or an id."""
    from wiki_pipeline.api import Wiki

    result = Wiki(home, at=at, principals=principals).page(name, language)
    show(result, as_json, lambda found: found.markdown.rstrip("\n"))
    if language and result.language != language.lower():
        click.echo(f"This page exists in {result.language}, not in the language asked for.", err=True)
    if result.namesakes:
        click.echo(f"Others have the same name. Ask by id: {', '.join(result.namesakes[:10])}", err=True)
