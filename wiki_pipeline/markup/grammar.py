"""markdown-it's block parser, taught what site generators add to Markdown.

Each rule here leaves a token that carries a finished `Block`. Besides the public kinds there are
"noise" (not content), "reference" (a link's definition), and "open" and "close", the markers of a box.
A tab and the noise that ends it have the same `target`.
"""

import html
import re
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from wiki_pipeline.markup import tables
from wiki_pipeline.markup.block import Block
from wiki_pipeline.markup.inlines import without_liquid
from wiki_pipeline.markup.tags import TAG, Tag, is_markup, read_tag

#: Lists, quotes and boxes, counted together. What lies deeper is read as paragraphs.
DEEPEST = 60
BOXES = frozenset(
    """admonition alert attention callout caution danger deprecated error hint important info note notice
    seealso success tip warning""".split()  # noqa: SIM905
)
_TABS = frozenset({"tab", "tabitem", "tab-item", "details", "expand", "accordion", "step", "collapse"})
#: Components that describe a parameter, and hold its name in an attribute.
FIELDS = frozenset({"paramfield", "responsefield"})
_UNSEEN = re.compile(
    r"(<!--)|(\{/\*)|(\{%-?\s*comment\b)|(\{\{[<%]\s*comment\b)"
    r"|<(head|script|style|svg|(?:del|s|strike)(?=>[ \t]*\n))(?=[\s>])",
    re.I,
)
_UNSEEN_ENDS = (r"-->", r"\*/\s*\}", r"endcomment\s*-?%\}", r"/comment\s*[>%]\}\}")
_SCRIPT_LINE = re.compile(
    r"""import\s+(?:[\w*\s,]{0,200}+(?:\{[^{}]*+\}\s*from\s*)?)["'][^"'\n]+["'];?[ \t]*$"""
    r"|export\s+(?:const|default|function)\s(?:[^\n]|\n(?!\n))*+"
    r"|(?:\{:[^{}\n]*\}|\[\[?_?(?:TOC|toc)_?\]?\]|--8<--.*|\([\w.-]+\)=)[ \t]*$",
    re.M,
)
_COLONS = re.compile(r":{3,}+[ \t]*+\{?\.?([\w-]*+)\}?[ \t]*+(.*)")
_INDENTED_BOX = re.compile(r"""(?:!!!|\?\?\?\+?)[ \t]*+([\w-]++)(.*)|===[!+]?[ \t]++"(.*)"$""")
_ENCLOSED = re.compile(r"<(h[1-6]|summary)\b[^<>]*+>(.{0,2000}?)</\1>", re.I | re.S)
_CODE_TAG = re.compile(r"<pre\b[^<>]*+>(?:\s*<code\b[^<>]*+>)?|\{(?:\{[<%]|%)\s*highlight\b[^\n}]*+\}\}?")
_CODE_TAG_END = r"(?:</code>\s*)?</pre>|\{(?:\{[<%]|%)\s*(?:/|end)highlight[^\n}]*+\}\}?"
_REFERENCE = re.compile(
    r"""\[([^\[\]^][^\[\]]*+)\]:[ \t]*+((?:\{%[^{}]*+\}|\{\{(?![<%])[^{}]*+\}|\S)++)(?:[ \t]++["'(].*["')])?$"""
)
# Docusaurus can name tabs in a list on their group: `values={[{label: 'Linux', value: 'nix'}]}`.
_LISTED_TAB = re.compile(r"\{[^{}]*+\}")
_TAB_FIELD = re.compile(r"""\b(label|value)["']?\s*:\s*(["'])(.*?)\2""")
# What a Mac gives while Option is still held from typing the "#", and what a Chinese keyboard gives.
_ODD_SPACE_IN_HEADING = re.compile("^(#{1,6})[\xa0\u3000]", re.M)
_UNDERLINE = re.compile(r"=+|-+")
_MAY_INTERRUPT = frozenset("`~>-*+_#<{:!?=|0123456789")


