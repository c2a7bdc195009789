"""Has the models read documents: packs the calls, checks the replies and settles doubts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from wiki_pipeline.extract.extractor import Extractor, Task
from wiki_pipeline.extract.model import judging, prose
from wiki_pipeline.extract.model.checking import Checker
from wiki_pipeline.extract.model.findings import Findings, Item, Rejection
from wiki_pipeline.extract.model.locating import Folded, Span
from wiki_pipeline.extract.model.meaning import Meaning
from wiki_pipeline.extract.model.schemas import Schemas, is_full
from wiki_pipeline.extract.phrases import RelationPhrases
from wiki_pipeline.llm import BudgetExhausted, Model, ModelFailed, Models, TooLong
from wiki_pipeline.llm.batches import Batches, Question
from wiki_pipeline.records import SectionText
from wiki_pipeline.vocabulary import Vocabulary


def _reading_with(model: Model) -> str:
    return (
        f"Reading core documents with {model.name}" if model.table == "models.compile" else f"Reading with {model.name}"
    )


def _note(task: Task, at: int, answer: object) -> None:
    """Records an answer that is missing."""
    if isinstance(answer, ModelFailed):
        task.failures[at] = str(answer)
    elif answer is None:
        task.waiting.add(at)


class _Part(NamedTuple):
    task: Task
    at: int
    paragraphs: list[Span]
    questions: list[Question]


class ModelExtractor(Extractor):
    def __init__(self, models: Models, vocabulary: Vocabulary) -> None:
        phrases = RelationPhrases(vocabulary)
        self._predicates = phrases.predicates
        self._schemas = Schemas(vocabulary, phrases)
        self._meaning = Meaning(vocabulary, phrases)
        self._checker = Checker(vocabulary, self._schemas, self._meaning)
        # The stronger model goes first, so that what both find is credited to it.
        tiers = ((models.compile, "core"), (models.extract, "extraction"))
        self._readers = [(self._reader(model, purpose), purpose == "core") for model, purpose in tiers if model]
        prompt = vocabulary.load("extraction")["judge"] + self._schemas.relations
        self._judge = models.compile and judging.judge(models.compile, prompt)
        #: The name under which the bulk of the reading reports its progress.
        self.longest_task = _reading_with(self._readers[-1][0].model) if self._readers else ""
        #: Set when some sections wait for the next build's budget.
        self.exhausted: BudgetExhausted | None = None

    def read(self, tasks: Sequence[Task]) -> None:
        for task in tasks:
            task.findings = [Findings() for _ in task.sections]
        for reader, core_only in self._readers:
            parts = list(self._parts(tasks, reader, core_only))
            questions = [question for part in parts for question in part.questions]
            answers = iter(reader.answer(questions, _reading_with(reader.model)))
            self.exhausted = self.exhausted or reader.exhausted
            for part in parts:
                given = [next(answers) for _ in part.questions]
                for answer in given:
                    _note(part.task, part.at, answer)
                if reader.paid.intersection(part.questions):
                    part.task.asked.add(part.at)
                self._check(part, [i for got in given if isinstance(got, list) for i in got], reader.model)
        if self._judge:
            self._settle_doubts(tasks, self._judge)

    def try_on(self, model: Model, section: SectionText, purpose: str) -> Findings:
        """What one call finds in a short section, with no cache and no help from the rules."""
        paragraphs, reader = prose.unread_paragraphs(section, []), self._reader(model, purpose)
        (text,) = prose.pieces(section, paragraphs, reader.room)
        items = reader.try_once(Question(text, f"Document: {section.title}"))
        return self._checker.review(items, section, paragraphs, [], f"model:{model.name}")

    def _reader(self, model: Model, purpose: str) -> Batches[Any, Item]:
        def cut(question: Question) -> list[Question]:
            return [replace(question, text=half) for half in prose.halves(question.text)]

        return Batches(model, purpose, self._schemas.prompt, self._schemas.reply, Item, self._divide, cut=cut)

    def _divide(self, reply: Any, questions: Sequence[Question]) -> list[list[Item]]:
        """An item belongs to the section that holds its quote. The first takes those that none holds."""
        if is_full(reply) and (len(questions) > 1 or prose.halves(questions[0].text)):
            raise TooLong("a list of the reply is full")
        texts = [Folded(question.text) for question in questions]
        shares: list[list[Item]] = [[] for _ in questions]
        for item in self._schemas.items(reply):
            for at in [at for at, text in enumerate(texts) if text.first(item.quote)] or [0]:
                if item not in shares[at]:  # small models repeat themselves
                    shares[at].append(item)
        return shares

    def _parts(self, tasks: Sequence[Task], reader: Batches[Any, Item], core_only: bool) -> Iterator[_Part]:
        for number, task in enumerate(tasks):
            if (core_only and not task.core) or not reader.model.may_read(task.confidential):
                continue
            for at, section in enumerate(task.sections):
                paragraphs = prose.unread_paragraphs(section, task.by_rules[at])
                title = f"Document: {section.title}"[:200] if section.title else ""
                texts = prose.pieces(section, paragraphs, reader.room)
                yield _Part(task, at, paragraphs, [Question(t, title, str(number), task.confidential) for t in texts])

    def _check(self, part: _Part, items: Sequence[Item], model: Model) -> None:
        task, at = part.task, part.at
        found = task.findings[at]
        known = [*task.by_rules[at], *found.statements, *found.doubts]
        new = self._checker.review(items, task.sections[at], part.paragraphs, known, f"model:{model.name}")
        found.statements += new.statements
        found.doubts += new.doubts
        found.rejections += new.rejections

    def _settle_doubts(self, tasks: Sequence[Task], judge: Batches[judging.Readings, judging.Opinion]) -> None:
        cases = []
        for number, task in enumerate(tasks):
            for at, found in enumerate(task.findings):
                for doubt in found.doubts:
                    quote = task.sections[at].text[doubt.char_start : doubt.char_end]
                    if judge.model.may_read(task.confidential) and not self._meaning.is_hedged(quote):
                        question = judging.question(doubt, quote, str(number), task.confidential)
                        cases.append((task, at, doubt, quote, question))
        answers = judge.answer([case[-1] for case in cases], "Judging doubtful relations")
        self.exhausted = self.exhausted or judge.exhausted
        for (task, at, doubt, quote, _), answer in zip(cases, answers, strict=True):
            _note(task, at, answer)
            verdict = judging.confirms(answer, doubt, quote, self._predicates) if isinstance(answer, list) else None
            if verdict is None:
                continue
            found = task.findings[at]
            found.doubts.remove(doubt)
            if verdict:
                found.statements.append(doubt)
            else:
                item = Item(doubt.kind, quote, doubt.subject, doubt.value, doubt.qualifiers)
                found.rejections.append(Rejection(item, "the stronger model reads it otherwise", doubt.extractor))
