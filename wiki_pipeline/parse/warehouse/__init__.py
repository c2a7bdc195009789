"""Readers of what a warehouse exports. Each is chosen by content."""

from wiki_pipeline.records import ParsedDocument


def read(data: bytes, suffix: str) -> ParsedDocument | None:
    """The document, or None when the file is not about a warehouse."""
    return None
