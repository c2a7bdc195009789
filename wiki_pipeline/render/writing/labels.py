"""The words of a page, in its language."""

from typing import Any

from wiki_pipeline.errors import WikiError
from wiki_pipeline.vocabulary import Vocabulary


class Labels:
    """`labels("lines", first=1, last=2)`. A dotted key reaches into a table of vocabulary/pages.toml."""

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        words = vocabulary.load("pages")
        self._own = words.get(language, {})
        self._english = words["en"]
        self.code = language
        #: The language's name for itself.
        self.language: str = self._own.get("language", language)

    def __call__(self, key: str, **values: object) -> str:
        label = self.get(key)
        try:
            return key if label is None else label.format(**values)
        except (KeyError, IndexError, ValueError):
            known = ", ".join(f"{{{name}}}" for name in values) or "none"
            raise WikiError(f"vocabulary/pages.toml: `{key}` has a bad placeholder. It takes {known}.") from None

    def get(self, key: str) -> str | None:
        return _find(self._own, key) or _find(self._english, key)

    def predicate(self, predicate: str, outgoing: bool) -> str:
        words = predicate.replace("_", " ").capitalize()
        label = self.get(f"predicates.{predicate}.{'out' if outgoing else 'in'}")
        return label or (words if outgoing else f"← {words}")


def _find(words: Any, key: str) -> str | None:
    for part in key.split("."):
        words = words.get(part) if isinstance(words, dict) else None
    return words if isinstance(words, str) else None
