"""Everything that has an address in one reader's version, and the tree that leads to it."""

from collections import Counter
from dataclasses import dataclass, field
from heapq import nlargest, nsmallest

from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.groups import CATEGORIES, FOLDERS
from wiki_pipeline.render.inputs.neighbours import Referred
from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.inputs.surroundings import Reach, most_named
from wiki_pipeline.render.listings import Entry, Listing, ListingFile, in_parts
from wiki_pipeline.render.navigation import Counted, main_language
from wiki_pipeline.render.writing.citations import has_several_sources
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.pages import QaPair
from wiki_pipeline.store.tableset import Tables

_FEATURED, _CONCEPTS = 8, 12
_EXAMPLES = 3
_LONGEST_EXAMPLE = 70


@dataclass(eq=False)
class Folder:
    name: str
    #: Of its listing, as if under `pages/`.
    path: str
    parent: "Folder | None" = None
    folders: dict[str, "Folder"] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    #: Documents in it and below it.
    size: int = 0

    @property
    def trail(self) -> list["Folder"]:
        """From the top down to this folder, without the root."""
        return [*self.parent.trail, self] if self.parent else []


class Directory:
    """Get it with `tables.memo(Directory)`."""

    def __init__(self, tables: Tables) -> None:
        self.catalogue = catalogue = tables.memo(Catalogue)
        #: The entity and language of each page, by its path.
        self.pages = {
            page.path: (entity_id, language)
            for entity_id, pages in catalogue.pages.items()
            for language, page in pages.items()
        }
        self.language = main_language(tables)
        # The folders' own listings take the place of the tree of sources.
        files = (one for one in tables.rows(ListingFile) if not one.path.startswith(FOLDERS))
        self.listings = {one.path: one.listing for one in files if one.listing}
        self._notes = {entry.path: entry.note for one in self.listings.values() for entry in one.entries}
        self.root = Folder("Spaces", f"{FOLDERS}.md")
        #: The folder of each document by its id, and of each folder's listing by its path.
        self.folder_of = {self.root.path: self.root}
        self._plant_tree(has_several_sources(tables))
        categories = ((one.page, one.entries) for one in tables.where(Counted, kind=CATEGORIES))
        self.categories = sorted(categories, key=lambda one: -one[1])
        documents = catalogue.documents.values()
        self.languages = sorted({document.language for document in documents})
        self.sources = sorted({document.source for document in documents})
        tags = Counter(tag for document in documents for tag in document.tags)
        self.tags = sorted(tag for tag, _ in tags.most_common(200))
        self.has_assets = any(document.kind != "prose" for document in documents)
        dated = (row for row in documents if row.modified_at and row.kind == "prose")
        self.recent = nlargest(_FEATURED, dated, key=lambda row: str(row.modified_at))
        self.referrers = referrers = {row.entity_id: row.count for row in tables.rows(Referred)}
        self.concepts = most_named(tables.rows(Reach), _CONCEPTS)
        #: The other entities, those that most pages refer to first.
        others = (key for key in catalogue.pages if key not in self.concepts)
        self.central = nsmallest(_FEATURED, others, key=lambda key: (-referrers.get(key, 0), self.page(key).path))
        self.examples = self._examples(tables)

    def page(self, entity_id: str) -> PageRef:
        """Of an entity that has one, in the wiki's main language if it can be."""
        pages = self.catalogue.pages[entity_id]
        return pages.get(self.language) or next(iter(pages.values()))

    def note(self, path: str | None) -> str:
        """The first definition on a page, as Markdown."""
        return self._notes.get(path, "")

    def _plant_tree(self, several_sources: bool) -> None:
        names = FileNames()
        for document in self.catalogue.documents.values():
            folder = self.root
            branch = [document.source] * several_sources + document.path.split("/")[:-1]
            for depth, name in enumerate(branch, 1):
                if name not in folder.folders:
                    child = Folder(name, names.claim("folders", "-".join(branch[:depth])), folder)
                    folder.folders[name] = self.folder_of[child.path] = child
                folder = folder.folders[name]
            self.folder_of[document.doc_id] = folder
            folder.entries.append(self._entry(document))
            for above in (self.root, *folder.trail):
                above.size += 1
        for folder in dict.fromkeys(self.folder_of.values()):
            # Documents that share a page are one entry.
            distinct = {entry.path or number: entry for number, entry in enumerate(folder.entries)}
            folder.entries = sorted(distinct.values(), key=lambda entry: entry.name.casefold())
            for part in in_parts(Listing(folder.name, folder.path, folder.entries)):
                self.listings[part.path], self.folder_of[part.path] = part, folder

    def _entry(self, document: Document) -> Entry:
        page = self.catalogue.document_page(document)
        return Entry(page.title, page.path, self.note(page.path)) if page else Entry(document.title, None)

    def _examples(self, tables: Tables) -> list[str]:
        """Questions that this wiki can answer, taken from different places in their pages for variety."""
        found: list[str] = []
        for entity_id in (*self.concepts, *self.central):
            pairs = tables.where(QaPair, entity_id=entity_id)
            asked = [pair.question for pair in pairs if pair.language == self.language]
            asked = [question for question in asked if len(question) <= _LONGEST_EXAMPLE]
            if asked and len(found) < _EXAMPLES:
                found.append(asked[(len(asked) - 1) * (_EXAMPLES - 1 - len(found)) // (_EXAMPLES - 1)])
        return found
