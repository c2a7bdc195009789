"""The ways into the wiki: the home page, the index, categories, communities and the tree of sources."""

from collections import Counter
from functools import partial
from heapq import nsmallest

from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.catalogue import HOME, Catalogue, PageRef
from wiki_pipeline.render.inputs.categories import Categories
from wiki_pipeline.render.inputs.definitions import rank
from wiki_pipeline.render.inputs.folders import Folders
from wiki_pipeline.render.inputs.neighbours import Neighbours
from wiki_pipeline.render.inputs.page_inputs import summary
from wiki_pipeline.render.inputs.standing import standing
from wiki_pipeline.render.inputs.surroundings import Concepts
from wiki_pipeline.render.listings import Entry, Listing, entry_links, entry_text, in_parts
from wiki_pipeline.render.templating import Templates
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Community
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_ON_HOME_PAGE = 20
_SMALLEST_COMMUNITY = 3


class Navigation:
    """It is written in the language of most documents."""

    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        self._tables = tables
        self._catalogue = catalogue = tables.memo(Catalogue)
        languages = Counter(document.language for document in catalogue.documents.values())
        self.labels = Labels(vocabulary, min(languages, key=lambda code: (-languages[code], code), default="en"))
        names = {code: Labels(vocabulary, code).language for code in languages}
        definitions: dict[tuple[str, str], str] = {}
        for claim in sorted(tables.where(Claim, kind=Kind.DEFINITION), key=partial(rank, tables)):
            document = catalogue.documents[claim.doc_id]
            definitions.setdefault((claim.entity_id, document.language), self._note(document, claim.value))
        for doc_id, entity_id in catalogue.subject_of.items():
            document = catalogue.documents[doc_id]
            if isinstance(description := document.front_matter.get("description"), str):
                definitions.setdefault((entity_id, document.language), self._note(document, description))
        self._notes = definitions
        self._entries = {}
        for entity_id, pages in catalogue.pages.items():
            main = pages.get(self.labels.code) or next(iter(pages.values()))
            others = tuple((names[page.language], page.path) for page in pages.values() if page is not main)
            note = definitions.get((entity_id, main.language), "")
            self._entries[entity_id] = Entry(main.title, main.path, note, translations=others)
        self._groups = {"categories": self._categories(), "communities": self._communities()}
        self._folders = [self._folder(*folder) for folder in tables.memo(Folders).members.items()]
        self._indexes = [
            Listing(self.labels("all_pages"), "index.md", _by_name(list(self._entries.values()))),
            *(
                Listing(self.labels(key), f"{key}.md", list(map(_counted, group)))
                for key, group in self._groups.items()
                if group
            ),
            self._source_tree(),
        ]

    def listings(self) -> list[Listing]:
        whole = [*self._indexes, *self._folders, *(listing for group in self._groups.values() for listing in group)]
        return [part for listing in whole for part in in_parts(listing)]

    def home(self, title: str, templates: Templates) -> Page:
        referrers = self._tables.memo(Neighbours).referrers
        concepts = self._tables.memo(Concepts).most_named(_ON_HOME_PAGE)
        others = (key for key in self._entries if referrers.get(key) and key not in concepts)
        linked = nsmallest(_ON_HOME_PAGE, others, key=lambda key: (-len(referrers[key]), self._entries[key].path))
        groups = {"concepts": [self._entries[key] for key in concepts]}
        if len(self._entries) <= _ON_HOME_PAGE:
            groups["all_pages"] = self._indexes[0].entries
        else:
            groups["most_linked"] = [self._entries[key] for key in linked]
        largest = sorted(self._folders, key=lambda listing: -len(listing.entries))[:_ON_HOME_PAGE]
        groups["folders"] = _by_name(list(map(_counted, largest)))
        for key, listings in self._groups.items():
            largest = sorted(listings, key=lambda listing: -len(listing.entries))[:_ON_HOME_PAGE]
            groups[key] = list(map(_counted, largest))
        indexes = [Entry(listing.title, listing.path) for listing in self._indexes]
        markdown = templates.render(
            "home",
            title=literal(title),
            label=self.labels,
            pages=sum(map(len, self._catalogue.pages.values())),
            documents=len(self._catalogue.documents),
            indexes=[entry_text(entry, HOME) for entry in indexes],
            groups=[(self.labels(key), [entry_text(entry, HOME) for entry in group]) for key, group in groups.items()],
        )
        links = entry_links(indexes + [entry for group in groups.values() for entry in group])
        return Page(HOME, None, self.labels.code, title, markdown, links)

    def _categories(self) -> list[Listing]:
        parent = PageRef(self.labels("categories"), "categories.md", "")
        return [
            Listing(page.title, page.path, _by_name([self._entries[key] for key in members]), parent)
            for page, members in self._tables.memo(Categories).members.items()
        ]

    def _communities(self) -> list[Listing]:
        parent = PageRef(self.labels("communities"), "communities.md", "")
        found = []
        for community in self._tables.rows(Community):
            entries = [self._entries[key] for key in community.entity_ids if key in self._entries]
            if len(entries) >= _SMALLEST_COMMUNITY:
                sentences = summary(self._tables, community.community_id, self.labels.code)
                found.append(Listing(community.name, "", entries, parent, sentences))
        found.sort(key=lambda listing: (listing.title.casefold(), listing.entries[0].path))
        names = FileNames()
        for listing in found:
            listing.path = names.claim("communities", listing.title)
        return found

    def _note(self, source: Document, words: str) -> str:
        """The mark comes first, since a long note is cut short."""
        return f"({standing(source, self.labels)}) {words}" if source.is_retired else words

    def _folder(self, folder: PageRef, documents: list[Document]) -> Listing:
        entries = {}
        for document in documents:
            entity_id = self._catalogue.subject_of[document.doc_id]
            if page := self._catalogue.page(entity_id, document.language):
                note = self._notes.get((entity_id, page.language), "")
                entries[page] = Entry(page.title, page.path, note)
        parent = PageRef(self.labels("source_tree"), "sources.md", "")
        return Listing(folder.title, folder.path, _by_name(list(entries.values())), parent)

    def _source_tree(self) -> Listing:
        entries = []
        for document in self._catalogue.documents.values():
            *folders, name = document.path.split("/")
            page = self._catalogue.document_page(document)
            branch = tuple(filter(None, (document.source, *folders)))
            entries.append(Entry(name, page.path if page else None, literal(document.title), branch))
        entries.sort(key=lambda entry: (entry.folders, entry.name.casefold(), entry.name))
        return Listing(self.labels("source_tree"), "sources.md", entries)


def _by_name(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.name.casefold(), entry.path))


def _counted(listing: Listing) -> Entry:
    return Entry(f"{listing.title} ({len(listing.entries)})", listing.path)
