"""Linking: which names are one entity, how entities relate, and what a person should look at.

Answering a question needs only the look-ups, so the stages are imported when they are first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from wiki_pipeline.link import names
from wiki_pipeline.link.lookup import find

if TYPE_CHECKING:
    from wiki_pipeline.link import decisions
    from wiki_pipeline.link.clusters import cluster
    from wiki_pipeline.link.relations import relate
    from wiki_pipeline.link.verdicts import judge

__all__ = ["VERSION", "cluster", "decisions", "find", "judge", "names", "relate"]

VERSION = "3"

_MODULES = {"cluster": "clusters", "judge": "verdicts", "relate": "relations"}


def __getattr__(name: str) -> Any:
    if name == "decisions":
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
