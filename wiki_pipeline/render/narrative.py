"""A source's blocks, written out in order as standard Markdown with citation marks."""

from collections.abc import Callable

from wiki_pipeline import markup
from wiki_pipeline.markup import Block, Link
from wiki_pipeline.markup.reading import _caption as box_caption
from wiki_pipeline.render.draft import Draft
from wiki_pipeline.render.escaping import code, literal, prefixed
from wiki_pipeline.store.tables.corpus import Claim, Document

#: Returns what stands on the page in place of a block, or None to leave it as it is.
Substitute = Callable[[Block], str | None]


class Narrator:
    """Writes the blocks of `document.text[offset:]`."""

    def __init__(
        self, draft: Draft, document: Document, offset: int, substitute: Substitute = lambda block: None
    ) -> None:
        self._draft = draft
        self._document = document
        self._offset = offset
        self._substitute = substitute

    def write(self, blocks: list[Block], mark: str = "") -> str:
        """`mark` follows each paragraph and item, and stands alone if there is only code or a picture."""
        text = self._blocks(blocks, mark)
        return f"{text}\n\n{mark}" if text and mark and "[^" not in text else text

    def _blocks(self, blocks: list[Block], mark: str) -> str:
        return "\n\n".join(filter(None, (self._block(block, mark) for block in blocks)))

    def _block(self, block: Block, mark: str) -> str:
        if (replaced := self._substitute(block)) is not None:
            return replaced
        match block.kind:
            case "paragraph":
                text = self._draft.inline(block.text, self._document)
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
                caption = box_caption(block)
                body = f"**{literal(caption)}**\n\n" * bool(caption) + self._blocks(block.children, mark)
                return prefixed(body.strip(), "> ", "> ") if body else ""
        return ""

    def _item(self, item: Block, mark: str) -> str:
        text = ""
        for number, child in enumerate(item.children):
            written = self._block(child, "" if number else mark)
            # Only a list that starts at 1 may follow a paragraph with no blank line.
            tight = number == 1 and child.kind == "list" and child.children[0].number in (None, 1)
            text += ("\n" if tight else "\n\n") * bool(text and written) + written
        marker = f"{item.number}. " if item.ordered else "- "
        return prefixed(text, marker, " " * len(marker)) if text else ""

    def _table(self, table: Block, mark: str) -> str:
        header, *rows = (
            [self._draft.inline(cell.text, self._document) for cell in row]
            for row in (table.header, *table.rows)
        )
        return markup.table([header[0] + mark, *header[1:]], rows)

    def _image(self, image: Block) -> str:
        written = self._document.text[self._offset + image.start : self._offset + image.end]
        if written.startswith("["):
            return self._draft.inline(written, self._document)
        link = Link(image.text, image.target, image.start, image.end, image=True)
        return self._draft.source_link(literal(image.text), link, self._document)


def quoted(draft: Draft, claim: Claim, mark: str = "", *, unboxed: bool = False) -> str:
    """A claim's quote away from its section. `unboxed` leaves out the warning box around it."""
    document = draft.document(claim)
    line_start = document.text.rfind("\n", max(0, claim.char_start - 80), claim.char_start) + 1
    margin = document.text[line_start : claim.char_start] if line_start else ""
    # The later lines of a quote from inside a list or box still have its margin.
    margin = (
        "".join(sign if sign == ">" else " " for sign in margin)
        if not margin.strip(" >-*+.0123456789")
        else ""
    )
    text = "\n".join(
        line.removeprefix(margin) if margin.strip() != line.strip() else ""
        for line in claim.quote.split("\n")
    )
    blocks = markup.blocks(text)
    if unboxed and len(blocks) == 1 and blocks[0].kind in ("admonition", "quote"):
        box = blocks[0]
        has_title = box.text and box.text.casefold() != box.label
        blocks = [Block("heading", 0, 0, box.text)] * bool(has_title) + box.children
    return Narrator(draft, document, claim.char_start).write(blocks, mark)
