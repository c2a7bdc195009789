"""Tables that are shards of one: `events_20210101`, `events_20210102` and so on."""

import re
from collections import defaultdict
from collections.abc import Iterable

from wiki_pipeline.parse.warehouse.layout import Table, fact

_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:_?\d\d){0,3}(?!\d)")
# `orders_v2` is another design of `orders_v1`, and not more of its rows.
_TRAILING_NUMBER = re.compile(r"(?<!_v)(?<!\d)\d+$")
_LEAST_SHARED_COLUMNS = 0.5


def undated(table_id: str) -> str:
    """The same for all tables of one schema whose names differ only in a date."""
    namespace, dot, name = table_id.casefold().rpartition(".")
    return namespace + dot + _DATE.sub("\0", name)


def fold(tables: Iterable[Table]) -> list[Table]:
    """One table for each family, under its first member's id and with every member's columns."""
    families: dict[str, list[list[Table]]] = defaultdict(list)
    for table in sorted(tables, key=lambda table: table.id):
        similar = families[_TRAILING_NUMBER.sub("\0", undated(table.id))]
        if family := next((family for family in similar if _belongs(table, family[-1])), None):
            family.append(table)
        else:
            similar.append([table])
    return [_as_one(family) for similar in families.values() for family in similar]


def _belongs(table: Table, member: Table) -> bool:
    """A date in the name is proof enough. A mere number counts only if the columns agree too."""
    if undated(table.id) == undated(member.id):
        return True
    ours, theirs = ({name.casefold() for name in each.columns} for each in (table, member))
    return len(ours & theirs) >= max(1, _LEAST_SHARED_COLUMNS * min(len(ours), len(theirs)))


def _as_one(members: list[Table]) -> Table:
    if len(members) == 1:
        return members[0]
    family = Table(members[0].id, members[0].kind)
    family.facts.append(fact("shards", names=", ".join(member.id.rpartition(".")[2] for member in members)))
    for member in members:
        family.description = family.description or member.description
        family.facts += member.facts
        for column in member.columns.values():
            known = family.columns.get(column.name.casefold())
            if known and not column.comment:
                column = column._replace(comment=known.comment)
            family.columns[column.name.casefold()] = column
    return family
