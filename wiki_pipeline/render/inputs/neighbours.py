"""The pages that a document names, and those that refer to an entity."""

import re
from collections import defaultdict
from collections.abc import Iterator

from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.render.inputs.edges import MOST_LISTED, SEE_ALSO
from wiki_pipeline.render.inputs.paths import Listed, PageRef, Subjected
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Chunk, Document
from wiki_pipeline.store.tables.knowledge import Mention, Relation, Subject
from wiki_pipeline.store.tableset import Tables

_PLAIN_WORD = re.compile("[A-Za-z][a-z]*")


class Naming(Interim):
    """The entities that a document names, and those of each chunk that names any."""

    doc_id: str
    entity_ids: list[str]
    passages: list[list[str]]


class _Referrer(Interim):
    """An entity whose page names another. It is here whole, since a concept may have thousands to look up."""

    entity_id: str
    referrer: Listed


class Tally(Interim):
    entity_id: str
    count: int

    @property
    def rank(self) -> str:
        """Sorts the highest first."""
        return f"{10**9 - self.count:09}"


class Referred(Tally):
    """How many entities' pages refer to one."""


class Backlinks(Interim):
    """The first pages that refer to an entity, and how many more do."""

    entity_id: str
    language: str
    pages: list[PageRef] = []
    more: int = 0


@step(EACH_DOCUMENT, Naming, _Referrer)
def namings(tables: Tables, doc_id: str) -> Iterator[Interim]:
    passages = []
    for chunk in tables.where(Chunk, doc_id=doc_id):
        named = [row.entity_id for row in tables.where(Mention, chunk_id=chunk.chunk_id)]
        # In code, a plain word such as `echo` or `route` seldom means the page of that name.
        if chunk.modality == "code":
            named = [one for one in named if not _PLAIN_WORD.fullmatch(tables.get(Listed, one).entity.name)]
        passages += [named] if named else []
    entity_ids = sorted({row.entity_id for row in tables.where(Subject, doc_id=doc_id)}.union(*passages))
    yield Naming(doc_id, entity_ids, passages)
    for own in tables.where(Subjected, doc_id=doc_id):
        referrer = tables.get(Listed, own.entity_id)
        yield from (_Referrer(entity_id, referrer) for entity_id in entity_ids if entity_id != own.entity_id)


@step((Listed, "entity_id"), Referred, Backlinks)
def backlinks(tables: Tables, entity_id: str) -> Iterator[Interim]:
    referrers = {row.referrer.entity_id: row.referrer for row in tables.where(_Referrer, entity_id=entity_id)}
    linking = {row.subject_id for row in tables.where(Relation, object_id=entity_id) if row.predicate == SEE_ALSO}
    referrers |= {one: tables.get(Listed, one) for one in linking - referrers.keys() - {entity_id}}
    if referrers:
        yield Referred(entity_id, len(referrers))
        for language in tables.get(Listed, entity_id).pages or ["en"]:
            pages = filter(None, (referrer.link(language) for referrer in referrers.values()))
            found = sorted(pages, key=lambda page: (page.title.casefold(), page.path))
            yield Backlinks(entity_id, language, found[:MOST_LISTED], len(found[MOST_LISTED:]))


def backlinks_of(tables: Tables, entity_id: str, language: str) -> Backlinks:
    rows = tables.where(Backlinks, entity_id=entity_id)
    return min(rows, key=lambda row: row.language != language, default=Backlinks(entity_id, language))


def named_by(tables: Tables, document: Document, entity_id: str) -> dict[str, PageRef]:
    """What it names besides that entity, by title and alias. A name that two things share is left out."""
    bearers: dict[str, set[PageRef]] = defaultdict(set)
    for other in (
        tables.get(Listed, one) for one in tables.get(Naming, document.doc_id).entity_ids if one != entity_id
    ):
        if page := other.link(document.language):
            for name in (page.title, *other.entity.aliases):
                bearers[name].add(page)
    return {name: pages.pop() for name, pages in sorted(bearers.items()) if len(pages) == 1}
