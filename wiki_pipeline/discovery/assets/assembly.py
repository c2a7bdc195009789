"""From claims to assets, annotations and their graph."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline.discovery.assets import drafting, graph, lookalikes, patches
from wiki_pipeline.discovery.assets.inventory import Entry, Inventory
from wiki_pipeline.store.tables.warehouse import Annotation, Asset, AssetEdge, ModelAnnotation
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_HOT_ASSETS = 50
_COPIES_CONTRASTED = 3


def assemble(tables: Tables, vocabulary: Vocabulary) -> list[Struct]:
    changes = patches.approved(tables)
    inventory = Inventory(tables, vocabulary, patches.renamed_tables(changes))
    queries = list(drafting.past_queries(inventory))
    notes = [*drafting.draft(inventory, queries, vocabulary), *_by_model(tables, inventory)]
    notes = list(patches.apply(notes, changes, inventory))

    gone = {
        inventory.names.one(change.asset_id)
        for change in changes
        if change.event == "dropped" and not change.column and patches.holds(change, inventory)
    }
    entries = {asset_id: entry for asset_id, entry in inventory.entries.items() if asset_id not in gone}
    notes = [note for note in notes if note.asset_id not in gone and note.other_id not in gone]
    queries = [replace(each, asset_ids=tuple(i for i in each.asset_ids if i not in gone)) for each in queries]

    edges = list(lookalikes.edges(list(entries.values())))
    notes = drafting.merge(notes + _contrasts(edges, entries, notes))
    edges += graph.stated(notes)
    edges += graph.likely_joins(entries.values(), tuple(vocabulary.load("discovery")["key_words"]))

    by_asset: dict[str, list[Annotation]] = defaultdict(list)
    for note in notes:
        by_asset[note.asset_id].append(replace(note, number=len(by_asset[note.asset_id])))
    uses = Counter(asset_id for query in queries for asset_id in query.asset_ids)
    hot = set(sorted(uses, key=lambda asset_id: (-uses[asset_id], asset_id))[:_HOT_ASSETS])
    communities = graph.communities(list(entries), edges, queries)
    assets = [
        replace(_asset(entry, by_asset[key]), uses=uses[key], hot=key in hot, community=communities[key])
        for key, entry in entries.items()
    ]
    numbered = [note for asset in assets for note in by_asset[asset.asset_id]]
    return [*assets, *numbered, *queries, *edges, *inventory.names.rows()]


def _by_model(tables: Tables, inventory: Inventory) -> Iterator[Annotation]:
    for row in tables.rows(ModelAnnotation):
        if row.asset_id in inventory.entries:
            yield Annotation(row.asset_id, row.kind, row.text, origin="model", claim_ids=(row.claim_id,))


def _contrasts(edges: list[AssetEdge], entries: dict[str, Entry], notes: list[Annotation]) -> list[Annotation]:
    """Nothing is drafted on a pair that a person has already told apart."""
    told = {(note.asset_id, note.kind, note.other_id) for note in notes if note.origin == "written"}
    return [
        note
        for source, own in groupby(edges, lambda edge: edge.source)
        for edge in list(own)[:_COPIES_CONTRASTED]
        for note in lookalikes.contrast(entries[source], entries[edge.asset_id])
        if (source, note.kind, note.other_id) not in told
    ]


def _asset(entry: Entry, notes: list[Annotation]) -> Asset:
    descriptions = [note for note in notes if note.kind == "description"]
    # An asset document's claims come after dbt's, and it has the last word.
    order = {claim.claim_id: claim.doc_id for claim in entry.claims}
    last = entry.claims[-1].doc_id
    description = min(descriptions, key=lambda note: order[note.claim_ids[0]] != last, default=None)
    documented = {note.sql.casefold(): note.text for note in notes if note.kind == "column"}
    return Asset(
        entry.id,
        entry.entity_id,
        entry.kind,
        entry.namespace,
        description.text if description else "",
        tuple(sorted(entry.shards)),
        tuple(column.name for column in entry.columns.values()),
        tuple(column.type for column in entry.columns.values()),
        tuple(documented.get(key, column.comment) for key, column in entry.columns.items()),
        entry.exported,
        claim_ids=tuple(claim.claim_id for claim in entry.column_claims or entry.claims[:1]),
        doc_ids=tuple(dict.fromkeys(claim.doc_id for claim in entry.claims)),
    )
