"""The rules' vocabulary, compiled once."""

import re
from functools import lru_cache
from typing import Any

from wiki_pipeline import markup
from wiki_pipeline.extract.phrases import RelationPhrases
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.vocabulary import Vocabulary

FILES = ("owners", "parameters", "procedures", "relations", "statements", "subjects")
_LIST = re.compile(r"@\{([\w.]+)\}")


class Lexicon:
    """A word list goes by its file and key, as in `parameters.columns.default`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._sets: dict[str, frozenset[str]] = {}
        self.relations = RelationPhrases(vocabulary)

    def entry(self, key: str) -> Any:
        name, *path = key.split(".")
        found = self.vocabulary.load(name)
        for part in path:
            found = found.get(part, {})
        return found

    def regex(self, template: str) -> re.Pattern[str]:
        """The pattern in which each `@{key}` stands for any word of that list."""
        if template not in self._patterns:
            self._patterns[template] = re.compile(_LIST.sub(lambda key: any_of(self.entry(key[1])), template))
        return self._patterns[template]

    def lists(self, key: str, text: str) -> bool:
        """Whether the text, without its markup, is a word of the list."""
        if key not in self._sets:
            self._sets[key] = frozenset(map(folded, self.entry(key)))
        return len(text) < 200 and folded(text) in self._sets[key]

    def occurs(self, key: str, text: str) -> bool:
        return bool(self.regex(f"@{{{key}}}").search(text))

    def opens(self, key: str, text: str) -> bool:
        return bool(self.regex(f"@{{{key}}}").match(text))

    def closes(self, key: str, text: str) -> bool:
        return bool(self.regex(rf"@{{{key}}}\Z").search(text[-80:]))


@lru_cache(maxsize=8)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary)


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    return markup.inline(text).casefold().replace("’", "'").rstrip(" :：.。?？!！*")
