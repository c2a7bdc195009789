"""Parameters that each have an entry: a list item, a term with its description, or a heading.

An entry is a name and a body. Whether it is a parameter's is decided from its siblings and from what leads in to them.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.parameters import bodies, scopes, terms
from wiki_pipeline.extract.rules.reading import Reading, Span, bare
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_HEADING = (
    r"(?:\d+(?:\.\d+)*\.?\s+)?(?:\[(?P<group>[\w:.-]+)\]\s+)?"
    r"(?:The\s(?=.*@{parameters.nouns}\Z))?"
    r"(?P<term>.{1,200}?)(?:\s*(?P<noun>@{parameters.nouns})|(?P<remark>\s[–—-]\s.*))?"
)
# "New in 5.0", "*optional*" or a link to itself, after the name in a heading.
_BADGE = re.compile(r"(?<=\S)\s*<(span|sup|small)\b.*?</\1>|(?<=[\w`])\s(?:\*[^*]+\*|\[\W\]\([^()]*\))\Z")
_KEYED = re.compile(r"[^`()][^`()\s]*+\s[^`()]++\((`[^`]+`)\)")  # "Log level (`log_level`)"
_AFTER_TERM = re.compile(r"(?<=:\*\*)|[ \t]*(?:[_*]\w+[_*][ \t]*)?(?:\Z|\n|[:：(（{]|[–—-]+\s)")
# "`NAME`: **3**: description". In a list of defaults, "`wait`: `60` seconds" too.
_BOLD_DEFAULT = (
    r"\*\*(?!@{parameters.needs}|@{statements.deprecations.labels}|@{statements.warnings.notes})[^*\n]+\*\*(?=:\s)"
)
_OPENING_DEFAULT = r"`[^`]+`(?!\s*(?:or\b|[|/]))"


class _Entry(NamedTuple):
    names: list[str]
    fields: dict[str, str]
    span: Span
    #: Whether the fields hold all that the entry says.
    is_whole: bool
    is_code: bool = True
    nested: list[Block] = []
    #: False for a sentence that only starts with a name.
    is_set_apart: bool = True

    def is_evident(self) -> bool:
        """Whether it would be taken for a parameter wherever it stood."""
        return "default" in self.fields or self.names[0].startswith("--") or {"type", "required"} <= self.fields.keys()


def find(reading: Reading) -> Iterator[Statement]:
    if own := _heading(reading):
        yield from _claims(reading, own[0], scopes.scope(reading, reading.aspects[:-1], own[1]))
        yield from _run(reading, reading.body, reading.aspects[:-1], (own[0].names[0],))
    else:
        yield from _run(reading, reading.body, reading.aspects, ())


def _run(
    reading: Reading, run: list[Block], headings: tuple[str, ...], parents: tuple[str, ...]
) -> Iterator[Statement]:
    starts = [*_term_starts(reading, run), len(run)]
    led = [(run[at].start, run[at:stop]) for at, stop in pairwise(starts)]
    yield from _accepted(reading, led, "", headings, parents)
    for at, block in enumerate(run):
        if block.kind == "list":
            yield from _list(reading, block, reading.lead_in(run, at), headings, parents)
        elif block.kind in ("quote", "admonition"):
            yield from _run(reading, block.children, headings, parents)


def _list(
    reading: Reading, block: Block, lead_in: str, headings: tuple[str, ...], parents: tuple[str, ...]
) -> Iterator[Statement]:
    items = [(item.start, item.children) for item in block.children if item.children]
    return _accepted(reading, items, lead_in, headings, parents, are_items=True)


def _accepted(
    reading: Reading,
    siblings: list[tuple[int, list[Block]]],
    lead_in: str,
    headings: tuple[str, ...],
    parents: tuple[str, ...],
    are_items: bool = False,
) -> Iterator[Statement]:
    """The entries among siblings, if they are parameters and not values, files or headers."""
    lexicon = reading.lexicon
    is_listing = lexicon.regex(r"@{parameters.default_listings}[:：]").fullmatch(lead_in)
    found = [_entry(reading, *sibling, _OPENING_DEFAULT if is_listing else _BOLD_DEFAULT) for sibling in siblings]
    # A run of identifiers shows that each first word is one, and needs less said about it.
    is_run = 2 * sum(terms.is_plainly_a_name(one.names[0]) for one in found if one and one.fields) > len(found) > 3
    is_run &= any(one.is_evident() for one in found if one) or all(one.is_set_apart for one in found if one)
    found = [one if one and (one.is_set_apart or is_run) else None for one in found]
    for (_, blocks), one in zip(siblings, found, strict=True):
        for at, block in enumerate(blocks if are_items and not one else ()):
            if block.kind == "list":
                yield from _list(reading, block, reading.lead_in(blocks, at), headings, parents)
    if not (entries := [one for one in found if one]):
        return
    evident = sum(entry.is_evident() for entry in entries)
    has_defaults = any("default" in entry.fields for entry in entries)
    is_announced = scopes.announces_entries(reading, lead_in, headings, parents, is_run)
    if not (is_announced or has_defaults or parents) and lexicon.occurs("parameters.results", lead_in):
        return
    # Only one of a parameter's values is marked "(default)".
    are_values = any(lexicon.opens("parameters.defaults.marks", entry.fields.get("effect", "")) for entry in entries)
    are_values |= not has_defaults and lexicon.occurs("parameters.value_lists", lead_in[-80:])
    is_typed = 2 * sum("type" in entry.fields for entry in entries) > len(found)
    are_parameters = 2 * len(entries) > len(found) and (
        is_announced
        or evident >= min(len(entries) / 3, 3)
        or (is_typed and bool(parents or any(entry.nested for entry in entries)))
    )
    for entry in entries:
        effect, within = markup.inline(entry.fields.get("effect", "")[-200:]), (*parents, entry.names[0])
        inner = [claim for block in entry.nested for claim in _list(reading, block, effect, headings, within)]
        if entry.is_code:
            is_accepted = are_parameters or (entry.is_evident() and entry.is_set_apart)
        else:
            is_accepted = are_parameters and entry.is_evident() and (is_announced or 2 * evident > len(entries) > 2)
        if (is_accepted and (entry.fields or is_run) and not are_values) or (inner and entry.is_code):
            is_whole = entry.is_whole and bool(inner or not entry.nested)
            yield from _claims(reading, entry._replace(is_whole=is_whole), scopes.scope(reading, headings, *parents))
        yield from inner


def _claims(reading: Reading, entry: _Entry, scope: str) -> Iterator[Statement]:
    for name in entry.names:
        yield reading.claim(Kind.PARAMETER, name, entry.span, entry.fields | {"scope": scope}, covers=entry.is_whole)


def _term_starts(reading: Reading, run: list[Block]) -> list[int]:
    """The paragraphs that open the entries of a definition list: a name, and then no sentence about it."""
    marked, words = [], []
    for at, block in enumerate(run):
        found, end, _ = terms.opening(reading.text, block)
        if found and not bodies.role_of(reading, found[0]) and _AFTER_TERM.match(reading.text, end, block.end):
            mark = reading.text[block.start]
            if (
                mark == "`"
                or block.kind == "tab"
                or terms.is_plainly_a_name(found[0])
                or (mark in "*_" and not found[0].istitle())
            ):
                marked.append(at)
            elif found[0].islower():
                words.append(at)
    return sorted(marked + words) if len(marked) > 2 else marked


def _entry(reading: Reading, start: int, blocks: list[Block], opening_default: str) -> _Entry | None:
    """The entry that these blocks make, if the first of them starts with a name."""
    lexicon, first = reading.lexicon, blocks[0]
    found, end, is_set_apart = terms.opening(reading.text, first)
    term = first.label if first.kind == "tab" else reading.text[first.start : end]
    if not found or {"true", "false", "null"} & {*found} or re.match(r"[`*]*['\"]", term):
        return None
    is_code = "`" in term or terms.is_plainly_a_name(found[0]) or found[0].islower()
    is_label = bodies.role_of(reading, found[0]) or any(
        lexicon.lists(f"parameters.{key}", found[0]) for key in ("other_contexts", "nouns")
    )
    if terms.is_file(found[0], lexicon) or (not is_code and (not is_set_apart or (is_label and found[0].istitle()))):
        return None
    nested = [block for block in blocks[-1:] if block.kind == "list" and not bodies.is_field_list(reading, block)]
    own = blocks[1 : len(blocks) - len(nested)]
    is_caption = own and own[0].kind == "code" and not (own[1:] and terms.is_plainly_a_name(found[0]))
    if own and end == first.end and (is_caption or (len(found) > 2 and "-" not in term)):
        return None  # or a mere list of names
    fields, is_whole = bodies.described(reading, [(end, first.end)], own, term)
    if first.kind == "tab":  # its label is put together from attributes, and cannot be quoted
        fields.pop(f"{COLUMN}Syntax", None)
    effect = fields.get("effect", "")
    if shown := lexicon.regex(opening_default).match(effect):
        fields.setdefault("default", bare(shown[0]).strip("_"))
    if nested and "default" not in fields and (choice := bodies.described(reading, [], nested)[0].get("default")):
        fields["default"], is_whole, own, nested = choice, False, blocks[1:], []
    if re.fullmatch(r"`-[^`]*`", effect):
        return None  # a shorthand for other flags
    is_sentence = fields.keys() == {"effect"} and re.match(r"(?:is|are|was|has)\s|是", effect)
    is_set_apart &= bool(fields or nested) and not is_sentence
    return _Entry(found, fields, (start, (own or [first])[-1].end), is_whole, is_code, nested, is_set_apart)


def _heading(reading: Reading) -> tuple[_Entry, str] | None:
    """The parameter that the section's heading names, and the group in "[group] name"."""
    lexicon, heading = reading.lexicon, reading.heading
    if not heading or not reading.body or not reading.aspects:
        return None
    keyed = _KEYED.fullmatch(heading.text)
    parts = lexicon.regex(_HEADING).fullmatch(markup.inline(keyed[1] if keyed else _BADGE.sub("", heading.text)))
    found = terms.names_in(parts["term"]) if parts else []
    if not parts or not found or terms.is_file(found[0], lexicon) or reading.is_subject(found[0]):
        return None
    fields, is_whole = bodies.described(reading, [], reading.body, parts["term"])
    labels = bodies.labels(reading)
    is_announced = scopes.announces_parameters(reading, "", reading.aspects[:-1])
    is_parameter = is_announced or bool((labels | fields.keys()) & {"default", "type"})
    if f"`{found[0]}" in heading.text or terms.is_plainly_a_name(found[0]):
        is_worded = lexicon.opens("parameters.openers", markup.inline(fields.get("effect", "")))
        is_parameter |= found[0].startswith("--") or is_worded or bool(parts["noun"])
    elif not found[0].islower():  # an ordinary heading, unless it has a parameter's fields
        is_parameter = "default" in labels and (is_announced or not names.is_generic(found[0], lexicon))
    entry = _Entry(found, fields, (heading.start, reading.body[-1].end), is_whole and not parts["remark"])
    return (entry, parts["group"] or "") if is_parameter and fields else None
