"""Opens a version for a reader, and keeps the views that were opened lately."""

from collections.abc import Iterable
from functools import lru_cache
from threading import Lock

from wiki_pipeline.access.restrict import Audience, Policy
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest

_OPEN_VERSIONS = 4
_READERS_OF_A_VERSION = 1024
_AUDIENCES_OF_A_VERSION = 16
_PLACES = "restrictions", "listed_pictures"


def open_view(home: Home, at: int | str | None = None, principals: Iterable[str] | None = None) -> View:
    """`principals` is None for the operator, who sees everything, and empty for an anonymous reader."""
    reader = None if principals is None else frozenset([principals] if isinstance(principals, str) else principals)
    return _open(home, versions.state(home.store), None if at is None else str(at)).view(reader)


def rules_fingerprint(home: Home) -> str:
    return fingerprint(home.settings.access)


@lru_cache(_OPEN_VERSIONS)
def _open(home: Home, state: versions.State, at: str | None) -> "_Version":
    manifest = versions.manifest_at(home.store, state.version if at is None else at)
    return _Version(home, manifest, versions.last_build(home.store) or manifest)


class _Version:
    def __init__(self, home: Home, manifest: Manifest, latest: Manifest) -> None:
        self._home, self._manifest = home, manifest
        self._tables = versions.tables_of(home.store, manifest).derive((), home.vocabulary)
        self._latest = versions.tables_of(home.store, latest)
        policy = Policy(home, self._tables, self._latest)
        have_moved = any(manifest.tables.get(one) != latest.tables.get(one) for one in _PLACES)
        if have_moved or manifest.inputs.get("access") != rules_fingerprint(home):
            self._tables = policy.labelled()
        self._choosing = Lock()
        self._hidden_from = lru_cache(_READERS_OF_A_VERSION)(policy.hidden)
        # Readers from whom the same documents are hidden share their tables.
        self._without = lru_cache(_AUDIENCES_OF_A_VERSION)(self._restrict)

    def view(self, principals: frozenset[str] | None) -> View:
        if principals is None:
            return View(self._home, self._manifest, self._tables)
        hidden = self._hidden_from(principals)
        with self._choosing:
            audience = self._without(hidden)
        if audience.tables is self._tables:  # only deleted documents are hidden, and they left no trace
            hidden = frozenset()
        return View(self._home, self._manifest, audience.tables, hidden, principals, audience.readable)

    def _restrict(self, hidden: frozenset[str]) -> Audience:
        return Audience(self._tables, hidden, self._home, self._latest, self._manifest)
