"""A source's blocks, written out in order as standard Markdown with citation marks."""

from collections.abc import Callable
from itertools import zip_longest

from msgspec import Struct

from wiki_pipeline import markup
from wiki_pipeline.markup import Block, Link, prefixed
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.render.writing.name_links import NameLinks
from wiki_pipeline.store.tables.corpus import Claim, Document

#: Returns what stands on the page in place of a block, or None to leave it as it is.
Substitute = Callable[[Block], Block | str | None]

_ALARMING = ("warning", "caution", "danger")


class Narrator(Struct):
    """Writes the blocks of `document.text[offset:]`. Only those `in_place` are sure of their offsets."""

    draft: Draft
    document: Document
    offset: int
    substitute: Substitute | None = None
    names: NameLinks | None = None
    in_place: bool = False

    def write(self, blocks: list[Block], mark: str = "") -> str:
        """`mark` follows each paragraph and item, or the whole if there is only code or a picture."""
        text = self._blocks(blocks, mark)
        source = self.draft.labels("source")
        return f"{text}\n\n*{source}*{mark}" if text and mark and "[^" not in text else text

    def _blocks(self, blocks: list[Block], mark: str) -> str:
        """Markdown has no tabs, so each is named with those around it, and a rule ends the last."""
        written: list[str] = []
        tabs: list[Block] = []
        for block, following in zip_longest(blocks, blocks[1:]):
            around = [tab for tab in tabs if block.start < tab.reach]
            if block.kind != "tab":
                written += ["---"] * (len(around) < len(tabs)) + [self._block(block, mark)]
            elif not (following and following.kind == "tab" and following.start < block.reach):
                name = " › ".join(literal(tab.label) for tab in (*around, block) if tab.label)
                written.append(name and f"**{name}**")
            tabs = [*around, block] if block.reach else around
        return "\n\n".join(filter(None, written))

    def _block(self, block: Block, mark: str) -> str:
        replaced = self.substitute(block) if self.substitute else None
        if isinstance(replaced, str):
            return replaced
        if self.in_place and not block.children:
            mark = self.draft.citations.narrowed(mark, self.offset + block.start, self.offset + block.end)
        block = replaced or block
        match block.kind:
            case "paragraph":
                text = self._inline(block.text)
                return text and text + mark
            case "heading":
                return f"**{literal(markup.inline(block.text))}**"
            case "tab":
                return f"**{literal(block.label)}**" if block.label else ""
            case "code":
                title = f"{code(block.label)}\n\n" if block.label else ""
                return title + markup.fence(block.text, block.language)
            case "image":
                return self._image(block)
            case "table":
                return self._table(block, mark)
            case "list":
                items = list(filter(None, (self._block(item, mark) for item in block.children)))
                return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)
            case "item":
                return self._item(block, mark)
            case "quote" | "admonition":
                caption = self._caption(block)
                body = f"**{literal(caption)}**\n\n" * bool(caption) + self._blocks(block.children, mark)
                return prefixed(body.strip(), "> ", "> ") if body else ""
        return ""

    def _inline(self, text: str) -> str:
        return self.draft.inline(text, self.document, self.names.link if self.names else str)

    def _caption(self, box: Block) -> str:
        """Its own title, or else its type in the page's language."""
        title = markup.inline(box.text)
        if not title or title.casefold() == box.label:
            title = self.draft.labels.get(f"boxes.{box.label}") or markup.caption(box)
        return f"⚠ {title}" if box.label in _ALARMING else title

    def _item(self, item: Block, mark: str) -> str:
        text = ""
        for number, child in enumerate(item.children):
            written = self._block(child, "" if number else mark)
            # Only a list that starts at 1 may follow a paragraph with no blank line.
            tight = number == 1 and child.kind == "list" and child.children[0].number in (None, 1)
            text += ("\n" if tight else "\n\n") * bool(text and written) + written
        return prefixed(text, item.marker, " " * len(item.marker)) if text else ""

    def _table(self, table: Block, mark: str) -> str:
        header = [self.draft.inline(cell.text, self.document) for cell in table.header]
        rows = [[self._inline(cell.text) for cell in row] for row in table.rows]
        return markup.table([header[0] + mark, *header[1:]], rows)

    def _image(self, image: Block) -> str:
        written = self.document.text[self.offset + image.start : self.offset + image.end]
        if written.startswith("["):
            return self.draft.inline(written, self.document)
        link = Link(image.text, image.target, image.start, image.end, image=True)
        return self.draft.source_link(literal(image.text), link, self.document)


def quoted(draft: Draft, claim: Claim, mark: str = "") -> str:
    """A claim's quote away from its section."""
    return Narrator(draft, draft.document(claim), claim.char_start).write(quoted_blocks(draft, claim), mark)


def quoted_blocks(draft: Draft, claim: Claim) -> list[Block]:
    """Of its quote, or of its value if a person has given it other words."""
    if claim.is_reworded:
        return [Block("paragraph", 0, 0, claim.value)]
    document = draft.document(claim)
    line_start = document.text.rfind("\n", max(0, claim.char_start - 80), claim.char_start) + 1
    margin = document.text[line_start : claim.char_start] if line_start else ""
    # The later lines of a quote from inside a list or box still have its margin.
    if margin.strip(" >-*+.0123456789"):  # it starts in mid-line
        margin = margin[: len(margin) - len(margin.lstrip(" >"))]
    margin = "".join(sign if sign == ">" else " " for sign in margin)
    text = "\n".join(
        line.removeprefix(margin) if margin.strip() != line.strip() else "" for line in claim.quote.split("\n")
    )
    return markup.blocks(text)
