"""Changes of schema since the last version, each with patches for the annotations that it outdates."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import msgspec
from msgspec.structs import replace

from wiki_pipeline.discovery.assets import exports, patches
from wiki_pipeline.discovery.assets.patches import Change, Patch
from wiki_pipeline.discovery.terms import words
from wiki_pipeline.hashing import make_id
from wiki_pipeline.parse.warehouse.families import undated
from wiki_pipeline.parse.warehouse.layout import Column
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.warehouse import Annotation, Asset, DriftItem
from wiki_pipeline.store.tableset import Tables

_ALIKE_NAMES = 0.6
_ALIKE_TABLES = 0.8
_PATCHES_IN_REASON = 5
_SHOWN_LENGTH = 120
#: Made from the columns themselves, and so never out of date.
_FROM_COLUMNS = ("alias", "entity", "avoid", "difference")


def items(tables: Tables, previous: Tables) -> list[DriftItem]:
    new = _detect(tables, previous)
    return _carry_over(tables, previous, new) + new


def _detect(tables: Tables, previous: Tables) -> list[DriftItem]:
    """The new items. A change that outdates nothing needs nobody's time."""
    before, now = _exported(previous), _exported(tables)
    if not now:  # the export was taken away, which says nothing of the warehouse
        return []
    shards = {f"{asset.namespace}.{name}": asset for asset in now.values() for name in asset.shards}
    added = [asset for key, asset in now.items() if key not in before]
    items = []
    for key, old in before.items():
        members = (shards.get(f"{old.namespace}.{name}") for name in (*old.shards, old.asset_id.rpartition(".")[2]))
        kept = now.get(key) or next(filter(None, members), None)
        new = kept or _successor(old, added)
        changes = list(_column_changes(old, new)) if new else [Change("dropped", old.asset_id)]
        if new and not kept:
            added.remove(new)
            changes.insert(0, Change("renamed", old.asset_id, "", old.asset_id, new.asset_id))
        for change in changes:
            if outdated := _outdated(change, old, tables, previous):
                items.append(_item(change, old, new, outdated, tables))
    return items


def _carry_over(tables: Tables, previous: Tables, new: Sequence[DriftItem]) -> list[DriftItem]:
    """Earlier items, decided or not, until the schema goes back. A decision can be undone."""
    documents = {document.doc_id for document in exports.documents(tables)}
    schemas = tuple(each.doc_id for each in tables.where(Document, kind="schema"))
    fresh = {item.item_id for item in new}
    kept = []
    for item in previous.rows(DriftItem):
        change = msgspec.convert(item.data, Change)
        if item.item_id not in fresh and _stands(change, tables):
            # A newer export under another name takes the place of the one that showed the change.
            doc_ids = [doc_id for doc_id in item.doc_ids if doc_id in documents]
            doc_ids += schemas if len(doc_ids) < len(item.doc_ids) else ()
            cited = [*item.claim_ids, *(claim.claim_id for each in change.patches for claim in _claims(each, tables))]
            item = replace(item, doc_ids=tuple(dict.fromkeys(doc_ids)), claim_ids=tuple(dict.fromkeys(cited)))
            item = _located(item, tables)
            if item.claim_ids:  # or else every source has been corrected since
                kept.append(item)
    return kept


def summary(change: Change) -> str:
    what = f"column {change.column} of {change.asset_id}" if change.column else f"table {change.asset_id}"
    how = {
        "dropped": "was dropped",
        "renamed": f"seems to be renamed to {change.new}",
        "retyped": f"changed from {change.old} to {change.new}",
    }[change.event]
    return f"The {what} {how}."


def described(item: DriftItem, change: Change) -> DriftItem:
    count = len(change.patches)
    lines = [
        f"{patch.kind}: {_shown(patch.text, patch.sql)} → {_shown(patch.new_text, patch.new_sql)}"
        for patch in change.patches[:_PATCHES_IN_REASON]
    ]
    return replace(
        item,
        summary=f"{summary(change)} Patch {count} annotation{'s' * (count > 1)}?",
        reason="\n".join(lines + [f"and {count - len(lines)} more"] * (count > len(lines))),
        data=msgspec.json.decode(msgspec.json.encode(change)),
    )


def _shown(text: str, sql: str) -> str:
    both = " ".join(f"{sql}: {text}".strip(": ").split())
    both = both or "(removed)"
    half = _SHOWN_LENGTH // 2
    return both if len(both) <= _SHOWN_LENGTH else f"{both[:half]}…{both[-half:]}"


def _exported(tables: Tables) -> dict[str, Asset]:
    return {undated(asset.asset_id): asset for asset in tables.rows(Asset) if asset.exported}


def _columns(asset: Asset) -> dict[str, Column]:
    columns = map(Column, asset.column_names, asset.column_types, asset.column_comments)
    return {column.name.casefold(): column for column in columns}


def _successor(old: Asset, added: list[Asset]) -> Asset | None:
    """A new table with nearly the same columns, and either the same schema or the same name."""
    ours, name = _columns(old).keys(), old.asset_id.rpartition(".")[2]

    def likeness(new: Asset) -> tuple[float, float]:
        theirs = _columns(new).keys()
        return len(ours & theirs) / max(1, len(ours | theirs)), _name_likeness(old.asset_id, new.asset_id)

    near = [new for new in added if new.namespace == old.namespace or new.asset_id.endswith(f".{name}")]
    best = max(near, key=likeness, default=None)
    if best is None:
        return None
    by_columns, by_name = likeness(best)
    same_words = set(words.stems(name)) & set(words.stems(best.asset_id.rpartition(".")[2]))
    return best if by_columns >= _ALIKE_TABLES or (by_columns >= 0.5 and same_words and by_name > 0.8) else None


