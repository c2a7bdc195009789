"""`wiki log`, `diff`, `rollback`, `promote` and `gc`."""

from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.commands.build import show_report
from wiki_pipeline.cli.commands.review import with_author
from wiki_pipeline.cli.options import show, wiki, with_home, with_reader, with_version

if TYPE_CHECKING:
    from wiki_pipeline.query.versions.changes import Diff
    from wiki_pipeline.query.versions.history import VersionInfo

_SIGNS = {"added": "+", "removed": "-", "changed": "~", "merged": ">"}
_MOST_LINES = 40


@wiki.command()
@with_version
@with_home
def log(at: str | None, home: str | None, as_json: bool) -> None:
    """List the kept versions, newest first."""
    from wiki_pipeline.api import Wiki

    show(Wiki(home, at=at).log(), as_json, lambda versions: "\n".join(map(_log_line, versions)))


@wiki.command()
@click.argument("old")
@click.argument("new")
@with_reader
@with_home
def diff(old: str, new: str, principals: tuple[str, ...] | None, home: str | None, as_json: bool) -> None:
    """Compare two versions' entities, claims and relations, with causes.

    A version is a number from `wiki log`, or "candidate" for a build that the gate holds.
    """
    from wiki_pipeline.api import Wiki

    show(Wiki(home, principals=principals).diff(old, new), as_json, _diff_text)


@wiki.command()
@click.argument("version")
@with_author
@with_home
def rollback(version: str, author: str | None, home: str | None, as_json: bool) -> None:
    """Publish a kept version again, as a new version.

    The sensor, the schedule and decisions then wait for a source to change. `wiki build` publishes as usual.
    """
    from wiki_pipeline.api import Wiki

    opened = Wiki(home)
    show_report(opened.rollback(version, author), opened.path, home, as_json)


@wiki.command()
@with_home
def promote(home: str | None, as_json: bool) -> None:
    """Publish the candidate that the gate holds."""
    from wiki_pipeline.api import Wiki

    opened = Wiki(home)
    show_report(opened.promote(), opened.path, home, as_json)


@wiki.command()
@click.option("--keep", type=click.IntRange(1), help="How many versions to keep. Default: retention.versions.")
@with_home
def gc(keep: int | None, home: str | None, as_json: bool) -> None:
    """Remove old versions, and the files that nothing needs."""
    from wiki_pipeline.api import Wiki

    show(
        Wiki(home).gc(keep),
        as_json,
        lambda done: f"Removed {len(done.versions_removed)} versions and {done.files_removed:,} files.",
    )


def _log_line(info: "VersionInfo") -> str:
    counts = ", ".join(f"{count:,} {table}" for table, count in info.counts.items())
    return f"v{info.version:<4} {info.created_at:%Y-%m-%d %H:%M} UTC  {info.story}: {counts}"


def _diff_text(diff: "Diff") -> str:
    lines = []
    for title, differences in (
        ("Entities", diff.entities),
        ("Claims", diff.claims),
        ("Relations", diff.relations),
    ):
        if differences:
            lines.append(f"{title} ({len(differences):,})")
        for found in differences[:_MOST_LINES]:
            cause = f"{found.cause}: {', '.join(found.paths[:3])}" if found.paths else found.cause
            lines.append(f"  {_SIGNS[found.change]} {found.summary}  [{cause}]")
        if len(differences) > _MOST_LINES:
            lines.append(f"  ... and {len(differences) - _MOST_LINES:,} more; --json gives them all")
    return "\n".join(lines) or "No entity, claim or relation differs."
