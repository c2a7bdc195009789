"""`wiki review`, `wiki merge`, `wiki split`, `wiki concept` and `wiki claim`."""

import functools
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from wiki_pipeline.cli.options import printable, show, wiki, with_home, with_version
from wiki_pipeline.errors import NotFound, WikiError

if TYPE_CHECKING:
    from wiki_pipeline.query.curating.decide import Decider
    from wiki_pipeline.query.curating.review import Item
    from wiki_pipeline.store.tables.review import Decision

_ITEMS_AT_FIRST = 20

with_author = click.option("--author", help="Who does this. Default: $WIKI_AUTHOR, else your login name.")


def deciding(make: Callable[..., "Decision"]) -> Callable[..., None]:
    """Makes a command of a function that decides: it publishes the result and prints the decision."""

    @with_author
    @click.option("--note", default="", help="Why, kept with the decision.")
    @click.option("--no-build", is_flag=True, help="Leave publishing to the next build.")
    @with_home
    @functools.wraps(make)
    def command(home: str | None, as_json: bool, author: str | None, note: str, no_build: bool, **given: Any) -> None:
        from msgspec.structs import asdict

        from wiki_pipeline.api import Wiki
        from wiki_pipeline.query.curating.decide import Decider

        decision = make(Decider(Wiki(home).view(), author, note), **given)
        published, version = False, None
        if not no_build:
            try:
                report = Wiki(home).build(documents=False)
                published, version, obstacles = report.published, report.version, report.held
            except WikiError as error:
                obstacles = [str(error)]
            if obstacles:
                click.echo(printable(" ".join(["The decision is kept for the next build.", *obstacles])), err=True)
        done = "Undone" if make.__name__ == "undo" else "Decided"
        text = f"{done} ({decision.decision_id}): {decision.summary}" + f"\nPublished version {version}." * published
        if published and make.__name__ == "add_concept" and (hint := _if_unused(home, decision.subjects[0])):
            click.echo(printable(hint), err=True)
        show({"id": decision.decision_id, **asdict(decision), "published": published}, as_json, lambda _: text)

    return command


def _if_unused(home: str | None, name: str) -> str | None:
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.link import find

    if any(entity.doc_ids for entity in find(Wiki(home).view().tables, name)):
        return None
    return f"No document uses “{name}”, so its page is empty. Check the spelling, or give their word as --alias."


@wiki.group()
def review() -> None:
    """Answer what the build is unsure of: merges, conflicts and other proposals."""


@review.command("list")
@click.option("--kind", help="Only items of this kind, such as merge or conflict.")
@click.option("--limit", type=click.IntRange(0), help=f"Default: all as JSON, {_ITEMS_AT_FIRST} as text.")
@with_version
@with_home
def list_items(kind: str | None, limit: int | None, at: str | None, home: str | None, as_json: bool) -> None:
    """What waits for a person, most useful first, with its evidence."""
    from wiki_pipeline.api import Wiki

    items = Wiki(home, at=at).review(kind)
    shown = items[: _ITEMS_AT_FIRST if limit is None and not as_json else limit]
    closing = f"{len(shown)} of {len(items)} shown. Answer with `wiki review approve ID` or `reject ID`."
    text = "\n\n".join([*map(_item_text, shown), closing]) if items else "Nothing waits for review."
    show(shown, as_json, lambda _: text)


def _item_text(item: "Item") -> str:
    evidence = [f"  {row.path}: {textwrap.shorten(row.quote, 160)}" for row in item.evidence]
    return "\n".join([f"{item.id}  {item.kind}  {item.summary}", f"  Why: {item.reason}", *evidence])


@review.command("decisions")
@with_home
def list_decisions(home: str | None, as_json: bool) -> None:
    """The decisions, oldest first, and which have nothing to act on."""
    from msgspec.structs import asdict

    from wiki_pipeline.api import Wiki
    from wiki_pipeline.link.review import decisions
    from wiki_pipeline.query.curating.review import is_idle
    from wiki_pipeline.store import versions

    opened = Wiki(home)
    view = opened.view() if versions.state(opened.home.store).version else None
    rows = [(row, bool(view and is_idle(view, row))) for row in decisions.recorded(opened.home)]
    lines = [
        f"{row.decision_id}  {row.decided_at[:10]}  {row.author}  {row.summary}" + "  (nothing to act on)" * idle
        for row, idle in rows
    ]
    result = [{"id": row.decision_id, **asdict(row), "idle": idle} for row, idle in rows]
    show(result, as_json, lambda _: "\n".join(lines) or "There are no decisions.")


