"""Has the models read documents: packs the calls, checks the replies and settles doubts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wiki_pipeline.extract.extractor import Extractor, Task
from wiki_pipeline.extract.model import judging
from wiki_pipeline.extract.model.checking import Checker
from wiki_pipeline.extract.model.findings import Findings, Item, Rejection
from wiki_pipeline.extract.model.leads import Lead, Leads
from wiki_pipeline.extract.model.meaning import Meaning
from wiki_pipeline.extract.model.schemas import Entry, Extraction, Schemas, question
from wiki_pipeline.extract.rules.lexicon import lexicon_of
from wiki_pipeline.extract.rules.names import squashed
from wiki_pipeline.home.query_log import core_entities
from wiki_pipeline.llm import BudgetExhausted, Model, ModelFailed, Models
from wiki_pipeline.llm.batches import Batches, BatchItem
from wiki_pipeline.records import SectionText
from wiki_pipeline.vocabulary import Vocabulary

# With more in a call, a small model loses its place.
_MOST_SENTENCES = 20
_MOST_ASKED = 200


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
    asked: dict[Lead, BatchItem]


class ModelExtractor(Extractor):
    def __init__(self, models: Models, vocabulary: Vocabulary) -> None:
        lexicon = lexicon_of(vocabulary)
        self._predicates = lexicon.relations.predicates
        self._schemas, self._meaning = Schemas(lexicon), Meaning(lexicon)
        self._leads = Leads(self._schemas.by_kind, self._meaning, lexicon)
        self._checker = Checker(self._schemas.by_kind, self._meaning, lexicon)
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
        every = self._parts(tasks) if self._readers else []
        for reader, core_only in self._readers:
            model = reader.model
            parts = [p for p in every if (p.task.core or not core_only) and model.may_read(p.task.confidential)]
            questions = [asked for part in parts for asked in part.asked.values()]
            answers = dict(zip(questions, reader.answer(questions, _reading_with(model)), strict=True))
            self.exhausted = self.exhausted or reader.exhausted
            for part in parts:
                self._check(part, answers, model)
                if reader.paid.intersection(part.asked.values()):
                    part.task.asked.add(part.at)
        if self._judge:
            self._settle_doubts(tasks, self._judge)

    def try_on(self, model: Model, section: SectionText, purpose: str) -> Findings:
        """What one call finds in a short section, with no cache and no help from the rules."""
        leads = self._leads.of(section, [])
        answers = self._reader(model, purpose).send([question(lead) for lead in leads]) if leads else []
        said = [(lead, entry) for lead, entries in zip(leads, answers, strict=True) for entry in entries or ()]
        return self._checker.review(said, section, [], f"model:{model.name}")

    def _reader(self, model: Model, purpose: str) -> Batches[Extraction, Entry]:
        prompt, divide, narrow = self._schemas.prompt, self._schemas.entries, self._schemas.reply
        return Batches(model, purpose, prompt, Extraction, Entry, divide, narrow=narrow, most=_MOST_SENTENCES)

    def _parts(self, tasks: Sequence[Task]) -> list[_Part]:
        """First the documents whose sentences name what is asked about most, and then what most documents name."""
        parts, named = [], {task: set[str]() for task in tasks}
        for number, task in enumerate(tasks):
            for at, section in enumerate(task.sections):
                leads = self._leads.of(section, task.by_rules[at])
                parts.append(_Part(task, at, {lead: question(lead, str(number), task.confidential) for lead in leads}))
                named[task].update(squashed(name) for lead in leads for name in self._leads.names(lead.words))
                named[task].update(squashed(name) for name in [section.title] if name)
        most_asked = core_entities(self._readers[0][0].model.home, _MOST_ASKED)
        demand = {squashed(name): -rank for rank, name in enumerate(most_asked, -_MOST_ASKED)}
        documents = Counter(name for names in named.values() for name in names)
        worth = {
            task: max(((demand.get(name, 0), documents[name]) for name in names), default=(0, 0))
            for task, names in named.items()
        }
        return sorted(parts, key=lambda part: worth[part.task], reverse=True)

    def _check(self, part: _Part, answers: Mapping[BatchItem, object], model: Model) -> None:
        task, at, said = part.task, part.at, []
        for lead, asked in part.asked.items():
            _note(task, at, answer := answers[asked])
            said += [(lead, entry) for entry in answer] if isinstance(answer, list) else []
        found = task.findings[at]
        known = [*task.by_rules[at], *found.statements, *found.doubts]
        new = self._checker.review(said, task.sections[at], known, f"model:{model.name}")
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
                        asked = judging.question(doubt, quote, str(number), task.confidential)
                        cases.append((task, at, doubt, quote, asked))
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
