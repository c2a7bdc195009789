"""The options and the output that commands share."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click

from wiki_pipeline.errors import WikiError

F = TypeVar("F", bound=Callable[..., Any])

_HOME_HELP = "The wiki's folder. Default: $WIKI_HOME, else data/wiki."
# Documents may hold escape sequences, which a terminal would obey.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--home", metavar="DIR", help=_HOME_HELP)
@click.version_option(package_name="wiki-pipeline")
def wiki(home: str | None) -> None:
    """Compile documents into a linked, cited, versioned wiki, and ask it questions."""


def _own_or_inherited_home(context: click.Context, _: click.Parameter, value: str | None) -> str | None:
    while value is None and context.parent:
        context = context.parent
        value = context.params.get("home")
    return value


def with_home(command: F) -> F:
    """Adds `home` and `as_json`, which every command takes."""
    command = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")(command)
    return click.option("--home", metavar="DIR", help=_HOME_HELP, callback=_own_or_inherited_home)(command)


with_version = click.option("--at", metavar="VERSION", help="Read a kept version instead of the current one.")

with_reader = click.option(
    "--as",
    "principals",
    metavar="PRINCIPAL",
    multiple=True,
    callback=lambda _context, _parameter, value: value or None,
    help="See what this reader would see. Repeatable.",
)

with_batch = click.option(
    "--batch",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help='JSON Lines with a "question" field; prints one JSON line for each.',
)


def show(result: Any, as_json: bool, as_text: Callable[[Any], str]) -> None:
    """Prints a result, which is made of structs and plain values."""
    if as_json:
        import msgspec

        click.echo(msgspec.json.Encoder(decimal_format="number").encode(result))
    else:
        click.echo(printable(as_text(result)))


def show_error(message: str, *, as_json: bool) -> None:
    click.echo(f"Error: {printable(message)}", err=True)
    if as_json:
        click.echo(json.dumps({"error": message}))


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def questions(text: str | None, batch: Path | None) -> Iterator[str]:
    """The one question given, or those of a batch file."""
    if (text is None) == (batch is None):
        raise click.UsageError("Give either a question or --batch FILE.")
    if text is not None:
        return iter([text])
    from wiki_pipeline.text.decoding import json_lines

    with click.open_file(str(batch), "rb") as file:
        rows = json_lines(file.read(), str(batch))
    for number, row in rows:
        if not isinstance(row.get("question"), str):
            raise WikiError(f'{batch}, line {number}: there is no "question" field with text in it.')
    return (row["question"] for _, row in rows)
