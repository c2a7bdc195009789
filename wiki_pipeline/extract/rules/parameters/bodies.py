"""The body of a parameter's entry: its description, and lines such as "Default: 5"."""

import re
from itertools import pairwise

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules.parameters import defaults, fields, terms
from wiki_pipeline.extract.rules.reading import Reading, Span, bare
from wiki_pipeline.extract.words import sentences
from wiki_pipeline.markup import Block, Cell

_LABEL = r"[*_]{0,2}(?P<label>[^\W\d][\w ]{1,24}?)[*_]{0,2}[ \t]*[:：]+[*_]{0,2}"
_LINE_START = r"(?m:^)[ \t>]*(?:[-*+] +)?"
LABELLED = re.compile(_LINE_START + _LABEL)
# "Type: string, Default: info" has several fields on one line.
_IN_A_ROW = re.compile(rf"(?:{_LINE_START}| ?[,;·|，；] ?|(?<=`) |<br ?/?>){_LABEL}")
_ROLES = ("type", "default", "required", "range")
# A value with a remark after it, and not the first of several or one that holds only sometimes.
_LEADING_LITERAL = rf"({defaults.LITERAL})(?=[(（。]|\s*(?:\Z|[(（]|[.;–—-]\s|\.\Z|\n)|,?\s(?:which|meaning|by|i\.e)\b)"
_ANNOUNCED = r"(?:\A|[.。] ?|\n)[*_]*(?:The |It |This \w+ )?@{parameters.columns.default}(?: is| are)?[*_:：]*\Z"
# A description under a value starts a line of its own. A sentence that was only wrapped goes on.
_NEXT_LINE = re.compile(r"(?<=\S)(?:  +|\\)\n|\n(?=[A-Z][a-z]* )")
#: Room for the quotes, markup and full stop that a field sheds without losing words.
_SHED = 6


def role_of(reading: Reading, label: str) -> str | None:
    roles = (*_ROLES, "effect")
    return next((role for role in roles if reading.lexicon.lists(f"parameters.columns.{role}", label)), None)


def is_field_list(reading: Reading, block: Block) -> bool:
    found = [LABELLED.match(item.children[0].text) for item in block.children if item.children]
    return any(label and role_of(reading, label["label"]) in _ROLES for label in found)


def labels(reading: Reading) -> set[str | None]:
    """The fields that the section labels, in lines or in tables."""
    own = [block for block in reading.body if block.kind != "list" or is_field_list(reading, block)]
    text = "\n".join(reading.source(block) for block in own if block.kind != "code")
    return {role_of(reading, label["label"]) for label in LABELLED.finditer(text)} | {*_set_apart(reading, own)}


def described(
    reading: Reading, opening: list[Span], blocks: list[Block], term: str = ""
) -> tuple[dict[str, str], bool]:
    """The fields that an entry's term and text give, and whether they leave nothing out."""
    # Readers turn the indented body of a definition into a quote.
    blocks = [inner for block in blocks for inner in (block.children if block.kind == "quote" else [block])]
    spans, is_whole = list(opening), True
    for block in blocks:
        if block.kind == "paragraph":
            spans.append((block.start, block.end))
        elif block.kind == "list" and is_field_list(reading, block):
            spans += [(item.children[0].start, item.end) for item in block.children if item.children]
        else:
            is_whole = False
    labelled = _set_apart(reading, blocks)
    prose: list[str] = []
    for start, end in spans:
        before, lines = _split(reading, reading.text[start:end], bool(labelled))
        prose += [before] if before.strip(" \n:：") else []
        for label, value in lines:
            one = _field(reading, label, value)
            is_whole &= not one.keys() & labelled.keys() and len(value) < len("".join(one.values())) + _SHED
            labelled = one | labelled
    found = fields.described(prose[0], reading.lexicon) if prose else {}
    # Brackets after the name say it best. Else a later paragraph may say it more surely than the first.
    if "default" not in labelled and found.get("default", "") == defaults.of(found.get("effect", ""), reading.lexicon):
        remarks, choice = _listed(reading, blocks)
        found["default"] = defaults.of("\n\n".join(prose + remarks), reading.lexicon) or found.get("default") or choice
    if len(prose) > 1 and "effect" not in found:
        found["effect"] = prose.pop(1).lstrip(": ").strip()
    is_whole &= len(prose) + ("effect" in labelled) <= 1
    found |= labelled
    for name in terms.names_in(term)[:1]:
        noted = fields.described(bare(term).partition(name)[2].lstrip("*_`"), reading.lexicon)
        found |= {field: words for field, words in noted.items() if field != "effect"}
        default = found.get("default") or defaults.in_syntax(term)
        whole = re.fullmatch(rf"{re.escape(name)}(?:\s*[=:]\s*|\s+)(.+?);?", default)  # "Default: retries 3;"
        found["default"] = bare(whole[1]) if whole else default
        is_more = markup.inline(term).rstrip(":") != name and len(terms.names_in(term)) == 1
        found[f"{COLUMN}Syntax"] = term * is_more
    return {field: words for field, words in found.items() if words}, is_whole


