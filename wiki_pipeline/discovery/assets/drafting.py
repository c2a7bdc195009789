"""Annotations from claims: what people wrote, what dbt and DDL declare, and what past queries show."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.discovery.assets.inventory import Entry, Inventory, namespace_of
from wiki_pipeline.discovery.terms import words
from wiki_pipeline.parse.warehouse import layout
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.warehouse import PARTS, Annotation, PastQuery
from wiki_pipeline.vocabulary import Vocabulary

_WRITTEN_KINDS = {
    Kind.DEFINITION: "description",
    "asset_alias": "alias",
    "business_entity": "entity",
    "scenario": "use",
    "sql_pattern": "pattern",
    "bi_use": "bi",
}
_KIND_ORDER = {kind: place for place, kind in enumerate(kind for kinds in PARTS.values() for kind in kinds)}
_ORIGIN_ORDER = {"written": 0, "drafted": 1, "model": 2}
_NAMED_ASSET = re.compile(r"[\w-]+(?:\.[\w-]+)+|\w+_\w+")
_DRAFTED_ENTITIES = 8


def past_queries(inventory: Inventory) -> Iterator[PastQuery]:
    for claims in inventory.queries:
        values = {claim.kind: claim.value for claim in claims}
        reads = [claim.value for claim in claims if claim.kind == "reads"]
        found = {name: inventory.names.find(name, namespace_of(claims)) for name in reads}
        yield PastQuery(
            claims[0].section_id,
            claims[0].doc_id,
            layout.unescape(values.get("scenario", "")),
            values.get("query", ""),
            tuple(dict.fromkeys(asset_id for assets in found.values() for asset_id in assets)),
            tuple(name for name, assets in found.items() if not assets),
        )


def draft(inventory: Inventory, queries: list[PastQuery], vocabulary: Vocabulary) -> Iterator[Annotation]:
    entities = words.Phrases(words.groups(vocabulary, "entities"))
    key_words = tuple(vocabulary.load("discovery")["key_words"])
    for entry in inventory.entries.values():
        for claim in entry.claims:
            if inventory.documents[claim.doc_id].kind == "asset":
                yield from _written(inventory, entry, claim)
            else:
                yield from _declared(inventory, entry, claim)
                yield from _usage(inventory, claim, entry.namespace, [entry.id], entry)
        yield from _entities(entry, entities, key_words)
    for query, claims in zip(queries, inventory.queries, strict=True):
        for claim in claims:
            yield from _usage(inventory, claim, namespace_of(claims), list(query.asset_ids))
            for asset_id in query.asset_ids:
                if claim.kind == "scenario":
                    yield Annotation(asset_id, "use", query.question, claim_ids=(claim.claim_id,))
                elif claim.kind == "query":
                    yield Annotation(asset_id, "example", query.question, query.sql, claim_ids=(claim.claim_id,))


def merge(annotations: list[Annotation]) -> list[Annotation]:
    """One for all that say the same, in the order of a page: a person's first, then the most used."""
    same = defaultdict(list)
    for note in annotations:
        said = "" if note.kind in ("aggregate", "filter", "example") else note.text.casefold()
        same[note.asset_id, note.kind, said, note.sql.casefold(), note.other_id].append(note)
    merged = []
    for notes in same.values():
        best = min(notes, key=lambda note: _ORIGIN_ORDER[note.origin])
        if len(notes) > 1:
            claim_ids = tuple(dict.fromkeys(claim_id for note in (best, *notes) for claim_id in note.claim_ids))
            best = replace(best, uses=len(notes), claim_ids=claim_ids)
        merged.append(best)
    merged.sort(key=lambda note: (note.asset_id, _KIND_ORDER[note.kind], _ORIGIN_ORDER[note.origin], -note.uses))
    return merged


def _written(inventory: Inventory, entry: Entry, claim: Claim) -> Iterator[Annotation]:
    kind = _WRITTEN_KINDS.get(claim.kind, claim.kind)
    if kind not in _KIND_ORDER:
        return
    note = Annotation(entry.id, kind, origin="written", claim_ids=(claim.claim_id,))
    modality = claim.qualifiers.get("modality")
    if modality == "code":
        yield replace(note, sql=markup.plain(claim.value).strip())
        return
    cells = re.split(r"\s*(?<!\\)\|\s*", claim.value) if modality == "table" else [claim.value]
    text = " — ".join(filter(None, map(markup.inline, cells)))
    named = (inventory.names.one(name) for name in _NAMED_ASSET.findall(text))
    others = [other for other in named if other and other != entry.id]
    yield replace(note, text=text, other_id=others[0] if others else "")
    if entry.kind != "table" and kind not in ("avoid", "difference"):
        for other in others:
            yield from _lineage(inventory, entry, other, claim)


