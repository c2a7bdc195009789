"""Three readings of a Markdown text: as standard Markdown, as words, and as the links in it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from wiki_pipeline.markup import writing
from wiki_pipeline.markup.block import Block, walk
from wiki_pipeline.markup.inlines import Link, inline, inline_links, without_tags
from wiki_pipeline.markup.tree import parse

_WITH_INLINES = ("paragraph", "heading", "table", "image")
_GENERIC_BOXES = ("admonition", "details", "tab", "tab-item", "tabs", "tab-set", "code-group")


def clean(markdown: str, demote: int = 0) -> str:
    """The content as standard Markdown: boxes become quotes, and tab labels bold lines.

    Headings go down by `demote` levels.
    """
    parsed = parse(markdown)
    lowered = [
        replace(block, level=min(block.level + demote, 6)) if block.kind == "heading" else block
        for block in parsed.blocks
    ]
    written = _written(lowered, markdown)
    definitions = [f"[{label}]: {target}" for label, target in parsed.references.items() if target != "#"]
    return "\n\n".join(filter(None, [written, "\n".join(definitions)]))


def plain(markdown: str) -> str:
    """The words and code, a block to a line. A table's cells are divided by " | "."""
    return "\n".join(line for block in walk(parse(markdown).blocks) for line in _lines(block) if line)


def links(text: str) -> list[Link]:
    """Links and images outside code and comments, in order."""
    parsed = parse(text)
    found: list[Link] = []
    for block in walk(parsed.blocks):
        if block.kind in _WITH_INLINES:
            inside = list(inline_links(text, block.start, block.end, parsed.references))
            if block.kind == "image" and not inside:
                inside = [Link(block.text, block.target, block.start, block.end, image=True)]
            found += inside
    return found


def _lines(block: Block) -> Iterator[str]:
    if block.kind == "table":
        for row in (block.header, *block.rows):
            yield " | ".join(inline(cell.text) for cell in row).strip(" |")
    elif block.kind == "code":
        yield block.label
        yield block.text
    elif block.kind == "tab":
        yield block.label
    elif block.kind == "admonition":
        yield caption(block)
    elif block.kind != "front_matter":
        yield inline(block.text)


def caption(box: Block) -> str:
    """A box's type and title in words, such as "Warning: Data loss"."""
    label, title = "" if box.label in _GENERIC_BOXES else box.label.capitalize(), inline(box.text)
    return f"{label}: {title}" if label and title and title.casefold() != box.label else title or label


def _written(blocks: list[Block], source: str) -> str:
    return "\n\n".join(filter(None, (_write(block, source) for block in blocks)))


def _write(block: Block, source: str) -> str:
    match block.kind:
        case "paragraph":
            return without_tags(block.text).strip()
        case "heading":
            return f"{'#' * block.level} {' '.join(without_tags(block.text).split())}"
        case "code":
            title = f"`{block.label}`\n\n" if block.label else ""
            return title + writing.fence(block.text, block.language)
        case "table":
            header, *rows = ([without_tags(cell.text) for cell in row] for row in (block.header, *block.rows))
            return writing.table(header, rows)
        case "image":
            is_markdown = source[block.start] in "!["
            target = f"<{block.target}>" if " " in block.target else block.target
            return without_tags(source[block.start : block.end]) if is_markdown else f"![{block.text}]({target})"
        case "tab":
            return f"**{block.label}**" if block.label else ""
        case "list":
            items = [_write(item, source) for item in block.children]
            return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)
        case "item":
            return _item(block, source)
        case "quote" | "admonition":
            title = f"**{caption(block)}**\n\n" if caption(block) else ""
            body = (title + _written(block.children, source)).strip()
            return "\n".join(f"> {line}".rstrip() for line in body.split("\n")) if body else ""
    return ""


def _item(item: Block, source: str) -> str:
    marker = item.marker
    is_tight = [child.kind for child in item.children] == ["paragraph", "list"]
    parts = filter(None, (_write(child, source) for child in item.children))
    body = ("\n" if is_tight and item.children[1].children[0].number in (None, 1) else "\n\n").join(parts)
    return (marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), body)).rstrip()
