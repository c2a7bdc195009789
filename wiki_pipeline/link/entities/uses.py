"""Every name that each document uses: the things that linking puts into groups."""

from collections.abc import Iterable
from enum import IntEnum
from itertools import count

from wiki_pipeline.link.concepts.corpus import named_in
from wiki_pipeline.link.concepts.terms import Terms
from wiki_pipeline.link.gathering import standing_claims
from wiki_pipeline.link.inputs import header, per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables, grouped

#: Kinds of document whose subjects are the ids of a warehouse's tables.
CATALOGUES = ("schema", "dbt")
#: Kinds of document whose text a reader generated, by the megabyte.
GENERATED = (*CATALOGUES, "queries")


class Role(IntEnum):
    """The most that a document does with a name. The lower, the better its right to name the entity."""

    PAGE = 0  # the whole document is about it
    SUBJECT = 1  # it has claims about it
    OBJECT = 2  # a relation leads to it, or a sentence names it
    ALIAS = 3


class Use(Interim):
    key: str
    name: str
    role: Role
    #: Empty, as are the next two, for a name that a person added.
    doc_id: str
    source: str
    path: str
    is_prose: bool
    #: Among its document's.
    number: int
    #: What its document states for it, each with its number among that document's.
    aliases: list[tuple[int, str]] = []
    categories: list[tuple[int, str]] = []
    #: If it is only a new name, the keys of the old ones. It counts while one of them is in use.
    renames: list[str] = []

    @property
    def place(self) -> tuple[bool, str, str]:
        return not self.doc_id, self.source, self.path


class TableId(Interim):
    name: str


def use_key(tables: Tables, name: str) -> str:
    """A table's id has no variants: `sales.order_items` is not `sales_order.items`."""
    return f"table:{name.casefold()}" if tables.has(TableId, name=name.casefold()) else key(name)


def is_used(tables: Tables, name: str) -> bool:
    return any(_counts(tables, use) for use in tables.where(Use, key=use_key(tables, name)))


def _counts(tables: Tables, use: Use) -> bool:
    return not use.renames or any(tables.has(Use, key=old) for old in use.renames)


@per_document(TableId)
def table_ids(tables: Tables, doc_id: str) -> list[TableId]:
    document = header(tables, doc_id)
    claims = standing_claims(tables, doc_id)[0] if document.kind in CATALOGUES else []
    names = {claim.subject for claim in claims} | {claim.value for claim in claims if claim.kind == Kind.RELATION}
    return [TableId(name.casefold()) for name in sorted(names - {document.subject})]


@per_document(Use)
def uses_in_a_document(tables: Tables, doc_id: str) -> Iterable[Use]:
    document, terms = header(tables, doc_id), Terms(tables)
    found, stated = _Found(tables, document), count()
    found.add(document.subject, Role.PAGE)
    for claim in standing_claims(tables, doc_id)[0]:
        subject = found.add(claim.subject, Role.OBJECT if claim.gathered else Role.SUBJECT)
        if claim.kind == Kind.RELATION:
            found.add(claim.value, Role.OBJECT)
        elif claim.kind == Kind.ALIAS:
            subject.aliases.append((next(stated), found.add(claim.value, Role.ALIAS).name))
        elif claim.kind == Kind.CATEGORY:
            subject.categories.append((next(stated), claim.value))
    for spot in named_in(tables, doc_id).spots:
        found.add(terms[spot.key].name, Role.OBJECT)
    return found.by_name.values()


@step(None, Use)
def uses_by_people(tables: Tables, _: str) -> Iterable[Use]:
    found, stated = _Found(tables, Document("", "", "", "", "", "")), count()
    for decision in tables.where(Decision, kind="entity"):
        subject = found.add(decision.subjects[0], Role.SUBJECT)
        subject.aliases += [(next(stated), found.add(alias, Role.ALIAS).name) for alias in decision.subjects[1:]]
        if category := decision.data.get("category"):
            subject.categories.append((next(stated), category))
    added = set(found.by_name)
    for old, new in (decision.subjects for decision in tables.where(Decision, kind="rename")):
        if new not in added:
            found.add(new, Role.ALIAS).renames.append(use_key(tables, old))
    return found.by_name.values()


class _Found:
    def __init__(self, tables: Tables, document: Document) -> None:
        self._tables = tables
        self._where = document.doc_id, document.source, document.path, document.kind == "prose"
        self.by_name: dict[str, Use] = {}

    def add(self, name: str, role: Role) -> Use:
        if name not in self.by_name:
            self.by_name[name] = Use(use_key(self._tables, name), name, role, *self._where, len(self.by_name))
        use = self.by_name[name]
        use.role = min(use.role, role)
        return use


class Uses:
    """Those of some keys, numbered in reading order, with the ways to look them up."""

    def __init__(self, tables: Tables, keys: Iterable[str]) -> None:
        self.tables = tables
        found = (use for name_key in keys for use in tables.where(Use, key=name_key) if _counts(tables, use))
        self.all = sorted(found, key=lambda use: (use.place, use.number))
        self.number = {(use.doc_id, use.name): number for number, use in enumerate(self.all)}
        self.by_key = grouped(range(len(self.all)), lambda number: self.all[number].key)
        #: Pairs of a subject and the alias that its document states for it.
        self.aliases = [(at, self.number[self.all[at].doc_id, alias]) for at, alias in self._in_order("aliases")]
        self.categories = self._in_order("categories")

    def _in_order(self, field: str) -> list[tuple[int, str]]:
        stated = ((use.place, turn, at, name) for at, use in enumerate(self.all) for turn, name in getattr(use, field))
        return [(at, name) for *_, at, name in sorted(stated)]

    def key(self, name: str) -> str:
        return use_key(self.tables, name)
