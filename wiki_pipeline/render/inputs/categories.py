"""Which pages each category holds."""

from collections.abc import Iterator

from wiki_pipeline.link.conflicts.literals import BUILT_IN
from wiki_pipeline.link.entities.categories import normalise
from wiki_pipeline.link.inputs import header
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.paths import Listed, PageRef
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables, grouped


class Member(Interim):
    """Spellings that differ only in case are one category."""

    key: str
    entity_id: str
    spelling: str
    #: Those that state it. An entity's main category holds in all.
    languages: list[str]


class CategoryPage(Interim):
    key: str
    page: PageRef


@step((Entity, "order"), Member)
def members(tables: Tables, order: str) -> Iterator[Member]:
    for entity in tables.where(Entity, order=order):
        pages = list(tables.get(Listed, entity.entity_id).pages)
        if entity.category and pages:
            yield Member(entity.category.casefold(), entity.entity_id, entity.category, pages)
        for claim in tables.where(Claim, entity_id=entity.entity_id) if entity.category and pages else ():
            if claim.kind == Kind.CATEGORY:
                category = normalise(claim.value, BUILT_IN) or claim.value
                yield Member(category.casefold(), entity.entity_id, category, [header(tables, claim.doc_id).language])


@value((Member, "key"))
def category_title(tables: Tables, key: str) -> str:
    return min(row.spelling for row in tables.where(Member, key=key))


@step(None, CategoryPage)
def category_pages(tables: Tables, _: str) -> Iterator[CategoryPage]:
    names = FileNames()
    for key in tables.keys(Member, "key"):
        yield CategoryPage(key, PageRef(category_title(tables, key), names.claim("categories", key), ""))


def categories_of(tables: Tables, entity_id: str, language: str) -> list[PageRef]:
    stated = grouped(tables.where(Member, entity_id=entity_id), "key")
    keys = (key for key, rows in stated.items() if any(language in row.languages for row in rows))
    return [tables.get(CategoryPage, key).page for key in keys]


def category_members(tables: Tables) -> dict[PageRef, list[str]]:
    found = grouped(tables.rows(Member), "key")
    return {row.page: list(dict.fromkeys(one.entity_id for one in found[row.key])) for row in tables.rows(CategoryPage)}
