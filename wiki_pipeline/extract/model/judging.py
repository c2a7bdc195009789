"""A second opinion on a doubtful relation, from the stronger model."""

from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct
from pydantic import BaseModel

from wiki_pipeline.extract.model.locating import Folded
from wiki_pipeline.llm import Model
from wiki_pipeline.llm.batches import Batches, BatchItem
from wiki_pipeline.records import Statement


class Reading(BaseModel):
    id: int
    words: str
    predicate: str
    subject: Literal["A", "B"]


class Readings(BaseModel):
    answers: list[Reading]


class Opinion(Struct, frozen=True):
    words: str
    predicate: str
    subject: str


def judge(model: Model, prompt: str) -> Batches[Readings, Opinion]:
    return Batches(model, "relation", prompt, Readings, Opinion, _divide, most=20)


def question(doubt: Statement, quote: str, group: str, confidential: bool) -> BatchItem:
    """It gives away neither type nor direction, so a model cannot confirm by agreeing."""
    first, second = sorted((doubt.subject, doubt.value))
    return BatchItem(f"{quote}\nA: {first}\nB: {second}", group=group, confidential=confidential)


def confirms(opinions: Sequence[Opinion], doubt: Statement, quote: str, predicates: Collection[str]) -> bool | None:
    """None when the model is unsure, or cannot point to the words."""
    if not opinions or opinions[0].predicate not in (*predicates, "none"):
        return None
    opinion = opinions[0]
    subject = sorted((doubt.subject, doubt.value))[opinion.subject == "B"]
    if (opinion.predicate, subject) != (doubt.qualifiers["predicate"], doubt.subject):
        return False
    return True if Folded(quote).first(opinion.words) else None


def _divide(reply: Readings, questions: Sequence[BatchItem]) -> list[list[Opinion]]:
    given = {answer.id: [Opinion(answer.words, answer.predicate, answer.subject)] for answer in reply.answers}
    return [given.get(number, []) for number in range(1, len(questions) + 1)]
