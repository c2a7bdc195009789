"""The words that the corpus writes in lower case, and that are therefore no names."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.rules.lexicon import Lexicon, lexicon_of
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_WORD = re.compile(r"(?<![\w./@#-])[a-z]{2,}\b(?![.@][a-z])")


class CommonWord(Interim):
    word: str


@step(EACH_DOCUMENT, CommonWord)
def common_words(tables: Tables, doc_id: str) -> Iterator[CommonWord]:
    text = " ".join(sentence.words for sentence in tables.where(Sentence, doc_id=doc_id))
    return map(CommonWord, sorted(set(_WORD.findall(text))))


def is_common(tables: Tables, word: str) -> bool:
    return tables.has(CommonWord, word=word)


def is_inflected(tables: Tables, word: str) -> bool:
    stem = word.lower().removesuffix("s")
    inflected = (f"{stem}s", f"{stem.removesuffix('e')}ed", f"{stem.removesuffix('e')}ing")
    return sum(is_common(tables, form) for form in (stem, *inflected)) > 1


def lexicon_in(tables: Tables) -> Lexicon:
    return lexicon_of(tables.setting(Vocabulary))
