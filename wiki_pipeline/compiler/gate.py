"""Reasons to keep a build as a candidate for a person to look at."""

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.query.changes import DECISION, Comparison
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text import json_lines
from wiki_pipeline.view import View


def lost_entities(home: Home, current: Tables, candidate: Tables) -> list[str]:
    settings = home.settings.gate
    lost = [
        difference.summary
        for difference in Comparison(current, candidate).entities()
        if difference.change in ("removed", "merged") and difference.cause != DECISION
    ]
    total = len(current.rows(Entity))
    if len(lost) <= settings.max_lost or len(lost) <= settings.max_lost_share * total:
        return []
    return [f"it loses or merges {len(lost)} of {total} entities, such as {', '.join(lost[:3])}"]


def failed_questions(candidate: View) -> list[str]:
    """Each line has a `question`, and `expect`: texts that the answer holds, or null for not found."""
    name = candidate.home.settings.gate.questions
    if not name:
        return []
    from wiki_pipeline.query.ask import ask

    path = candidate.home.path / name
    if not path.is_file():
        raise WikiError(f"gate.questions names {path}, which does not exist.")
    reasons = []
    for number, row in json_lines(path.read_bytes(), str(path)):
        if not isinstance(row.get("question"), str) or "expect" not in row:
            raise WikiError(f'{path}, line {number}: each line needs "question" and "expect".')
        answer = ask(candidate, row["question"]).answer
        if not _meets(answer, row["expect"]):
            got = " ".join((answer or "not found").split())[:200]
            reasons.append(f"“{row['question']}” should give {row['expect'] or 'not found'}, and gives: {got}")
    return reasons


def _meets(answer: str | None, expected: object) -> bool:
    if expected is None or answer is None:
        return expected is answer
    parts = expected if isinstance(expected, list) else [expected]
    return all(str(part).casefold() in answer.casefold() for part in parts)