def tokens(text: str, first_line: int) -> tuple[list[Token], list[int]]:
    """The block tokens from a line on, and the offset of every line."""
    # The library finds lines one character at a time, which takes longer than parsing them.
    state = StateBlock("", _PARSER, {"tags": 0, "unclosed": set(), "tab_labels": {}}, [])
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    indents = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines]
    state.src = _ODD_SPACE_IN_HEADING.sub(r"\1 ", text) + "\n"
    state.bMarks = starts.copy()
    state.eMarks = [start - 1 for start in starts[1:]] + starts[-1:]
    state.tShift = [*map(len, indents), 0]
    state.sCount = [len(indent.expandtabs(4)) for indent in indents] + [0]
    state.bsCount = [0] * len(starts)
    state.lineMax = len(lines)
    _PARSER.block.tokenize(state, first_line, state.lineMax)
    return state.tokens, starts


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _line(state: StateBlock, line: int) -> str:
    return state.src[_start(state, line) : state.eMarks[line]].rstrip()


def _emit(state: StateBlock, block: Block) -> None:
    state.push("block", "", 0).meta["block"] = block


def _find(state: StateBlock, pattern: str, start: int, end_line: int) -> re.Match[str] | None:
    """Remembers a miss, so that many openers with no closer are not each followed to the end."""
    key = (pattern, end_line)
    if key in state.env["unclosed"]:
        return None
    found = re.compile(pattern, re.I).search(state.src, start, state.eMarks[end_line - 1])
    if not found:
        state.env["unclosed"].add(key)
    return found