def _declared(inventory: Inventory, entry: Entry, claim: Claim) -> Iterator[Annotation]:
    cited = (claim.claim_id,)
    from_dbt = inventory.documents[claim.doc_id].kind == "dbt"
    match claim.kind:
        case Kind.DEFINITION:
            text = layout.unescape(claim.value)
            yield Annotation(
                entry.id, "description", text, origin="written" if from_dbt else "drafted", claim_ids=cited
            )
        case Kind.NAME if (name := entry.id.rpartition(".")[2]) != entry.id:
            for alias in dict.fromkeys([name, words.spoken(name)]):
                yield Annotation(entry.id, "alias", alias, claim_ids=cited)
        case "asset_alias":
            yield Annotation(entry.id, "alias", claim.value, claim_ids=cited)
        case "key":
            yield Annotation(entry.id, "key", sql=claim.value, claim_ids=cited)
        case "bi_use":
            yield Annotation(entry.id, "bi", claim.value, claim_ids=cited)
        case "metric":
            text = ": ".join(filter(None, [claim.value, _note(claim)]))
            yield Annotation(entry.id, "metric", text, claim.qualifiers["sql"], claim_ids=cited)
        case Kind.RELATION if parent := inventory.names.one(claim.value, entry.namespace):
            yield from _lineage(inventory, entry, parent, claim)
        case "columns" if from_dbt:
            for column in layout.read_columns(claim.quote):
                if column.comment:
                    yield Annotation(entry.id, "column", column.comment, column.name, claim_ids=cited)


def _lineage(inventory: Inventory, entry: Entry, parent: str, claim: Claim) -> Iterator[Annotation]:
    if parent != entry.id:
        yield Annotation(entry.id, "lineage", other_id=parent, claim_ids=(claim.claim_id,))
        kind = "feeds" if entry.kind == "table" else "bi"
        yield Annotation(parent, kind, other_id=entry.id, claim_ids=(claim.claim_id,))


def _usage(
    inventory: Inventory, claim: Claim, namespace: str, read: list[str], owner: Entry | None = None
) -> Iterator[Annotation]:
    """A join, a filter or an aggregate, on the assets that it is about."""
    cited, given = (claim.claim_id,), claim.qualifiers
    if claim.kind == "join":
        ends = [(claim.value, given["column"]), (given["other_table"], given["other_column"])]
        found = [(inventory.names.one(table, namespace), column) for table, column in ends]
        for (ours, column), (theirs, other_column) in (found, found[::-1]):
            if ours and theirs:
                name, other_name = inventory.entries[ours].name, inventory.entries[theirs].name
                sql = f"{name}.{column} = {other_name}.{other_column}"
                yield Annotation(ours, "join", sql=sql, other_id=theirs, claim_ids=cited)
    elif claim.kind in ("filter", "aggregate"):
        if given["table"] == layout.ANY_TABLE:
            named = words.identifiers(claim.value)
            assets = [each for each in read if not named.isdisjoint(inventory.entries[each].columns)]
        else:
            assets = inventory.names.find(given["table"], namespace)
        # An aggregate in a model's own SQL is how that model's figure is made.
        if owner and claim.kind == "aggregate" and _note(claim).casefold() in owner.columns:
            yield Annotation(owner.id, "metric", _note(claim), claim.value, claim_ids=cited)
        if len(assets) == 1:
            yield Annotation(assets[0], claim.kind, _note(claim), claim.value, claim_ids=cited)


def _note(claim: Claim) -> str:
    return layout.unescape(claim.qualifiers.get("note", ""))


def _entities(entry: Entry, entities: words.Phrases, key_words: tuple[str, ...]) -> Iterator[Annotation]:
    """The user's entities that its name or columns hold, then whatever its key columns identify."""
    cited = tuple(claim.claim_id for claim in entry.column_claims or entry.claims[:1])
    names = [entry.name, *(column.name for column in entry.columns.values())]
    found = [entity for name in names for entity in entities.find(words.stems(name))] if entities else []
    keyed = [thing for name in names[1:] if (thing := words.identified(name, key_words))]
    for text in dict.fromkeys([*found, *keyed[:_DRAFTED_ENTITIES]]):
        yield Annotation(entry.id, "entity", text, claim_ids=cited)
