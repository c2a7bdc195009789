"""The list of kept versions."""

from datetime import datetime

from msgspec import Struct

from wiki_pipeline.home import Home
from wiki_pipeline.store import versions

_COUNTED = ("documents", "entities", "claims", "relations")


class VersionInfo(Struct, frozen=True):
    version: int
    created_at: datetime | None
    cause: str
    #: Rows of the main tables. They count hidden rows too, so only the operator gets them.
    counts: dict[str, int]


def log(home: Home, at: int | str | None = None, *, with_counts: bool) -> list[VersionInfo]:
    newest = versions.manifest_at(home.store, at).version
    manifests = [versions.manifest_at(home.store, n) for n in versions.kept(home.store) if n <= newest or not newest]
    return [
        VersionInfo(
            manifest.version,
            manifest.created_at,
            manifest.cause,
            {name: manifest.tables[name].rows for name in _COUNTED if with_counts},
        )
        for manifest in manifests
    ]
