"""The ways into the wiki: the home page, the index, categories, communities and the tree of sources."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from heapq import nsmallest

from msgspec import Struct

from wiki_pipeline.link.standing import about
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.categories import category_members
from wiki_pipeline.render.inputs.definitions import rank
from wiki_pipeline.render.inputs.folders import FolderPage, InFolder
from wiki_pipeline.render.inputs.neighbours import Referred
from wiki_pipeline.render.inputs.page_inputs import summary
from wiki_pipeline.render.inputs.paths import Listed, PageRef, Subjected
from wiki_pipeline.render.inputs.standing import standing
from wiki_pipeline.render.inputs.surroundings import Reach, most_named
from wiki_pipeline.render.listings import Entry, Listing, in_parts
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Community
from wiki_pipeline.store.tableset import Tables, grouped
from wiki_pipeline.vocabulary import Vocabulary

_ON_HOME_PAGE = 20
_SMALLEST_COMMUNITY = 3


class HomePage(Struct):
    pages: int
    documents: int
    indexes: list[Entry]
    #: By the key of their heading.
    groups: dict[str, list[Entry]]


class _Note(Interim):
    """What a listing says of a page."""

    entity_id: str
    language: str
    #: Its source, if that is retired.
    retired: Document | None
    words: str


@step((Listed, "entity_id"), _Note)
def notes(tables: Tables, entity_id: str) -> Iterable[_Note]:
    """Its best definition, or else its document's description."""
    definitions = (claim for claim in tables.where(Claim, entity_id=entity_id) if claim.kind == Kind.DEFINITION)
    said = [(about(tables, one.doc_id), one.value) for one in sorted(definitions, key=partial(rank, tables))]
    own = (row.document for row in tables.where(Subjected, entity_id=entity_id))
    said += [(one, words) for one in own if isinstance(words := one.front_matter.get("description"), str)]
    first = {one.language: (one if one.is_retired else None, words) for one, words in reversed(said)}
    return (_Note(entity_id, language, *note) for language, note in first.items())


class Navigation:
    """It is written in the language of most documents."""

    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        self._tables = tables
        self._documents = {row.doc_id: row for row in tables.rows(Subjected)}
        self._pages = {row.entity_id: row.pages for row in tables.rows(Listed) if row.pages}
        languages = Counter(row.document.language for row in self._documents.values())
        self.labels = Labels(vocabulary, min(languages, key=lambda code: (-languages[code], code), default="en"))
        names = {code: Labels(vocabulary, code).language for code in languages}
        # The mark comes first, since a long note is cut short.
        self._notes = {
            (row.entity_id, row.language): f"({standing(row.retired, self.labels)}) {row.words}"
            if row.retired
            else row.words
            for row in tables.rows(_Note)
        }
        self._entries = {}
        for entity_id, pages in self._pages.items():
            main = pages.get(self.labels.code) or next(iter(pages.values()))
            others = tuple((names[page.language], page.path) for page in pages.values() if page is not main)
            note = self._notes.get((entity_id, main.language), "")
            self._entries[entity_id] = Entry(main.title, main.path, note, translations=others)
        self._groups = {"categories": self._categories(), "communities": self._communities()}
        members = grouped(tables.rows(InFolder), "folder")
        self._folders = [self._folder(row.page, members[row.folder]) for row in tables.rows(FolderPage)]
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

    def home(self) -> HomePage:
        referrers = {row.entity_id: row.referrers for row in self._tables.rows(Referred)}
        concepts = most_named(self._tables.rows(Reach), _ON_HOME_PAGE)
        others = (key for key in self._entries if referrers.get(key) and key not in concepts)
        linked = nsmallest(_ON_HOME_PAGE, others, key=lambda key: (-referrers[key], self._entries[key].path))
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
        return HomePage(sum(map(len, self._pages.values())), len(self._documents), indexes, groups)

    def _categories(self) -> list[Listing]:
        parent = PageRef(self.labels("categories"), "categories.md", "")
        return [
            Listing(page.title, page.path, _by_name([self._entries[key] for key in members]), parent)
            for page, members in category_members(self._tables).items()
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

    def _page(self, row: Subjected) -> PageRef | None:
        pages = self._pages.get(row.entity_id, {})
        return pages.get(row.document.language) or next(iter(pages.values()), None)

    def _folder(self, folder: PageRef, members: list[InFolder]) -> Listing:
        entries = {}
        for row in (self._documents[member.doc_id] for member in members):
            if page := self._page(row):
                entries[page] = Entry(page.title, page.path, self._notes.get((row.entity_id, page.language), ""))
        parent = PageRef(self.labels("source_tree"), "sources.md", "")
        return Listing(folder.title, folder.path, _by_name(list(entries.values())), parent)

    def _source_tree(self) -> Listing:
        entries = []
        for row in self._documents.values():
            document, page = row.document, self._page(row)
            *folders, name = document.path.split("/")
            branch = tuple(filter(None, (document.source, *folders)))
            entries.append(Entry(name, page.path if page else None, literal(document.title), branch))
        entries.sort(key=lambda entry: (entry.folders, entry.name.casefold(), entry.name))
        return Listing(self.labels("source_tree"), "sources.md", entries)


def _by_name(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.name.casefold(), entry.path))


def _counted(listing: Listing) -> Entry:
    return Entry(f"{listing.title} ({len(listing.entries)})", listing.path)
