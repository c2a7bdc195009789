"""Drift patches that a person approved, applied to annotations."""

import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from wiki_pipeline.discovery.inventory import Inventory
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.warehouse import Annotation
from wiki_pipeline.store.tableset import Tables


class Patch(msgspec.Struct, frozen=True):
    """An annotation as it is, and as it should be. With no new text and no new SQL, it goes."""

    asset_id: str
    kind: str
    text: str
    sql: str
    new_text: str = ""
    new_sql: str = ""
    written: bool = False  # by a person


class Change(msgspec.Struct, frozen=True):
    """What happened to a table, or to one of its columns."""

    event: str  # dropped, renamed or retyped
    asset_id: str
    column: str = ""
    old: str = ""  # the name or type that it had
    new: str = ""
    patches: tuple[Patch, ...] = ()


def approved(tables: Tables) -> list[Change]:
    decisions = (each for each in tables.rows(Decision) if each.kind == "drift" and each.approved)
    return [msgspec.convert(decision.data, Change) for decision in decisions]


def renamed_tables(changes: Iterable[Change]) -> dict[str, str]:
    """Each former id with the latest one."""
    renamed: dict[str, str] = {}
    for change in changes:
        if change.event == "renamed" and not change.column:
            renamed = {old: change.new if new == change.asset_id else new for old, new in renamed.items()}
            renamed[change.asset_id] = change.new
    return {old: new for old, new in renamed.items() if old != new}


def holds(change: Change, inventory: Inventory) -> bool:
    """False once the schema has gone back, and for a reader who cannot see that it changed."""
    entry = inventory.entries.get(inventory.names.one(change.asset_id) or "")
    if not change.column:
        if entry and entry.exported and entry.id == change.asset_id:
            return False
        return change.event == "dropped" or bool(entry and entry.exported)
    if not entry or not entry.exported:
        return False
    column = entry.columns.get(change.column.casefold())
    return (not column or column.type == change.new) if change.event == "retyped" else not column


def apply(
    annotations: Iterable[Annotation], changes: Sequence[Change], inventory: Inventory
) -> Iterator[Annotation]:
    """In the order of their approval, so that a later patch can build on an earlier one."""
    steps = [
        (change, {_said(inventory.names.one(patch.asset_id), patch): patch for patch in change.patches})
        for change in changes
        if holds(change, inventory)
    ]
    touched = {key[0] for _, patches in steps for key in patches}
    for note in annotations:
        drafted = _said(note.asset_id, note)
        for change, patches in steps if note.asset_id in touched else ():
            if patch := patches.get(_said(note.asset_id, note)):
                note = replace(note, text=patch.new_text, sql=patch.new_sql, patched=True)
            elif patch := patches.get(drafted):  # drafted before the patch above was approved
                text, sql = rewrite(note, change)
                note = replace(note, text=text, sql=sql)
            if note.patched and not (note.text or note.sql):
                break
        else:
            yield note


def _said(asset_id: str | None, note: Annotation | Patch) -> tuple[str | None, str, str, str]:
    """Past queries give one filter or example many captions, of which a page keeps one."""
    return (
        asset_id,
        note.kind,
        "" if note.sql and note.kind != "metric" else note.text.casefold(),
        note.sql.casefold(),
    )


def rewrite(note: Annotation, change: Change) -> tuple[str, str]:
    """The text and the SQL that rules give an outdated annotation."""
    if change.event == "dropped":
        return "", ""
    if change.event == "retyped":
        return f"{note.text} ({change.column} is now {change.new}, no longer {change.old})".strip(), note.sql
    name, new = mention(change), change.new if change.column else change.new.rpartition(".")[2]
    if note.kind == "join" and change.column:  # the other table may have a column of the same name
        table = change.asset_id.rpartition(".")[2].casefold()
        sides = note.sql.split(" = ")
        renamed = [
            name.sub(lambda _: new, side) if side.casefold().startswith(f"{table}.") else side
            for side in sides
        ]
        return note.text, " = ".join(renamed)
    text, sql = note.text, note.sql
    if not change.column:
        text, sql = (each.replace(change.asset_id, change.new) for each in (text, sql))
    # A past question is a record of what somebody asked.
    text = text if note.kind == "example" else name.sub(lambda _: new, text)
    return text, name.sub(lambda _: new, sql)


def mention(change: Change) -> re.Pattern[str]:
    """Finds the column or table that changed, but not as a string constant."""
    name = change.column or change.asset_id.rpartition(".")[2]
    return re.compile(rf"(?<![\w']){re.escape(name)}(?![\w'])", re.IGNORECASE)
