"""Versions, and the one small file whose replacement publishes."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shard_reader import ShardReader
from wiki_pipeline.store.shards import write_table
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tableset import Tables

FORMAT = 1
STATE = "state.json"
CANDIDATE = "candidate"


class State(Struct, frozen=True):
    format: int = FORMAT
    version: int | None = None
    #: The manifest of the last build that finished. It differs from the current version after a
    #: rollback, while the gate holds it, and when it changed nothing that a reader could see.
    last_build: str | None = None
    #: Why the gate holds the last build.
    held: tuple[str, ...] = ()
    #: From a rollback until the next build. The sensor and the schedule then wait for a source to change.
    rolled_back: bool = False
    #: The gate held the last build, and a person gave it up.
    dropped: bool = False


def state(store: Store) -> State:
    fields = store.load(STATE, dict[str, Any]) or {}
    if fields.get("format", FORMAT) > FORMAT:
        raise WikiError(
            f"This wiki has format {fields['format']}, and this release reads up to format {FORMAT}. "
            "Upgrade wiki-pipeline to open it."
        )
    return msgspec.convert(fields, State)


def version_file(version: int) -> str:
    return f"versions/{version:08}.json"


def kept(store: Store) -> list[int]:
    """The versions that can be read, newest first."""
    newest = state(store).version or 0
    numbers = (int(name.removeprefix("versions/").removesuffix(".json")) for name in store.names("versions"))
    # A higher number was left by a build that died before it published.
    return sorted((number for number in numbers if number <= newest), reverse=True)


def current(store: Store) -> Manifest | None:
    version = state(store).version
    return store.load(version_file(version), Manifest) if version else None


def last_build(store: Store) -> Manifest | None:
    name = state(store).last_build
    return store.load(name, Manifest) if name else None


def last_accepted(store: Store) -> Manifest | None:
    """The last build, or the current version if the gate never let that build through."""
    now = state(store)
    return current(store) if now.held or now.dropped else last_build(store)


def manifest_at(store: Store, at: int | str | None = None) -> Manifest:
    """A kept version, written as 3 or "v3"; the held "candidate"; or by default the current version."""
    now = state(store)
    if at == CANDIDATE:
        if now.held and (candidate := last_build(store)):
            return candidate
        raise NotFound("The gate holds no candidate.")
    if now.version is None:
        raise WikiError(f"There is no wiki in {store.folder.parent} yet. Run `wiki build` first.")
    number = str(now.version if at is None else at).removeprefix("v")
    is_published = number.isdecimal() and len(number) < 10 and int(number) <= now.version
    manifest = store.load(version_file(int(number)), Manifest) if is_published else None
    if manifest is None:
        raise NotFound(f"There is no version {at}. `wiki log` lists the versions that are kept.")
    return manifest


def with_latest_bookkeeping(store: Store, manifest: Manifest) -> Manifest:
    """A build that publishes nothing can still learn that a file fails, or pay for a call."""
    last, declared = last_build(store), all_tables()
    latest = {
        name: stored
        for name, stored in (last.tables if last else {}).items()
        if name in declared and declared[name].bookkeeping and name != "compile_log"
    }
    return msgspec.structs.replace(manifest, tables=manifest.tables | latest)


def tables_of(store: Store, manifest: Manifest | None) -> Tables:
    return Tables(backing=ShardReader(store, manifest.tables if manifest else {}))


def with_tables(store: Store, manifest: Manifest, tables: Mapping[type[Any], Sequence[Any]]) -> tuple[Manifest, Tables]:
    """Writes tables, and gives a manifest that names them with all of its tables."""
    stored, rows = dict(manifest.tables), {}
    for table, given in tables.items():
        stored[table.table], rows[table] = write_table(store, table, given)
    manifest = msgspec.structs.replace(manifest, tables=stored)
    return manifest, tables_of(store, manifest).with_rows(rows)


def same_content(one: Manifest, other: Manifest) -> bool:
    """Whether readers could tell the two apart."""

    def content(manifest: Manifest) -> object:
        declared = all_tables()
        tables = {
            name: stored
            for name, stored in manifest.tables.items()
            if stored.rows and name in declared and not declared[name].bookkeeping
        }
        return tables, [manifest.inputs.get(name) for name in ("index", "sql")]

    return content(one) == content(other)


def next_number(store: Store) -> int:
    return (state(store).version or 0) + 1


def as_next_version(store: Store, manifest: Manifest, cause: str) -> Manifest:
    version, now = next_number(store), datetime.now(UTC).replace(microsecond=0)
    return msgspec.structs.replace(manifest, version=version, parent=version - 1 or None, created_at=now, cause=cause)


def publish(store: Store, manifest: Manifest, built: Manifest | None) -> None:
    """Makes a manifest from `as_next_version` the current version. The caller holds the home's lock.

    `built` becomes the last build. A rollback has none.
    """
    store.save(version_file(manifest.version), manifest, durable=True)
    last = _save_build(store, built) if built else state(store).last_build
    store.save(STATE, State(version=manifest.version, last_build=last, rolled_back=not built), durable=True)


def set_aside(store: Store, manifest: Manifest, held: Sequence[str] = ()) -> None:
    """Remembers a finished build without publishing it."""
    now = State(version=state(store).version, last_build=_save_build(store, manifest), held=tuple(held))
    store.save(STATE, now, durable=True)


def drop(store: Store) -> State:
    """Gives up the candidate. It stays the last build, since it knows the files and their latest restrictions."""
    manifest_at(store, CANDIDATE)
    now = msgspec.structs.replace(state(store), held=(), dropped=True)
    store.save(STATE, now, durable=True)
    return now


def _save_build(store: Store, manifest: Manifest) -> str:
    name = f"builds/{fingerprint(manifest)}.json"
    store.save(name, manifest, durable=True)
    return name
