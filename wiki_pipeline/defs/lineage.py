"""Which asset makes which stored table."""

import dagster as dg

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables import all_tables

#: In the order of a build. The first gathers the documents' outputs, and makes every table that is not named here.
_MAKES = {
    "entity_clusters": [],
    "discovery": [name for name, table in all_tables().items() if table.__module__.endswith(".warehouse")],
    "relations": ["relations", "conflicts", "communities", "dead_links", "upkeep", "review_items"],
    "summaries": ["summaries", "false_alarms", "proposed_relations", "model_usage"],
    "wiki_pages": ["pages", "images", "qa_pairs"],
    "indexes": ["compile_log"],
}


def table_key(table: str) -> dg.AssetKey:
    """As SQL models name it."""
    return dg.AssetKey(["store", table])


def maker(table: str) -> str:
    return next((asset for asset, tables in _MAKES.items() if table in tables), "entity_clusters")


def data_version(asset: str, manifest: Manifest) -> dg.DataVersion:
    """Of its tables and those that it hands on. Shards are named by content, so this reads none of them."""
    order = list(_MAKES)
    handed_on = {
        name: stored
        for name, stored in manifest.tables.items()
        if order.index(maker(name)) <= order.index(asset) and name in all_tables()
        if not all_tables()[name].bookkeeping
    }
    return dg.DataVersion(fingerprint(handed_on))
