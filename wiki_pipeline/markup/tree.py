"""From the parser's tokens to a tree of blocks."""

import re
from functools import lru_cache
from typing import NamedTuple

from markdown_it.token import Token
from msgspec.structs import replace

from wiki_pipeline.markup.block import Block
from wiki_pipeline.markup.grammar import BOXES, DEEPEST, tokens
from wiki_pipeline.markup.inlines import inline, inline_links, reference_key

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n((?:.*+\n)*?)(?:\1|\.\.\.)[ \t]*+(?=\n|\Z)")
_FIELD = re.compile(r"""^[ \t{]*+["']?[\w.-]++["']?[ \t]*+[:=：]""", re.M)
_ANCHOR = re.compile(r"\{(?::? ?|/\* ?)#([^\s{}]++)[^{}]*+\}$")
_ALERT = re.compile(r"\[!([A-Za-z]+)\][+-]?[ \t]*(.*)\n?")
_CODE_TITLE = re.compile(r"""(?:title|filename)=["']([^"']*)""")
_CONTAINERS = {"bullet_list": "list", "ordered_list": "list", "list_item": "item", "blockquote": "quote"}
_LONGEST_CACHED = 100_000


class Parsed(NamedTuple):
    blocks: list[Block]
    references: dict[str, str]


def blocks(text: str) -> list[Block]:
    """The top-level blocks of a text whose lines end in `\\n`. They are shared: do not change them."""
    return list(parse(text).blocks)


def parse(text: str) -> Parsed:
    # Several stages read the same section one after another.
    return _cached(text) if len(text) <= _LONGEST_CACHED else _parse(text)


def _parse(text: str) -> Parsed:
    opening = _front_matter(text)
    found, starts = tokens(text, text.count("\n", 0, opening[0].end) + 1 if opening else 0)
    tree = _Tree(text, starts)
    for position, token in enumerate(found):
        tree.take(token, found[position + 1] if token.type == "heading_open" else token)
    tree.close_boxes()
    return Parsed(opening + tree.open[0].children, tree.references)


_cached = lru_cache(maxsize=64)(_parse)


def _front_matter(text: str) -> list[Block]:
    match = _FRONT_MATTER.match(text)
    if not match or (match[2].strip() and not _FIELD.search(match[2])):
        return []
    language = "yaml" if match[1] == "---" else "toml"
    return [Block("front_matter", match.start(1), match.end(), text=match[2], language=language)]


