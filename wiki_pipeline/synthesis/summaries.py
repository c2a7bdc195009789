"""Short summaries of pages and communities. A sentence that fails the check gives way to its source, or goes."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from wiki_pipeline.hashing import make_id
from wiki_pipeline.llm import Model, ModelFailed
from wiki_pipeline.llm.batches import Batches, BatchItem
from wiki_pipeline.store.tables.models import RejectedClaim
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.synthesis.sentences import Checked, SentenceCheck, Source
from wiki_pipeline.synthesis.topics import Topic

_MOST_SENTENCES = 3
#: The context is the one sign of a model's size. Given eight topics at once, a small one mixes them up.
_CONTEXT_FOR_A_TOPIC, _MOST_TOPICS = 2700, 12


class Written(BaseModel):
    id: int
    #: A server that enforces the schema keeps a small model from stopping at one. Any other reply is still read.
    sentences: list[str] = Field(json_schema_extra={"minItems": 2, "maxItems": _MOST_SENTENCES})


class Summaries(BaseModel):
    summaries: list[Written]


class Summariser:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._check = SentenceCheck(model.home.vocabulary)
        prompt = model.home.vocabulary.load("synthesis")["summary"]
        most = min(max(model.settings.context_tokens // _CONTEXT_FOR_A_TOPIC, 1), _MOST_TOPICS)
        self._batches, self._alone = (
            Batches(model, "summary", prompt, Summaries, str, _divide, most=count, reply_share=0.5)
            for count in (most, 1)
        )
        self.summaries: list[Summary] = []
        self.rejected: list[RejectedClaim] = []
        self.newly_rejected = 0
        self.failures: list[str] = []

    def write(self, topics: Sequence[Topic]) -> None:
        topics = [topic for topic in topics if self._model.may_read(topic.readers.is_confidential)]
        questions = list(map(_question, topics))
        answers = dict(zip(questions, self._batches.answer_all(questions, "summaries"), strict=True))
        # A small model may stop after the first topic.
        if skipped := [one for one in answers if one in self._batches.paid and isinstance(answers[one], ModelFailed)]:
            answers.update(zip(skipped, self._alone.answer_all(skipped, "summaries"), strict=True))
        for topic, question in zip(topics, questions, strict=True):
            if isinstance(answer := answers[question], ModelFailed):
                self.failures.append(f"The summary of {topic.name} failed: {answer}")
                continue
            before = len(self.rejected)
            self._keep(topic, answer)
            self.newly_rejected += (len(self.rejected) - before) * (question in self._batches.paid)

    def _keep(self, topic: Topic, texts: Sequence[str]) -> None:
        sources, claims = [Source(fact, claim.subject) for fact, claim in topic.facts.items()], [*topic.facts.values()]
        doc_ids, name = tuple(dict.fromkeys(claim.doc_id for claim in claims)), self._model.name
        checked = list(dict.fromkeys(one for text in texts for one in self._check.read(text, sources)))
        used = {at for sentence in checked if not sentence.problem for at in sentence.sources}
        kept: list[Checked] = []
        for place, (said, found, problem) in enumerate(checked):
            if not problem:
                kept += [Checked(said, found)] * all(found != one.sources for one in kept)
                continue
            row_id = make_id("rej", topic.target_id, topic.language, place)
            self.rejected.append(
                RejectedClaim(row_id, doc_ids[0], "summary", topic.name, said, "", problem, f"model:{name}")
            )
            kept += [Checked(sources[at].text, found) for at in found if at not in used]
            used.update(found)
        if len(kept) == 1 and 0 not in used:  # a lesser fact alone would pass for the whole of the topic
            kept.insert(0, Checked(sources[0].text, (0,)))
        for number, (said, found, _) in enumerate(kept[:_MOST_SENTENCES], 1):
            if said[-1].isalnum():
                said += "." if said[-1].isascii() else "。"
            said = self._check.named(Source(said, claims[found[0]].subject))
            claim_ids = tuple(claims[at].claim_id for at in found)
            self.summaries.append(Summary(topic.target_id, topic.language, number, said, claim_ids, doc_ids, name))


def _divide(reply: Summaries, questions: Sequence[BatchItem]) -> list[list[str] | None]:
    given = {written.id: written.sentences for written in reply.summaries}
    return [given.get(number, None if given and len(questions) > 1 else []) for number in range(1, len(questions) + 1)]


def _question(topic: Topic) -> BatchItem:
    readers = topic.readers
    lines = [
        f"- {text}" if claim.subject == topic.name or claim.subject in text else f"- ({claim.subject}) {text}"
        for text, claim in topic.facts.items()
    ]
    # Topics of one audience share a call, but one with restricted readers has a call to itself.
    group = topic.target_id if readers.is_closed else str(readers)
    return BatchItem("\n".join([f"Topic: {topic.name}", *lines]), "", group, readers.is_confidential)
