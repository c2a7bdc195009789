"""`indexes`, and every other way in which a version comes to be. The caller holds the home's lock."""

from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from wiki_pipeline import index, render
from wiki_pipeline.access.restrict import Policy, audience_of_pages
from wiki_pipeline.compiler import caches, checks, compile_log, copies, draft, gate, overviews
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.pages_repository import Checkout
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.index.passages import Indexing, with_keys
from wiki_pipeline.query.versions.changes import ROLLBACK
from wiki_pipeline.sql import database
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.ledger import Change, IndexedKey
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tables.summaries import Summary


class Outcome(NamedTuple):
    version: int | None
    published: bool
    held: list[str]


def index_and_publish(build: Build) -> Outcome:
    home, store = build.home, build.store
    manifest, tables = draft.load(build, after="wiki_pages")
    checks.require_all(build)
    manifest = replace(manifest, inputs=manifest.inputs | {"index": index.fingerprint(home)})
    current, last, work = versions.current(store), versions.last_build(store), Work()
    if not build.defers_copies:
        copies.update(home)  # so that a version whose build died after publishing still gets its commit
    held: list[str] = []
    if caches.defers(build):
        is_same = current and versions.same_content(manifest, current) and not overviews.is_pending(current)
        manifest = overviews.completed(build, manifest) if is_same else overviews.pending(manifest)
    is_new = current is None or not versions.same_content(manifest, current)
    if current and not is_new:
        versions.set_aside(store, _with_index_of(current, manifest))
    else:
        with caches.holding(build, manifest) as cache:
            model = index.embedder(home)
            cache.use(Indexing(model), index.fingerprint(home))
            cache.put(Summary, tables.rows(Summary))
            manifest = caches.saved(build, cache, manifest, [IndexedKey])
            entries = partial(with_keys, cache.tables, model=model)
            update = index.update(home, manifest, last, entries, build.head_start)
        work.chunks_embedded = update.embedded + (build.head_start.finish() if build.head_start else 0)
        manifest = replace(manifest, index=update.state)
        if not overviews.is_pending(manifest):
            manifest = replace(manifest, index=index.tidied(home, manifest))
        changes = compile_log.changes_in(store, manifest)
        held = gate.new_models(home, manifest) + gate.failed_questions(View(home, manifest, tables))
        if not build.allows_removal:
            held += gate.lost_entities(home, current, changes)
        if held:
            versions.set_aside(store, manifest, held)
        else:
            _publish(home, manifest, changes, "build")
    if not build.defers_copies:
        overviews.complete_the_last_build(build)
        work.pages_written, work.notices = copies.update_after_publishing(home)
    store.delete([draft.DRAFT])
    build.record(work)
    return Outcome(versions.state(store).version, is_new and not held, held)


def _with_index_of(other: Manifest, manifest: Manifest) -> Manifest:
    keys = {name: stored for name, stored in other.tables.items() if name == IndexedKey.table}
    return replace(manifest, index=other.index, tables=manifest.tables | keys)


def publish_again(home: Home, at: int | str) -> Checkout:
    """Publishes a kept version, or the candidate that the gate holds, with its pages, tables and indexes."""
    manifest = versions.manifest_at(home.store, at)
    is_last_build = at == versions.CANDIDATE
    cause = "promoted candidate" if is_last_build else f"rollback to {manifest.version}"
    copies.update(home)
    # Today's rules decide what pages/ may hold, whatever they were when the version was built.
    last = versions.last_build(home.store) or manifest
    latest = versions.tables_of(home.store, last)
    stored = versions.tables_of(home.store, manifest)
    tables = Policy(home, stored, latest).labelled()
    audience, changes = audience_of_pages(tables, home, latest), tables.changes()
    has_its_pages = (
        not manifest.pages_hide
        and audience.sees_everything
        and all(manifest.inputs.get(one) == last.inputs.get(one) for one in ("rules", "access"))
    )
    if changes or not has_its_pages:
        changes[Page] = render.pages(audience.tables, home)
        manifest = replace(manifest, pages_hide=not audience.sees_everything)
    manifest, _ = versions.with_tables(home.store, manifest, changes)
    logged = compile_log.changes_in(home.store, manifest)
    logged = logged if is_last_build else [replace(one, cause=ROLLBACK) for one in logged]
    _publish(home, manifest, logged, cause, is_rollback=not is_last_build)
    return copies.update_after_publishing(home)


def _publish(home: Home, manifest: Manifest, changes: list[Change], cause: str, *, is_rollback: bool = False) -> None:
    manifest = compile_log.extended(home.store, manifest, changes)
    database.try_own_models(home, manifest)
    manifest = versions.as_next_version(home.store, manifest, cause)
    versions.publish(home.store, manifest, None if is_rollback else manifest)
