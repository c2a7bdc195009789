"""Ids that last: a group takes the id that its documents and names had in the version before."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from wiki_pipeline.hashing import fingerprint, make_id
from wiki_pipeline.link.names import key
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Entity, Redirect, Subject
from wiki_pipeline.store.tableset import Tables, grouped


class Identity(Interim):
    """All that an entity is known by from one version to the next. An input, since ids depend on history."""

    entity_id: str
    name_key: str
    #: A document, the name there, and whether the whole document is about it.
    uses: list[tuple[str, str, bool]]
    #: The first of the keys with which it was grouped.
    tied: str = ""


@step(None, Identity)
def identities(tables: Tables, _: str) -> Iterator[Identity]:
    pages, uses = set(tables.select(Document, "doc_id", "subject")), defaultdict(list)
    for doc_id, name, entity_id in tables.select(Subject, "doc_id", "name", "entity_id"):
        uses[entity_id].append((doc_id, name, (doc_id, name) in pages))
    return (Identity(one, key(name), uses[one]) for one, name in tables.select(Entity, "entity_id", "name"))


def assign_ids(
    groups: Sequence[Identity],
    earlier: Sequence[Identity],
    redirects: Sequence[Redirect],
    is_taken: Callable[[str], bool] = lambda entity_id: False,
) -> tuple[list[str], list[Redirect]]:
    """An id for each group that takes the place of `earlier`, and where the ids that no group kept now lead.

    A group has the id that it would like if it is new. `is_taken` knows those of the entities that stay as they are.
    """
    old_keys = {one.entity_id: one.name_key for one in earlier}
    ids: dict[int, str] = {}
    heirs: dict[str, int] = {}
    bids = _bids(groups, earlier, old_keys)
    for position, old_id in bids:
        if position not in ids and old_id not in heirs:
            ids[position], heirs[old_id] = old_id, position
    for position, old_id in bids:
        heirs.setdefault(old_id, position)

    former = {redirect.name_hash: redirect.old_id for redirect in redirects}
    taken = {*old_keys, *(redirect.old_id for redirect in redirects)}
    for position, group in enumerate(groups):
        if position not in ids:
            new_id = group.entity_id
            while new_id in taken or is_taken(new_id):
                new_id = make_id("e", new_id)
            ids[position] = former.pop(fingerprint(group.name_key), new_id)
            taken.add(ids[position])

    kept = set(ids.values())
    gone = [(old_id, old_id, fingerprint(old_keys[old_id])) for old_id in heirs if old_id not in kept]
    gone += [(row.old_id, row.entity_id, row.name_hash) for row in redirects]
    return [ids[position] for position in range(len(groups))], [
        Redirect(old_id, ids[heirs[target]] if target in heirs else target, name_hash)
        for old_id, target, name_hash in gone
        if old_id not in kept and (target in heirs or target not in old_keys)
    ]


def inherited_ids(tables: Tables, previous: Tables) -> tuple[dict[str, str], list[Redirect]]:
    """For each entity's id, the one that it would have if it had been linked after `previous`."""
    groups = tables.rows(Identity)
    ids, redirects = assign_ids(groups, previous.rows(Identity), previous.rows(Redirect))
    return dict(zip((group.entity_id for group in groups), ids, strict=True)), redirects


def _bids(groups: Sequence[Identity], earlier: Sequence[Identity], old_keys: dict[str, str]) -> list[tuple[int, str]]:
    """Each group with each old id that it could take, the best right first: page, then name, then uses."""
    meant = {(doc_id, name): one.entity_id for one in earlier for doc_id, name, _ in one.uses}
    pages = {doc_id: one.entity_id for one in earlier for doc_id, _, is_page in one.uses if is_page}
    named = grouped(old_keys, old_keys.get)
    bids = []
    for position, group in enumerate(groups):
        own_pages = [pages.get(doc_id) for doc_id, _, is_page in group.uses if is_page]
        votes = Counter([*own_pages, *(meant.get(use[:2]) for use in group.uses)])
        if len(namesakes := named.get(group.name_key, [])) == 1:
            votes.update(namesakes)
        had_page = set(own_pages)
        for wanted, count in votes.items():
            if wanted is not None:
                right = (wanted not in had_page, old_keys[wanted] != group.name_key, -count)
                bids.append((right, position, wanted))
    return [(position, old_id) for _, position, old_id in sorted(bids, key=lambda bid: bid[0])]
