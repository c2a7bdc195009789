"""Runs every rule over a section."""

from collections.abc import Sequence

from msgspec.structs import replace

from wiki_pipeline.extract import check
from wiki_pipeline.extract.extractor import Extractor, Task
from wiki_pipeline.extract.model.findings import Findings
from wiki_pipeline.extract.rules import (
    aliases,
    definitions,
    endpoints,
    labels,
    links,
    owners,
    parameters,
    passages,
    questions,
    relation_lists,
    relations,
    steps,
    subjects,
    warnings,
)
from wiki_pipeline.extract.rules.lexicon import FILES, lexicon_of
from wiki_pipeline.extract.rules.reading import Reading
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.records import SectionText, Statement
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import BUILT_IN

# Word processors and web editors leave these between words, and no rule should have to know.
_NO_BREAK_SPACE = "\xa0"
# Of two claims that would stand in for the same text, the earlier rule's does.
_RULES = (
    labels,
    owners,
    questions,
    steps,
    warnings,
    endpoints,
    parameters,
    definitions,
    aliases,
    relations,
    relation_lists,
    links,
)


class RuleExtractor(Extractor):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._lexicon = lexicon_of(vocabulary)
        self.fingerprint = fingerprint(code_version(__name__), vocabulary.fingerprint(*FILES))

    def subject(self, title: str | None, path: str) -> str:
        """The name of what the document at this path is about."""
        return subjects.of_document(title, path, self._lexicon)

    def read(self, tasks: Sequence[Task]) -> None:
        from wiki_pipeline.extract import warehouse

        for task in tasks:
            task.findings = [Findings() for _ in task.sections]
            for at, section in enumerate(task.sections):
                try:
                    is_prose = section.kind == "prose"
                    found = self.extract(section) if is_prose else warehouse.extract(section, self._lexicon.vocabulary)
                except Exception as error:  # a fault in one rule must not cost other documents their build
                    task.failures[at] = repr(error)
                else:
                    task.findings[at].statements = found

    def extract(self, section: SectionText) -> list[Statement]:
        """The section's checked claims in reading order, with passages for all that they do not cover."""
        if _NO_BREAK_SPACE not in section.text:
            return self._extract(section)
        spaced = replace(section, text=section.text.replace(_NO_BREAK_SPACE, " "))
        return [_as_written(claim, spaced.text, section.text) for claim in self._extract(spaced)]

    def _extract(self, section: SectionText) -> list[Statement]:
        reading = Reading(section, self._lexicon)
        found = {
            _identity(claim): claim
            for rule in _RULES
            for claim in rule.find(reading)
            if not check.problem(claim, section)
        }
        return passages.complete(reading, list(found.values()))


def _as_written(claim: Statement, spaced: str, written: str) -> Statement:
    """A claim that was found in `spaced`, with the words of `written`, which has the same offsets."""

    def restored(words: str) -> str:
        at = spaced.find(words, claim.char_start, claim.char_end)
        return words if at < 0 else written[at : at + len(words)]

    kind = BUILT_IN[claim.kind]
    qualifiers = {
        name: text if check.is_label(name, kind) else restored(text) for name, text in claim.qualifiers.items()
    }
    return replace(claim, value=restored(claim.value), qualifiers=qualifiers)


def _identity(claim: Statement) -> tuple[object, ...]:
    """The same for one fact that two rules find in one place."""
    which = claim.qualifiers.get("predicate"), claim.qualifiers.get("method")
    return claim.kind, claim.subject, claim.value, claim.char_start, *which
