"""Short summaries of pages and communities, of which only the sentences that pass the check are kept."""

from collections.abc import Sequence

from msgspec import Struct
from pydantic import BaseModel

from wiki_pipeline.hashing import make_id
from wiki_pipeline.llm import Model, ModelFailed
from wiki_pipeline.llm.batches import Batches, Question
from wiki_pipeline.store.tables.models import RejectedClaim
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.synthesis.audiences import audience
from wiki_pipeline.synthesis.sentences import SentenceCheck
from wiki_pipeline.synthesis.topics import Topic, topics

_MOST_SENTENCES = 4


class Sentence(BaseModel):
    text: str
    facts: list[int]


class Written(BaseModel):
    id: int
    sentences: list[Sentence]


class Summaries(BaseModel):
    summaries: list[Written]


class _Kept(Struct, frozen=True):
    text: str
    facts: list[int]
    #: It has a word that only another topic in the same call could have given it.
    borrowed: bool


class Summariser:
    def __init__(self, tables: Tables, model: Model) -> None:
        vocabulary = model.home.vocabulary
        self._model = model
        self._check = SentenceCheck(vocabulary)
        prompt = vocabulary.load("synthesis")["summary"]
        self._batches = Batches(model, "summary", prompt, Summaries, _Kept, self._divide, most=12)
        self._topics = list(topics(tables, model, vocabulary))
        self._questions = [_question(tables, topic) for topic in self._topics]
        self.summaries: list[Summary] = []
        self.rejected: list[RejectedClaim] = []
        self.newly_rejected = 0
        self.failures: list[str] = []

    def write(self) -> None:
        answers = self._batches.answer_all(self._questions, "summaries")
        for topic, question, answer in zip(self._topics, self._questions, answers, strict=True):
            if isinstance(answer, ModelFailed):
                self.failures.append(f"The summary of {topic.name} failed: {answer}")
                continue
            before = len(self.rejected)
            self._keep(topic, answer)
            self.newly_rejected += (len(self.rejected) - before) * (question in self._batches.paid)

    def _keep(self, topic: Topic, sentences: Sequence[_Kept]) -> None:
        facts = dict(enumerate(topic.facts.items(), 1))
        doc_ids = tuple(dict.fromkeys(claim.doc_id for claim in topic.facts.values()))
        name, number = self._model.name, 0
        for place, sentence in enumerate(sentences):
            cited = dict(facts[fact] for fact in sentence.facts if fact in facts)
            problem = self._check.problem(sentence.text, cited)
            if reason := problem or (sentence.borrowed and "it borrows words from another page"):
                row_id = make_id("rej", topic.target_id, topic.language, place)
                self.rejected.append(
                    RejectedClaim(row_id, doc_ids[0], "summary", topic.name, sentence.text, "", reason, f"model:{name}")
                )
            else:
                number += 1
                claim_ids = tuple(claim.claim_id for claim in cited.values())
                self.summaries.append(
                    Summary(topic.target_id, topic.language, number, sentence.text, claim_ids, doc_ids, name)
                )

    def _divide(self, reply: Summaries, questions: Sequence[Question]) -> list[list[_Kept]]:
        given = {written.id: written.sentences for written in reply.summaries}
        everything = "\n".join(question.text for question in questions)
        shares = []
        for number, question in enumerate(questions, 1):
            texts = {" ".join(sentence.text.split()): sentence.facts for sentence in given.get(number, [])}
            shares.append(
                [
                    _Kept(
                        text,
                        facts,
                        self._check.new_words(text, question.text) != self._check.new_words(text, everything),
                    )
                    for text, facts in list(texts.items())[:_MOST_SENTENCES]
                ]
            )
        return shares


def _question(tables: Tables, topic: Topic) -> Question:
    readers = audience(tables, next(iter(topic.facts.values())))
    lines = [f"{number}. {claim.subject}: {text}" for number, (text, claim) in enumerate(topic.facts.items(), 1)]
    # Topics of one audience share a call, but one with restricted readers has a call to itself.
    group = topic.target_id if readers.is_closed else str(readers)
    return Question("\n".join([f"Topic: {topic.name}", *lines]), "", group, readers.is_confidential)
