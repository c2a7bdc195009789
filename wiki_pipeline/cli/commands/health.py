"""`wiki health`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.options import show, wiki, with_home, with_reader, with_version

if TYPE_CHECKING:
    from wiki_pipeline.health import Health

_MOST_FINDINGS = 10
_MOST_PLACES = 5


@wiki.command()
@click.option("--kind", metavar="KIND", help="Every finding of one kind, such as overdue or broken_link.")
@click.option("--owner", metavar="NAME", help="Every finding in the documents of this owner.")
@with_version
@with_reader
@with_home
def health(
    kind: str | None,
    owner: str | None,
    at: str | None,
    principals: tuple[str, ...] | None,
    home: str | None,
    as_json: bool,
) -> None:
    """Report what the documents' owners should fix, and where."""
    from wiki_pipeline.api import Wiki

    report = Wiki(home, at=at, principals=principals).health(kind, owner)
    show(report, as_json, lambda found: "\n".join(_lines(found, in_full=bool(kind or owner))))


def _lines(report: "Health", *, in_full: bool) -> Iterator[str]:
    from wiki_pipeline.health import KINDS

    count = len(report.findings)
    yield f"Version {report.version}: {count or 'no'} finding{'s' * (count != 1)}."
    for kind, findings in report.by_kind().items():
        yield f"\n{KINDS.get(kind, kind)} ({len(findings)})"
        for finding in findings if in_full else findings[:_MOST_FINDINGS]:
            yield f"  {finding.summary}" + (f"  [{', '.join(finding.owners)}]" if finding.owners else "")
            places = [f"{one.path}:{one.line}" if one.line else one.path for one in finding.places]
            yield from (f"      {place}" for place in (places if in_full else places[:_MOST_PLACES]))
            if not in_full and (more := places[_MOST_PLACES:]):
                yield f"      and {len(more)} more"
        if not in_full and (others := findings[_MOST_FINDINGS:]):
            yield f"  and {len(others)} more: add --kind {kind}"
