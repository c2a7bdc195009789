"""Which pages each category holds, and each folder of the sources, which is how their authors grouped them."""

from collections.abc import Iterator

from wiki_pipeline.link.conflicts.literals import BUILT_IN
from wiki_pipeline.link.entities.categories import normalise
from wiki_pipeline.link.inputs import header
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.paths import Listed, PageRef
from wiki_pipeline.render.writing.citations import shown_path
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tableset import Tables, grouped

#: The kinds of group, as the folders of `pages/` that hold their listings.
CATEGORIES, FOLDERS = "categories", "sources"
_FEWEST_IN_A_FOLDER = 2


class Member(Interim):
    """A page in a category, or one of its documents in a folder."""

    kind: str
    name: str
    entity_id: str
    #: Those that state it. An entity's main category holds in all.
    languages: list[str]

    @property
    def group(self) -> str:
        """Spellings that differ only in case are one category."""
        return f"{self.kind}/{self.name.casefold() if self.kind == CATEGORIES else self.name}"


class GroupPage(Interim):
    group: str
    page: PageRef


@step((Listed, "entity_id"), Member)
def members(tables: Tables, entity_id: str) -> Iterator[Member]:
    listed = tables.get(Listed, entity_id)
    for document in Catalogue(tables).own_documents(entity_id) if listed.pages else ():
        yield Member(FOLDERS, shown_path(tables, document).rpartition("/")[0], entity_id, [document.language])
    if listed.pages and listed.entity.category:
        yield Member(CATEGORIES, listed.entity.category, entity_id, list(listed.pages))
        for claim in tables.where(Claim, entity_id=entity_id):
            if claim.kind == Kind.CATEGORY:
                category = normalise(claim.value, BUILT_IN) or claim.value
                yield Member(CATEGORIES, category, entity_id, [header(tables, claim.doc_id).language])


@value((Member, "group"))
def title_of(tables: Tables, group: str) -> str:
    """Empty if it gets no listing."""
    rows = tables.where(Member, group=group)
    return min(row.name for row in rows) if rows[0].kind == CATEGORIES or len(rows) >= _FEWEST_IN_A_FOLDER else ""


@step(None, GroupPage)
def group_pages(tables: Tables, _: str) -> Iterator[GroupPage]:
    names = FileNames()
    for group in tables.keys(Member, "group"):
        if title := title_of(tables, group):
            yield GroupPage(group, PageRef(title, names.claim(*group.split("/", 1)), ""))


def categories_of(tables: Tables, entity_id: str, language: str) -> list[PageRef]:
    stated = grouped((row for row in tables.where(Member, entity_id=entity_id) if row.kind == CATEGORIES), "group")
    groups = (group for group, rows in stated.items() if any(language in row.languages for row in rows))
    return [tables.get(GroupPage, group).page for group in groups]


def folder_of(tables: Tables, entity_id: str, language: str) -> PageRef | None:
    """The listing that holds its document."""
    own = (row for row in tables.where(Member, entity_id=entity_id) if row.kind == FOLDERS)
    found = next((tables.one(GroupPage, group=row.group) for row in own if language in row.languages), None)
    return found.page if found else None
