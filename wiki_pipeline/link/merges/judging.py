"""Asking the compile model whether two names are one thing."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from wiki_pipeline.link.inputs import header
from wiki_pipeline.link.merges.blocking import Pair
from wiki_pipeline.link.merges.profiles import Profile, Profiles
from wiki_pipeline.llm import Model, ModelFailed
from wiki_pipeline.llm.batches import Batches, BatchItem

_PAIRS_IN_A_CALL = 20
_OPEN = ("public", "internal")
_NO_VERDICT = ["UNCERTAIN", "the model gave no verdict"]


class Ruling(BaseModel):
    reason: str
    verdict: Literal["MERGE", "SEPARATE", "UNCERTAIN"]


class Judgement(BaseModel):
    id: int
    reason: str
    verdict: Literal["MERGE", "SEPARATE", "UNCERTAIN"]


class Judgements(BaseModel):
    judgements: list[Judgement]


class Judge:
    def __init__(self, model: Model, profiles: Profiles) -> None:
        self._model, self._profiles = model, profiles
        words = profiles.vocabulary.load("linking")["judge"]
        many, one = (f"{words['prompt']}\n{words[reply]}" for reply in ("reply", "single_reply"))
        self._together = Batches(model, "merge", many, Judgements, str, _divide, most=_PAIRS_IN_A_CALL)
        self._alone = Batches(model, "merge", one, Ruling, str, lambda got, _: [[got.verdict, got.reason]], most=1)
        #: A line for each pair whose call failed.
        self.failures: list[str] = []

    def ask(self, pairs: Sequence[Pair]) -> list[tuple[Pair, str, str]]:
        """The verdict and reason for each pair that the model may read and did answer."""
        asked = self._questions(pairs)
        questions = [question for _, question in asked]
        answers = dict(zip(questions, self._together.answer_all(questions, "merges"), strict=True))
        if again := [question for question, answer in answers.items() if answer == []]:
            answers.update(zip(again, self._alone.answer_all(again, "merges"), strict=True))
        judged = []
        for pair, question in asked:
            if isinstance(answer := answers[question], ModelFailed):
                self.failures.append(
                    f'Judging "{pair.keep.entity.name}" and "{pair.other.entity.name}" failed: {answer}'
                )
            else:
                judged.append((pair, answer[0], answer[1]))
        return judged

    def _questions(self, pairs: Sequence[Pair]) -> list[tuple[Pair, BatchItem]]:
        asked = []
        for pair in pairs:
            sides = (pair.keep, pair.other)
            documents = [header(self._profiles.tables, side.use[0]) for side in sides]
            confidential = any(document.visibility == "confidential" for document in documents)
            if self._model.may_read(confidential):
                # In order of name, so that the answer is still cached when the other name becomes the one to keep.
                text = "\n".join(sorted(self._describe(side) for side in sides))
                # A reason is shown to its pair's readers, and could repeat anything else in the call.
                readers = sorted({row.visibility if row.visibility in _OPEN else row.doc_id for row in documents})
                asked.append((pair, BatchItem(text, group=str(readers), confidential=confidential)))
        return asked

    def _describe(self, profile: Profile) -> str:
        """From one document alone, so that the verdict rests on just two."""
        return f"Name: {profile.use[1]}\nExcerpt: {profile.evidence.opening if profile.evidence else '(none)'}"


def _divide(reply: Judgements, questions: Sequence[BatchItem]) -> list[list[str]]:
    """A model that loses count may give one pair another's verdict. Its pairs get none, and are asked alone."""
    given = sorted(reply.judgements, key=lambda row: row.id)
    if not given:
        return [_NO_VERDICT for _ in questions]
    if len(given) == len(questions) == 1 or [row.id for row in given] == list(range(1, len(questions) + 1)):
        return [[row.verdict, row.reason] for row in given]
    return [[] for _ in questions]
