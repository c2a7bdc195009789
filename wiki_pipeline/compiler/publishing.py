"""`indexes`, and every other way in which a version comes to be. The caller holds the home's lock."""

from typing import NamedTuple

from msgspec.structs import replace

from wiki_pipeline import index, render
from wiki_pipeline.access.restrict import Policy, audience_of_pages
from wiki_pipeline.compiler import checks, compile_log, copies, draft, gate
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.pages_repository import Checkout
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.sql import database
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.pages import Page


class Outcome(NamedTuple):
    version: int | None
    published: bool
    held: list[str]


def index_and_publish(build: Build) -> Outcome:
    home, store = build.home, build.store
    manifest, tables = draft.load(build, after="wiki_pages")
    checks.require_all(build)
    manifest = replace(manifest, inputs=manifest.inputs | {"index": index.fingerprint(home)})
    current, last = versions.current(store), versions.last_build(store)
    work = Work(chunks_embedded=build.head_start.finish() if build.head_start else 0)
    if not build.defers_copies:
        copies.update(home)  # so that a version whose build died after publishing still gets its commit
    held: list[str] = []
    is_new = current is None or not versions.same_content(manifest, current)
    if current and not is_new:
        versions.set_aside(store, replace(manifest, index=current.index))
    else:
        update = index.update(home, tables, last.index if last else {})
        work.chunks_embedded += update.embedded
        manifest = replace(manifest, index=update.state)
        held = gate.new_models(home, manifest) + gate.failed_questions(View(home, manifest, tables))
        if not build.allows_removal:
            held += gate.lost_entities(home, current, manifest)
        if held:
            versions.set_aside(store, manifest, held)
        else:
            _publish(home, manifest, "build")
    if not build.defers_copies:
        work.pages_written, work.notices = copies.update_after_publishing(home)
    store.delete([draft.DRAFT])
    build.record(work)
    return Outcome(versions.state(store).version, is_new and not held, held)


def publish_again(home: Home, at: int | str) -> Checkout:
    """Publishes a kept version, or the candidate that the gate holds, with its pages, tables and indexes."""
    manifest = versions.manifest_at(home.store, at)
    is_last_build = at == versions.CANDIDATE
    cause = "promoted candidate" if is_last_build else f"rollback to {manifest.version}"
    copies.update(home)
    # Today's rules decide what pages/ may hold, whatever they were when the version was built.
    latest = versions.tables_of(home.store, versions.last_build(home.store))
    stored = versions.tables_of(home.store, manifest)
    tables = Policy(home, latest).labelled(stored)
    pages = render.pages(audience_of_pages(tables, home, latest), stored, home)
    manifest, _ = versions.with_tables(home.store, manifest, tables.changes() | {Page: pages})
    _publish(home, manifest, cause, is_rollback=not is_last_build)
    return copies.update_after_publishing(home)


def _publish(home: Home, manifest: Manifest, cause: str, *, is_rollback: bool = False) -> None:
    manifest = compile_log.extended(home.store, manifest, is_rollback=is_rollback)
    database.try_own_models(home, manifest)
    versions.publish(home.store, versions.as_next_version(home.store, manifest, cause), is_last_build=not is_rollback)
