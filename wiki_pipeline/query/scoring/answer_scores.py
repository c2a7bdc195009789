"""Scoring `ask` on questions whose answers are known, and telling which stage lost each miss."""

import re
from collections.abc import Sequence
from statistics import fmean, median
from typing import Literal, NamedTuple

from msgspec import Struct

from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask import Answer, ask

Stage = Literal["retrieval", "reading", "refusal"]

_FIRST_WORDS, _FIRST_WORDS_OF_MANY = 100, 250
_IGNORED = re.compile(r"(?<=\])\([^)]*\)|\[\d+\](?!\()|[*`\[\]\\]")


class Expected(NamedTuple):
    question: str
    #: Any one of them shows that an answer is right. None at all: the documents do not say.
    answers: Sequence[str]
    kind: str = "fact"


class AnswerMiss(Struct, frozen=True):
    question: str
    #: retrieval: no window that was read holds it. reading: one does, but other text came first.
    #: refusal: it was read and then refused, or a question with no answer got one.
    stage: Stage
    expected: tuple[str, ...]
    answer: str | None
    confidence: float


class AnswerScores(Struct, frozen=True):
    """A share is None where there is no question to take it of."""

    questions: int
    #: Of the questions that the documents answer.
    right: float | None
    refused: float | None
    #: Of those that they do not: the share that got "not found".
    absent: float | None
    #: The median length of an answer to a `fact` or `who` question.
    words: float | None
    misses: tuple[AnswerMiss, ...]


Outcome = tuple[Expected, Answer, AnswerMiss | None]


def is_right(expected: Expected, answer: str | None) -> bool:
    if answer is None or not expected.answers:
        return answer is None and not expected.answers
    count = _FIRST_WORDS_OF_MANY if expected.kind in ("procedure", "list") else _FIRST_WORDS
    return holds(expected, " ".join(_words(answer)[:count]))


def outcome(view: View, expected: Expected) -> Outcome:
    answer = ask(view, expected.question)
    if is_right(expected, answer.answer):
        return expected, answer, None
    stage = _stage(view, expected, answer)
    return (
        expected,
        answer,
        AnswerMiss(answer.question, stage, tuple(expected.answers), answer.answer, answer.confidence),
    )


def scores(outcomes: Sequence[Outcome]) -> AnswerScores:
    held = [(expected, answer.answer, miss) for expected, answer, miss in outcomes if expected.answers]
    lengths = [len(_words(answer)) for expected, answer, _ in held if answer and expected.kind in ("fact", "who")]
    return AnswerScores(
        questions=len(outcomes),
        right=_share([miss is None for _, _, miss in held]),
        refused=_share([answer is None for _, answer, _ in held]),
        absent=_share([miss is None for expected, _, miss in outcomes if not expected.answers]),
        words=median(lengths) if lengths else None,
        misses=tuple(miss for _, _, miss in outcomes if miss),
    )


def _stage(view: View, expected: Expected, answer: Answer) -> Stage:
    from wiki_pipeline.query.ask.from_prose.reading import Evidence
    from wiki_pipeline.query.ask.routing import understood

    if not expected.answers:
        return "refusal"
    read = Evidence(view, understood(view, answer.question)).read
    if not any(holds(expected, text) for text in [answer.answer or "", *(one.window.source for one in read)]):
        return "retrieval"
    return "reading" if answer.answer else "refusal"


def holds(expected: Expected, text: str) -> bool:
    said = " ".join(_words(text))
    # "13 hours" does not hold "3 hours".
    patterns = (rf"(?!(?<=\d)\d){re.escape(' '.join(_words(one)))}(?!(?<=\d)\d)" for one in expected.answers)
    return any(re.search(pattern, said) for pattern in patterns)


def _words(text: str) -> list[str]:
    return _IGNORED.sub("", text).lower().split()


def _share(outcomes: Sequence[bool]) -> float | None:
    return round(fmean(outcomes), 4) if outcomes else None
