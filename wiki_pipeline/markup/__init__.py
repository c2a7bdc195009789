"""Markdown as documentation sites write it: its blocks, its links and its words.

The parser loads on first use, so that writing Markdown costs an answer no time.
"""

from typing import TYPE_CHECKING

import lazy_loader

from wiki_pipeline.markup.block import Block, Cell, walk
from wiki_pipeline.markup.writing import as_paragraph, code_span, escape, fence, prefixed, table

if TYPE_CHECKING:
    from wiki_pipeline.markup.inlines import Link, inline
    from wiki_pipeline.markup.reading import caption, clean, links, plain
    from wiki_pipeline.markup.tree import blocks

__all__ = [
    "Block",
    "Cell",
    "Link",
    "as_paragraph",
    "blocks",
    "caption",
    "clean",
    "code_span",
    "escape",
    "fence",
    "inline",
    "links",
    "plain",
    "prefixed",
    "table",
    "walk",
]

__getattr__ = lazy_loader.attach(
    __name__,
    submod_attrs={"inlines": ["Link", "inline"], "reading": ["caption", "clean", "links", "plain"], "tree": ["blocks"]},
)[0]
