"""The page of a warehouse asset, in eight sections, and the page of a file that lists many."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from wiki_pipeline.markup import fence, prefixed, table
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.model import Part
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.warehouse import PARTS, Annotation, Asset, PastQuery
from wiki_pipeline.store.tableset import Tables

#: Of each kind that past queries can make without end, a page shows this many.
_MOST_DRAFTED = {"use": 8, "join": 12, "filter": 8, "aggregate": 8, "example": 3}
_MOST_CITED = 2
_MOST_LISTED = 50
_SECTIONS = {name: kinds for name, kinds in PARTS.items() if name != "lineage"}
_SECTIONS["bi"] += PARTS["lineage"]


class _Declared(Interim):
    doc_id: str
    asset_id: str


@step(None, _Declared)
def declarations(tables: Tables, _: str) -> list[_Declared]:
    return [_Declared(doc_id, asset.asset_id) for asset in tables.rows(Asset) for doc_id in asset.doc_ids]


def parts(draft: Draft) -> list[Part]:
    tables, documents = draft.tables, [source.document for source in draft.sources]
    if written := _declared(tables, [one.doc_id for one in documents if one.kind == "asset"]):
        return _of_an_asset(draft, tables.get(Asset, written[0]))
    # Without a schema, all the tables of a history share its entity.
    found = tables.where(Asset, entity_id=draft.entity.entity_id)
    return _of_an_asset(draft, found[0]) if len(found) == 1 else _of_a_file(draft, [one.doc_id for one in documents])


def _declared(tables: Tables, doc_ids: list[str]) -> list[str]:
    return [row.asset_id for doc_id in doc_ids for row in tables.where(_Declared, doc_id=doc_id)]


def _link(draft: Draft, asset_id: str) -> str:
    return draft.link(asset_id, Catalogue(draft.tables).page(draft.tables.get(Asset, asset_id).entity_id))


def _cite(draft: Draft, claim_ids: Iterable[str]) -> str:
    return draft.cite(*(draft.tables.get(Claim, claim_id) for claim_id in claim_ids))


def _of_a_file(draft: Draft, doc_ids: list[str]) -> list[Part]:
    queries = [query for doc_id in doc_ids for query in draft.tables.where(PastQuery, doc_id=doc_id)]
    uses = Counter(asset_id for query in queries for asset_id in query.asset_ids)
    unknown = Counter(name for query in queries for name in query.unknown_tables)
    lists = {
        "most_used": [_link(draft, name) for name, _ in uses.most_common(_MOST_LISTED)],
        "assets": [_link(draft, name) for name in _declared(draft.tables, doc_ids)],
        "unknown": [literal(name) for name, _ in unknown.most_common(_MOST_LISTED)],
    }
    return [Part(draft.labels(f"asset.{key}"), 2, _bullets(items)) for key, items in lists.items() if items]


def _of_an_asset(draft: Draft, asset: Asset) -> list[Part]:
    of_columns, notes, drafted, left_out = list(asset.claim_ids), [], Counter[str](), Counter[str]()
    for note in draft.tables.where(Annotation, asset_id=asset.asset_id):
        drafted[note.kind] += note.origin == "drafted"
        if note.kind == "column":  # it stands in the table of columns
            of_columns += note.claim_ids
        elif note.origin == "drafted" and drafted[note.kind] > _MOST_DRAFTED.get(note.kind, _MOST_LISTED):
            left_out[note.kind] += 1
        else:
            notes.append(note)
    found = [Part(markdown=_opening(draft, asset, [note for note in notes if note.kind == "description"]))]
    for name, kinds in _SECTIONS.items():
        own = (note for note in notes if note.kind in kinds and note.kind != "description")
        blocks = [_group(draft, kind, same, left_out[kind]) for kind, same in groupby(own, attrgetter("kind"))]
        if name == "schema" and asset.column_names:
            blocks.append(_columns(draft, asset, of_columns))
        markdown = "\n\n".join(blocks) or f"*{draft.labels('asset.nothing')}*"
        found.append(Part(draft.labels(f"asset.sections.{name}"), 2, markdown))
    return found


def _opening(draft: Draft, asset: Asset, descriptions: list[Annotation]) -> str:
    described = [_item(draft, note) for note in sorted(descriptions, key=lambda note: note.text != asset.description)]
    facts = [draft.labels(f"asset.of_kind.{asset.kind}")]
    if asset.shards:
        ends = {"first": code(asset.shards[0]), "last": code(asset.shards[-1])}
        facts.append(draft.labels("asset.shards", count=len(asset.shards), **ends))
    if asset.uses:
        facts.append(draft.labels("asset.uses", count=asset.uses))
    return "\n\n".join([*described, " · ".join(facts)])


def _group(draft: Draft, kind: str, notes: Iterable[Annotation], left_out: int) -> str:
    items = [_item(draft, note) for note in notes]
    items += [draft.labels("more", count=left_out)] if left_out else []
    label = draft.labels.get(f"asset.kinds.{kind}")
    return (f"**{label}**\n\n" if label else "") + _bullets(items)


def _bullets(items: list[str]) -> str:
    return "\n".join(prefixed(item, "- ", "  ") for item in items)


def _item(draft: Draft, note: Annotation) -> str:
    labels = draft.labels
    as_block = note.kind in ("example", "pattern") or "\n" in note.sql
    pieces = [literal(note.text), "" if as_block else code(note.sql)]
    if note.other_id and note.other_id != note.asset_id:
        link = _link(draft, note.other_id)
        if note.kind == "avoid" and note.origin == "drafted":
            link = f"{labels('asset.instead')} {link}"
        pieces.insert(0 if note.kind == "difference" and note.origin == "drafted" else 2, link)
    remarks = [
        labels("asset.times", count=note.uses) if note.uses > 1 and note.kind in _MOST_DRAFTED else "",
        labels("asset.model") if note.origin == "model" else "",
        labels("asset.patched") if note.patched else "",
    ]
    remark = f" *({', '.join(filter(None, remarks))})*" if any(remarks) else ""
    said = (" — ".join(filter(None, pieces)) or "SQL") + remark + _cite(draft, note.claim_ids[:_MOST_CITED])
    return f"{said}\n\n{fence(note.sql, 'sql')}" if as_block and note.sql else said


def _columns(draft: Draft, asset: Asset, claim_ids: list[str]) -> str:
    header = [draft.labels(f"asset.{key}") for key in ("column", "type", "description")]
    columns = zip(asset.column_names, asset.column_types, asset.column_comments, strict=True)
    rows = [[code(name), literal(kind), literal(comment)] for name, kind, comment in columns]
    width = 3 if any(asset.column_comments) else 2
    cited = f"**{draft.labels('asset.columns')}**{_cite(draft, claim_ids)}"
    return f"{cited}\n\n{table(header[:width], [row[:width] for row in rows])}"
