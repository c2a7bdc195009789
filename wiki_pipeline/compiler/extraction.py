"""`extractions`: the statements of each section, remembered by the section's content."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.ledger import last_made_of
from wiki_pipeline.compiler.parsing import is_confidential, load_failure, load_parsed, parse_key
from wiki_pipeline.compiler.tiers import Tiers
from wiki_pipeline.extract.extractor import Task
from wiki_pipeline.extract.model.findings import Findings
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.llm import BudgetExhausted, Models
from wiki_pipeline.records import ParsedDocument, SectionText, Statement
from wiki_pipeline.runtime import progress
from wiki_pipeline.runtime.process import OutOfTime, until
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile
from wiki_pipeline.store.tableset import Tables

if TYPE_CHECKING:
    from wiki_pipeline.extract.model.extractor import ModelExtractor
    from wiki_pipeline.extract.rules import RuleExtractor

#: The progress of documents through extraction.
EXTRACTING = "Extracting claims"


class SectionExtraction(Struct, frozen=True, omit_defaults=True):
    key: str  # of the section's content and the rules
    statements: tuple[Statement, ...] = ()
    by_models: Findings | None = None

    def all_statements(self) -> tuple[Statement, ...]:
        return (*self.statements, *self.by_models.statements) if self.by_models else self.statements


class Extraction(Struct, frozen=True, omit_defaults=True):
    sections: tuple[SectionExtraction, ...]  # one for each section of the parsed document
    #: What went wrong. The statements that were found stand, and the next build tries again.
    failure: str | None = None


class Extracted(NamedTuple):
    file: ListedFile
    key: str
    result: Extraction | None  # None if the file has never been readable
    work: Work


def extraction_file(key: str) -> str:
    return f"extracted/{key}.json.gz"


def load_extraction(store: Store, key: str | None) -> Extraction | None:
    return store.load(extraction_file(key), Extraction) if key else None


def sections_of(document: ParsedDocument) -> list[SectionText]:
    top = [section for section in document.sections if len(section.heading_path) == 1]
    has_headline = (
        len(top) == 1 and top[0].heading_path[0] != document.title and document.text.startswith("# ", top[0].char_start)
    )
    return [
        SectionText(
            document.text[section.char_start : section.char_end],
            section.heading_path,
            document.title,
            document.language,
            document.kind,
            has_headline,
        )
        for section in document.sections
    ]


class Extractors:
    """The extractors that a home's settings ask for. `last` holds the tables of the last build."""

    def __init__(self, home: Home, last: Tables) -> None:
        self._home, self._last = home, last
        self._tiers = Tiers(home)

    @classmethod
    def version(cls, home: Home) -> str:
        """Of all that extraction depends on besides the documents: the asset's code version."""
        extractors = cls(home, Tables())
        return fingerprint(extractors._rules_fingerprint, extractors._tiers.version)[:12]

    @property
    def basis(self) -> str:
        """Of all that `key` depends on besides the file."""
        return fingerprint(self._rules_fingerprint, self._tiers.basis)

    @cached_property
    def rules(self) -> "RuleExtractor":
        from wiki_pipeline.extract.rules import RuleExtractor

        return RuleExtractor(self._home.vocabulary)

    @cached_property
    def _rules_fingerprint(self) -> str:
        return fingerprint(self.rules.fingerprint, self._home.vocabulary.load("warehouse"))

    def key(self, file: ListedFile, parsed: str) -> str:
        """The fingerprint of this file's extraction from the parse `parsed`. A new one makes it due."""
        models = self._tiers.any_reads and self._tiers.fingerprint(file, core=self._is_core(file, parsed))
        return fingerprint(parsed, self._rules_fingerprint, *([models] if models else []))

    def _is_core(self, file: ListedFile, parsed: str) -> bool:
        if not self._tiers.core:
            return False
        before = last_made_of(file, self._last)
        if before and before.doc_id and before.parsed == parsed:
            return self._tiers.is_core(self._last.memo(_subjects)[before.doc_id])
        document = load_parsed(self._home.store, parsed)
        return bool(document and self._tiers.is_core(self.rules.subject(document.title, file.path)))

    def start(self, file: ListedFile) -> tuple[Extracted, Task | None]:
        """The file's extraction by the rules, and what models have to add. With no task, it is stored."""
        store = self._home.store
        before = last_made_of(file, self._last)
        parsed = parse_key(file)
        document = load_parsed(store, parsed)
        if document is None and before and before.parsed:  # its last good content stays current too
            parsed, document = before.parsed, load_parsed(store, before.parsed)
        key = self.key(file, parsed)
        done = load_extraction(store, key)
        if document is None or (done and not done.failure):
            return Extracted(file, key, done, Work()), None

        extraction, fresh = self.by_rules(document, before)
        task = self.task(file, document, extraction)
        if task:
            task.asked |= fresh  # a section counts once, whoever extracted it
        else:
            store.save(extraction_file(key), extraction)
        return Extracted(file, key, extraction, Work(sections_extracted=len(fresh))), task

    def by_rules(self, document: ParsedDocument, before: BuiltFile | None) -> tuple[Extraction, set[int]]:
        """With the positions of the sections that had to be read."""
        earlier = load_extraction(self._home.store, before.extracted if before else None)
        known = {section.key: section.statements for section in earlier.sections} if earlier else {}
        sections = sections_of(document)
        keys = [fingerprint(section, self._rules_fingerprint) for section in sections]
        unread = {key: at for at, key in reversed(list(enumerate(keys))) if key not in known}
        seconds = self._home.settings.limits.extract_seconds
        failure, deadline = None, time.monotonic() + seconds
        for key, at in sorted(unread.items(), key=lambda item: item[1]):
            task = Task([sections[at]])
            try:
                with until(deadline):
                    self.rules.read([task])
            except OutOfTime:
                task.failures[0] = f"the document took over {seconds} s (limits.extract_seconds)"
            if task.failures:
                failure = failure or f"{_name(sections[at])} could not be extracted: {task.failures[0]}"
            else:
                known[key] = tuple(task.findings[0].statements)
        found = (SectionExtraction(key, known[key]) if key in known else SectionExtraction("") for key in keys)
        return Extraction(tuple(found), failure), {at for key, at in unread.items() if key in known}

    def task(self, file: ListedFile, document: ParsedDocument, by_rules: Extraction) -> Task | None:
        if not self._tiers.any_reads or document.kind != "prose":
            return None
        return Task(
            sections_of(document),
            [section.statements for section in by_rules.sections],
            confidential=is_confidential(self._tiers.access, file, document),
            core=self._tiers.is_core(self.rules.subject(document.title, file.path)),
        )

    def by_models(self, models: Models) -> "ModelExtractor":
        from wiki_pipeline.extract.model.extractor import ModelExtractor

        return ModelExtractor(models, self._home.vocabulary)


