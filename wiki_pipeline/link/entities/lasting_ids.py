"""Ids that last: a group takes the id that its documents and names had in the version before."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from wiki_pipeline.hashing import fingerprint, make_id
from wiki_pipeline.link.entities.uses import NO_DOCUMENT, Role, Use
from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Entity, Redirect, Subject
from wiki_pipeline.store.tableset import Tables


def assign_ids(groups: Sequence[Sequence[Use]], previous: Tables) -> tuple[list[str], list[Redirect]]:
    """An id for each group, and where the ids that no group kept now lead."""
    old_keys = {entity.entity_id: key(entity.name) for entity in previous.rows(Entity)}
    ids: dict[int, str] = {}
    heirs: dict[str, int] = {}
    bids = _bids(groups, previous, old_keys)
    for position, old_id in bids:
        if position not in ids and old_id not in heirs:
            ids[position], heirs[old_id] = old_id, position
    for position, old_id in bids:
        heirs.setdefault(old_id, position)

    former = {redirect.name_hash: redirect.old_id for redirect in previous.rows(Redirect)}
    taken = {*old_keys, *(redirect.old_id for redirect in previous.rows(Redirect))}
    for position, (best, *_) in enumerate(groups):
        if position not in ids:
            ids[position] = former.pop(fingerprint(best.key), "") or _new_id(best, taken)

    kept = set(ids.values())
    gone = [(old_id, old_id, fingerprint(old_keys[old_id])) for old_id in heirs if old_id not in kept]
    gone += [(row.old_id, row.entity_id, row.name_hash) for row in previous.rows(Redirect)]
    redirects = [
        Redirect(old_id, ids[heirs[target]], name_hash)
        for old_id, target, name_hash in gone
        if old_id not in kept and target in heirs
    ]
    return [ids[position] for position in range(len(groups))], redirects


def inherited_ids(tables: Tables, previous: Tables) -> tuple[dict[str, str], list[Redirect]]:
    """For each entity's id, the one that it would have if it had been linked after `previous`."""
    groups = {row.entity_id: [Use(NO_DOCUMENT, row.name, key(row.name), Role.SUBJECT)] for row in tables.rows(Entity)}
    documents = {row.doc_id: row for row in tables.rows(Document)}
    for row in tables.rows(Subject):
        document = documents[row.doc_id]
        role = Role.PAGE if row.name == document.subject else Role.SUBJECT
        groups[row.entity_id].append(Use(document, row.name, key(row.name), role))
    ids, redirects = assign_ids(list(groups.values()), previous)
    return dict(zip(groups, ids, strict=True)), redirects


def _bids(groups: Sequence[Sequence[Use]], previous: Tables, old_keys: dict[str, str]) -> list[tuple[int, str]]:
    """Each group with each old id that it could take, the best right first: page, then name, then uses."""
    meant = {(row.doc_id, row.name): row.entity_id for row in previous.rows(Subject)}
    pages = {row.doc_id: meant.get((row.doc_id, row.subject)) for row in previous.rows(Document)}
    named = defaultdict(list)
    for old_id, name_key in old_keys.items():
        named[name_key].append(old_id)
    bids = []
    for position, group in enumerate(groups):
        own_pages = [pages.get(use.document.doc_id) for use in group if use.role == Role.PAGE]
        votes = Counter([*own_pages, *(meant.get((use.document.doc_id, use.name)) for use in group)])
        if len(namesakes := named.get(group[0].key, [])) == 1:
            votes.update(namesakes)
        had_page = set(own_pages)
        for wanted, count in votes.items():
            if wanted is not None:
                right = (wanted not in had_page, old_keys[wanted] != group[0].key, -count)
                bids.append((right, position, wanted))
    return [(position, old_id) for _, position, old_id in sorted(bids, key=lambda bid: bid[0])]


def _new_id(best: Use, taken: set[str]) -> str:
    new_id = make_id("e", best.document.doc_id, best.name)
    while new_id in taken:
        new_id = make_id("e", new_id)
    taken.add(new_id)
    return new_id
