"""Markdown as documentation sites write it: its blocks, its links and its words."""

from wiki_pipeline.markup.block import Block, Cell, walk
from wiki_pipeline.markup.inlines import Link, inline
from wiki_pipeline.markup.reading import caption, clean, links, plain
from wiki_pipeline.markup.tree import blocks
from wiki_pipeline.markup.writing import as_paragraph, code_span, escape, fence, table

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
    "table",
    "walk",
]