def _subjects(tables: Tables) -> dict[str, str]:
    return dict(tables.select(Document, "doc_id", "subject"))


def extract_files(build: Build, files: Sequence[ListedFile]) -> Iterator[Extracted]:
    """Models read all the files in one go, so that short documents keep them as busy as long ones."""
    extractors, total = Extractors(build.home, build.last), Work()

    def counted(extracted: Extracted) -> Extracted:
        total.sections_extracted += extracted.work.sections_extracted
        total.claims_rejected += extracted.work.claims_rejected
        return extracted

    try:
        started = []
        for file in files:
            extracted, task = extractors.start(file)
            if task:
                started.append((extracted, task))
            else:
                yield counted(extracted)
        if not started:
            return
        reader = extractors.by_models(build.models)
        # Calls are counted for one batch of documents. This shows how far the whole build is.
        with progress.following(EXTRACTING, len(started), reader.longest_task):
            reader.read([task for _, task in started])
        for extracted, task in started:
            if not task.waiting:
                yield counted(_finish(build.store, extracted, task))
        if reader.exhausted:
            sections = sum(len(task.waiting) for _, task in started)
            raise BudgetExhausted(
                f"{reader.exhausted} Left: {_unfinished(build, extractors):,} of {len(build.files):,} "
                f"documents, with at least {sections:,} sections. Build again to go on from here."
            )
    finally:
        build.record(total)


def _finish(store: Store, started: Extracted, task: Task) -> Extracted:
    assert started.result
    sections = tuple(
        replace(section, by_models=found) for section, found in zip(started.result.sections, task.findings, strict=True)
    )
    failure = started.result.failure
    if task.failures:
        at, reason = min(task.failures.items())
        others = f" and {len(task.failures) - 1} more" if len(task.failures) > 1 else ""
        failure = f"the model failed on {_name(task.sections[at])}{others}: {reason}"
    extraction = Extraction(sections, failure)
    store.save(extraction_file(started.key), extraction)
    rejected = sum(len(task.findings[at].rejections) for at in task.asked)
    work = Work(sections_extracted=len(task.asked), claims_rejected=rejected)
    return started._replace(result=extraction, work=work)


def _unfinished(build: Build, extractors: Extractors) -> int:
    parses = ((file, parse_key(file)) for file in build.files)
    return sum(
        not build.store.exists(extraction_file(extractors.key(file, parsed))) and not load_failure(build.home, parsed)
        for file, parsed in parses
    )


def _name(section: SectionText) -> str:
    return f"section “{' > '.join(section.heading_path)}”" if section.heading_path else "the opening section"
