"""What titles, front matter and labelled lines say of the subject: its name, aliases, category and status."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.reading import Reading, Span, bare
from wiki_pipeline.records import Kind, Statement

_FIELD = re.compile(r"^([\w -]{1,30}?)[ \t]*[:=][ \t]*(\[[^\[\]]*\]|.*(?:\n[ \t]*- .*)*)", re.M)
_LABELLED_LINE = re.compile(r"^[*_]{0,2}([\w ]{1,20})[*_]{0,2}[:：][*_]{0,2}[ \t]*(.{1,200})$", re.M)
_MEMBER = re.compile(r"\"[^\"\n]+\"|'[^'\n]+'|[^\s,，、\[\]-][^,，、\[\]\n]*")
# Site generators use `aliases` for the former addresses of a page.
_ADDRESS = re.compile(r"^\.{0,2}/|/$|\.(?:html?|md)$|^[a-z0-9_.-]+(?:/[a-z0-9_.-]+)+$|://")


def find(reading: Reading) -> Iterator[Statement]:
    yield from _heading(reading)
    if matter := reading.front_matter:
        for field in _FIELD.finditer(reading.text[: matter.end], matter.start):
            if field[1] == "title":
                yield from _title(reading, field.span())
            yield from _field(reading, field[1], field[2], field.span())
    if not reading.aspects or names.is_generic(reading.title, reading.lexicon):
        for paragraph, _ in reading.paragraphs:
            for line in _LABELLED_LINE.finditer(reading.source(paragraph)):
                span = paragraph.start + line.start(), paragraph.start + line.end()
                yield from _field(reading, line[1], line[2].rstrip(".。"), span)


def _heading(reading: Reading) -> Iterator[Statement]:
    if not reading.heading:
        return
    span = reading.heading.start, reading.heading.end
    if reading.lexicon.regex(r"\S\s*[(（\[]@{statements.deprecations.labels}[)）\]]\Z").search(reading.title):
        yield reading.claim(Kind.DEPRECATION, reading.title, span)
    if reading.aspects:
        return
    yield from _title(reading, span)
    is_respelled = any(names.squashed(reading.title) == names.squashed(name) for name in reading.names)
    if is_respelled and reading.title.casefold() not in map(str.casefold, reading.names):
        yield reading.claim(Kind.ALIAS, reading.title, span)


def _title(reading: Reading, span: Span) -> Iterator[Statement]:
    lexicon = reading.lexicon
    for position, name in enumerate(reading.names):
        if not lexicon.lists("subjects.front_pages", name) and not lexicon.lists("subjects.page_titles", name):
            yield reading.claim(Kind.ALIAS if position else Kind.NAME, name, span)


def _field(reading: Reading, key: str, written: str, span: Span) -> Iterator[Statement]:
    lexicon = reading.lexicon
    values = [bare(member) for member in _MEMBER.findall(written.partition(" #")[0])]
    if lexicon.lists("statements.aliases.fields", key):
        yield from (reading.claim(Kind.ALIAS, value, span) for value in values if _is_alias(reading, value))
    elif lexicon.lists("statements.categories.fields", key):
        yield from (reading.claim(Kind.CATEGORY, value, span) for value in values if len(value) <= 60)
    elif lexicon.lists("statements.deprecations.fields", key):
        if lexicon.lists("statements.deprecations.labels", bare(written)):
            yield reading.claim(Kind.DEPRECATION, reading.text[slice(*span)], span)
    elif lexicon.lists("statements.deprecations.labels", key) and written.strip().lower() == "true":
        yield reading.claim(Kind.DEPRECATION, reading.text[slice(*span)], span)


def _is_alias(reading: Reading, value: str) -> bool:
    is_blank = reading.lexicon.lists("parameters.blanks", value) or value.lower() in ("none", "null", "~")
    return not is_blank and not _ADDRESS.search(value) and len(value.split()) <= 6
