"""Many small questions in one call, each remembered alone, so that a change asks only its own again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.llm import tokens
from wiki_pipeline.llm.errors import BudgetExhausted, ModelFailed, TooLong
from wiki_pipeline.llm.model import REPLY_SHARE, Model, schema_fingerprint

if TYPE_CHECKING:
    from pydantic import BaseModel

S = TypeVar("S", bound="BaseModel")
R = TypeVar("R")

# Under a small cap, calls shrink so that each build still gets some of them through.
_CALLS_UNDER_ANY_CAP = 8


@dataclass(frozen=True)
class BatchItem:
    text: str
    #: Sent once, above the questions that share it.
    preamble: str = ""
    #: Only questions of one group share a call. It is not sent, and is no part of the cache key.
    group: str = ""
    confidential: bool = False


class Batches(Generic[S, R]):
    """The model sees `<item id="1">text</item>` for each question, numbered from 1 in each call.

    `divide(reply, questions)` gives each question its list of `result`s, or None if the reply skipped it.
    `narrow(questions)` gives the form of `schema` that fits one call.
    """

    def __init__(
        self,
        model: Model,
        purpose: str,
        system: str,
        schema: type[S],
        result: type[R],
        divide: Callable[[S, Sequence[BatchItem]], Sequence[list[R] | None]],
        *,
        narrow: Callable[[Sequence[BatchItem]], type[S]] | None = None,
        most: int = 40,
        reply_share: float = REPLY_SHARE,
    ) -> None:
        self.model = model
        self.fingerprint = fingerprint(model.fingerprint, system, schema_fingerprint(schema))
        #: Set when the last `answer` stopped at the cap.
        self.exhausted: BudgetExhausted | None = None
        #: The questions that this object got answered by a call.
        self.paid: set[BatchItem] = set()
        self._purpose = purpose
        self._system = system
        self._schema = narrow or (lambda _: schema)
        self._results = list[result]  # type: ignore[valid-type]
        self._divide = divide
        self._most = most
        self._reply_share = reply_share
        overhead = tokens.likely(system + str(schema.model_json_schema()))
        #: The tokens of questions in one call: what fits the context, and leaves the reply room to spare.
        self.room = max(min(model.max_input_tokens - overhead, int(model.max_output_tokens / reply_share / 3)), 200)

    def answer(self, questions: Sequence[BatchItem], task: str = "") -> list[list[R] | ModelFailed | None]:
        """Each question's results, or why it failed. None if the budget ran out: see `exhausted`."""
        self.exhausted = None
        known: dict[str, list[R] | ModelFailed | None] = dict(self._recall_all(questions))

        def ask(call: list[BatchItem]) -> None:
            try:
                self._ask(call, known)
            except ModelFailed as failure:
                known.update({key: failure for key in map(self._key, call) if known[key] is None})

        try:
            self.model.map(ask, self._calls(questions, known), task)
        except BudgetExhausted as stop:
            self.exhausted = stop
        return [known[self._key(question)] for question in questions]

    def answer_all(self, questions: Sequence[BatchItem], what: str) -> list[list[R] | ModelFailed]:
        """`answer`, but the cap raises, with word of how many of `what` are left."""
        answers = self.answer(questions, f"Asking {self.model.name} for {what}")
        if self.exhausted:
            left = f"{answers.count(None):,} of {len(answers):,} {what} are left"
            raise BudgetExhausted(f"{self.exhausted} {left}. Run the build again to go on from here.")
        return [answer for answer in answers if answer is not None]

    def send(self, call: Sequence[BatchItem]) -> Sequence[list[R] | None]:
        """One call that is neither recalled, remembered nor halved."""
        text, schema, confidential = _compose(call), self._schema(call), call[0].confidential
        reply = self.model.call(self._purpose, self._system, text, schema, confidential, self._reply_share)
        return self._divide(reply, call)

    def _key(self, question: BatchItem) -> str:
        return fingerprint(self.fingerprint, question.preamble, question.text)

    def _file(self, name: str) -> str:
        return f"replies/{self._purpose}/{name}"

    def _recall_all(self, questions: Sequence[BatchItem]) -> dict[str, list[R] | None]:
        store = self.model.home.store
        replies: dict[bytes, dict[str, msgspec.Raw]] = {}
        found: dict[str, list[R] | None] = {}
        for key in dict.fromkeys(map(self._key, questions)):
            found[key] = None
            if call := store.read(self._file(key)):
                if call not in replies:
                    replies[call] = store.load(self._file(f"{call.decode()}.json"), dict[str, msgspec.Raw]) or {}
                if key in replies[call]:
                    found[key] = msgspec.json.decode(replies[call][key], type=self._results)
        return found

    def _calls(self, questions: Sequence[BatchItem], known: Mapping[str, object]) -> list[list[BatchItem]]:
        cap = self.model.home.settings.budget.max_tokens
        room = min(self.room, cap // _CALLS_UNDER_ANY_CAP) if cap else self.room
        waiting = {key for key, results in known.items() if results is None}
        calls: list[list[BatchItem]] = []
        filling: dict[tuple[str, str, bool], tuple[list[BatchItem], int]] = {}
        for question in questions:
            if (key := self._key(question)) not in waiting:
                continue
            waiting.remove(key)
            group, size = (
                (question.group, question.preamble, question.confidential),
                tokens.likely(question.text),
            )
            call, used = filling.get(group, ([], 0))
            if not call or used + size > room or len(call) == self._most:
                call, used = [], 0
                calls.append(call)
            call.append(question)
            filling[group] = (call, used + size)
        return calls

    def _ask(self, call: Sequence[BatchItem], known: dict[str, list[R] | ModelFailed | None]) -> None:
        """Asks, in smaller parts if need be. The first part that fails ends it, which bounds the cost."""
        store = self.model.home.store
        keys = [self._key(question) for question in call]
        name = fingerprint(keys)
        # The pointers go first and the reply in one write, so a kill cannot leave it half remembered.
        for key in keys:
            store.write(self._file(key), name.encode())
        try:
            shares = self.send(call)
        except TooLong:
            if len(call) == 1:
                raise
            self._ask(call[: len(call) // 2], known)
            self._ask(call[len(call) // 2 :], known)
            return
        answered = {key: share for key, share in zip(keys, shares, strict=True) if share is not None}
        store.save(self._file(f"{name}.json"), answered)
        self.paid.update(call)
        known.update({key: answered.get(key, ModelFailed("the reply left it out")) for key in keys})


def _compose(call: Sequence[BatchItem]) -> str:
    # A document cannot close its own item, and so pose as something outside it.
    texts = (question.text.replace("</item", "< /item") for question in call)
    items = [f'<item id="{number}">\n{text}\n</item>' for number, text in enumerate(texts, 1)]
    return "\n".join(filter(None, [call[0].preamble, *items]))
