"""How far a name reaches: across the wiki, within a source or folder, or within its document."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.vocabulary import Vocabulary


class Scopes:
    def __init__(self, decisions: Sequence[Decision], vocabulary: Vocabulary) -> None:
        settings = next((decision.data for decision in decisions if decision.kind == "scopes"), {})
        self._by_source = settings.get("sources", False)
        self._folders = [pattern.strip("/").removesuffix("/**") for pattern in settings.get("folders", ())]
        #: Keys of titles that say nothing of their subject.
        self.generic = {key(name) for name in vocabulary.load("linking")["generic"]}
        #: Keys of the names that the settings keep apart.
        self.separate = {key(name) for name in settings.get("names", ())}

    def of(self, document: Document) -> tuple[str, str]:
        """Rules join two names only when this is the same for their documents."""
        source = document.source if self._by_source else ""
        for pattern in self._folders:
            depth = pattern.count("/") + 1
            folder = "/".join(document.path.split("/")[:-1][:depth])
            if folder and fnmatchcase(folder, pattern):
                return source, folder
        return source, ""
