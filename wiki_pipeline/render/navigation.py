"""The ways into the wiki: the home page, the index, categories, folders, communities and the tree of sources."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from msgspec.structs import replace

from wiki_pipeline.link.inputs import header, per_document
from wiki_pipeline.link.standing import about
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.catalogue import HOME, Catalogue
from wiki_pipeline.render.inputs.definitions import rank
from wiki_pipeline.render.inputs.groups import CATEGORIES, FOLDERS, GroupPage, Member
from wiki_pipeline.render.inputs.neighbours import Referred
from wiki_pipeline.render.inputs.paths import Given, Listed, PageRef, Subjected
from wiki_pipeline.render.inputs.standing import standing
from wiki_pipeline.render.inputs.summaries import Sentence, summary
from wiki_pipeline.render.inputs.surroundings import Reach, most_named
from wiki_pipeline.render.listings import Entry, HomePage, Listing, ListingFile, in_parts
from wiki_pipeline.render.long_listings import FILES, IN_LINE, files, in_line, size
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Community
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_ON_HOME_PAGE = 20
_SMALLEST_COMMUNITY = 3
_INDEX, _COMMUNITIES = "index", "communities"
_ALL, _TREE = f"{_INDEX}.md", f"{FOLDERS}.md"
#: The listings that the home page leads to, each with the key of its title.
_TOP = {_INDEX: "all_pages", CATEGORIES: "categories", _COMMUNITIES: "communities", FOLDERS: "source_tree"}


class Counted(Interim):
    """The listing of a category, a folder or a community."""

    kind: str
    page: PageRef
    entries: int


class _Indexed(Interim):
    entity_id: str
    entry: Entry


class _InGroup(Interim):
    group: str
    entry: Entry


@value(None)
def main_language(tables: Tables, _: str) -> str:
    """That of most documents. The listings are written in it."""
    codes = tables.keys(Subjected, "language")
    if len(codes) > 1:
        return min(codes, key=lambda code: (-len(tables.where(Subjected, language=code)), code))
    return next(iter(codes), "en")


def main_labels(tables: Tables) -> Labels:
    return Labels(tables.setting(Vocabulary), main_language(tables))


@step((Listed, "entity_id"), _Indexed, _InGroup, *IN_LINE)
def entries(tables: Tables, entity_id: str) -> Iterator[Interim]:
    listed, vocabulary = tables.get(Listed, entity_id), tables.setting(Vocabulary)
    if main := listed.page(main_language(tables)):
        notes = _notes(tables, entity_id)
        alone = {code: Entry(page.title, page.path, notes.get(code, "")) for code, page in listed.pages.items()}
        others = ((Labels(vocabulary, code).language, page.path) for code, page in listed.pages.items() if page != main)
        entry = replace(alone[main.language], translations=tuple(others))
        yield _Indexed(entity_id, entry)
        yield from in_line(_ALL, f"{entry.name.casefold()}\0{entry.path}", entry)
        for member in tables.where(Member, entity_id=entity_id):
            in_folder = alone.get(member.languages[0]) or next(iter(alone.values()))
            yield _InGroup(member.group, in_folder if member.kind == FOLDERS else entry)


def _notes(tables: Tables, entity_id: str) -> dict[str, str]:
    """For each language its best definition, or else its document's description."""
    definitions = (claim for claim in tables.where(Claim, entity_id=entity_id) if claim.kind == Kind.DEFINITION)
    said = [(about(tables, one.doc_id), one.value) for one in sorted(definitions, key=partial(rank, tables))]
    own = (about(tables, row.doc_id) for row in tables.where(Subjected, entity_id=entity_id))
    said += [(one, words) for one in own if isinstance(words := one.front_matter.get("description"), str)]
    # The mark comes first, since a long note is cut short.
    return {
        one.language: f"({standing(one, main_labels(tables))}) {words}" if one.is_retired else words
        for one, words in reversed(said)
    }


@per_document(*IN_LINE)
def in_tree(tables: Tables, doc_id: str) -> list[Interim]:
    page = Catalogue(tables).document_page(document := header(tables, doc_id))
    *folders, name = document.path.split("/")
    branch = tuple(filter(None, (document.source, *folders)))
    order = "".join(f"\2{folder}\0" for folder in branch) + f"\1{name.casefold()}\0{name}"  # files before folders
    return in_line(_TREE, order, Entry(name, page.path if page else None, literal(document.title), branch))


