"""Links that surely lead nowhere. One that might be right is left out, since a false alarm costs more."""

from collections import Counter
from collections.abc import Iterator

from wiki_pipeline.link.graph.edges import GivenEdge
from wiki_pipeline.link.graph.links import missing_page
from wiki_pipeline.link.inputs import header, per_document
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.health import DeadLink
from wiki_pipeline.store.tableset import Tables

_TARGETS_TO_TELL = 10


class _Unfollowed(Interim):
    place: str
    #: Its document's source, if it is a link from the site's root.
    rooted_in: str | None
    link: DeadLink


class _Rooted(Interim):
    #: The source, whether it leads somewhere, and the path.
    link: str


@per_document(_Unfollowed, _Rooted)
def unfollowed(tables: Tables, doc_id: str) -> Iterator[Interim]:
    document, edges = header(tables, doc_id), tables.where(GivenEdge, doc_id=doc_id)
    followed = {row.relation.claim_id for row in edges}
    for claim in (claim for claim in tables.where(Claim, doc_id=doc_id) if claim.kind == Kind.LINK):
        is_rooted, is_followed = claim.value.startswith("/"), claim.claim_id in followed
        if target := None if is_followed else missing_page(tables, document, claim.value):
            yield _Unfollowed(document.place, document.source if is_rooted else None, DeadLink(claim.claim_id, target))
        if is_rooted and (target or is_followed):
            yield _Rooted(f"{document.source}\0{is_followed}\0{claim.value.partition('#')[0]}")


@value(None)
def parts_of_sites(tables: Tables, _: str) -> list[str]:
    """The sources in which most links from the root fail. They lead to the rest of a larger site."""
    counts = Counter(tuple(link.split("\0")[:2]) for link in tables.keys(_Rooted, "link"))
    leading = ((source, counts[source, "True"], counts[source, "False"]) for source, _ in counts)
    return sorted({source for source, live, dead in leading if live + dead >= _TARGETS_TO_TELL and live < dead})


@step((_Unfollowed, "place"), DeadLink)
def dead_links(tables: Tables, place: str) -> list[DeadLink]:
    return [row.link for row in tables.where(_Unfollowed, place=place) if row.rooted_in not in parts_of_sites(tables)]