def _listed(reading: Reading, blocks: list[Block]) -> tuple[list[str], str]:
    """Of the body's items, those that are remarks, and the one value that is marked as the default."""
    lexicon, remarks, marked = reading.lexicon, [], []
    for item in (item for block in blocks if block.kind == "list" for item in block.children):
        for words in map(reading.source, item.children[:1]):
            head = lexicon.regex(defaults.LITERAL).match(words) or terms.TERM.match(words)
            if not head or head.lastgroup == "word":
                remarks.append(words)
            elif lexicon.occurs("parameters.defaults.marks", words):
                marked.append(bare(head[0]))
    return remarks, marked[0] if len(marked) == 1 else ""


def _split(reading: Reading, text: str, follows_fields: bool) -> tuple[str, list[tuple[str, str]]]:
    """The prose that a paragraph starts with, and the label and value of each field after it."""
    text = bare(text) if LABELLED.match(bare(text)) else text  # "*Default: 3*"
    first = LABELLED.match(text)
    marks = _IN_A_ROW if first and role_of(reading, first["label"]) in _ROLES else LABELLED
    is_short = follows_fields and len(text) < 60  # "Introduced: 3.0" among the known fields
    labels = [
        label for label in marks.finditer(text) if role_of(reading, label["label"]) or (is_short and not label.start())
    ]
    edges = [*(label.start() for label in labels), len(text)]
    lines = [(label["label"], text[label.end() : end].strip()) for label, end in zip(labels, edges[1:], strict=True)]
    return text[: edges[0]], lines


def _set_apart(reading: Reading, blocks: list[Block]) -> dict[str, str]:
    """A default in a code block, and the fields of a table with a row or a column for each."""
    found: dict[str, str] = {}
    for label, code in pairwise(blocks):
        value = code.text.strip() if code.kind == "code" else bare(code.text)
        is_value = code.kind == "code" or (code.kind == "paragraph" and value != code.text)
        if is_value and value in reading.source(code) and reading.lexicon.regex(_ANNOUNCED).search(label.text[-60:]):
            found["default"] = value
    for code in blocks[:1]:
        for line in code.text.split("\n") if code.kind == "code" and not code.language else ():
            if (field := LABELLED.match(line)) and role_of(reading, field["label"]) == "default":
                found |= _field(reading, field["label"], line[field.end() :].strip())
    for table in blocks:
        found |= tabled(reading, table)
    return found


def tabled(reading: Reading, table: Block) -> dict[str, str]:
    """The fields of a table that is about one parameter."""
    pairs: list[tuple[Cell, ...]] = [table.header, *table.rows] if len(table.header) == 2 else []
    if len(table.rows) == 1 and role_of(reading, table.header[0].text):
        pairs += zip(table.header, table.rows[0], strict=True)
    found: dict[str, str] = {}
    for label, value in pairs:
        if role_of(reading, label.text) in _ROLES and not role_of(reading, value.text):
            found |= _field(reading, label.text, reading.source(value))
    return found


def _field(reading: Reading, label: str, value: str) -> dict[str, str]:
    role = role_of(reading, label)
    if role == "required" and (required := fields.required_in(value, reading.lexicon)):
        return {"required": required}
    if role is None or role == "required":
        return {COLUMN + label: value}
    if not value or reading.lexicon.lists("parameters.blanks", value):
        return {}
    if role == "default" and (literal := reading.lexicon.regex(_LEADING_LITERAL).match(value)):
        return {role: bare(literal[1])}
    if role in ("default", "type"):
        value = _NEXT_LINE.split(value)[0]
        first = value[slice(*sentences(value)[0])]
        first = first if first.endswith("..") else first.rstrip(".。")
        # A link cannot stand inside code, so the quotes around one are set as code of their own.
        return {role: bare(first.removesuffix(" by default").removeprefix("`'`").removesuffix("`'`"))}
    return {role: value}
