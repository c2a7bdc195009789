"""The kinds of claim, each declared once in `vocabulary/kinds.toml`, which explains the keys."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

import msgspec
from msgspec import Struct

from wiki_pipeline.errors import WikiError
from wiki_pipeline.vocabulary import Vocabulary, overlay

Place = Literal["table", "fact", "naming", "callout", "apart", "text"]
#: For every language, or by the language's code.
Words = str | dict[str, str]

_IDENTIFIER = re.compile(r"[a-z][a-z0-9_]*")


class ConflictKey(Struct, frozen=True, forbid_unknown_fields=True):
    """Claims about one entity conflict when they agree in each field of `same` and not in `differs`."""

    differs: str
    same: list[str] = []
    #: Whether one document may give several. Documents then conflict only if they share none.
    several: bool = False


class SummaryShare(Struct, frozen=True, forbid_unknown_fields=True):
    rank: int
    claims: int


class Declaration(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    fields: dict[str, str]
    labels: list[str] = []
    choices: dict[str, list[str]] = {}
    patterns: dict[str, str] = {}
    value: Literal["words", "name", "prose"] = "words"
    model: bool = True
    about: str = ""
    cues: list[str] = []
    shown: Place = "table"
    title: Words = ""
    asked: list[str] = []
    answer: Words = ""
    answered_with: list[str] = []
    question: str = ""
    conflict: ConflictKey | None = None
    asserts: list[str] = []
    summary: SummaryShare | None = None

    @property
    def value_field(self) -> str:
        return next(iter(self.fields))

    @property
    def is_generic(self) -> bool:
        """Whether pages and answers know it by its declaration alone."""
        return self.shown in ("fact", "table")

    def title_in(self, language: str) -> str:
        return in_language(self.title, language) or self.name.replace("_", " ").capitalize()

    def stated(self, value: str, qualifiers: Mapping[str, str]) -> dict[str, str]:
        """What a claim gives for each field, by the field's name."""
        given = {**qualifiers, self.value_field: value}
        return {field: given[field] for field in (*self.fields, *self.labels) if given.get(field)}

    def misfit(self, field: str, words: str) -> str | None:
        """Why the field cannot hold these words, or None if it can."""
        if field in self.choices and words.casefold() not in map(str.casefold, self.choices[field]):
            return f"its {field} is not on the list"
        if field in self.patterns and not re.fullmatch(self.patterns[field], words):
            return f"its {field} does not look like one"
        return None


def in_language(words: Words, language: str) -> str:
    return words if isinstance(words, str) else words.get(language) or words.get("en", "")


@lru_cache(maxsize=8)
def declared(vocabulary: Vocabulary) -> dict[str, Declaration]:
    """The built-in kinds and the home's own, by name."""
    kinds = {
        name: _declaration(name, table, f"vocabulary/kinds.toml, {name}")
        for name, table in vocabulary.load("kinds").items()
    }
    schemas = vocabulary.load("extraction").get("schemas", {})
    if not isinstance(schemas, dict):
        raise WikiError("vocabulary/extraction.toml, `schemas`: expected a table.")
    for name, schema in schemas.items():
        place, table = f"vocabulary/extraction.toml, schemas.{name}", vocabulary.load("kinds").get(name, {})
        if schema is not False:
            # These have no fields to add to, so the user's are all.
            if table.get("model") is False or (table.get("shown") == "fact" and _has_fields(schema)):
                table = {key: table[key] for key in table.keys() - {"model", "fields", "conflict", "value", "cues"}}
            kinds[name] = _declaration(name, overlay(table, schema, place), place)
        elif name in kinds:
            kinds[name] = msgspec.structs.replace(kinds[name], model=False)
    return kinds


def _has_fields(schema: Any) -> bool:
    return isinstance(schema, dict) and "fields" in schema


def _declaration(name: str, table: Any, place: str) -> Declaration:
    try:
        kind = msgspec.convert(table | {"name": name} if isinstance(table, dict) else table, Declaration)
        for pattern in kind.patterns.values():
            re.compile(pattern)
    except (msgspec.ValidationError, re.error) as error:
        raise WikiError(f"{place}: {error}") from None
    if not kind.fields or {"quote", "name"} & set(kind.fields):
        raise WikiError(f"{place}: give at least one field, other than `quote` and `name`.")
    for word in (name, *kind.fields):
        if not _IDENTIFIER.fullmatch(word):
            raise WikiError(f"{place}: write `{word}` in lower-case letters, digits and underscores.")
    compared = [kind.conflict.differs, *kind.conflict.same] if kind.conflict else []
    if unknown := sorted({*kind.choices, *kind.patterns, *compared} - {*kind.fields, *kind.labels}):
        raise WikiError(f"{place}: `{unknown[0]}` is not one of its fields.")
    return kind


#: For code that has tables and no home.
BUILT_IN = declared(Vocabulary())


def shown_as(*places: Place) -> tuple[str, ...]:
    """The built-in kinds that a page shows in one of these ways."""
    return tuple(name for name, kind in BUILT_IN.items() if kind.shown in places)
