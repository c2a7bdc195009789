"""`wiki compare` and `wiki drop`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.options import show, wiki, with_home

if TYPE_CHECKING:
    from wiki_pipeline.query.versions.upgrade import Upgrade

_LISTED, _WIDTH = 15, 200


@wiki.command()
@click.argument("old", required=False)
@click.argument("new", default="candidate")
@click.option(
    "--questions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file for `wiki eval`, to score both versions on. Default: gate.questions.",
)
@with_home
def compare(old: str | None, new: str, questions: Path | None, home: str | None, as_json: bool) -> None:
    """Show the claims that NEW gains, loses and changes, and how both versions score.

    By default, OLD is the current version and NEW is the candidate that the gate holds.
    """
    from wiki_pipeline.api import Wiki

    show(Wiki(home).compare(old, new, questions), as_json, _as_text)


@wiki.command()
@with_home
def drop(home: str | None, as_json: bool) -> None:
    """Give up the candidate that the gate holds. Its model replies are kept."""
    from wiki_pipeline.api import Wiki

    told = "Dropped. Put back the settings or sources that made it, or the next build is held again."
    show({"version": Wiki(home).drop()}, as_json, lambda _: told)


def _as_text(upgrade: "Upgrade") -> str:
    lines = ["Claims: " + ", ".join(f"{len(changes):,} {name}" for name, changes in upgrade.claims.items())]
    for sign, changes in zip("+-~", upgrade.claims.values(), strict=True):
        for change in changes[:_LISTED]:
            said = "\n  → ".join(text[:_WIDTH] for text in (change.before, change.after) if text)
            lines.append(f"  {sign} {said}  [{change.path}]")
        if len(changes) > _LISTED:
            lines.append(f"  ... and {len(changes) - _LISTED:,} more; --json gives them all")
    if not upgrade.before:
        return "\n".join([*lines, "Give --questions FILE, or set gate.questions, to score both versions."])
    lines += ["", f"{'before':>32}{'after':>8}"]
    lines += [f"{name:<24}{old:>8.3f}{new:>8.3f}" for name, old, new in upgrade.scores()]
    lines += [f"Now right: {question}" for question in upgrade.mended]
    return "\n".join(lines + [f"Now wrong: {question}" for question in upgrade.broken])
