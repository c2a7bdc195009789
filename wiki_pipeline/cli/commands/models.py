"""`wiki models`."""

import sys
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from wiki_pipeline.cli.options import show, wiki, with_home

if TYPE_CHECKING:
    from wiki_pipeline.compiler.model_check import ModelCheck, ModelsCheck


@wiki.group()
def models() -> None:
    """The models that wiki.toml names."""


@models.command()
@with_home
def check(home: str | None, as_json: bool) -> None:
    """Try each model on a built-in passage, and say how to fix what is wrong.

    Reports its speed, its real context size, its support for JSON schema, and which of its claims were
    accepted. None of your documents is sent. Exit status: 0 no faults, 1 some.
    """
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.cli.progress_bars import showing_progress

    with showing_progress():
        report = Wiki(home).check_models()
    show(report, as_json, _as_text)
    sys.exit(0 if report.ok else 1)


def _as_text(report: "ModelsCheck") -> str:
    lines = []
    for model in report.models:
        lines.append(f"{model.table}: {model.name} {'has faults' if model.faults else 'works'}")
        lines += [
            textwrap.fill(
                text, 100, initial_indent=f"  {label:<13}", subsequent_indent=" " * 15, break_on_hyphens=False
            )
            for label, text in _rows(model)
        ]
    return "\n".join(lines)


def _rows(model: "ModelCheck") -> Iterator[tuple[str, str]]:
    if model.seconds is not None:
        yield "Time", f"{model.seconds:g} s for the passage"
    if model.output_tokens_per_second:
        yield "Speed", f"{model.output_tokens_per_second:,g} output tokens a second"
    if model.context_tokens:
        yield "Context", f"{'' if model.context_is_limit else 'at least '}{model.context_tokens:,} tokens"
    if model.json_schema:
        yield "JSON schema", model.json_schema
    if model.dimensions:
        yield "Dimensions", f"{model.dimensions:,}"
    for label, claims in (("Accepted", model.accepted), ("Doubtful", model.doubtful), ("Rejected", model.rejected)):
        for claim in claims:
            about = f" of {claim.subject}" if claim.subject else ""
            yield label, f"{claim.kind}{about}: {claim.value}" + (f" ({claim.reason})" if claim.reason else "")
    yield from (("Fault", fault) for fault in model.faults)
    yield from (("Advice", advice) for advice in model.advice)
