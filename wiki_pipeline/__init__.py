"""Compiles documents into a linked, cited, versioned wiki. These names are the whole public API."""

from typing import TYPE_CHECKING

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.runtime import lazy

if TYPE_CHECKING:
    from wiki_pipeline.api import Wiki

__all__ = ["NotFound", "Wiki", "WikiError"]

__getattr__ = lazy.exports(__name__, Wiki="api")
