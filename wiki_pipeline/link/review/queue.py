"""What linking asks a person: uncertain merges, conflicts and doubtful relations, most useful first."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.conflicts.sides import claims_in, sides
from wiki_pipeline.link.entities.lookup import find
from wiki_pipeline.link.inputs import header
from wiki_pipeline.link.merges.blocking import Pair, likely_pairs
from wiki_pipeline.link.merges.profiles import Profiles, description
from wiki_pipeline.link.names import key
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.knowledge import Conflict, Entity
from wiki_pipeline.store.tables.models import DoubtfulRelation
from wiki_pipeline.store.tables.review import Decision, ReviewItem, Verdict
from wiki_pipeline.store.tableset import Tables, grouped
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared

_MOST_VALUES_NAMED = 4
# The rules propose only so many merges at a time. The rest move up as these are answered.
_SHORT_QUEUE, _PAIRS_FOR_AN_ENTITY = 50, 0.315


class _Asked(Interim):
    item: ReviewItem

    @property
    def order(self) -> str:
        """The highest score sorts first."""
        return f"{1 - self.item.score:.3f}"


@step((_Asked, "order"), ReviewItem)
def review_items(tables: Tables, order: str) -> Iterator[ReviewItem]:
    """The search for merges may be deferred, and so name entities that are gone."""
    for item in (row.item for row in tables.where(_Asked, order=order)):
        if tables.has(Decision, item_id=item.item_id):
            continue
        if item.kind != "merge":
            yield item
        elif all(tables.has(Entity, entity_id=entity_id) for entity_id in item.entity_ids):
            evidence = filter(None, (description(tables, entity_id).claim_id for entity_id in item.entity_ids))
            yield replace(item, claim_ids=tuple(dict.fromkeys(evidence)))


def _once(items: Iterable[ReviewItem]) -> list[_Asked]:
    return [_Asked(alike[0]) for alike in grouped(items, "item_id").values()]


@step(None, _Asked)
def open_conflicts(tables: Tables, _: str) -> list[_Asked]:
    return [_Asked(conflict_item(tables, row.conflict_id)) for row in tables.rows(Conflict)]


def merge_item_id(one: str, other: str) -> str:
    return make_id("q", "merge", sorted((key(one), key(other))))


@step(None, _Asked)
def likely_merges(tables: Tables, _: str) -> list[_Asked]:
    profiles = Profiles(tables, tables.setting(Vocabulary))
    judged = []
    for verdict in tables.where(Verdict, verdict="UNCERTAIN"):
        sides = profiles.judged(verdict)
        if len(set(sides)) == 2 and not profiles.known_apart(*sides):
            judged.append(Pair(sides[0], sides[1], verdict.score, verdict.reason))
    likely = likely_pairs(profiles)
    # What a merge moves: an entity's claims and documents, and those of the names that would follow it.
    own = {profile: profile.claims + len(profile.entity.doc_ids) for profile in profiles.by_id.values()}
    size = Counter(own)
    for pair in likely:
        size[pair.keep] += own[pair.other]

    def worth(pair: Pair) -> float:
        """An answer is worth more the likelier a yes is, and the more it moves."""
        reach = min(1.0, math.log1p(size[pair.other]) / 4)
        return round(pair.score * (0.2 + 0.7 * reach), 3)

    room = max(_SHORT_QUEUE, int(len(profiles.candidates) * _PAIRS_FOR_AN_ENTITY))
    return _once(_merge_item(pair, worth(pair)) for pair in (*judged, *heapq.nlargest(room, likely, key=worth)))


def _merge_item(pair: Pair, score: float) -> ReviewItem:
    keep, other = pair.keep.entity, pair.other.entity
    return ReviewItem(
        item_id=merge_item_id(keep.name, other.name),
        kind="merge",
        summary=f'Is "{other.name}" the same as "{keep.name}"?',
        reason=pair.reason,
        score=score,
        subjects=(keep.name, other.name),
        entity_ids=(keep.entity_id, other.entity_id),
        doc_ids=tuple(dict.fromkeys(side.use[0] for side in (pair.keep, pair.other))),
    )


@value((Conflict, "conflict_id"))
def conflict_item(tables: Tables, conflict_id: str) -> ReviewItem:
    conflict, vocabulary = tables.get(Conflict, conflict_id), tables.setting(Vocabulary)
    named = [tables.get(Entity, entity_id).name for entity_id in conflict.entity_ids]
    claims = claims_in(tables, conflict)
    if conflict.kind == "cycle":
        summary, reason = f"{named[0]} and {named[1]} depend on each other", "sources state both directions"
    else:
        kind = declared(vocabulary)[claims[0].kind]
        values = list(sides(kind, claims, vocabulary))
        listed = " or ".join(values[:_MOST_VALUES_NAMED]) + " or ..." * (len(values) > _MOST_VALUES_NAMED)
        matter = "" if conflict.about == kind.name else f" of {conflict.about}"
        summary = {
            "default": f"{named[0]}: is the default of {conflict.about} {listed}?",
            "prose": f"{' and '.join(named[:2])}: {listed} in “{conflict.about}”?",
            "declared": f"{named[0]}: is the {kind.title_in('en').lower()}{matter} {listed}?",
        }[conflict.kind]
        reason = "sources disagree"
    return ReviewItem(
        item_id=conflict_id,
        kind="conflict",
        summary=summary,
        reason=reason,
        # A wrong default misleads a reader now; two pages for one thing only slow one down.
        score=0.95 if conflict.kind == "default" else 0.9,
        subjects=tuple(named),
        entity_ids=conflict.entity_ids,
        claim_ids=conflict.claim_ids,
        doc_ids=tuple(dict.fromkeys(claim.doc_id for claim in claims)),
    )


@step(None, _Asked)
def doubtful_relations(tables: Tables, _: str) -> list[_Asked]:
    return _once(_relation_item(tables, doubt) for doubt in tables.rows(DoubtfulRelation))


def _relation_item(tables: Tables, doubt: DoubtfulRelation) -> ReviewItem:
    document = header(tables, doubt.doc_id)
    subject = doubt.subject or document.subject
    claim = {
        "subject": subject,
        "kind": "relation",
        "value": doubt.value,
        "qualifiers": {"predicate": doubt.predicate},
        "source": document.source,
        "path": document.path,
        "quote": doubt.quote,
    }
    return ReviewItem(
        item_id=make_id("q", "relation", key(subject), doubt.predicate, key(doubt.value)),
        kind="relation",
        summary=f"Does the source say: {subject} {doubt.predicate} {doubt.value}?",
        reason="a model read this in the quote, but no listed phrase says it",
        score=0.4,
        subjects=(subject, doubt.value),
        entity_ids=tuple(row.entity_id for name in (subject, doubt.value) for row in find(tables, name)[:1]),
        doc_ids=(doubt.doc_id,),
        data={"claim": claim},
    )
