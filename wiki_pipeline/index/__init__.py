"""The lexical and vector indexes, derived from a version's tables.

LanceDB takes seconds to import, so each name here is imported when it is first used.
"""

import os
from typing import TYPE_CHECKING

import lazy_loader

from wiki_pipeline import hashing
from wiki_pipeline.home import Home
from wiki_pipeline.runtime import lazy

if TYPE_CHECKING:
    from wiki_pipeline.index.build import IndexUpdate, tidied, update
    from wiki_pipeline.index.embedding import Embedder, embedder
    from wiki_pipeline.index.garbage import collect_garbage
    from wiki_pipeline.index.head_start import HeadStart
    from wiki_pipeline.index.vectors import embed_cached

__all__ = [
    "VERSION",
    "Embedder",
    "HeadStart",
    "IndexUpdate",
    "collect_garbage",
    "embed_cached",
    "embedder",
    "fingerprint",
    "tidied",
    "update",
]

#: The format of the stored index, not a code version: a version whose manifest names another cannot be searched.
VERSION = "1"

# Lance's warnings, such as that many vectors are equal, are nothing that a user can act on.
os.environ.setdefault("LANCEDB_LOG", "error")
# Half of LanceDB's import is this client for remote catalogues, of which it needs only the models.
lazy.defer("lance_namespace_urllib3_client")

__getattr__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "embedding": ["Embedder", "embedder"],
        "head_start": ["HeadStart"],
        "build": ["IndexUpdate", "tidied", "update"],
        "garbage": ["collect_garbage"],
        "vectors": ["embed_cached"],
    },
)[0]


def fingerprint(home: Home) -> str:
    """Changes when the index must be updated although the tables have not changed."""
    return hashing.fingerprint(VERSION, home.settings.embedding)
