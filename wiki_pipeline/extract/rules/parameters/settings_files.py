"""Parameters in configuration files that a manual shows: YAML, TOML, INI, properties and env."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules.parameters import defaults, scopes
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span, bare
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_SETTING = re.compile(
    r"(?P<indent>[ \t]*+)(?P<off>(?:[#;]|//)(?!#)[ \t]*+)?(?:- |export |(?P<optional>\[) ?)?"
    r"\"?(?P<name>[A-Za-z_][\w.-]{0,100}+)\"?"
    r"(?:[ \t]*+=[ \t]*+|:(?:[ \t]++|$))"
    r"(?P<value>(?:\"[^\"]*+\"|'[^']*+'|(?![ \t]+(?:[#;]|//))[^\n])*?)"
    r"(?:[ \t]*(?<=\s)(?:#+|;|//)[ \t]*(?P<comment>.*))?",
    re.A,
)
_COMMENT = re.compile(r"[ \t]*+(?:#[# \t]*+|;++|//)[ \t]*+(.*)")
# A manifest or a terminal session, which holds no settings of the subject.
_NOT_SETTINGS = re.compile(r"^(?:apiVersion|services):|^variable \"|^[ \t]*(?:\$ |curl |docker )", re.M)
_GROUP = re.compile(r"[ \t#]*+\[\[?([\w.:\" -]+)\]\]?")
# Prometheus-style references: `[ timeout: <duration> | default = 10s ]`.
_TYPED = re.compile(r"(?:<(?P<type>[^<>|]+)>)?[^|]*(?:\|.*?\bdefault\s*=\s*(?P<default>.+))?")
_SCHEMA = re.compile(r"^[ \t]*+(?:- )?\[ ?[\w.-]++: ++<", re.M)


class _Setting(NamedTuple):
    name: str
    value: str
    comment: str
    span: Span
    parents: tuple[str, ...]
    is_commented_out: bool


def find(reading: Reading) -> Iterator[Statement]:
    for block, lead_in in reading.introduced("code"):
        is_file = not block.language or reading.lexicon.lists("parameters.file_languages", block.language)
        if (
            is_file
            and not _NOT_SETTINGS.search(block.text)
            and not reading.lexicon.occurs("parameters.superseded", lead_in)
        ):
            yield from _block(reading, block, f"{lead_in} {block.label}")


def _block(reading: Reading, block: Block, lead_in: str) -> Iterator[Statement]:
    """A file counts if it shows defaults, explains its keys, or is all that "Configuration" holds."""
    lexicon = reading.lexicon
    is_announced = scopes.announces_parameters(reading, lead_in, reading.aspects)
    # The file in the answer to a question shows one case, as an example does.
    under_examples = any(
        lexicon.occurs("parameters.examples", heading) or heading.endswith(("?", "？")) for heading in reading.aspects
    )
    is_example = under_examples or lexicon.occurs("parameters.examples", lead_in)
    is_schema = bool(_SCHEMA.search(block.text))
    if not (is_announced or is_schema) and (
        not block.language or (under_examples and "default" not in block.text.lower())
    ):
        return
    shows_defaults = (
        not is_example
        and lexicon.occurs("parameters.default_listings", f"{reading.title} {lead_in}")
        and not lexicon.occurs("parameters.changes", lead_in)
    )
    # A key that bears the subject's name only opens its part of the file.
    settings = [key for key in _settings(reading, block) if key.value or not reading.is_subject(key.name)]
    leaves = [setting for setting in settings if setting.value]
    explained = sum(bool(setting.comment) for setting in leaves)
    is_for_settings = bool(block.language) and not lexicon.lists("parameters.general_languages", block.language or "")
    is_reference = explained > 1 and 3 * explained >= len(leaves)
    is_reference &= (is_announced and not under_examples) or (is_for_settings and not reading.aspects)
    is_listing = is_for_settings and not is_example and lexicon.lists("parameters.contexts", reading.title)
    for setting in settings:
        described = _fields(reading, setting, shows_defaults, is_example)
        is_stated = bool(defaults.of(setting.comment, lexicon))
        if (
            is_stated
            or is_schema
            or ((shows_defaults or is_reference or is_listing) and (setting.value or setting.comment))
        ):
            parents = ".".join(_below_subject(reading, setting.parents))
            described["scope"] = scopes.scope(reading, reading.aspects, parents)
            yield reading.claim(Kind.PARAMETER, setting.name, setting.span, described, confidence=WORDED)


def _below_subject(reading: Reading, parents: tuple[str, ...]) -> tuple[str, ...]:
    own = [at for at, parent in enumerate(parents) if reading.is_subject(parent)]
    return parents[own[-1] + 1 :] if own else parents


def _settings(reading: Reading, block: Block) -> Iterator[_Setting]:
    """Each key, with the comment beside or above it."""
    text = reading.text
    group: tuple[str, ...] = ()
    parents: list[tuple[int, str]] = []
    above: Span | None = None
    text_column: int | None = None  # of a key whose value is the indented lines under it
    for line in re.compile(r"^.*$", re.M).finditer(text, block.start, block.end):
        end = line.start() + len(line[0].rstrip())
        if text_column is not None and len(line[0]) - len(line[0].lstrip(" #")) > text_column + 1:
            continue
        text_column = None
        found = _SETTING.fullmatch(text, line.start(), end) if len(line[0]) < 1000 else None
        if found and not (found["off"] and _is_prose(found, block)):
            column = found.start("name") - line.start() - (2 if found["off"] else 0)
            parents = [parent for parent in parents if parent[0] < column]
            comment = found["comment"] or (text[slice(*above)] if above else "")
            start = above[0] if above and not found["comment"] else found.start("name")
            path = (*group, *(name for _, name in parents))
            value = found["value"].strip().removesuffix(",")
            if found["optional"]:
                value = value.removesuffix("]").strip()
            if value.rstrip("+-") in ("|", ">"):
                text_column, value = found.start("name") - line.start(), "|"
            yield _Setting(
                found["name"],
                "" if value in ("{", "[", "|", ">") else value,
                comment,
                (start, end),
                path,
                bool(found["off"]),
            )
            if value in ("", "{"):
                parents.append((column, found["name"]))
            above = None
        elif header := _GROUP.fullmatch(text, line.start(), end):
            group, parents, above = tuple(header[1].split(".")), [], None
        elif comment := _COMMENT.fullmatch(text, line.start(), end):
            # A comment far to the right goes on from the line before.
            if re.search(r"\w", comment[1]) and comment.start(1) - line.start() < 20:
                above = (above[0] if above else comment.start(1), end)
        else:
            above = None


def _is_prose(found: re.Match[str], block: Block) -> bool:
    """Whether a commented line such as "# Default: 5" is a remark, and not a setting that is switched off."""
    has_colon = ":" in found.string[found.end("name") : found.start("value")]
    is_sentence = found["value"].count(" ") > 2 and found["value"][0] not in "\"'[{<"
    return is_sentence or (
        has_colon
        and (
            found["name"].istitle()
            or found["name"].isupper()
            or found["name"] in ("default", "ex", "example", "e.g.", "note")
            or block.language in ("toml", "ini")
        )
    )


def _fields(reading: Reading, setting: _Setting, shows_defaults: bool, is_example: bool) -> dict[str, str]:
    lexicon = reading.lexicon
    described = {"effect": setting.comment, "default": defaults.of(setting.comment, lexicon)}
    if described["default"] and lexicon.lists(
        "parameters.defaults.units", described["default"].removeprefix(setting.value)
    ):
        described["default"] = setting.value  # "2000" beside "default 2000 ms" is how the file writes it
    if (typed := _TYPED.fullmatch(setting.value)) and typed.lastgroup:
        described |= {"type": typed["type"] or "", "default": bare(typed["default"] or "") or described["default"]}
    elif not described["default"]:
        is_marked = lexicon.regex(r"(?:^|\()@{parameters.defaults.labels}(?:\)|\.?$)").search(setting.comment)
        # By convention a setting that is commented out shows its default, unless the value is made up.
        is_conventional = setting.is_commented_out and not is_example and not _is_made_up(reading, setting)
        described["default" if shows_defaults or is_marked or is_conventional else f"{COLUMN}Example"] = bare(
            setting.value
        )
    return {field: words for field, words in described.items() if words}


def _is_made_up(reading: Reading, setting: _Setting) -> bool:
    words = re.sub(r"[\W_]+", " ", setting.value)
    return (
        bool(re.search(r"[<$@,]|\w/|//(?!localhost|127\.)|^[\[{].*\w", setting.value))
        or reading.lexicon.occurs("parameters.defaults.placeholders", words)
        or reading.lexicon.occurs("parameters.examples", setting.comment)
    )
