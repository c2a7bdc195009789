"""Which pages exist and where: one for each entity and language that has something to say."""

import re
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline.link.graph.edges import hidden_concepts
from wiki_pipeline.link.inputs import header, per_document
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.link.standing import about
from wiki_pipeline.records import Kind
from wiki_pipeline.render.writing.filenames import FileNames, file_stem
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import CONCEPT, Entity, Relation, Subject
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary.kinds import shown_as

#: Claims that name or label a thing or point elsewhere, and so don't make a page by themselves.
NAMING_KINDS = frozenset(shown_as("naming", "fact"))
_CJK_LANGUAGES = ("zh", "ja", "ko")
# A path that is taken gets a number, and may then meet one that ends in a number of its own.
_NUMBERS = re.compile(r"(?:-\d+)+$")


class PageRef(Struct, frozen=True, gc=False):
    title: str
    path: str
    language: str


class Subjected(Interim):
    """The entity that a document as a whole is about."""

    doc_id: str
    entity_id: str
    language: str


class Stating(Interim):
    """A claim that states a relation in words."""

    claim_id: str
    claim: Claim
    language: str
    is_retired: bool


class _Weight(IntEnum):
    WRITTEN = 0  # a whole document or section is about it
    STRAY = 1
    LED_TO = 2  # by a relation


class _Voice(Interim):
    """The first place where a document speaks of an entity so."""

    entity_id: str
    weight: _Weight
    language: str
    place: tuple[str, int]
    name: str


class _Wanted(Interim):
    stem: str
    order: tuple[bool, str, int, str, str]
    entity_id: str


class Given(Interim):
    path: str
    entity_id: str
    order: tuple[bool, str, int, str, str]
    page: PageRef

    @property
    def edition(self) -> str:
        return f"{self.entity_id}\0{self.page.language}"


class Listed(Interim):
    """An entity without its documents, and its pages by language, its main language first."""

    entity_id: str
    entity: Entity
    pages: dict[str, PageRef]

    @property
    def order(self) -> str:
        return self.entity.order

    def page(self, language: str | None) -> PageRef | None:
        """The one in this language, or else its main page."""
        return self.pages.get(language or "") or next(iter(self.pages.values()), None)

    def name(self, language: str) -> str:
        """What a page in this language calls it."""
        page = self.page(language)
        return _readable(page.title if page else self.entity.name, self.entity, language)

    def link(self, language: str) -> PageRef | None:
        """As `page`, under that name."""
        page = self.page(language)
        return replace(page, title=self.name(language)) if page and page.language != language else page


@per_document(Subjected)
def subjects(tables: Tables, doc_id: str) -> list[Subjected]:
    document, rows = header(tables, doc_id), tables.where(Subject, doc_id=doc_id)
    return [Subjected(doc_id, row.entity_id, document.language) for row in rows if row.name == document.subject]


@per_document(Stating, _Voice)
def voices(tables: Tables, doc_id: str) -> Iterator[Interim]:
    document, own = about(tables, doc_id), tables.one(Subjected, doc_id=doc_id)
    first: dict[tuple[str, _Weight], tuple[int, str]] = {}
    for claim in tables.where(Claim, doc_id=doc_id):
        if claim.kind not in NAMING_KINDS:
            if own:
                first.setdefault((own.entity_id, _Weight.WRITTEN), (claim.char_start, document.subject))
            weight = _Weight.STRAY if claim.gathered or claim.kind == Kind.RELATION else _Weight.WRITTEN
            first.setdefault((claim.entity_id, weight), (claim.char_start, claim.subject))
        if claim.kind in (Kind.RELATION, Kind.OWNER):
            yield Stating(claim.claim_id, claim, document.language, document.is_retired)
            for relation in tables.where(Relation, claim_id=claim.claim_id):
                first.setdefault((relation.object_id, _Weight.LED_TO), (claim.char_start, claim.value))
    for (entity_id, weight), (start, name) in first.items():
        yield _Voice(entity_id, weight, document.language, (document.place, start), name)


@step((Entity, "order"), _Wanted)
def wanted(tables: Tables, order: str) -> Iterator[_Wanted]:
    for entity in tables.where(Entity, order=order):
        is_own = tables.has(Subjected, entity_id=entity.entity_id)
        found = {one.language: one for one in reversed(_voices(tables, entity, is_own))}
        local_names = {one.name for one in found.values()}
        for language, one in found.items():
            # The best name may be in the other page's language.
            translated = one.name.isascii() != entity.name.isascii() and len(local_names) > 1
            title = _readable(one.name if translated else entity.name, entity, language)
            stem = _NUMBERS.sub("", f"{file_stem(language)}/{file_stem(title)}".casefold())
            yield _Wanted(stem, (not is_own, *one.place, title, language), entity.entity_id)


def _voices(tables: Tables, entity: Entity, is_own: bool) -> list[_Voice]:
    """Whole documents and sections about an entity decide its languages.

    Failing those, stray statements and the relations that lead to it do, and failing those, the documents that name
    a concept.
    """
    found = sorted(tables.where(_Voice, entity_id=entity.entity_id), key=lambda one: one.weight)
    if written := [one for one in found if one.weight == _Weight.WRITTEN]:
        return written
    if found and entity.entity_id not in hidden_concepts(tables):
        return found
    if entity.kind != CONCEPT or not entity.defined or not entity.doc_ids or is_own:
        return []
    first = header(tables, entity.doc_ids[0])
    is_named = first.kind == "prose" and (len(entity.doc_ids) > 1 or not tables.has(Claim, entity_id=entity.entity_id))
    return [_Voice(entity.entity_id, _Weight.STRAY, first.language, (first.place, 0), entity.name)] if is_named else []


@step((_Wanted, "stem"), Given)
def paths(tables: Tables, stem: str) -> Iterator[Given]:
    names = FileNames()
    for row in sorted(tables.where(_Wanted, stem=stem), key=lambda row: row.order):
        *_, title, language = row.order
        page = PageRef(title, names.claim(file_stem(language), title), language)
        yield Given(page.path, row.entity_id, row.order, page)


@step((Entity, "order"), Listed)
def listed(tables: Tables, order: str) -> Iterator[Listed]:
    for entity in tables.where(Entity, order=order):
        given = sorted(tables.where(Given, entity_id=entity.entity_id), key=lambda row: row.order)
        yield Listed(entity.entity_id, replace(entity, doc_ids=()), {row.page.language: row.page for row in given})


def _readable(name: str, entity: Entity, language: str) -> str:
    """Another of its names, if it has one, in place of one whose script the language's readers cannot read."""
    if language in _CJK_LANGUAGES or not is_cjk(name):
        return name
    return next((other for other in (entity.name, *entity.aliases) if not is_cjk(other)), name)
