"""What the last build left undone. It names hidden documents, so it is the operator's."""

from functools import lru_cache
from typing import NamedTuple

from wiki_pipeline.compiler.ledger import not_read
from wiki_pipeline.home import Home
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.ledger import BuiltFile


class Status(NamedTuple):
    held: tuple[str, ...]
    failed: list[BuiltFile]


def status(home: Home) -> Status:
    return _status(home, versions.state(home.store))


@lru_cache(1)
def _status(home: Home, state: versions.State) -> Status:
    built = not_read(home.store, versions.last_build(home.store))
    return Status(state.held, [file for file in built if file.failure])
