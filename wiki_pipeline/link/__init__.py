"""Linking: which names are one entity, how entities relate, and what a person should look at.

Answering a question needs only the look-ups, so the stages are imported when they are first used.
"""

from typing import TYPE_CHECKING

import lazy_loader

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.lookup import find

if TYPE_CHECKING:
    from wiki_pipeline.link.merges.verdicts import Judging
    from wiki_pipeline.link.relations import relate

__all__ = ["Judging", "find", "names", "relate"]
__getattr__ = lazy_loader.attach(__name__, submod_attrs={"merges.verdicts": ["Judging"], "relations": ["relate"]})[0]
