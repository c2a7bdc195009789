"""Drift patches that a person approved, applied to annotations."""

import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from wiki_pipeline.discovery.assets.inventory import Inventory
from wiki_pipeline.parse.warehouse.families import undated
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.warehouse import Annotation
from wiki_pipeline.store.tableset import Tables

_STRING_CONSTANT = re.compile(r"'[^']*'")
_QUALIFIER = re.compile(r"""(\w+)["`\]]?\.["`\[]?$""")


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
    decisions = (each for each in tables.where(Decision, kind="drift") if each.approved)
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


def apply(annotations: Iterable[Annotation], changes: Sequence[Change], inventory: Inventory) -> Iterator[Annotation]:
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
    text, sql, new = note.text, note.sql, change.new if change.column else change.new.rpartition(".")[2]
    if not change.column:
        text, sql = (each.replace(change.asset_id, change.new) for each in (text, sql))
    # In prose a table's bare name is a word like any other, and a past question is what somebody asked.
    if note.kind != "example" and (change.column or "_" in _name(change)):
        text = mention(change).sub(lambda _: new, text)
    for match in reversed(uses_in_sql(sql, note.kind, change)):
        sql = sql[: match.start()] + new + sql[match.end() :]
    return text, sql


def mention(change: Change) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(_name(change))}(?!\w)", re.IGNORECASE)


def uses_in_sql(sql: str, kind: str, change: Change) -> list[re.Match[str]]:
    """Not in a string constant, and not another table's column of the same name."""
    constants = [range(*match.span()) for match in _STRING_CONSTANT.finditer(sql)]
    found = [each for each in mention(change).finditer(sql) if not any(each.start() in at for at in constants)]
    if not found or not change.column:
        return found
    others = _other_tables(sql, kind, undated(change.asset_id.rpartition(".")[2]))
    qualifiers = (_QUALIFIER.search(sql, max(0, match.start() - 200), match.start()) for match in found)
    return [match for match, by in zip(found, qualifiers, strict=True) if not by or by[1].casefold() not in others]


def _other_tables(sql: str, kind: str, own: str) -> set[str]:
    """What the SQL calls the tables that did not change."""
    if kind == "join":
        names = (side.partition(".")[0] for side in sql.split(" = "))
        return {name.casefold() for name in names if undated(name) != own}
    from sqlglot import exp

    from wiki_pipeline.parse.warehouse.sql import parse

    statements, _ = parse(sql) or ([], "")
    tables = (table for statement in statements for table in statement.find_all(exp.Table))
    return {table.alias_or_name.casefold() for table in tables if undated(table.name) != own}


def _name(change: Change) -> str:
    return change.column or change.asset_id.rpartition(".")[2]
