"""Readers: from the bytes of a file to text, sections and chunks."""

from wiki_pipeline.parse.batch import read_many
from wiki_pipeline.parse.formats import is_document, is_litter, read, suffix_of, tools_for
from wiki_pipeline.parse.worker import within_limits

#: Raise it when a reader's output changes, so that documents are read again.
VERSION = "7"

__all__ = ["VERSION", "is_document", "is_litter", "read", "read_many", "suffix_of", "tools_for", "within_limits"]
