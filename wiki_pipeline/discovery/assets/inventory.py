"""Which assets exist, gathered from the claims of every warehouse document."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from wiki_pipeline.discovery.assets import exports
from wiki_pipeline.discovery.assets.names import Names
from wiki_pipeline.parse.warehouse import layout, written
from wiki_pipeline.parse.warehouse.families import undated
from wiki_pipeline.parse.warehouse.layout import Column
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


@dataclass
class Entry:
    """An asset while it is being put together."""

    id: str
    entity_id: str
    kind: str = "table"
    shards: list[str] = field(default_factory=list)
    exported: bool = False
    #: By name in lower case.
    columns: dict[str, Column] = field(default_factory=dict)
    #: The claims that list those columns.
    column_claims: list[Claim] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.id.rpartition(".")[2] if self.kind == "table" else self.id

    @property
    def namespace(self) -> str:
        return self.id.rpartition(".")[0]


class Inventory:
    """`renamed` maps the former ids of tables to their present ones."""

    def __init__(self, tables: Tables, vocabulary: Vocabulary, renamed: Mapping[str, str]) -> None:
        documents = sorted(exports.documents(tables), key=_precedence)
        self.documents = {document.doc_id: document for document in documents}
        self.entries: dict[str, Entry] = {}
        self.names = Names()
        #: The claims of each past query.
        self.queries: list[list[Claim]] = []
        self._families: dict[str, Entry] = {}
        self._renamed = {undated(old): undated(new) for old, new in renamed.items()}

        for document in documents:
            for claims in self._sections(tables, document) if document.kind != "asset" else ():
                if claims[0].kind == Kind.NAME:
                    self._declare(document, claims)
                else:
                    self.queries.append(claims)
        for old, new in renamed.items():
            if entry := self._families.get(undated(new)):
                self.names.add(old, entry.id)
        if not self.entries:
            self._infer_from_queries()
        for document in documents:
            if document.kind == "asset":
                claims = list(tables.where(Claim, doc_id=document.doc_id))
                self._attach(document, claims, vocabulary.load("warehouse")["kinds"])
        self.entries = dict(sorted(self.entries.items()))

    def _sections(self, tables: Tables, document: Document) -> Iterator[list[Claim]]:
        sections = defaultdict(list)
        for claim in tables.where(Claim, doc_id=document.doc_id):
            sections[claim.section_id].append(claim)
        return iter(sections.values())

    def _declare(self, document: Document, claims: list[Claim]) -> None:
        table_id = claims[0].value
        family = undated(table_id)
        entry = self._families.get(family) or self._families.get(self._renamed.get(family, ""))
        if entry is None:
            entry = self._families[family] = self._add(table_id, claims[0].entity_id)
        elif family == undated(entry.id) and table_id.casefold() != entry.id.casefold():
            self._add_shards(entry, [entry.name, table_id.rpartition(".")[2]])
        entry.claims += claims
        for claim in claims:
            if claim.kind == Kind.CATEGORY and claim.value in ("dashboard", "exposure"):
                entry.kind = "dashboard" if claim.value == "dashboard" else "dataset"
            elif claim.kind == "shards":
                self._add_shards(entry, claim.value.split(", "))
            elif claim.kind == "columns" and (document.kind == "schema" or not entry.exported):
                if "generated_at" in document.front_matter:  # a whole and later picture of the table
                    entry.columns, entry.column_claims = {}, []
                entry.column_claims.append(claim)
                for column in layout.read_columns(claim.quote):
                    known = entry.columns.get(column.name.casefold(), column)
                    merged = Column(known.name, column.type or known.type, column.comment or known.comment)
                    entry.columns[column.name.casefold()] = merged
        entry.exported |= document.kind == "schema"

    def _add(self, asset_id: str, entity_id: str) -> Entry:
        self.names.add(asset_id, asset_id)
        return self.entries.setdefault(asset_id, Entry(asset_id, entity_id))

    def _add_shards(self, entry: Entry, names: list[str]) -> None:
        for name in sorted(set(names) - set(entry.shards)):
            self.names.add(layout.qualified(entry.namespace, name), entry.id)
            entry.shards.append(name)

    def _infer_from_queries(self) -> None:
        """With no schema at all, the tables are those that past queries read."""
        for claims in self.queries:
            for claim in claims:
                if claim.kind == "reads" and not self.names.find(claim.value, namespace_of(claims)):
                    defaults = namespace_of(claims).split(".")
                    missing = defaults[: max(0, len(defaults) - claim.value.count("."))]
                    self._add(layout.qualified(*missing, claim.value), claim.entity_id).claims.append(claim)

    def _attach(self, document: Document, claims: list[Claim], kinds: Mapping[str, Any]) -> None:
        if not claims:
            return
        declared = written.declared_kind(document.front_matter, kinds)
        # A heading such as "Table: `shop.orders`" names the table in one of its words.
        names = [document.title, *(word.strip("():") for word in document.title.split() if "." in word)]
        known = next(filter(None, map(self.names.one, names)), None)
        if (known and declared in (None, self.entries[known].kind)) or known == document.title:
            entry = self.entries[str(known)]
        else:
            entry = self._add(document.title, claims[0].entity_id)
            entry.kind = written.named(f"{document.title} {document.path}", kinds) or entry.kind
        entry.kind = declared or entry.kind
        entry.claims += claims


def namespace_of(query: list[Claim]) -> str:
    return next((claim.value for claim in query if claim.kind == "namespace"), "")


def _precedence(document: Document) -> tuple[int, str]:
    return exports.KINDS.index(document.kind), str(document.front_matter.get("generated_at", ""))
