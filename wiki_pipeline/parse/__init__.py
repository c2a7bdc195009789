"""Readers: from the bytes of a file to text, sections and chunks."""

from wiki_pipeline.parse.batch import read_many
from wiki_pipeline.parse.formats import is_document, read, suffix_of
from wiki_pipeline.parse.worker import within_limits

#: Raise it when a reader's output changes, so that documents are read again.
VERSION = "6"

__all__ = ["VERSION", "is_document", "read", "read_many", "suffix_of", "within_limits"]
