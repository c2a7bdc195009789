"""Links that surely lead nowhere. One that might be right is left out, since a false alarm costs more."""

from collections import defaultdict
from collections.abc import Sequence

from wiki_pipeline.link.graph.links import missing_page
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.health import DeadLink
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tableset import Tables

_TARGETS_TO_TELL = 10


def find_dead_links(tables: Tables, stated: Sequence[Relation] | None = None) -> list[DeadLink]:
    """`stated` is for a caller that has the relations before the tables do."""
    documents = {row.doc_id: row for row in tables.rows(Document)}
    followed = {row.claim_id for row in (tables.rows(Relation) if stated is None else stated)}
    dead: list[tuple[Claim, str]] = []
    # For each source, whether each link from the site's root leads somewhere.
    rooted: dict[str, dict[str, bool]] = defaultdict(dict)
    for claim in tables.where(Claim, kind=Kind.LINK):
        document = documents[claim.doc_id]
        target = None if claim.claim_id in followed else missing_page(tables, document, claim.value)
        if target:
            dead.append((claim, target))
        if _is_rooted(claim) and (target or claim.claim_id in followed):
            rooted[document.source][claim.value.partition("#")[0]] = not target
    # Where most of them fail, the source is a part of a larger site, and they lead to the rest of it.
    partial = {
        source
        for source, leads in rooted.items()
        if len(leads) >= _TARGETS_TO_TELL and 2 * sum(leads.values()) < len(leads)
    }
    return [
        DeadLink(claim.claim_id, target)
        for claim, target in dead
        if not (_is_rooted(claim) and documents[claim.doc_id].source in partial)
    ]


def _is_rooted(claim: Claim) -> bool:
    return claim.value.startswith("/")
