"""The conflicts that a page words from their claims alone: those in prose, and those of declared kinds."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct

from wiki_pipeline.link.conflicts.sides import claims_in, sides
from wiki_pipeline.link.inputs import Placed
from wiki_pipeline.records import Kind
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tableset import Lookup, Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared


class Dispute(Struct):
    about: str
    #: Of every side, and so perhaps of other entities too.
    claims: list[Claim]


class _Shown(Interim):
    entity_id: str
    place: tuple[str, int]
    dispute: Dispute


@step((Conflict, "conflict_id"), _Shown)
def shown(tables: Tables, conflict_id: str) -> Iterator[_Shown]:
    if (conflict := tables.get(Conflict, conflict_id)).kind in ("prose", "declared"):
        claims = claims_in(tables, conflict)
        quoting = (
            other.entity_id
            for claim in claims
            for other in tables.where(Claim, doc_id=claim.doc_id)
            if other.kind == Kind.STATEMENT and other.char_start == claim.char_start
        )
        place = tables.get(Placed, claims[0].doc_id).place, claims[0].char_start
        for entity_id in dict.fromkeys((*conflict.entity_ids, *quoting)):
            yield _Shown(entity_id, place, Dispute(conflict.about, claims))


def by_entity(tables: Tables) -> Mapping[str, list[Dispute]]:
    """For the entities in dispute, and for any other whose page quotes a side."""
    return Lookup(tables, _Shown, lambda rows: [row.dispute for row in sorted(rows, key=lambda row: row.place)])


def worded(dispute: Dispute, vocabulary: Vocabulary, labels: Labels, cite: Callable[[Iterable[Claim]], str]) -> str:
    kind = declared(vocabulary)[dispute.claims[0].kind]
    found = sides(kind, dispute.claims, vocabulary)
    values = labels("alternative").join(f"**{literal(value)}**{cite(side)}" for value, side in found.items())
    if kind.name == Kind.DISPUTED:
        return f"“{literal(dispute.about)}”{labels('colon')}{values}"
    matter = "" if dispute.about == kind.name else f" ({dispute.about})"
    return literal(kind.title_in(labels.code) + matter) + labels("colon") + values