@step(None, *FILES)
def index(tables: Tables, _: str) -> Iterator[Interim]:
    return files(tables, _top(tables, _INDEX))


@step(None, *FILES)
def source_tree(tables: Tables, _: str) -> Iterator[Interim]:
    return files(tables, _top(tables, FOLDERS))


@step((GroupPage, "group"), ListingFile, Counted)
def group_listings(tables: Tables, group: str) -> Iterator[Interim]:
    page, kind = tables.get(GroupPage, group).page, group.partition("/")[0]
    found = _by_name({row.entry for row in tables.where(_InGroup, group=group)})
    yield Counted(kind, page, len(found))
    yield from _files(page, found, _top(tables, kind))


@value((Community, "community_id"))
def community_listing(tables: Tables, community_id: str) -> Listing:
    """It has no path yet."""
    community, said = tables.get(Community, community_id), summary(tables, community_id, main_language(tables))
    return Listing(community.name, "", _entries_of(tables, community.entity_ids), None, said)


@step(None, ListingFile, Counted)
def community_listings(tables: Tables, _: str) -> Iterator[Interim]:
    names, found = FileNames(), (community_listing(tables, one) for one in tables.keys(Community, "community_id"))
    listings = (listing for listing in found if len(listing.entries) >= _SMALLEST_COMMUNITY)
    for listing in sorted(listings, key=lambda listing: (listing.title.casefold(), listing.entries[0].path)):
        page = PageRef(listing.title, names.claim(_COMMUNITIES, listing.title), "")
        yield Counted(_COMMUNITIES, page, len(listing.entries))
        yield from _files(page, listing.entries, _top(tables, _COMMUNITIES), listing.summary)


@step(None, ListingFile)
def home(tables: Tables, _: str) -> Iterator[ListingFile]:
    """With the lists of all categories and of all communities."""
    widest = (row for place in tables.keys(Reach, "rank")[:_ON_HOME_PAGE] for row in tables.where(Reach, rank=place))
    concepts = most_named(widest, _ON_HOME_PAGE)
    groups, indexes = {"concepts": _entries_of(tables, concepts)}, [_top(tables, _INDEX)]
    if size(tables, _ALL) <= _ON_HOME_PAGE:
        groups["all_pages"] = _by_name(row.entry for row in tables.rows(_Indexed))
    else:
        groups["most_linked"] = list(islice(_most_linked(tables, concepts), _ON_HOME_PAGE))
    groups["folders"] = _by_name(_largest(tables.where(Counted, kind=FOLDERS)))
    for kind in (CATEGORIES, _COMMUNITIES):
        groups[kind] = _largest(listings := tables.where(Counted, kind=kind))
        if listings:
            indexes.append(_top(tables, kind))
            yield from _files(indexes[-1], list(map(_counted, listings)))
    links = [Entry(page.title, page.path) for page in (*indexes, _top(tables, FOLDERS))]
    pages, documents = len(tables.keys(Given, "path")), size(tables, _TREE)
    yield ListingFile(HOME, home=HomePage(pages, documents, links, groups))


def _most_linked(tables: Tables, but: list[str]) -> Iterator[Entry]:
    for place in tables.keys(Referred, "rank"):
        tied = (row.entity_id for row in tables.where(Referred, rank=place) if row.entity_id not in but)
        yield from sorted(_entries_of(tables, tied), key=lambda entry: entry.path or "")


def _top(tables: Tables, kind: str) -> PageRef:
    return PageRef(main_labels(tables)(_TOP[kind]), f"{kind}.md", "")


def _files(
    page: PageRef, entries: list[Entry], parent: PageRef | None = None, summary: Iterable[Sentence] = ()
) -> Iterator[ListingFile]:
    return (ListingFile(one.path, one) for one in in_parts(Listing(page.title, page.path, entries, parent, [*summary])))


def _entries_of(tables: Tables, entity_ids: Iterable[str]) -> list[Entry]:
    return [row.entry for entity_id in entity_ids for row in tables.where(_Indexed, entity_id=entity_id)]


def _by_name(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.name.casefold(), entry.path))


def _largest(listings: Iterable[Counted]) -> list[Entry]:
    return list(map(_counted, sorted(listings, key=lambda row: -row.entries)[:_ON_HOME_PAGE]))


def _counted(row: Counted) -> Entry:
    return Entry(f"{row.page.title} ({row.entries})", row.page.path)
