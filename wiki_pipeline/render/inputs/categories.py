"""Which pages each category holds."""

from collections import defaultdict
from functools import cache

from wiki_pipeline.link.conflicts.literals import BUILT_IN
from wiki_pipeline.link.entities.categories import normalise
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.catalogue import Catalogue, PageRef
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tableset import Tables


class Categories:
    """Get it with `tables.memo(Categories)`. Spellings that differ only in case are one category."""

    def __init__(self, tables: Tables) -> None:
        catalogue = tables.memo(Catalogue)
        #: An entity's categories, each with the languages that state it. The main one holds in all.
        self._stated: dict[str, dict[str, set[str]]] = defaultdict(dict)
        spellings: dict[str, set[str]] = defaultdict(set)
        for entity_id, pages in catalogue.pages.items():
            if category := catalogue.entities[entity_id].category:
                self._stated[entity_id][category.casefold()] = set(pages)
                spellings[category.casefold()].add(category)
        normalised = cache(lambda category: normalise(category, BUILT_IN) or category)
        for claim in tables.where(Claim, kind=Kind.CATEGORY):
            if claim.entity_id in catalogue.pages:
                category = normalised(claim.value)
                language = catalogue.documents[claim.doc_id].language
                self._stated[claim.entity_id].setdefault(category.casefold(), set()).add(language)
                spellings[category.casefold()].add(category)
        names = FileNames()
        self._pages = {
            key: PageRef(min(spellings[key]), names.claim("categories", key), "") for key in sorted(spellings)
        }
        self.members: dict[PageRef, list[str]] = {page: [] for page in self._pages.values()}
        for entity_id, categories in self._stated.items():
            for key in categories:
                self.members[self._pages[key]].append(entity_id)

    def of(self, entity_id: str, language: str) -> list[PageRef]:
        stated = self._stated.get(entity_id, {})
        return [self._pages[key] for key, languages in stated.items() if language in languages]
