"""Links that surely lead nowhere. One that might be right is left out, since a false alarm costs more."""

from collections.abc import Iterator

from wiki_pipeline.link.graph.edges import GivenEdge
from wiki_pipeline.link.graph.links import missing_page
from wiki_pipeline.link.inputs import header, per_document
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.health import DeadLink
from wiki_pipeline.store.tableset import Tables

_TARGETS_TO_TELL = 10


class _Unfollowed(Interim):
    doc_id: str
    is_rooted: bool
    link: DeadLink


class _Rooted(Interim):
    """A link from the site's root."""

    source: str
    path: str
    leads_somewhere: bool


@per_document(_Unfollowed, _Rooted)
def unfollowed(tables: Tables, doc_id: str) -> Iterator[Interim]:
    document, followed = (
        header(tables, doc_id),
        {row.relation.claim_id for row in tables.where(GivenEdge, doc_id=doc_id)},
    )
    for claim in (claim for claim in tables.where(Claim, doc_id=doc_id) if claim.kind == Kind.LINK):
        is_rooted, is_followed = claim.value.startswith("/"), claim.claim_id in followed
        if target := None if is_followed else missing_page(tables, document, claim.value):
            yield _Unfollowed(doc_id, is_rooted, DeadLink(claim.claim_id, target))
        if is_rooted and (target or is_followed):
            yield _Rooted(document.source, claim.value.partition("#")[0], is_followed)


@value((_Rooted, "source"))
def is_part_of_a_site(tables: Tables, source: str) -> bool:
    """Where most links from the root fail, they lead to the rest of a larger site."""
    leads = {row.path: row.leads_somewhere for row in tables.where(_Rooted, source=source)}
    return len(leads) >= _TARGETS_TO_TELL and 2 * sum(leads.values()) < len(leads)


@per_document(DeadLink)
def dead_links(tables: Tables, doc_id: str) -> list[DeadLink]:
    found = tables.where(_Unfollowed, doc_id=doc_id)
    return [
        row.link for row in found if not (row.is_rooted and is_part_of_a_site(tables, header(tables, doc_id).source))
    ]
