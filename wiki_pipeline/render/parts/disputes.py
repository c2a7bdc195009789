"""The conflicts that a page words from their claims alone: those in prose, and those of declared kinds."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import Struct

from wiki_pipeline.link.conflicts.sides import sides
from wiki_pipeline.records import Kind
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared


class Dispute(Struct):
    about: str
    #: Of every side, and so perhaps of other entities too.
    claims: list[Claim]


def by_entity(tables: Tables) -> dict[str, list[Dispute]]:
    """For the entities in dispute, and for any other whose page quotes a side."""
    found = defaultdict(list)
    for conflict in tables.rows(Conflict):
        if conflict.kind in ("prose", "declared"):
            dispute = Dispute(conflict.about, [tables.get(Claim, claim_id) for claim_id in conflict.claim_ids])
            quoting = (
                other.entity_id
                for claim in dispute.claims
                for other in tables.where(Claim, section_id=claim.section_id)
                if other.kind == Kind.STATEMENT and other.char_start == claim.char_start
            )
            for entity_id in dict.fromkeys((*conflict.entity_ids, *quoting)):
                found[entity_id].append(dispute)
    return dict(found)


def worded(dispute: Dispute, vocabulary: Vocabulary, labels: Labels, cite: Callable[[Iterable[Claim]], str]) -> str:
    kind = declared(vocabulary)[dispute.claims[0].kind]
    found = sides(kind, dispute.claims, vocabulary)
    values = labels("alternative").join(f"**{literal(value)}**{cite(side)}" for value, side in found.items())
    if kind.name == Kind.DISPUTED:
        return f"“{literal(dispute.about)}”{labels('colon')}{values}"
    matter = "" if dispute.about == kind.name else f" ({dispute.about})"
    return literal(kind.title_in(labels.code) + matter) + labels("colon") + values
