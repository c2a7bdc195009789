"""Linking: which names are one entity, how entities relate, and what a person should look at."""

from wiki_pipeline.link import decisions, names
from wiki_pipeline.link.clusters import cluster
from wiki_pipeline.link.lookup import find
from wiki_pipeline.link.relations import relate

VERSION = "1"

__all__ = ["VERSION", "cluster", "decisions", "find", "names", "relate"]
