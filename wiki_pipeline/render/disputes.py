"""The conflicts that a page words from their claims alone: those in prose, and those of declared kinds."""

from collections import defaultdict

from msgspec import Struct

from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tableset import Tables


class Dispute(Struct):
    about: str
    #: Of every side, and so perhaps of other entities too.
    claims: list[Claim]


def by_entity(tables: Tables) -> dict[str, list[Dispute]]:
    found = defaultdict(list)
    for conflict in tables.rows(Conflict):
        if conflict.kind in ("prose", "declared"):
            dispute = Dispute(conflict.about, [tables.get(Claim, claim_id) for claim_id in conflict.claim_ids])
            for entity_id in conflict.entity_ids:
                found[entity_id].append(dispute)
    return dict(found)
