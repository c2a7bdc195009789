"""`wiki line` and `wiki feedback`."""

import json
from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.commands.review import deciding, with_author
from wiki_pipeline.cli.options import show, wiki, with_home
from wiki_pipeline.errors import WikiError

if TYPE_CHECKING:
    from wiki_pipeline.query.curating.decide import Decider
    from wiki_pipeline.store.tables.review import Decision


@wiki.group()
def line() -> None:
    """Flag or mark the sentence, table row or block of code in PATH that holds TEXT."""


@line.command()
@click.argument("path")
@click.argument("text")
@click.option("--note", default="", help="What is wrong with it.")
@with_author
@with_home
def flag(path: str, text: str, note: str, author: str | None, home: str | None, as_json: bool) -> None:
    """Ask a reviewer to look at a line."""
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.link.review.decisions import signature
    from wiki_pipeline.query.curating import feedback
    from wiki_pipeline.query.curating.sides import line_with

    view = Wiki(home).view()
    flagged = feedback.flag(view, line_with(view.tables, path, text), signature(author), note)
    show(flagged, as_json, lambda _: f"Flagged ({flagged.id}). `wiki review list` shows it.")


@line.command("wrong")
@click.argument("path")
@click.argument("text")
@click.option("--instead", default="", help="What the sentence should say.")
@deciding
def mark_wrong(decider: "Decider", path: str, text: str, instead: str) -> "Decision":
    """Withdraw a line from the wiki, for as long as its source has it."""
    return decider.mark_line(decider.line(path, text), "wrong", instead)


@line.command("outdated")
@click.argument("path")
@click.argument("text")
@deciding
def mark_outdated(decider: "Decider", path: str, text: str) -> "Decision":
    """Label a line as outdated, and take no facts from it."""
    return decider.mark_line(decider.line(path, text), "outdated")


@line.command()
@click.argument("path")
@with_home
def edit(path: str, home: str | None, as_json: bool) -> None:
    """Print the address at which a document is edited."""
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.query.curating.sides import documents_at

    document = documents_at(Wiki(home).view().tables, path)[0]
    if not document.url:
        raise WikiError(f"The source {document.source} has no `link` in wiki.toml, so {path} has no address.")
    show({"url": document.url}, as_json, lambda found: found["url"])


@wiki.group("feedback")
def of_answers() -> None:
    """Say whether an answer helped, and export what people have said."""


@of_answers.command()
@click.argument("question")
@with_author
@with_home
def helped(question: str, author: str | None, home: str | None, as_json: bool) -> None:
    """The answer to QUESTION helped."""
    _vote(question, True, "", author, home, as_json)


@of_answers.command()
@click.argument("question")
@click.option("--expected", default="", help="A few words that a right answer holds.")
@with_author
@with_home
def wrong(question: str, expected: str, author: str | None, home: str | None, as_json: bool) -> None:
    """The answer to QUESTION is wrong. `wiki health` then lists it."""
    _vote(question, False, expected, author, home, as_json)


def _vote(question: str, is_good: bool, note: str, author: str | None, home: str | None, as_json: bool) -> None:
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.link.review.decisions import signature
    from wiki_pipeline.query.curating.feedback import vote

    kept = vote(Wiki(home).view(), question, is_good, signature(author), note)
    show(kept, as_json, lambda _: f"Noted, of the answer: {kept.answer or 'not found'}")


@of_answers.command()
@with_home
def export(home: str | None, as_json: bool) -> None:
    """Print the questions as JSON Lines for `wiki eval`."""
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.query.curating.feedback import as_cases

    show(as_cases(Wiki(home).view()), as_json, lambda cases: "\n".join(map(json.dumps, cases)))
