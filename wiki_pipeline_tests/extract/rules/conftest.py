from textwrap import dedent

import pytest

from wiki_pipeline.compiler.extraction import sections_of
from wiki_pipeline.extract.rules import RuleExtractor
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.vocabulary import Vocabulary


class Found:
    """A claim with its quote, and with its qualifiers as attributes."""

    def __init__(self, statement, section, subject):
        self.kind, self.value, self.qualifiers = statement.kind, statement.value, statement.qualifiers
        self.subject = statement.subject or subject
        self.quote = section.text[statement.char_start : statement.char_end]

    def __getattr__(self, name):
        return self.qualifiers.get(name)


@pytest.fixture(scope="session")
def extractor():
    return RuleExtractor(Vocabulary())


@pytest.fixture
def claims(extractor):
    """`claims(markdown, kind)` gives a document's claims of one kind, or all of them."""

    def find(markdown, kind=None, using=extractor):
        document = from_markdown(dedent(markdown).lstrip("\n"))
        subject = using.subject(document.title, "page.md")
        return [
            Found(statement, section, subject)
            for section in sections_of(document)
            for statement in using.extract(section)
            if kind in (None, statement.kind)
        ]

    return find
