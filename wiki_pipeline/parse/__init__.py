"""Readers: from the bytes of a file to text, sections and chunks."""

from wiki_pipeline.parse.batch import read_many
from wiki_pipeline.parse.formats import is_document, is_litter, read, suffix_of, tools_for
from wiki_pipeline.parse.worker import within_limits

__all__ = ["is_document", "is_litter", "read", "read_many", "suffix_of", "tools_for", "within_limits"]
