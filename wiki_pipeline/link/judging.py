"""Asking the compile model whether two names are one thing."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from wiki_pipeline.link.blocking import Pair
from wiki_pipeline.link.profiles import Profile, Profiles
from wiki_pipeline.llm.batches import Batches, Question
from wiki_pipeline.llm.model import Model

_LONGEST_EXCERPT = 400
_PAIRS_IN_A_CALL = 20


class Judgement(BaseModel):
    id: int
    reason: str
    verdict: Literal["MERGE", "SEPARATE", "UNCERTAIN"]


class Judgements(BaseModel):
    judgements: list[Judgement]


def ask(model: Model, profiles: Profiles, pairs: Sequence[Pair]) -> list[tuple[Pair, str, str]]:
    """The verdict and reason for each pair that the model may read and did answer."""
    asked = []
    for pair in pairs:
        sides = (pair.keep, pair.other)
        confidential = any(profiles.use(side)[0].visibility == "confidential" for side in sides)
        if model.may_read(confidential):
            text = "\n".join(_describe(profiles, side) for side in sides)
            asked.append((pair, Question(text, confidential=confidential)))
    system = profiles.vocabulary.load("linking")["judge"]["prompt"]
    batches = Batches(model, "merge", system, Judgements, str, _divide, most=_PAIRS_IN_A_CALL)
    answers = batches.answer([question for _, question in asked], "Judging merges")
    if batches.exhausted:
        raise batches.exhausted
    answered = zip((pair for pair, _ in asked), answers, strict=True)
    return [(pair, answer[0], answer[1]) for pair, answer in answered if isinstance(answer, list)]


def _describe(profiles: Profiles, profile: Profile) -> str:
    """From one document alone, so that the verdict rests on just two."""
    excerpt = " ".join(profile.evidence.quote.split())[:_LONGEST_EXCERPT] if profile.evidence else "(none)"
    return f"Name: {profiles.use(profile)[1]}\nExcerpt: {excerpt}"


def _divide(reply: Judgements, questions: Sequence[Question]) -> list[list[str] | None]:
    """A pair that the reply skips is uncertain. Asking again would cost a call in every build."""
    given = {row.id: [row.verdict, row.reason] for row in reply.judgements}
    skipped = ["UNCERTAIN", "the model gave no verdict"]
    return [given.get(number, skipped) for number in range(1, len(questions) + 1)]
