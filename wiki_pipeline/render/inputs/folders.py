"""The sources' folders, which are how their authors grouped the documents."""

from collections import defaultdict

from wiki_pipeline.render.inputs.catalogue import Catalogue, PageRef
from wiki_pipeline.render.writing.citations import has_several_sources
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

_FEWEST_LISTED = 2


class Folders:
    """Get it with `tables.memo(Folders)`."""

    def __init__(self, tables: Tables) -> None:
        self._catalogue = catalogue = tables.memo(Catalogue)
        several_sources = tables.memo(has_several_sources)
        by_name: dict[str, list[Document]] = defaultdict(list)
        for doc_id, document in catalogue.documents.items():
            path = f"{document.source}/{document.path}" if several_sources else document.path
            if "/" in path and catalogue.subject_of.get(doc_id) in catalogue.pages:
                by_name[path.rpartition("/")[0]].append(document)
        names = FileNames()
        #: Each folder's listing, and the documents in it that have a page.
        self.members = {
            PageRef(name, names.claim("sources", name), ""): documents
            for name, documents in sorted(by_name.items())
            if len(documents) >= _FEWEST_LISTED
        }
        self._holding = {row.doc_id: page for page, rows in self.members.items() for row in rows}

    def of(self, entity_id: str, language: str) -> PageRef | None:
        for document in self._catalogue.own_documents.get(entity_id, ()):
            if document.language == language:
                return self._holding.get(document.doc_id)
        return None
