"""Spares the command some memory, and two imports that each cost a build or a search a fifth of a second.

This changes how libraries behave, so a program that imports `wiki_pipeline` gets none of it.
"""

import os
import sys
from types import SimpleNamespace
from typing import Any


class _NoPandas:
    """Arrow imports pandas if it can. The readers that need it run in other processes."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def spare() -> None:
    # Arrow's own allocator keeps what it frees: a quarter of a large wiki's search.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    finder: Any = _NoPandas()
    sys.meta_path.insert(0, finder)
    # Before Python 3.12, LanceDB has this package check its own signatures at each import.
    unchecked: Any = SimpleNamespace(override=lambda method: method, EnforceOverrides=object)
    sys.modules.setdefault("overrides", unchecked)
