"""Every name that each document uses: the things that linking puts into groups."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

from msgspec import Struct

from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.review import Decision

#: Stands in for the document of an entity that a person added.
NO_DOCUMENT = Document(doc_id="", path="", title="", subject="", language="", text="")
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


class Use(Struct, gc=False):
    document: Document
    name: str
    key: str
    role: Role


class Uses:
    """The uses, numbered in reading order, with the ways to look them up."""

    def __init__(
        self,
        documents: Sequence[Document],
        claims: Sequence[Claim],
        decisions: Sequence[Decision],
        concepts: Mapping[str, Iterable[str]],
    ) -> None:
        """`concepts` has those that each document names."""
        self.all: list[Use] = []
        self.number: dict[tuple[str, str], int] = {}
        self.by_key: dict[str, list[int]] = defaultdict(list)
        #: Pairs of a subject and the alias that its document states for it.
        self.aliases: list[tuple[int, int]] = []
        self.categories: list[tuple[int, str]] = []
        claims_of = defaultdict(list)
        for claim in claims:
            claims_of[claim.doc_id].append(claim)
        self.table_ids = {
            name.casefold()
            for document in documents
            if document.kind in CATALOGUES
            for claim in claims_of[document.doc_id]
            for name in (claim.subject, claim.value if claim.kind == Kind.RELATION else claim.subject)
            if name != document.subject
        }
        for document in documents:
            self._read(document, claims_of[document.doc_id])
            for name in concepts.get(document.doc_id, ()):
                self._add(document, name, Role.OBJECT)
        for decision in decisions:
            if decision.kind == "entity":
                self._add_entity(decision)
            elif decision.kind == "rename" and self.key(decision.subjects[0]) in self.by_key:
                self._add(NO_DOCUMENT, decision.subjects[1], Role.ALIAS)

    def _read(self, document: Document, claims: list[Claim]) -> None:
        self._add(document, document.subject, Role.PAGE)
        for claim in claims:
            subject = self._add(document, claim.subject, Role.OBJECT if claim.gathered else Role.SUBJECT)
            if claim.kind == Kind.RELATION:
                self._add(document, claim.value, Role.OBJECT)
            elif claim.kind == Kind.ALIAS:
                self.aliases.append((subject, self._add(document, claim.value, Role.ALIAS)))
            elif claim.kind == Kind.CATEGORY:
                self.categories.append((subject, claim.value))

    def _add_entity(self, decision: Decision) -> None:
        subject = self._add(NO_DOCUMENT, decision.subjects[0], Role.SUBJECT)
        for alias in decision.subjects[1:]:
            self.aliases.append((subject, self._add(NO_DOCUMENT, alias, Role.ALIAS)))
        if category := decision.data.get("category"):
            self.categories.append((subject, category))

    def _add(self, document: Document, name: str, role: Role) -> int:
        number = self.number.setdefault((document.doc_id, name), len(self.all))
        if number == len(self.all):
            self.all.append(Use(document, name, self.key(name), role))
            self.by_key[self.all[number].key].append(number)
        elif role < self.all[number].role:
            self.all[number].role = role
        return number

    def key(self, name: str) -> str:
        """A table's id has no variants: `sales.order_items` is not `sales_order.items`."""
        return f"table:{name.casefold()}" if name.casefold() in self.table_ids else key(name)

    def page_of(self, document: Document) -> int:
        return self.number[document.doc_id, document.subject]
