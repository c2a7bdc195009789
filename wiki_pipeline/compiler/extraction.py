"""`extractions`: the statements of each section, remembered by the section's content."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.parsing import load_parsed, parse_key
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.records import ParsedDocument, SectionText, Statement
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile
from wiki_pipeline.store.tableset import Tables

if TYPE_CHECKING:
    from wiki_pipeline.extract.rules import RuleExtractor


class SectionExtraction(Struct, frozen=True, omit_defaults=True):
    key: str  # of the section's content and the rules
    statements: tuple[Statement, ...] = ()

    def all_statements(self) -> tuple[Statement, ...]:
        return self.statements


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
    return [
        SectionText(
            document.text[section.char_start : section.char_end],
            section.heading_path,
            document.title,
            document.language,
            document.kind,
        )
        for section in document.sections
    ]


class Extractors:
    """The extractors that a home's settings ask for. `last` holds the tables of the last build."""

    def __init__(self, home: Home, last: Tables) -> None:
        self._home, self._last = home, last

    @classmethod
    def version(cls, home: Home) -> str:
        """Of all that extraction depends on besides the documents: the asset's code version."""
        return cls(home, Tables())._rules_fingerprint[:12]

    @cached_property
    def rules(self) -> "RuleExtractor":
        from wiki_pipeline.extract.rules import RuleExtractor

        return RuleExtractor(self._home.vocabulary)

    @cached_property
    def _rules_fingerprint(self) -> str:
        from wiki_pipeline.extract import warehouse

        return fingerprint(self.rules.fingerprint, warehouse.VERSION, self._home.vocabulary.load("warehouse"))

    def key(self, file: ListedFile, parsed: str) -> str:
        """The fingerprint of this file's extraction from the parse `parsed`. A new one makes it due."""
        return fingerprint(parsed, self._rules_fingerprint)

    def extract(self, build: Build, file: ListedFile) -> Extracted:
        store = self._home.store
        before = self._last.memo(built_files).get((file.source, file.path))
        parsed = parse_key(file)
        document = load_parsed(store, parsed)
        if document is None and before and before.parsed:  # its last good content stays current too
            parsed, document = before.parsed, load_parsed(store, before.parsed)
        key = self.key(file, parsed)
        done = load_extraction(store, key)
        if document is None or (done and not done.failure):
            return Extracted(file, key, done, Work())

        work = Work()
        earlier = done or load_extraction(store, before and before.extracted)
        extraction = self._by_rules(sections_of(document), earlier, work)
        store.save(extraction_file(key), extraction)
        return Extracted(file, key, extraction, work)

    def _by_rules(
        self, sections: Sequence[SectionText], earlier: Extraction | None, work: Work
    ) -> Extraction:
        known = {section.key: section for section in earlier.sections} if earlier else {}
        found, failure = [], None
        for section in sections:
            key = fingerprint(section, self._rules_fingerprint)
            if key not in known:
                try:
                    known[key] = SectionExtraction(key, tuple(self._statements(section)))
                except Exception as error:  # a fault in one rule must not cost other documents their build
                    failure = (
                        f"section “{' > '.join(section.heading_path)}” could not be extracted: {error!r}"
                    )
                    found.append(SectionExtraction(""))
                    continue
                work.sections_extracted += 1
            found.append(known[key])
        return Extraction(tuple(found), failure)

    def _statements(self, section: SectionText) -> list[Statement]:
        if section.kind == "prose":
            return self.rules.extract(section)
        from wiki_pipeline.extract import warehouse

        return warehouse.extract(section, self._home.vocabulary)


def built_files(tables: Tables) -> dict[tuple[str, str], BuiltFile]:
    return {(file.source, file.path): file for file in tables.rows(BuiltFile)}


def extract_files(build: Build, files: Sequence[ListedFile]) -> Iterator[Extracted]:
    extractors, total = Extractors(build.home, build.last), Work()
    try:
        for file in files:
            extracted = extractors.extract(build, file)
            total.sections_extracted += extracted.work.sections_extracted
            total.claims_rejected += extracted.work.claims_rejected
            yield extracted
    finally:
        build.record(total)
