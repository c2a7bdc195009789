"""Parameters that each have an entry: a list item, a term with its description, or a heading."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.parameters import bodies, fields, scopes
from wiki_pipeline.extract.rules.reading import Reading, Span, bare
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_ONE_TERM = r"(?:\*\*|__)[^*\n]{1,160}?(?:\*\*|__)|``[^`\n]{1,160}``|`[^`\n]{1,160}`|\[`[^`\n]{1,160}`\]\([^()]*\)"
_TERM = re.compile(
    rf"(?:{_ONE_TERM})(?:(?:,\s*|\s+or\s+|\s*/\s*|、)(?:{_ONE_TERM}))*(?:=\S+)?"
    rf"|(?:-\w,\s)?(?a:{fields.NAME})(?:=\S+)?(?=\s*[:：(（]|\s+[–—{{-]|\s\s|\n|\Z)"
    rf"|\[(?a:{fields.NAME})\](?=\s\{{)"  # JSDoc's mark of an optional one
)
_HEADING_NOTE = re.compile(r"(?:\[(?P<group>[\w:.-]+)\]\s+)?(?P<term>.{1,160}?)(?P<rest>(?:\s+[(（\[]|（|:\s).*)?")
# "New in 5.0" after the name in a heading.
_BADGE = re.compile(r"(?<=\S)\s*<(span|sup|small)\b.*?</\1>")
# "`NAME`: **default**: description".
_BOLD_DEFAULT = re.compile(r":\s\*\*([^*\n]{1,120})\*\*(?=:\s)")


class _Entry(NamedTuple):
    names: list[str]
    fields: dict[str, str]
    span: Span
    #: Whether the fields hold all that the entry says.
    is_whole: bool
    is_code: bool
    nested: list[Block] = []

    def is_evident(self) -> bool:
        """Whether it would be taken for a parameter wherever it stood."""
        return "default" in self.fields or self.names[0].startswith("--") or {"type", "required"} <= self.fields.keys()


def find(reading: Reading) -> Iterator[Statement]:
    own = _heading(reading)
    headings = reading.aspects[:-1] if own else reading.aspects
    if own:
        entry, group = own
        yield from _claims(reading, entry, scopes.scope(reading, headings, group))
    parent = tuple(own[0].names[:1]) if own else ()
    yield from _run(reading, reading.body, headings, parent)


def _run(
    reading: Reading,
    run: list[Block],
    headings: tuple[str, ...],
    parents: tuple[str, ...],
    is_item: bool = False,
) -> Iterator[Statement]:
    starts = [at for at, block in enumerate(run) if not is_item and _is_term(reading, block)]
    terms = [_entry(reading, run[at:stop], run[at].start) for at, stop in pairwise([*starts, len(run)])]
    yield from _accepted(reading, terms, "", headings, parents)
    for position, block in enumerate(run):
        if block.kind == "list":
            items = [_entry(reading, item.children, item.start) for item in block.children]
            yield from _accepted(reading, items, reading.lead_in(run, position), headings, parents)
            for item, entry in zip(block.children, items, strict=True):
                if not entry:
                    yield from _run(reading, item.children, headings, parents, is_item=True)
        elif block.kind in ("quote", "admonition"):
            yield from _run(reading, block.children, headings, parents)


def _accepted(
    reading: Reading,
    candidates: list[_Entry | None],
    lead_in: str,
    headings: tuple[str, ...],
    parents: tuple[str, ...],
    in_group: bool = False,
) -> Iterator[Statement]:
    """The entries of one list, if it is a list of parameters and not of values, files or headers."""
    lexicon = reading.lexicon
    entries = [entry for entry in candidates if entry and (entry.fields or entry.nested)]
    evident = [entry for entry in entries if entry.is_evident()]
    if not entries:
        return
    has_defaults = any("default" in entry.fields for entry in entries)
    lists_values = not has_defaults and lexicon.occurs("parameters.value_lists", lead_in[-80:])
    # Only one of a parameter's values is marked "(default)".
    marked = lexicon.regex(r"[(（]@{parameters.defaults.labels}[)）]")
    lists_values |= any(marked.match(entry.fields.get("effect", "")) for entry in entries)
    is_example = any(lexicon.occurs("parameters.examples", heading) for heading in headings)
    # The list under a described parameter may hold its values. A mere key holds further keys.
    if lead_in.endswith((":", "：")) or (parents and (lead_in or not in_group)):
        is_announced = lexicon.regex(r"@{parameters.contexts}[^,，]{0,40}$").search(
            lead_in
        ) and scopes.announces_parameters(reading, lead_in, ())
    else:
        is_announced = scopes.announces_parameters(reading, "", headings[-1:]) and not is_example
    if lexicon.regex(r"@{parameters.default_listings}[:：]").fullmatch(lead_in):
        is_announced, entries = True, [_with_opening_default(entry, lexicon) for entry in entries]
    if not (is_announced or has_defaults or parents) and lexicon.occurs("parameters.results", lead_in):
        return
    is_typed = 2 * sum("type" in entry.fields for entry in entries) > len(candidates)
    if (
        not lists_values
        and 2 * len(entries) > len(candidates)
        and (
            is_announced
            or 3 * len(evident) >= len(entries)
            or (is_typed and (parents or any(entry.nested for entry in entries)))
        )
    ):
        accepted = [entry for entry in entries if entry.is_code or (is_announced and entry.is_evident())]
    else:
        accepted = [entry for entry in evident if entry.is_code and not lists_values]
    scope = scopes.scope(reading, headings, *parents)
    starts = {entry.span[0] for entry in accepted}
    for entry in entries:
        inner = [
            claim
            for block in entry.nested
            for claim in _accepted(
                reading,
                [_entry(reading, item.children, item.start) for item in block.children],
                markup.inline(entry.fields.get("effect", "")[-200:]),
                headings,
                (*parents, entry.names[0]),
                in_group=True,
            )
        ]
        if (entry.span[0] in starts and entry.fields) or (inner and entry.is_code):
            is_whole = entry.is_whole and bool(inner or not entry.nested)
            yield from _claims(reading, entry._replace(is_whole=is_whole), scope)
        yield from inner


def _with_opening_default(entry: _Entry, lexicon: Lexicon) -> _Entry:
    """In a list of defaults, "`wait`: `60` seconds, or 0 for none" starts with one."""
    opening = lexicon.regex(r"`([^`]+)`(?!\s*(?:or\b|[|/]))").match(entry.fields.get("effect", ""))
    return entry._replace(fields={"default": bare(opening[0])} | entry.fields) if opening else entry


def _claims(reading: Reading, entry: _Entry, scope: str) -> Iterator[Statement]:
    for name in entry.names:
        yield reading.claim(Kind.PARAMETER, name, entry.span, entry.fields | {"scope": scope}, covers=entry.is_whole)


def _is_term(reading: Reading, block: Block) -> bool:
    """Whether a paragraph opens an entry of a definition list: a name, and then no sentence about it."""
    term = _TERM.match(reading.text, block.start, block.end) if block.kind == "paragraph" else None
    if not term or not (found := fields.names_in(term[0])) or bodies.role_of(reading, found[0]):
        return False
    is_marked = "`" in term[0] or fields.is_plainly_a_name(found[0]) or (term[0][0] in "*_" and found[0].islower())
    return is_marked and bool(
        re.match(r"[ \t]*(?:[_*]\w+[_*][ \t]*)?(?:\Z|\n|[:：(（{]|[–—-]+\s)", reading.text[term.end() : block.end])
    )


def _entry(reading: Reading, blocks: list[Block], start: int) -> _Entry | None:
    """The entry that these blocks make, if the first of them starts with a name."""
    first = blocks[0] if blocks and blocks[0].kind == "paragraph" else None
    term = _TERM.match(reading.text, first.start, first.end) if first else None
    if not first or not term or not (found := fields.names_in(term[0])):
        return None
    is_code = "`" in term[0] or fields.is_plainly_a_name(found[0]) or found[0].islower()
    is_label = bodies.role_of(reading, found[0]) or any(
        reading.lexicon.lists(f"parameters.{key}", found[0]) for key in ("other_contexts", "nouns")
    )
    is_value = (
        re.match(r"[`*]*'", term[0])
        or found[0] in ("true", "false", "null")
        or fields.is_file(found[0], reading.lexicon)
    )
    if is_value or (is_label and "`" not in term[0] and found[0][0].isupper()):
        return None
    nested = [block for block in blocks[-1:] if block.kind == "list" and not bodies.is_field_list(reading, block)]
    own = blocks[1 : len(blocks) - len(nested)]
    if own and term.end() == first.end and (own[0].kind == "code" or (len(found) > 2 and "-" not in term[0])):
        return None  # a caption, or a mere list of names
    shown = _bold_default(reading, term.end(), first.end)
    described, is_whole = bodies.described(reading, [((shown or term).end(), first.end)], own)
    if default := bare(shown[1]).strip("_") if shown else fields.assigned_in(term[0]):
        described.setdefault("default", default)
    if assigned := fields.ASSIGNMENT.fullmatch(bare(term[0])):
        described.setdefault("default", bare(assigned["value"]))
    elif len(found) == 1 and markup.inline(term[0]).rstrip(":") != found[0]:
        described[f"{COLUMN}Syntax"] = term[0]
    is_shorthand = re.fullmatch(r"`-[^`]*`", described.get("effect", ""))
    is_sentence = described.keys() == {"effect"} and re.match(r"(?:is|are|was|has)\s|是", described["effect"])
    if is_shorthand or is_sentence or not (described or nested):
        return None
    return _Entry(found, described, (start, (own or [first])[-1].end), is_whole, is_code, nested)


def _bold_default(reading: Reading, start: int, end: int) -> re.Match[str] | None:
    found = _BOLD_DEFAULT.match(reading.text, start, end)
    labels = ("parameters.needs", "parameters.types", "statements.deprecations.labels", "statements.warnings.notes")
    if not found or bodies.role_of(reading, found[1]) or any(reading.lexicon.lists(key, found[1]) for key in labels):
        return None
    return found


def _heading_words(heading: Block) -> str:
    """A heading without its number and badge, or only the key in "Log level (`log_level`)"."""
    keyed = re.fullmatch(r"[^`()][^`()\s]*+\s[^`()]++\((`[^`]+`)\)", heading.text)
    words = markup.inline(keyed[1] if keyed else _BADGE.sub("", heading.text))
    return re.sub(r"^\d+(?:\.\d+)*\.?\s+", "", words)


def _heading(reading: Reading) -> tuple[_Entry, str] | None:
    """The parameter that the section's heading names, and the group in "[group] name"."""
    lexicon, heading = reading.lexicon, reading.heading
    parts = _HEADING_NOTE.fullmatch(_heading_words(heading)) if heading else None
    if (
        not heading
        or not parts
        or not reading.body
        or not reading.aspects
        or not (found := fields.names_in(parts["term"]))
    ):
        return None
    described, is_whole = bodies.described(reading, [], reading.body)
    noted = fields.described(parts["rest"] or "", lexicon)
    described |= {field: words for field, words in noted.items() if field != "effect"}
    if assigned := fields.ASSIGNMENT.fullmatch(parts["term"]):
        described.setdefault("default", bare(assigned["value"]))
    is_code = "`" in heading.text or fields.is_plainly_a_name(found[0])
    roles = {bodies.role_of(reading, label["label"]) for label in bodies.LABELLED.finditer(reading.text)}
    has_fields = bool(roles & {"default", "type"} or described.keys() & {"default", "type"})
    if "default" in described:  # "Default: retries 3;" shows the whole directive
        whole = re.fullmatch(rf"{re.escape(found[0])} (.+?);?", described["default"])
        described["default"] = whole[1] if whole else described["default"]
    # Headings under a parameter's own more often name its values or types.
    above = reading.aspects[-2] if len(reading.aspects) > 1 else "Top"
    is_capitalised = above.istitle() or (above[:1].isupper() and scopes.announces_parameters(reading, above, ()))
    is_under_parameter = fields.is_parameter_name(above) and not is_capitalised and "." not in found[0]
    is_announced = not is_under_parameter and scopes.announces_parameters(reading, "", reading.aspects[:-1])
    is_worded = not is_under_parameter and lexicon.opens(
        "parameters.openers", markup.inline(described.get("effect", ""))
    )
    if fields.is_file(found[0], lexicon) or reading.is_subject(found[0]):
        is_parameter = False
    elif found[0].istitle() and not fields.is_plainly_a_name(found[0]):
        is_parameter = "default" in roles and not names.is_generic(found[0], lexicon)
    elif is_code:
        is_parameter = found[0].startswith("--") or is_announced or has_fields or is_worded
    else:
        is_parameter = bool(roles & {"default", "type"}) or ((is_announced or has_fields) and found[0].islower())
    if not is_parameter or not described:
        return None
    if len(found) == 1 and parts["term"] != found[0]:
        described[f"{COLUMN}Syntax"] = parts["term"]
    return _Entry(
        found, described, (heading.start, reading.body[-1].end), is_whole and "effect" not in noted, is_code
    ), parts["group"] or ""
