"""`wiki eval`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.options import show, wiki, with_home, with_reader, with_version

if TYPE_CHECKING:
    from wiki_pipeline.query.scoring.answer_scores import AnswerScores
    from wiki_pipeline.query.scoring.evaluate import Evaluation

_LISTED = 5


@wiki.command("eval")
@click.argument("questions", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@with_reader
@with_version
@with_home
def evaluate(
    questions: Path, principals: tuple[str, ...] | None, at: str | None, home: str | None, as_json: bool
) -> None:
    """Score answers, discovery, search and knowledge coverage on your own QUESTIONS.

    Each JSON line has a "question" and any of: "answers", texts of which a right answer holds one (none if the
    documents do not say); "tables" that it needs; "documents" that search should find; "gold" for either of
    those two; and "must_read" documents that should be handed over.
    """
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.query.scoring import evaluate as scoring

    with click.open_file(str(questions), "rb") as file:
        cases = scoring.read_cases(file.read(), str(questions))
    show(scoring.evaluate(Wiki(home, at=at, principals=principals).view(), cases), as_json, _as_text)


def _as_text(result: "Evaluation") -> str:
    rows = {
        "discovery": result.discovery,
        "  seen": result.seen,
        "  unseen": result.unseen,
        "search": result.search,
    }
    lines = [
        f"{name:<10}{scores.questions:>10}"
        + "".join(
            f"{share:>8.3f}"
            for share in (scores.hit_at_1, scores.hit_at_3, scores.hit_at_10, scores.all_at_10, scores.mrr)
        )
        for name, scores in rows.items()
        if scores
    ]
    if lines:
        lines.insert(
            0,
            f"{'questions':>20}" + "".join(f"{name:>8}" for name in ("Hit@1", "Hit@3", "Hit@10", "All@10", "MRR")),
        )
    if coverage := result.coverage:
        lines.append(
            f"Knowledge coverage on {coverage.questions} questions: {coverage.share:.3f} "
            f"(discovery {coverage.by_discovery:.3f}, search {coverage.by_search:.3f})"
        )
    if result.unknown:
        lines.append(f"Not in this wiki ({len(result.unknown)}): {', '.join(result.unknown[:_LISTED])}")
    if result.misses:
        lines += ["", f"Questions that missed something: {len(result.misses)}. --json lists them all."]
        lines += [f"- {miss.question[:100]} ({', '.join(miss.missing)})" for miss in result.misses[:_LISTED]]
    if result.answers:
        lines += [*[""] * bool(lines), *_of_answers(result.answers)]
    return "\n".join(lines)


def _of_answers(scores: "AnswerScores") -> list[str]:
    shares = {"right": scores.right, "refused": scores.refused, "absent ones not found": scores.absent}
    figures = [f"{name} {share:.3f}" for name, share in shares.items() if share is not None]
    figures += [f"median {scores.words:.0f} words"] if scores.words else []
    lines = [f"Answers to {scores.questions} questions: {', '.join(figures)}"]
    for miss in sorted(scores.misses, key=lambda miss: miss.stage):
        lines.append(f"- {miss.stage}: {miss.question[:100]} (expected: {' or '.join(miss.expected) or 'not found'})")
    return lines
