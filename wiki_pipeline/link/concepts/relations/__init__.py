"""The relations that running prose states between concepts."""

from wiki_pipeline.link.concepts.relations.finder import find

__all__ = ["find"]
