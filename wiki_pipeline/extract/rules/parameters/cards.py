"""Tables that give each parameter several rows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules.parameters import bodies, scopes, terms
from wiki_pipeline.extract.rules.reading import Reading, bare
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_FLAG_ROW = r"(?P<syntax>--?\w.*?)(?:(?:&nbsp;|\s)++@{parameters.defaults.labels}[:：]\s*(?P<default>.+))?"
_LONGEST_FLAG_ROW = 2000


def find(reading: Reading) -> Iterator[Statement]:
    for table, _ in reading.introduced("table"):
        if len(table.header) == 2:
            yield from _card(reading, table)
            yield from _flags(reading, table)


def _card(reading: Reading, table: Block) -> Iterator[Statement]:
    """A table of one parameter, with a row for its name and one for each of its fields."""
    label, name = table.header
    is_named = any(reading.lexicon.lists(f"parameters.columns.{role}", label.text) for role in ("name", "parameter"))
    if not is_named or bodies.role_of(reading, name.text) or "default" not in (found := bodies.tabled(reading, table)):
        return
    for field, value in table.rows:
        if bodies.role_of(reading, field.text) == "effect":
            found["effect"] = reading.source(value)
    found["scope"] = scopes.scope(reading, reading.aspects)
    for parameter in terms.names_in(reading.source(name)):
        yield reading.claim(Kind.PARAMETER, parameter, (table.start, table.end), found)


def _flags(reading: Reading, table: Block) -> Iterator[Statement]:
    """A row that holds a flag and its default, and under it a row that describes the flag."""
    for (flag, beside), (below, effect) in pairwise((table.header, *table.rows)):
        if beside.text or below.text or len(flag.text) > _LONGEST_FLAG_ROW:
            continue
        row = reading.lexicon.regex(_FLAG_ROW).fullmatch(reading.source(flag))
        if not row:
            continue
        for name in terms.names_in(row["syntax"]):
            found = {
                "default": bare(row["default"] or ""),
                f"{COLUMN}Syntax": row["syntax"],
                "effect": re.sub(r"^<p>|</p>$", "", reading.source(effect)),
                "scope": scopes.scope(reading, reading.aspects),
            }
            yield reading.claim(Kind.PARAMETER, name, (flag.start, effect.end), found, covers=True)
