"""Every stored table, declared once in a module of this package."""

import importlib
import pkgutil
from functools import cache

from wiki_pipeline.store.tables.row import Row


@cache
def all_tables() -> dict[str, type[Row]]:
    found: dict[str, type[Row]] = {}
    for module in pkgutil.iter_modules(__path__):
        for value in vars(importlib.import_module(f"{__name__}.{module.name}")).values():
            if isinstance(value, type) and issubclass(value, Row) and hasattr(value, "table"):
                found[value.table] = value
    return dict(sorted(found.items()))
