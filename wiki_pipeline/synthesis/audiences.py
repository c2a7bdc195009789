"""Who may read a claim. What a model writes is hidden with any document that it rests on."""

from collections.abc import Sequence
from typing import NamedTuple

from wiki_pipeline.link.standing import about
from wiki_pipeline.settings.access import WIDEST_FIRST
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tableset import Tables


class Audience(NamedTuple):
    """Sorts widest first."""

    rank: int
    principals: tuple[str, ...]

    @property
    def is_confidential(self) -> bool:
        return WIDEST_FIRST[self.rank] == "confidential"

    @property
    def is_closed(self) -> bool:
        return self.rank >= WIDEST_FIRST.index("restricted")


def audience(tables: Tables, claim: Claim) -> Audience:
    document = about(tables, claim.doc_id)
    return Audience(WIDEST_FIRST.index(document.visibility), document.principals)


def of_widest_audience(tables: Tables, claims: Sequence[Claim]) -> list[Claim]:
    """The claims that the most readers may see, so that one secret source does not hide a whole summary."""
    widest = min(audience(tables, claim) for claim in claims)
    return [claim for claim in claims if audience(tables, claim) == widest]
