"""Compiles documents into a linked, cited, versioned wiki. These names are the whole public API."""

from typing import TYPE_CHECKING

import lazy_loader

from wiki_pipeline.errors import NotFound, WikiError

if TYPE_CHECKING:
    from wiki_pipeline.api import Wiki

__all__ = ["NotFound", "Wiki", "WikiError"]

__getattr__ = lazy_loader.attach(__name__, submod_attrs={"api": ["Wiki"]})[0]