@review.command()
@click.argument("item_id", metavar="ID")
@click.option("--keep", metavar="VALUE", help="A conflict's right value or claim id, or the name that a merge keeps.")
@deciding
def approve(decider: "Decider", item_id: str, keep: str | None) -> "Decision":
    """Say yes to an item. Without --keep, a conflict stays on its page with both values. A flagged line is wrong."""
    return decider.approve(item_id, keep)


@review.command()
@click.argument("item_id", metavar="ID")
@deciding
def reject(decider: "Decider", item_id: str) -> "Decision":
    """Say no to an item: the two are different things, it is no conflict, or the flagged line is right."""
    return decider.reject(item_id)


@review.command()
@click.argument("identifier", metavar="ID")
@deciding
def undo(decider: "Decider", identifier: str) -> "Decision":
    """Take back a decision, by its id or that of the item that it answered."""
    return decider.undo(identifier)


@wiki.command()
@click.argument("keep", metavar="NAME")
@click.argument("other", metavar="NAME")
@deciding
def merge(decider: "Decider", keep: str, other: str) -> "Decision":
    """Make two entities one, called by the first NAME. Write NAME@PATH if several have the name."""
    return decider.merge(keep, other)


@wiki.command()
@click.argument("one", metavar="NAME")
@click.argument("other", metavar="NAME")
@deciding
def split(decider: "Decider", one: str, other: str) -> "Decision":
    """Keep two names apart. For two things of one name, write NAME@PATH with a file or a folder."""
    return decider.split(one, other)


@wiki.group()
def concept() -> None:
    """Add, hide and rename concepts."""


@concept.command("add")
@click.argument("name")
@click.option("--alias", "aliases", multiple=True, help="Another name for it. May be repeated.")
@click.option("--category", help="What kind of thing it is.")
@deciding
def add_concept(decider: "Decider", name: str, aliases: tuple[str, ...], category: str | None) -> "Decision":
    """Gather a page on NAME, however few documents use it. Every reader sees the name."""
    return decider.add_entity(name, category, aliases)


@concept.command("hide")
@click.argument("name")
@deciding
def hide_concept(decider: "Decider", name: str) -> "Decision":
    """Stop gathering on NAME. A document about it keeps its page."""
    return decider.hide_concept(name)


@concept.command("rename")
@click.argument("name")
@click.argument("new")
@deciding
def rename_concept(decider: "Decider", name: str, new: str) -> "Decision":
    """Call NAME by a NEW name. The old one still finds it."""
    return decider.rename_concept(name, new)


@wiki.group()
def claim() -> None:
    """List, add, reject and correct claims."""


@claim.command("list")
@click.argument("name")
@with_version
@with_home
def list_claims(name: str, at: str | None, home: str | None, as_json: bool) -> None:
    """The claims about an entity, with their ids."""
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.link import find
    from wiki_pipeline.store.tables.corpus import Claim

    tables = Wiki(home, at=at).view().tables
    if not (entities := find(tables, name)):
        raise NotFound(f'Nothing is called "{name}".')
    rows = list(tables.where(Claim, entity_id=entities[0].entity_id))
    lines = [f"{row.claim_id}  {row.kind:<11} {textwrap.shorten(row.quote, 100)}" for row in rows]
    show(rows, as_json, lambda _: "\n".join(lines) or "There are no claims about it.")


@claim.command("add")
@click.argument("subject", metavar="NAME")
@click.argument("kind")
@click.argument("value")
@click.argument("fields", metavar="[FIELD=TEXT]...", nargs=-1)
@click.option("--path", required=True, help="The document that says so.")
@click.option("--quote", required=True, help="The exact text that says so.")
@deciding
def add_claim(
    decider: "Decider", subject: str, kind: str, value: str, fields: tuple[str, ...], path: str, quote: str
) -> "Decision":
    """Add a claim that a document makes and extraction missed."""
    return decider.add_claim(subject, kind, value, path, quote, _by_field(fields))


@claim.command("reject")
@click.argument("claim_id", metavar="ID")
@deciding
def reject_claim(decider: "Decider", claim_id: str) -> "Decision":
    """Withdraw a claim, for as long as its source states it."""
    return decider.reject_claim(claim_id)


@claim.command("correct")
@click.argument("claim_id", metavar="ID")
@click.argument("changes", metavar="FIELD=TEXT...", nargs=-1, required=True)
@deciding
def correct_claim(decider: "Decider", claim_id: str, changes: tuple[str, ...]) -> "Decision":
    """Correct a claim's subject, value or a field, as in default=30."""
    return decider.correct_claim(claim_id, _by_field(changes))


def _by_field(changes: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in change for change in changes):
        raise click.UsageError("Write each change as FIELD=TEXT, such as default=30.")
    return dict(change.split("=", 1) for change in changes)
