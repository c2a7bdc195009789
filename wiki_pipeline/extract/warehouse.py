"""Claims about warehouse assets."""

from wiki_pipeline.records import SectionText, Statement
from wiki_pipeline.vocabulary import Vocabulary


def extract(section: SectionText, vocabulary: Vocabulary) -> list[Statement]:
    return []
