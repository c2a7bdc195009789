"""Reasons to keep a build as a candidate for a person to look at."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.query.versions.changes import DECISION
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.ledger import Change
from wiki_pipeline.text.decoding import json_lines

if TYPE_CHECKING:
    from wiki_pipeline.query.scoring.evaluate import Case

_MISSES_NAMED = 5


def new_models(home: Home, candidate: Manifest) -> list[str]:
    accepted = versions.last_accepted(home.store)
    is_new = accepted and accepted.inputs.get("models") != candidate.inputs.get("models")
    if not (is_new and home.settings.gate.new_models):
        return []
    return ["`[models]` has changed, and `gate.new_models` asks to compare first"]


def lost_entities(home: Home, current: Manifest | None, changes: list[Change]) -> list[str]:
    if not current or not (entities := current.tables.get(Entity.table)):
        return []
    settings, total = home.settings.gate, entities.rows
    gone = (one for one in changes if one.kind == "entity" and one.change in ("removed", "merged"))
    lost = [one.summary for one in gone if one.cause != DECISION]
    if len(lost) <= settings.max_lost or len(lost) <= settings.max_lost_share * total:
        return []
    return [f"it loses or merges {len(lost)} of {total} entities, such as {', '.join(lost[:3])}"]


def failed_questions(candidate: View) -> list[str]:
    """Every line with `expect` must pass. Those with `answers` are scored together, as `wiki eval` does."""
    settings = candidate.home.settings.gate
    if not settings.questions:
        return []
    from wiki_pipeline.query.ask import ask
    from wiki_pipeline.query.scoring.answer_scores import is_right
    from wiki_pipeline.query.scoring.evaluate import read_case

    reasons, scored = [], []
    for row, place in _questions(candidate.home):
        if "expect" in row and isinstance(row.get("question"), str):
            answer = ask(candidate, row["question"]).answer
            reasons += [] if _meets(answer, row["expect"]) else [_reason(row["question"], row["expect"], answer)]
        elif ("answers" in row or "kind" in row) and (expected := read_case(row, place).expected):
            scored.append((expected, ask(candidate, expected.question).answer))
        else:
            raise WikiError(f'{place}: each line needs "question", and "expect" or "answers".')
    wrong = [
        _reason(one.question, " or ".join(one.answers), answer) for one, answer in scored if not is_right(one, answer)
    ]
    if wrong and (right := len(scored) - len(wrong)) / len(scored) < settings.min_right:
        share = (
            f"{right} of {len(scored)} questions are answered rightly, under `gate.min_right` ({settings.min_right})"
        )
        reasons += [share, *wrong[:_MISSES_NAMED]]
    return reasons


def cases(home: Home) -> "list[Case]":
    """Those of the gate's questions that `wiki eval` scores."""
    from wiki_pipeline.query.scoring.evaluate import read_case

    return [read_case(row, place) for row, place in _questions(home) if "expect" not in row]


def _questions(home: Home) -> Iterator[tuple[dict[str, Any], str]]:
    if not home.settings.gate.questions:
        return
    path = home.path / home.settings.gate.questions
    if not path.is_file():
        raise WikiError(f"gate.questions names {path}, which does not exist.")
    yield from ((row, f"{path}, line {number}") for number, row in json_lines(path.read_bytes(), str(path)))


def _reason(question: str, expected: object, answer: str | None) -> str:
    got = " ".join((answer or "not found").split())[:200]
    return f"“{question}” should give {expected or 'not found'}, and gives: {got}"


def _meets(answer: str | None, expected: object) -> bool:
    if expected is None or answer is None:
        return expected is answer
    parts = expected if isinstance(expected, list) else [expected]
    return all(str(part).casefold() in answer.casefold() for part in parts)