def _generated(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Comments, imports, tags and the markers of boxes."""
    if state.src[_start(state, line)] not in "<{:ie[-(":
        return False
    found: list[Block] = []
    start, last = _start(state, line), line
    while start < state.eMarks[last] and (block := _construct(state, start, last, end_line)):
        found.append(block)
        while state.eMarks[last] < block.end:
            last += 1
        start = block.end
        while start < state.eMarks[last] and state.src[start].isspace():
            start += 1
    # A tag that only starts a sentence belongs to that sentence.
    has_rest = start < state.eMarks[last]
    if not found or (has_rest and all(block.kind == "noise" and block.level for block in found)):
        return False
    if not silent:
        for block in found:
            state.env["tags"] = max(0, state.env["tags"] + (block.number or 0))
            _emit(state, block)
        state.line = last + 1
        if has_rest:
            state.tShift[last] = start - state.bMarks[last]
            _paragraph(state, last, end_line, False)
    return True


def _construct(state: StateBlock, start: int, line: int, end_line: int) -> Block | None:
    text, limit = state.src, state.eMarks[end_line - 1]
    if text[start] not in "<{":
        if colons := _COLONS.match(text, start, state.eMarks[line]):
            return _colon_marker(colons)
    elif unseen := _UNSEEN.match(text, start, limit):
        closer = f"</{unseen[5]}>" if unseen[5] else _UNSEEN_ENDS[(unseen.lastindex or 1) - 1]
        if close := _find(state, closer, unseen.end(), end_line):
            return Block("noise", start, close.end())
    elif enclosed := _ENCLOSED.match(text, start, limit):
        if enclosed[1].lower() == "summary":
            return Block("tab", start, enclosed.end(), label=enclosed[2].strip(), target="details")
        return Block("heading", start, enclosed.end(), text=enclosed[2].strip(), level=int(enclosed[1][1]))
    elif code := _CODE_TAG.match(text, start, limit):
        if close := _find(state, _CODE_TAG_END, code.end(), end_line):
            body = text[code.end() : close.start()].strip("\n")
            body = html.unescape(TAG.sub("", body)) if text[start] == "<" else body
            named = re.search(r"""(?:language-|lang=["']|highlight\s+"?)([\w+#-]+)""", code[0])
            return Block("code", start, close.end(), text=body, language=named[1] if named else None)
    elif text[start : start + 6].lower() == "<table" and _find(state, "</table>", start, end_line):
        if table := tables.html_table(text, start, limit):
            return table
        state.env["unclosed"].add(("</table>", end_line))
    if tag := TAG.match(text, start, min(limit, start + 8000)):
        return _tag_marker(tag, state.env["tab_labels"])
    script = _SCRIPT_LINE.match(text, start, limit)
    return Block("noise", start, start + len(script[0].rstrip())) if script else None


def _colon_marker(colons: re.Match[str]) -> Block:
    name, title = colons[1].lower(), colons[2].strip()
    span = colons.start(), colons.start() + len(colons[0].rstrip())
    title = title[1:-1] if title[:1] == "[" and title[-1:] == "]" else "" if title[:1] == "{" else title
    if not name:
        return Block("close", *span, target=":::")
    return Block("open", *span, label=name.removeprefix("callout-"), text=title, target=":::")


def _tag_marker(match: re.Match[str], tab_labels: dict[str, str]) -> Block | None:
    """`number` is the change in the count of open tags, and `level` marks a tag that may be inline."""
    tag, span = read_tag(match[0]), match.span()
    is_html = match[0][0] == "<"
    is_placeholder = is_html and not match[0].lstrip("</")[0].isupper() and not is_markup(match[0], "")
    if is_placeholder and not tag.closing and "=" not in match[0]:
        return None
    if tag.name in ("img", "figure", "image") and tag.first("src"):
        return Block("image", *span, text=tag.first("alt", "caption", "title"), target=tag.first("src"))
    change = 0 if tag.empty or not is_html or tag.name in ("br", "hr") else -1 if tag.closing else 1
    if tag.name in BOXES and not tag.empty:
        if tag.closing:
            return Block("close", *span, target=tag.name, number=change)
        return Block("open", *span, label=_box_type(tag), text=tag.first("title"), target=tag.name, number=change)
    if tag.name in _TABS and (label := tag.first("label", "title", "name", "header", "value", "")):
        if is_html and label == tag.first(""):  # an attribute such as `open`
            return Block("noise", *span, number=change)
        if label == tag.first("value"):
            label = tab_labels.get(label, label)
        return Block("tab", *span, label=label, number=change, target=tag.name)
    if tag.name in FIELDS and (name := tag.first("path", "name", "body", "query", "header")):
        default = tag.first("default")
        notes = ", ".join(filter(None, [tag.first("type"), default and f"default: `{default}`"]))
        return Block("tab", *span, label=f"{name} ({notes})" if notes else name, number=change, target=tag.name)
    if tag.name == "tabs":
        tab_labels |= _listed_labels(match[0])
    return Block("noise", *span, number=change, level=1, target=tag.name if tag.closing else "")


def _listed_labels(group: str) -> dict[str, str]:
    entries = ({name: text for name, _, text in _TAB_FIELD.findall(entry)} for entry in _LISTED_TAB.findall(group))
    return {entry["value"]: entry["label"] for entry in entries if len(entry) == 2}


def _box_type(tag: Tag) -> str:
    named = tag.first("type", "style", "color", "").lower()
    return named if named in BOXES else tag.name if tag.name not in ("admonition", "callout") else "note"


def _indented_box(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """MkDocs: `!!! warning "Title"` or `=== "Tab"` above an indented body."""
    marker = state.src[_start(state, line)] in "!?=" and _INDENTED_BOX.match(_line(state, line))
    if not marker or silent:
        return bool(marker)
    start = _start(state, line)
    end = start + len(marker[0])
    if marker[1]:
        title = re.sub(r"^inline(?: end)?", "", marker[2].strip()).strip(' "')
        _emit(state, Block("open", start, end, label=marker[1].lower(), text=title, target="indent"))
    else:
        _emit(state, Block("tab", start, end, label=marker[3], target="indent"))
    outer, state.line = state.blkIndent, line + 1
    body = state.skipEmptyLines(line + 1)
    if body < end_line and state.sCount[body] > state.sCount[line]:
        state.blkIndent = min(state.sCount[body], state.sCount[line] + 4)
        state.level += 1
        state.md.block.tokenize(state, body, end_line)
        state.level -= 1
        state.blkIndent = outer
    if marker[1]:
        _emit(state, Block("close", end, end, target="indent"))
    else:
        end = state.eMarks[state.line - 1]
        _emit(state, Block("noise", end, end, target="indent"))
    return True


def _table(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Unlike the library's rule, this accepts a delimiter row of the wrong width and keeps surplus cells."""
    if line + 1 >= end_line or state.src[_start(state, line + 1)] not in "|:-":
        return False
    header, delimiter = _line(state, line), _line(state, line + 1)
    if "|" not in header or "|" not in delimiter or delimiter[:2] == "- " or not tables.DELIMITER_ROW.match(delimiter):
        return False
    if state.sCount[line + 1] < state.blkIndent:
        return False
    if not silent:
        spans = [(_start(state, line), _start(state, line) + len(header))]
        end = _start(state, line + 1) + len(delimiter)
        line += 2
        while line < end_line and state.sCount[line] >= state.blkIndent and "|" in (row := _line(state, line)):
            if row.startswith(("# ", "## ", "### ", "```", "<!--")):
                break
            end = _start(state, line) + len(row)
            spans.append((_start(state, line), end))
            line += 1
        _emit(state, tables.pipe_table(state.src, spans, end))
        state.line = line
    return True


def _indented_code(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Indentation makes code, except inside tags and before a fence, where it is only layout."""
    depth = state.blkIndent + 4
    if not _line(state, line):  # only white space of a kind that Markdown does not know
        state.line = line + 1
        return True
    if state.sCount[line] < depth or state.env["tags"] or _line(state, line).startswith(("```", "~~~", ":::")):
        return False
    last = line
    for following in range(line + 1, end_line):
        if not state.isEmpty(following):
            if state.sCount[following] < depth or _line(state, following).startswith("```"):
                break
            last = following
    code = state.getLines(line, last + 1, depth, False)
    _emit(state, Block("code", _start(state, line), _start(state, last) + len(_line(state, last)), text=code))
    state.line = last + 1
    return True


def _paragraph(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A paragraph, a heading that is underlined, or the definition of a link."""
    start, lines = _start(state, line), [_line(state, line)]
    end, level = start + len(lines[0]), 0
    state.line = line + 1
    if reference := _REFERENCE.match(lines[0]):
        target = without_liquid(reference[2].strip("<>"))
        _emit(state, Block("reference", start, end, label=reference[1], target=target))
        return True
    interrupters = state.md.block.ruler.getRules("paragraph")
    outer, state.parentType = state.parentType, "paragraph"
    while not level and state.line < state.lineMax and (text := _line(state, state.line)):
        indent = state.sCount[state.line] - state.blkIndent
        if 0 <= indent < 4 and _UNDERLINE.fullmatch(text):
            level = 1 if text[0] == "=" else 2
        else:
            may_interrupt = (indent < 4 or state.env["tags"] or text[0] == "`") and state.sCount[state.line] >= 0
            looks_like_block = text[0] in _MAY_INTERRUPT or "|" in text
            if (
                may_interrupt
                and looks_like_block
                and any(rule(state, state.line, state.lineMax, True) for rule in interrupters)
            ):
                break
            lines.append(text)
        end = _start(state, state.line) + len(text)
        state.line += 1
    state.parentType = outer
    _emit(state, Block("heading" if level else "paragraph", start, end, text="\n".join(lines), level=level))
    return True


def _too_deep(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    return state.level >= DEEPEST and _paragraph(state, line, end_line, silent)


def _parser() -> MarkdownIt:
    # With the library's "code" rule off, its other rules accept any indentation.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * DEEPEST})
    parser.disable(["code", "html_block", "lheading", "reference"])
    rules = parser.block.ruler
    rules.at("paragraph", _paragraph)
    rules.before("fence", "too_deep", _too_deep)
    rules.before("fence", "indented_code", _indented_code)
    rules.before("fence", "generated", _generated, {"alt": ["paragraph", "blockquote"]})
    rules.before("paragraph", "indented_box", _indented_box, {"alt": ["paragraph", "blockquote"]})
    rules.before("paragraph", "pipe_table", _table, {"alt": ["paragraph"]})
    return parser


_PARSER = _parser()
