"""Linking: which names are one entity, how entities relate, and what a person should look at.

Answering a question needs only the look-ups, so the stages are imported when they are first used.
"""

from typing import TYPE_CHECKING

from wiki_pipeline import lazy
from wiki_pipeline.link import names
from wiki_pipeline.link.lookup import find

if TYPE_CHECKING:
    from wiki_pipeline.link import decisions
    from wiki_pipeline.link.clusters import cluster
    from wiki_pipeline.link.relations import relate
    from wiki_pipeline.link.verdicts import Judging

__all__ = ["Judging", "cluster", "decisions", "find", "names", "relate"]


__getattr__ = lazy.exports(__name__, Judging="verdicts", cluster="clusters", decisions="decisions", relate="relations")
