"""Groups of uses as entities, with their names and what each document's names mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.concepts.terms import Terms
from wiki_pipeline.link.entities.categories import main_category
from wiki_pipeline.link.entities.grouping import Grouping
from wiki_pipeline.link.entities.lasting_ids import Identity
from wiki_pipeline.link.entities.ties import tied_keys
from wiki_pipeline.link.entities.uses import Role, TableId, Use
from wiki_pipeline.link.gathering import standing_claims
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import CONCEPT, GUIDE, Entity, Name, Subject
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


class Group(Interim):
    tied: str
    #: With the id that it would like if it is new.
    identity: Identity
    entity: Entity
    scopes: list[tuple[str, str]]


class Identified(Interim):
    """A group that has its id."""

    order: str
    entity: Entity
    scopes: list[tuple[str, str]]


class _Meant(Interim):
    doc_id: str
    name: str
    entity_id: str


class _Called(Interim):
    name_key: str
    rank: tuple[bool, bool, bool, int, str]
    row: Name


@step((Use, "key"), Group)
def groups(tables: Tables, name_key: str) -> Iterator[Group]:
    if not (keys := tied_keys(tables, name_key)):
        return
    grouping, terms = Grouping(tables, keys), Terms(tables)
    uses, root = grouping.uses, grouping.partition.root
    categories, shared_aliases = defaultdict(list), defaultdict(list)
    for number, category in uses.categories:
        categories[root(number)].append(category)
    for subject, alias in uses.aliases:
        if not grouping.partition.apart(subject, alias):
            shared_aliases[root(subject)].append(uses.all[alias].name)
    for group in grouping.groups():
        members = [uses.all[number] for number in group]
        name, *aliases = dict.fromkeys(
            [_best_name(members[0], terms), *(use.name for use in members), *shared_aliases[root(group[0])]]
        )
        own_keys = dict.fromkeys(use.key for use in members)
        # Only prose has guides: what a schema or a person names is a thing.
        is_concept = all(use.role >= Role.OBJECT for use in members) or not all(use.is_prose for use in members)
        is_concept = (is_concept or any(map(terms.is_concept, own_keys))) and not any(map(terms.is_hidden, own_keys))
        written = [use for use in members if use.doc_id]
        entity = Entity(
            entity_id=make_id("e", members[0].doc_id, members[0].name),
            name=name,
            category=main_category(categories[root(group[0])], tables.setting(Vocabulary)),
            aliases=tuple(aliases),
            doc_ids=tuple(dict.fromkeys(use.doc_id for use in written)),
            defined=any(use.role <= Role.SUBJECT for use in members) or any(map(terms.is_found, own_keys)),
            kind=CONCEPT if is_concept else GUIDE,
        )
        known_by = [(use.doc_id, use.name, use.role == Role.PAGE) for use in written]
        identity = Identity(entity.entity_id, key(name), known_by, name_key)
        yield Group(name_key, identity, entity, sorted(set(map(grouping.scopes.of, written))))


def _best_name(best: Use, terms: Terms) -> str:
    """A heading such as "ledger" in a list of images is no reason to spell Ledger so."""
    is_sloppy = best.name.islower() and best.role > Role.PAGE and best.doc_id and best.key in terms
    return terms[best.key].name if is_sloppy and terms[best.key].name.lower() == best.name else best.name


@step((Group, "tied"), Identified, _Meant, _Called)
def identified(tables: Tables, tied: str) -> Iterator[Interim]:
    """Its dirty keys are the groups that need an id."""
    for group, identity in zip(tables.where(Group, tied=tied), tables.where(Identity, tied=tied), strict=True):
        entity = replace(group.entity, entity_id=identity.entity_id)
        yield Identified(entity.order, entity, group.scopes)
        yield from (_Meant(doc_id, name, entity.entity_id) for doc_id, name, _ in identity.uses)
        yield from _names(tables, entity)


def _names(tables: Tables, entity: Entity) -> Iterator[_Called]:
    """Described entities come before those only named, and an entity's own name before another's alias."""
    parts = entity.name.split(".") if tables.has(TableId, name=entity.name.casefold()) else []
    endings = [".".join(parts[start:]) for start in range(1, len(parts))]
    for name_key, name in {key(one): one for one in reversed((entity.name, *entity.aliases, *endings))}.items():
        rank = name in endings, not entity.defined, name != entity.name, -len(entity.doc_ids), entity.order
        is_ordinary = not name.islower() and Terms(tables).is_mostly_ordinary(name_key)
        yield _Called(name_key, rank, Name(name_key, entity.entity_id, name, is_ordinary))


@step((Identified, "order"), Entity)
def entities(tables: Tables, order: str) -> list[Entity]:
    return [row.entity for row in tables.where(Identified, order=order)]


@step((_Called, "name_key"), Name)
def names(tables: Tables, name_key: str) -> list[Name]:
    return [one.row for one in sorted(tables.where(_Called, name_key=name_key), key=lambda one: one.rank)]


@per_document(Claim, WithdrawnClaim, Subject)
def linked_claims(tables: Tables, doc_id: str) -> Sequence[Row]:
    meant = {row.name: row.entity_id for row in tables.where(_Meant, doc_id=doc_id)}
    claims, withdrawn = standing_claims(tables, doc_id)
    return [
        *(replace(claim, entity_id=meant[claim.subject]) for claim in claims),
        *withdrawn,
        *(Subject(doc_id, use.name, meant[use.name]) for use in tables.where(Use, doc_id=doc_id) if use.name in meant),
    ]
