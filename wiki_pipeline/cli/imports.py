"""Spares the command two imports that it has no use for. Each costs a build or a search a fifth of a second.

They change how libraries behave, so a program that imports `wiki_pipeline` gets neither.
"""

import sys
from types import SimpleNamespace
from typing import Any


class _NoPandas:
    """Arrow imports pandas if it can. The readers that need it run in other processes."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def spare() -> None:
    finder: Any = _NoPandas()
    sys.meta_path.insert(0, finder)
    # Before Python 3.12, LanceDB has this package check its own signatures at each import.
    unchecked: Any = SimpleNamespace(override=lambda method: method, EnforceOverrides=object)
    sys.modules.setdefault("overrides", unchecked)
