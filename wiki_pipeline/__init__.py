"""Compiles documents into a linked, cited, versioned wiki. These names are the whole public API."""

from typing import TYPE_CHECKING, Any

from wiki_pipeline.errors import NotFound, WikiError

if TYPE_CHECKING:
    from wiki_pipeline.api import Wiki

__all__ = ["NotFound", "Wiki", "WikiError"]


def __getattr__(name: str) -> Any:
    if name != "Wiki":  # loaded on first use, so that `wiki --help` stays quick
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from wiki_pipeline.api import Wiki

    return Wiki
