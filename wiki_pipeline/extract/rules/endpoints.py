"""API endpoints: in tables, headings, lists, prose and code."""

import re
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules.reading import Reading, Span, bare
from wiki_pipeline.markup import Block, Cell
from wiki_pipeline.records import Kind, Statement

_METHOD = "(?=[A-Z]{3})@{statements.endpoints.methods}"
_PATH = r"(?:https?://[^\s/`]+)?/[^\s`*|,，。；：（）()]*(?<![.:;])"
_REQUEST = rf"(?P<method>{_METHOD})[`*\]:]{{0,3}}[ \t]+[`*]{{0,3}}(?P<path>{_PATH})"
_NOT_PRESENTED = r"@{parameters.examples}|@{statements.endpoints.denials}[^,，]*\Z"
_SEPARATOR = re.compile(r"[`*]*\s*(?:[:：–—-]+\s*)?")


def find(reading: Reading) -> Iterator[Statement]:
    request = reading.lexicon.regex(_REQUEST)
    if reading.heading and (found := request.search(reading.title)):
        described = [block for block in reading.body[:3] if block.kind == "paragraph"]
        # "Added in 2.1." comes before the description in many references.
        effect = next((block for block in described if not re.search(r"\d\.\d", block.text)), None)
        span = reading.heading.start, (effect or reading.heading).end
        yield _claim(reading, found, span, reading.source(effect) if effect else "")
    yield from _labelled(reading)
    for run in reading.runs:
        for position, block in enumerate(run):
            if block.kind == "table":
                yield from _table(reading, block)
            elif block.kind == "paragraph":
                yield from _paragraph(reading, block, run[position + 1 : position + 2])
            elif block.kind == "code":
                yield from _code(reading, block)


def _claim(reading: Reading, found: re.Match[str], span: Span, effect: str = "") -> Statement:
    return reading.claim(Kind.ENDPOINT, found["path"], span, {"method": found["method"], "effect": effect})


def _labelled(reading: Reading) -> Iterator[Statement]:
    """A section with one line for the method and one for the path."""
    paths, methods = (
        list(reading.lexicon.regex(rf"(?m)^[-*+ ]*+@{{{labels}}}\**[:：][*` \t]*({value})").finditer(reading.text))
        for labels, value in (
            ("statements.endpoints.path_columns", _PATH),
            ("statements.endpoints.method_labels", _METHOD),
        )
    )
    if len(paths) == len(methods):
        for path, method in zip(paths, methods, strict=True):
            span = min(path.start(), method.start()), max(path.end(), method.end())
            yield reading.claim(Kind.ENDPOINT, path[1], span, {"method": method[1]})


def _paragraph(reading: Reading, block: Block, following: list[Block]) -> Iterator[Statement]:
    """An entry of a list of endpoints, or a sentence that presents one."""
    text, request = reading.text, reading.lexicon.regex(_REQUEST)
    if not request.search(text, block.start, block.end):
        return
    for start, end in reading.sentences(block):
        for found in request.finditer(text, start, end):
            if text[block.start : found.start()].strip("`*[ "):
                if not reading.lexicon.regex(_NOT_PRESENTED).search(text, start, found.start()):
                    yield _claim(reading, found, (start, end))
                continue
            separator = _SEPARATOR.match(text, found.end(), block.end)
            effect, last = text[separator.end() if separator else found.end() : block.end], block.end
            below = [other for other in following if other.kind in ("paragraph", "quote")]
            if not effect and below and not request.search(reading.source(below[0])):
                effect, last = reading.source(below[0]).lstrip(">: "), below[0].end
            yield _claim(reading, found, (block.start, last), effect)


def _code(reading: Reading, block: Block) -> Iterator[Statement]:
    """Lines of nothing but a method and a path. A captured request has a protocol after them."""
    line = reading.lexicon.regex(
        rf"(?m)^[ \t]*{_REQUEST}(?P<protocol> HTTP/[\d.]+)?(?:(?:[ \t]+(?:#|//)|[ \t]{{2}})[ \t]*(?P<note>.*))?$"
    )
    if block.language not in (None, "http", "text", "txt", "plaintext", "rest", "shell", "bash"):
        return
    is_example = any(reading.lexicon.occurs("parameters.examples", heading) for heading in reading.aspects)
    for found in () if is_example else line.finditer(reading.text, block.start, block.end):
        if not found["protocol"] or block.language == "http":
            yield _claim(reading, found, (found.start("method"), found.end()), found["note"] or "")


def _table(reading: Reading, table: Block) -> Iterator[Statement]:
    lexicon = reading.lexicon
    headers = [markup.inline(cell.text) for cell in table.header]
    column = next(
        (at for at, name in enumerate(headers) if lexicon.lists("statements.endpoints.path_columns", name)),
        None,
    )
    if column is None:
        return
    for row in table.rows:
        cell = reading.source(row[column])
        path = bare(cell)
        method = _method_cell(reading, row)
        qualifiers = {"method": bare(reading.source(method)) if method else ""}
        if joined := lexicon.regex(_REQUEST).fullmatch(cell.strip("`*")):
            path, qualifiers["method"] = joined["path"], joined["method"]
        is_listed = qualifiers["method"] or lexicon.lists("statements.endpoints.endpoint_columns", headers[column])
        if not is_listed or not re.fullmatch(r"(?:https?://[^\s/]+)?/[^\s`]*", path):
            continue
        for header, other in zip(headers, row, strict=True):
            if other is not row[column] and other is not method:
                is_effect = "effect" not in qualifiers and lexicon.lists("parameters.columns.effect", header)
                qualifiers["effect" if is_effect else COLUMN + header] = reading.source(other)
        yield reading.claim(Kind.ENDPOINT, path, reading.row_span(row), qualifiers, covers=True)


def _method_cell(reading: Reading, row: tuple[Cell, ...]) -> Cell | None:
    methods = reading.lexicon.regex(r"(?:@{statements.endpoints.methods}[\s,/|、]*)+")
    return next((cell for cell in row if len(cell.text) < 60 and methods.fullmatch(markup.inline(cell.text))), None)