class _Tree:
    def __init__(self, text: str, starts: list[int]) -> None:
        self.text, self.starts = text, starts
        self.open = [Block("root", 0, 0)]
        self.references: dict[str, str] = {}
        self.tabs: list[Block] = []  # those that have not ended
        self.cursor = 0  # the end of the last list or quote marker

    def take(self, token: Token, following: Token) -> None:
        name, _, edge = token.type.rpartition("_")
        if token.type == "block":
            self._take_block(token.meta["block"])
        elif token.type == "fence":
            self._add(self._fence(token))
        elif token.type == "heading_open":
            span = self._span(token, "#")
            self._take_block(Block("heading", *span, text=following.content, level=int(token.tag[1])))
        elif name in _CONTAINERS and edge == "open":
            self._open(token, _CONTAINERS[name])
        elif name in _CONTAINERS:
            self.close_boxes()
            self._add(self._as_alert(self.open.pop()))

    def close_boxes(self) -> None:
        """A box that is never closed ends at the first heading in it."""
        while self.open[-1].kind == "admonition":
            box = self.open.pop()
            cut = next((at for at, child in enumerate(box.children) if child.kind == "heading"), None)
            after = [] if cut is None else box.children[cut:]
            box.children, box.target = box.children[:cut], ""
            self._add(box)
            self.open[-1].children += after

    def _take_block(self, block: Block) -> None:
        if block.kind == "reference":
            self.references.setdefault(reference_key(block.label), block.target)
        elif block.kind in ("open", "close"):
            self._take_marker(block)
        elif block.kind == "noise":
            if self.tabs and self.tabs[-1].target == block.target:
                self.tabs.pop().reach = block.end
        else:
            block.number = None
            if block.kind == "heading" and (anchor := _ANCHOR.search(block.text)):
                block.text, block.target = block.text[: anchor.start()].rstrip(" \\"), anchor[1]
            elif block.kind == "tab":
                block.label = inline(block.label)
                self.tabs.append(block)
            elif block.kind == "paragraph" and block.text.startswith(("![", "[![")):
                self._as_image(block)
            self._add(block)

    def _take_marker(self, marker: Block) -> None:
        inner = self.open[-1]
        if marker.kind == "open" and len(self.open) < DEEPEST:
            self.open.append(replace(marker, kind="admonition", number=None, children=[]))
        elif marker.kind == "close" and inner.kind == "admonition" and inner.target == marker.target:
            inner.end, inner.target = marker.end, ""
            self._add(self.open.pop())

    def _add(self, block: Block) -> None:
        if block.children:
            block.end = max(block.end, block.children[-1].end)
        self.open[-1].children.append(block)

    def _open(self, token: Token, kind: str) -> None:
        marker = token.info + token.markup
        ordered = token.markup in ".)"
        start, _ = self._span(token, marker)
        if kind == "list":
            self.open.append(Block(kind, start, start, ordered=ordered))
            return
        if kind == "item" and not self.open[-1].children:
            self.open[-1].start = self.open[-1].end = start
        self.cursor = start + len(marker)
        number = int(token.info) if ordered else None
        self.open.append(
            Block(kind, start, self.cursor, ordered=ordered, number=number, sign=token.markup if ordered else ".")
        )

    def _span(self, token: Token, marker: str) -> tuple[int, int]:
        first, after = token.map or (0, 0)
        start = self.text.find(marker, max(self.starts[first], self.cursor))
        end = self.starts[after] - 1
        if token.nesting != 1 or token.type == "heading_open":
            end = start + len(self.text[start:end].rstrip())
        return start, end

    def _fence(self, token: Token) -> Block:
        span, info, code = self._span(token, token.markup), token.info.strip(), token.content.removesuffix("\n")
        named = re.match(r"(?:\{code(?:-block|-cell)?\}\s*|\{\s*\.?)?([\w+#.-]++)(?!=)", info)
        language = named[1].lower() if named else None
        if info.startswith("{") and language in BOXES:  # a MyST directive
            start = min(self.text.find("\n", span[0]) + 1 or span[1], span[1])
            words = code.strip()
            at = self.text.find(words, start, span[1])
            if words and at >= 0:
                body = [Block("paragraph", at, at + len(words), text=words)]
                title = info.partition("}")[2].strip()
                return Block("admonition", *span, text=title, label=language, children=body)
        title_given = _CODE_TITLE.search(info)
        return Block("code", *span, text=code, language=language, label=title_given[1] if title_given else "")

    def _as_image(self, paragraph: Block) -> None:
        found = list(inline_links(self.text, paragraph.start, paragraph.end, self.references))
        images = [link for link in found if link.image]
        if len(images) == 1 and (found[0].start, found[0].end) == (paragraph.start, paragraph.end):
            paragraph.kind, paragraph.text, paragraph.target = "image", images[0].text, images[0].target

    def _as_alert(self, block: Block) -> Block:
        """GitHub's and Obsidian's `> [!WARNING]`."""
        first = block.children[0] if block.kind == "quote" and block.children else None
        if first and first.kind == "paragraph" and (alert := _ALERT.match(first.text)):
            block.kind, block.label, block.text = "admonition", alert[1].lower(), alert[2]
            end = first.start + len(alert[0].rstrip())
            first.text = first.text[alert.end() :]
            if first.text:
                first.start = self.text.find(first.text.partition("\n")[0], end)
            else:
                block.end = max(block.end, end)
                del block.children[0]
        return block
