"""`wiki build` and `wiki dev`."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.options import printable, show, wiki, with_home
from wiki_pipeline.runtime.process import collect_hardly_ever

if TYPE_CHECKING:
    from wiki_pipeline.compiler.report import BuildReport


@wiki.command()
@click.argument("source", required=False)
@click.option("--dry-run", is_flag=True, help="Say what would be done and what it would cost; change nothing.")
@click.option("--allow-removal", is_flag=True, help="Go on although most of the documents are gone.")
@click.option("--defer-copies", is_flag=True, help="Leave pages/, wiki.duckdb and the overviews to a later build.")
@with_home
def build(
    source: str | None, dry_run: bool, allow_removal: bool, defer_copies: bool, home: str | None, as_json: bool
) -> None:
    """Compile what has changed, and publish a new version.

    SOURCE is a folder or a bucket URL. The home remembers it; the default is data/sources.

    Exit status: 0 done, 1 failed and nothing changed, 2 wrong usage, 3 some documents still fail and the
    rest are published, 4 not published because the budget ran out or the gate held it.
    """
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.cli.progress_bars import showing_progress

    collect_hardly_ever()
    opened = Wiki(home)
    with showing_progress():
        report = opened.build(source, dry_run=dry_run, allow_removal=allow_removal, defer_copies=defer_copies)
    show_report(report, opened.path, home, as_json)
    sys.exit(report.exit_status)


@wiki.command()
@click.argument("source", required=False)
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="The UI's port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The UI's address. It has no log-in.")
@with_home
def dev(source: str | None, port: int, host: str, home: str | None, as_json: bool) -> None:
    """Run the Dagster UI, and a sensor that keeps the wiki current."""
    from wiki_pipeline.defs import dev as dagster_dev
    from wiki_pipeline.home import Home

    opened = Home(home)
    dagster_dev.prepare(opened, source)
    show({"url": f"http://{host}:{port}"}, as_json, lambda told: f"Dagster is starting at {told['url']}")
    if as_json:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Dagster logs to standard output
    dagster_dev.serve(opened, host, port)


def show_report(report: "BuildReport", path: Path, home: str | None, as_json: bool) -> None:
    for failure in report.failures:
        click.echo(printable(f"Failed: {failure.path}: {failure.reason}"), err=True)
    for message in (*report.notices, *report.held):
        click.echo(printable(message), err=True)
    show(report, as_json, lambda _: _summary(report, path, f" --home {shlex.quote(home)}" if home else ""))


def _summary(report: "BuildReport", path: Path, option: str) -> str:
    counts, model = report.documents, report.model
    kinds = ("added", "changed", "removed", "unchanged", "failed")
    documents = ", ".join(f"{getattr(counts, kind):,} {kind}" for kind in kinds if getattr(counts, kind))
    lines = [_headline(report), f"  Documents  {documents}"]
    done = {
        "sections extracted": report.sections_extracted,
        "chunks embedded": report.chunks_embedded,
        "pages written": report.pages_written,
    }
    if work := ", ".join(f"{what}: {count:,}" for what, count in done.items() if count):
        lines.append(f"  Work       {work}")
    if model.calls or model.claims_rejected:
        used = f"{model.calls:,} calls, {model.input_tokens:,} tokens in and {model.output_tokens:,} out"
        used += f", price {model.price:,.4g}" if model.price else ""
        lines.append(f"  Model      {used}" + f", {model.claims_rejected:,} claims rejected" * (not report.dry_run))
    if report.published and report.pages_written:
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        lines.append(f"  Read       {shown / 'pages' / 'README.md'}")
    if report.published:
        lines.append(f'  Next       wiki serve{option}   or   wiki ask{option} "a question"')
    if any(reason.startswith("The gate") for reason in report.held):
        compare = "wiki compare" if report.version else "wiki ask --at candidate ..."
        lines.append(f"  Next       {compare}{option}   then   wiki promote{option}   or   wiki drop{option}")
    return "\n".join(lines)


def _headline(report: "BuildReport") -> str:
    if report.dry_run:
        return "Dry run: nothing was changed. A build would do about this much."
    if report.published:
        return f"Published version {report.version}."
    stands = f"Version {report.version} stands." if report.version else "There is no version yet."
    return f"Not published. {stands}" if report.held else f"Nothing new to publish. {stands}"
