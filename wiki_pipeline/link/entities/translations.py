"""Which documents are one page in several languages."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.vocabulary import Vocabulary

_REGION = r"(?:[-_](?:hans|hant|[a-z]{2}))?"


def page_and_marker(document: Document, vocabulary: Vocabulary) -> tuple[str, str]:
    """Documents are of one page if their paths differ only in a language's marker, or they share a `translationKey`."""
    page, marker = _Markers(vocabulary).strip(document)
    if stated := document.front_matter.get("translationKey"):
        page, marker = ("", document.source, str(stated)), marker or document.language
    return "\0".join(page), marker


@lru_cache(maxsize=8)
class _Markers:
    def __init__(self, vocabulary: Vocabulary) -> None:
        words = vocabulary.load("linking")["languages"]
        self._doubtful: dict[str, str] = words["doubtful"]
        self._scaffolding = set(words["scaffolding"])
        codes = "|".join(map(re.escape, [*words["certain"], *self._doubtful]))
        self._ending = re.compile(rf"(?:^|[._\- (（])(({codes}){_REGION})[)）]?$")

    def strip(self, document: Document) -> tuple[tuple[str, ...], str]:
        """The document's place without its marker, and the marker or ""."""
        path = PurePosixPath(document.path.lower())
        kept, marker = [], ""
        for part in (document.source.lower(), *path.parts[:-1], path.stem):
            found = self._ending.search(part)
            if found and self._doubtful.get(found[2], document.language) == document.language:
                part, marker = part[: found.start()].rstrip(), found[1]
            if part and part not in self._scaffolding:
                kept.append(part)
        return tuple(kept), marker
