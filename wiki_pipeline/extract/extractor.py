"""What the rules and the models have in common: each is given documents, and writes what it finds into them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from wiki_pipeline.extract.model.findings import Findings
from wiki_pipeline.records import SectionText, Statement


@dataclass(eq=False)
class Task:
    """Sections of one document to read. An extractor fills in the rest."""

    sections: Sequence[SectionText]
    by_rules: Sequence[Sequence[Statement]] = ()
    confidential: bool = False
    #: Whether the stronger model reads it too.
    core: bool = False
    findings: list[Findings] = field(default_factory=list)
    #: By the section's position: why it failed; and those that were read now, or wait for budget.
    failures: dict[int, str] = field(default_factory=dict)
    asked: set[int] = field(default_factory=set)
    waiting: set[int] = field(default_factory=set)


class Extractor(Protocol):
    def read(self, tasks: Sequence[Task]) -> None:
        """Gives each section its `findings`. One that fails is noted, and costs the others nothing."""