def _name_likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.casefold(), other.casefold()).ratio()


def _column_changes(old: Asset, new: Asset) -> Iterator[Change]:
    ours, theirs = _columns(old), _columns(new)
    gone = [column for key, column in ours.items() if key not in theirs]
    added = [column for key, column in theirs.items() if key not in ours]
    place = {name: at for names in (old.column_names, new.column_names) for at, name in enumerate(names)}

    def likeness(column: Column, other: Column) -> float:
        """The same type counts for a little, and with the same place or description it is enough."""
        same_type = column.type.casefold() == other.type.casefold()
        in_place = place[column.name] == place[other.name] or bool(column.comment and column.comment == other.comment)
        return _name_likeness(column.name, other.name) - 0.2 * (not same_type) + _ALIKE_NAMES * (same_type and in_place)

    pairs = sorted((-likeness(one, other), one, other) for one in gone for other in added)
    for score, one, other in pairs:
        if -score >= _ALIKE_NAMES and one in gone and other in added:
            gone.remove(one)
            added.remove(other)
            yield Change("renamed", new.asset_id, one.name, one.name, other.name)
    for column in gone:
        yield Change("dropped", new.asset_id, column.name, column.name)
    for key, column in ours.items():
        if key in theirs and column.type and theirs[key].type.casefold() not in ("", column.type.casefold()):
            yield Change("retyped", new.asset_id, column.name, column.type, theirs[key].type)


def _outdated(change: Change, old: Asset, tables: Tables, previous: Tables) -> list[Annotation]:
    """The last version's annotations that name what changed, and whose sources still say so."""
    mention = patches.mention(change)
    own = previous.where(Annotation, asset_id=old.asset_id)
    cited = {claim_id for note in own if note.kind == "example" for claim_id in note.claim_ids}
    others = [note for note in previous.where(Annotation, other_id=old.asset_id) if note.asset_id != old.asset_id]
    others += [
        note
        for note in (previous.where(Annotation, kind="example") if cited else ())
        if note.asset_id != old.asset_id and not cited.isdisjoint(note.claim_ids)
    ]
    found = []
    for note in (*own, *others):
        if note.origin == "drafted" and note.kind in _FROM_COLUMNS:
            continue
        if not change.column and note.asset_id == old.asset_id:
            # A renamed table takes along even the annotations that do not name it.
            named = bool(note.text or note.sql)
        else:
            says_it = note.origin == "written" or note.kind == "metric"
            named = bool(patches.uses_in_sql(note.sql, note.kind, change) or (says_it and mention.search(note.text)))
        if named and _claims(note, tables):
            found.append(note)
    return found


def _claims(note: Annotation | Patch, tables: Tables) -> list[Claim]:
    """The claims that say it in this version, even if their ids changed with the text around them."""
    same = tables.where(Annotation, asset_id=note.asset_id)
    claim_ids = [each for other in same if (other.text, other.sql) == (note.text, note.sql) for each in other.claim_ids]
    claim_ids = claim_ids or list(getattr(note, "claim_ids", ()))
    return [claim for claim_id in claim_ids if (claim := tables.one(Claim, claim_id=claim_id))]


def _item(change: Change, old: Asset, new: Asset | None, outdated: list[Annotation], tables: Tables) -> DriftItem:
    drafted = [
        Patch(
            note.asset_id,
            note.kind,
            note.text,
            note.sql,
            *patches.rewrite(note, change),
            note.origin == "written",
        )
        for note in outdated
    ]
    claims = [claim for note in outdated for claim in _claims(note, tables)]
    schemas = [each.doc_id for each in tables.where(Document, kind="schema")]
    # That a table is gone is shown by the export that listed it or, if that was replaced, by all of them.
    showing = new.doc_ids if new else [doc_id for doc_id in old.doc_ids if doc_id in schemas] or schemas
    item = DriftItem(
        make_id("rev", "drift", change),
        "drift",
        "",
        score=0.8 if change.event == "retyped" else 0.95,
        subjects=(new.asset_id if new else old.asset_id,),
        claim_ids=tuple(dict.fromkeys(claim.claim_id for claim in claims)),
        doc_ids=tuple(dict.fromkeys([*showing, *(claim.doc_id for claim in claims)])),
    )
    return described(_located(item, tables), replace(change, patches=tuple(drafted)))


def _located(item: DriftItem, tables: Tables) -> DriftItem:
    """With this version's ids."""
    entity_ids = tuple(asset.entity_id for name in item.subjects for asset in tables.where(Asset, asset_id=name))
    claim_ids = tuple(claim_id for claim_id in item.claim_ids if tables.one(Claim, claim_id=claim_id))
    return replace(item, entity_ids=entity_ids, claim_ids=claim_ids)


def _stands(change: Change, tables: Tables) -> bool:
    asset = tables.memo(_exported).get(undated(change.asset_id))
    if not change.column or not asset:
        return not change.column and not asset
    column = _columns(asset).get(change.column.casefold())
    return bool(column and column.type == change.new) if change.event == "retyped" else not column
