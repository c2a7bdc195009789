"""The list of kept versions, and who made each."""

from datetime import datetime
from itertools import zip_longest

from msgspec import Struct

from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.link.review import decisions
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.review import Decision

_COUNTED = ("documents", "entities", "claims", "relations")


class VersionInfo(Struct, frozen=True):
    version: int
    created_at: datetime | None
    cause: str
    #: Rows of the main tables. They count hidden rows too, so only the operator gets them.
    counts: dict[str, int]
    #: Who rolled back, or who made or undid the decisions that are new in it and that the reader has.
    authors: tuple[str, ...] = ()

    @property
    def story(self) -> str:
        if not self.authors:
            return self.cause
        return f"{self.cause if is_rollback(self.cause) else 'review'} by {', '.join(self.authors)}"


def log(home: Home, at: int | str | None = None, *, with_counts: bool, reader: View | None = None) -> list[VersionInfo]:
    newest = versions.manifest_at(home.store, at).version
    manifests = [versions.manifest_at(home.store, n) for n in versions.kept(home.store) if n <= newest or not newest]
    return [
        VersionInfo(
            manifest.version,
            manifest.created_at,
            manifest.cause,
            {name: manifest.tables[name].rows for name in _COUNTED if with_counts},
            _authors(home, manifest, parent, reader),
        )
        for manifest, parent in zip_longest(manifests, manifests[1:])
    ]


def is_rollback(cause: str) -> bool:
    return cause.startswith("rollback")


def sign_rollback(home: Home, version: int, author: str | None) -> None:
    home.store.save(_signature(version), decisions.signature(author))


def standing_rollback(home: Home) -> str | None:
    """Why decisions are not published now. A build of them would bring back all that the rollback took away."""
    if not versions.state(home.store).rolled_back:
        return None
    return (
        f"The {versions.manifest_at(home.store).cause} stands, so decisions wait. "
        "The operator ends it under Versions on the site, or with `wiki build`."
    )


def _signature(version: int) -> str:
    return f"authors/{versions.version_file(version)}"


def _authors(home: Home, manifest: Manifest, parent: Manifest | None, reader: View | None) -> tuple[str, ...]:
    if is_rollback(manifest.cause):
        return tuple(filter(None, [home.store.load(_signature(manifest.version), str)]))
    if parent is None or is_rollback(parent.cause):  # what ends a rollback is a build, though decisions come back
        return ()
    if manifest.tables.get(Decision.table) == parent.tables.get(Decision.table):
        return ()
    now, before = (
        {row.decision_id: row for row in versions.tables_of(home.store, one).rows(Decision) if row.decided_at}
        for one in (manifest, parent)
    )
    made = [row for key, row in now.items() if key not in before]
    made += filter(None, (decisions.undone(home, key) for key in before if key not in now))
    return tuple(dict.fromkeys(row.author for row in (reader.readable(made) if reader else made)))
