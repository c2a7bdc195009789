"""Which tables and SQL models a database is made of. What a query or a model reads is judged by its words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wiki_pipeline.home import Home
from wiki_pipeline.sql.models import Model, load_models
from wiki_pipeline.store.tables import all_tables

# Tables that serve the build alone stay in the store and out of wiki.duckdb.
_UNPUBLISHED = {"indexed_keys", "listed_files", "listed_pictures", "restrictions"}
_LISTS_TABLES = re.compile(r"\bshow\b|information_schema|duckdb_|pg_|sqlite_|^\s*describe\W*$", re.IGNORECASE)


class Contents(NamedTuple):
    #: The tables that models can read in the schema `store`.
    stored: set[str]
    #: Those of them that are published as they are.
    copied: set[str]
    #: Each after those that it reads.
    models: list[Model]

    @classmethod
    def of(cls, home: Home) -> "Contents":
        models = [model for model in load_models(home.path) if model.layer != "checks"]
        return cls(set(all_tables()), all_tables().keys() - _UNPUBLISHED - {model.name for model in models}, models)

    def needed_by(self, queries: Sequence[str]) -> "Contents":
        if any(map(_LISTS_TABLES.search, queries)):
            return self
        named = _words(" ".join(queries))
        for model in reversed(self.models):
            if _words(model.name) <= named:
                named |= _words(model.text)
        models = [model for model in self.models if _words(model.name) <= named]
        return Contents(self.stored & named, self.copied & named, models)

    def keyed_inputs(self, model: Model) -> set[str] | None:
        """The stored tables behind an incremental model. None unless all models on the way have its column."""
        if not model.incremental_by:
            return None
        found = {*model.stored_tables, *self.copied.intersection(model.refs)}
        for other in (other for other in self.models if other.name in model.refs):
            if other.incremental_by != model.incremental_by or (behind := self.keyed_inputs(other)) is None:
                return None
            found |= behind
        return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
