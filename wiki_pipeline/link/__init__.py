"""Linking: which names are one entity, how entities relate, and what a person should look at.

Answering a question needs only the look-ups, so the stages are imported when they are first used.
"""

from typing import TYPE_CHECKING

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.lookup import find
from wiki_pipeline.runtime import lazy

if TYPE_CHECKING:
    from wiki_pipeline.link.merges.verdicts import Judging
    from wiki_pipeline.link.relations import relate
    from wiki_pipeline.link.review import decisions

__all__ = ["Judging", "decisions", "find", "names", "relate"]
__getattr__ = lazy.exports(__name__, Judging="merges.verdicts", decisions="review.decisions", relate="relations")
