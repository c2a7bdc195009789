"""How far a name reaches: across the wiki, within a source or folder, or within its document."""

from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Protocol

from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


class InSource(Protocol):
    @property
    def source(self) -> str: ...

    @property
    def path(self) -> str: ...


def scopes_in(tables: Tables) -> "Scopes":
    settings = tables.one(Decision, kind="scopes")
    return Scopes(settings.data if settings else {}, tables.setting(Vocabulary))


@lru_cache(maxsize=8)
def _generic(vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(map(key, vocabulary.load("linking")["generic"]))


class Scopes:
    def __init__(self, settings: dict[str, Any], vocabulary: Vocabulary) -> None:
        self._by_source = settings.get("sources", False)
        self._folders = [pattern.strip("/").removesuffix("/**") for pattern in settings.get("folders", ())]
        #: Keys of titles that say nothing of their subject.
        self.generic = _generic(vocabulary)
        #: Keys of the names that the settings keep apart.
        self.separate = {key(name) for name in settings.get("names", ())}

    def of(self, document: InSource) -> tuple[str, str]:
        """Rules join two names only when this is the same for their documents."""
        source = document.source if self._by_source else ""
        for pattern in self._folders:
            depth = pattern.count("/") + 1
            folder = "/".join(document.path.split("/")[:-1][:depth])
            if folder and fnmatchcase(folder, pattern):
                return source, folder
        return source, ""
