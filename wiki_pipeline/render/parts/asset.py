"""The page of a warehouse asset, in eight sections, and the page of a file that lists many."""

from collections import Counter
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from wiki_pipeline.markup import fence, prefixed, table
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.page_inputs import PageInputs
from wiki_pipeline.render.inputs.paths import PageRef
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


class _Line(Struct):
    note: Annotation
    claims: list[Claim]
    other: PageRef | None


class _Content(Struct):
    asset: Asset | None
    claims: list[Claim] = []
    lines: list[_Line] = []
    left_out: dict[str, int] = {}
    #: For a file of many assets: the heading's key, then names with their pages.
    lists: dict[str, list[tuple[str, PageRef | None]]] = {}


def parts(draft: Draft) -> list[Part]:
    content = _gather(draft.tables, draft.inputs)
    if content.asset is None:
        return [
            Part(draft.labels(f"asset.{key}"), 2, _bullets([draft.link(*each) for each in named]))
            for key, named in content.lists.items()
            if named
        ]
    found = [Part(markdown=_opening(draft, content, content.asset))]
    for name, kinds in _SECTIONS.items():
        lines = [line for line in content.lines if line.note.kind in kinds and line.note.kind != "description"]
        blocks = [
            _group(draft, kind, list(same), content.left_out.get(kind, 0))
            for kind, same in groupby(lines, attrgetter("note.kind"))
        ]
        if name == "schema" and content.asset.column_names:
            blocks.append(_columns(draft, content, content.asset))
        markdown = "\n\n".join(blocks) or f"*{draft.labels('asset.nothing')}*"
        found.append(Part(draft.labels(f"asset.sections.{name}"), 2, markdown))
    return found


def _gather(tables: Tables, inputs: PageInputs) -> _Content:
    written = (source.document for source in inputs.sources if source.document.kind == "asset")
    asset = next((tables.get(Asset, each) for one in written for each in _declared(tables, one.doc_id)), None)
    if asset := asset or _by_entity(tables, inputs):
        return _asset_content(tables, asset)
    return _file_content(tables, inputs)


def _by_entity(tables: Tables, inputs: PageInputs) -> Asset | None:
    """Without a schema, all the tables of a history share its entity."""
    found = tables.where(Asset, entity_id=inputs.entity.entity_id)
    return found[0] if len(found) == 1 else None


class _Declared(Interim):
    doc_id: str
    asset_id: str


@step(None, _Declared)
def declarations(tables: Tables, _: str) -> list[_Declared]:
    return [_Declared(doc_id, asset.asset_id) for asset in tables.rows(Asset) for doc_id in asset.doc_ids]


def _declared(tables: Tables, doc_id: str) -> list[str]:
    return [row.asset_id for row in tables.where(_Declared, doc_id=doc_id)]


def _page(tables: Tables, asset_id: str) -> PageRef | None:
    return tables.memo(Catalogue).page(tables.get(Asset, asset_id).entity_id) if asset_id else None


def _asset_content(tables: Tables, asset: Asset) -> _Content:
    claim_ids = list(asset.claim_ids)
    content = _Content(asset)
    shown: Counter[str] = Counter()
    for note in tables.where(Annotation, asset_id=asset.asset_id):
        if note.kind == "column":  # it stands in the table of columns
            claim_ids += note.claim_ids
            continue
        shown[note.kind] += note.origin == "drafted"
        if note.origin == "drafted" and shown[note.kind] > _MOST_DRAFTED.get(note.kind, _MOST_LISTED):
            content.left_out[note.kind] = content.left_out.get(note.kind, 0) + 1
        else:
            claims = [tables.get(Claim, claim_id) for claim_id in note.claim_ids[:_MOST_CITED]]
            content.lines.append(_Line(note, claims, _page(tables, note.other_id)))
    content.claims = [tables.get(Claim, claim_id) for claim_id in dict.fromkeys(claim_ids)]
    return content


def _file_content(tables: Tables, inputs: PageInputs) -> _Content:
    doc_ids = [source.document.doc_id for source in inputs.sources]
    queries = [query for doc_id in doc_ids for query in tables.where(PastQuery, doc_id=doc_id)]
    uses = Counter(asset_id for query in queries for asset_id in query.asset_ids)
    unknown = Counter(name for query in queries for name in query.unknown_tables)
    declared = [asset_id for doc_id in doc_ids for asset_id in _declared(tables, doc_id)]
    lists: dict[str, list[tuple[str, PageRef | None]]] = {
        "most_used": [(name, _page(tables, name)) for name, _ in uses.most_common(_MOST_LISTED)],
        "assets": [(name, _page(tables, name)) for name in declared],
        "unknown": [(name, None) for name, _ in unknown.most_common(_MOST_LISTED)],
    }
    return _Content(None, lists=lists)


def _opening(draft: Draft, content: _Content, asset: Asset) -> str:
    described = [line for line in content.lines if line.note.kind == "description"]
    described.sort(key=lambda line: line.note.text != asset.description)
    facts = [draft.labels(f"asset.of_kind.{asset.kind}")]
    if asset.shards:
        ends = {"first": code(asset.shards[0]), "last": code(asset.shards[-1])}
        facts.append(draft.labels("asset.shards", count=len(asset.shards), **ends))
    if asset.uses:
        facts.append(draft.labels("asset.uses", count=asset.uses))
    return "\n\n".join([*(_item(draft, line) for line in described), " · ".join(facts)])


def _group(draft: Draft, kind: str, lines: list[_Line], left_out: int) -> str:
    items = [_item(draft, line) for line in lines]
    items += [draft.labels("more", count=left_out)] if left_out else []
    label = draft.labels.get(f"asset.kinds.{kind}")
    return (f"**{label}**\n\n" if label else "") + _bullets(items)


def _bullets(items: list[str]) -> str:
    return "\n".join(prefixed(item, "- ", "  ") for item in items)


def _item(draft: Draft, line: _Line) -> str:
    note, labels = line.note, draft.labels
    as_block = note.kind in ("example", "pattern") or "\n" in note.sql
    pieces = [literal(note.text), "" if as_block else code(note.sql)]
    if note.other_id and note.other_id != note.asset_id:
        link = draft.link(note.other_id, line.other)
        if note.kind == "avoid" and note.origin == "drafted":
            link = f"{labels('asset.instead')} {link}"
        pieces.insert(0 if note.kind == "difference" and note.origin == "drafted" else 2, link)
    remarks = [
        labels("asset.times", count=note.uses) if note.uses > 1 and note.kind in _MOST_DRAFTED else "",
        labels("asset.model") if note.origin == "model" else "",
        labels("asset.patched") if note.patched else "",
    ]
    remark = f" *({', '.join(filter(None, remarks))})*" if any(remarks) else ""
    said = (" — ".join(filter(None, pieces)) or "SQL") + remark + draft.cite(*line.claims)
    return f"{said}\n\n{fence(note.sql, 'sql')}" if as_block and note.sql else said


def _columns(draft: Draft, content: _Content, asset: Asset) -> str:
    header = [draft.labels(f"asset.{key}") for key in ("column", "type", "description")]
    columns = zip(asset.column_names, asset.column_types, asset.column_comments, strict=True)
    rows = [[code(name), literal(kind), literal(comment)] for name, kind, comment in columns]
    width = 3 if any(asset.column_comments) else 2
    cited = f"**{draft.labels('asset.columns')}**{draft.cite(*content.claims)}"
    return f"{cited}\n\n{table(header[:width], [row[:width] for row in rows])}"
