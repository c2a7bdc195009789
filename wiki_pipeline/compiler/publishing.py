"""`indexes`, and every other way in which a version comes to be. The caller holds the home's lock."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec.structs import replace

from wiki_pipeline import index, render
from wiki_pipeline.access.restrict import Policy, audience_of_pages
from wiki_pipeline.compiler import checks, draft, gate
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.pages_repository import Checkout, check_out
from wiki_pipeline.home import Home
from wiki_pipeline.query.changes import Comparison
from wiki_pipeline.sql import database
from wiki_pipeline.sql.early import EarlyDatabase
from wiki_pipeline.store import versions
from wiki_pipeline.store.columns import layouts_fingerprint
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.ledger import Change
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.view import View

_DATABASE = "wiki.duckdb"
#: Names the version that `pages/` and `wiki.duckdb` hold, and the columns that it was written with.
_CHECKED_OUT = ".checked-out"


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
    repair_copies(home)
    held: list[str] = []
    is_new = current is None or not versions.same_content(manifest, current)
    if current and not is_new:
        versions.set_aside(store, replace(manifest, index=current.index))
    else:
        # DuckDB works outside the interpreter, so it takes the other cores while the index is updated.
        with ThreadPoolExecutor(1, "database") as aside:
            preparing = aside.submit(_prepare, home, manifest, tables, build.database)
            update = index.update(home, tables, last.index if last else {})
        work.chunks_embedded += update.embedded
        manifest = replace(manifest, index=update.state)
        held = gate.new_models(home, manifest) + gate.failed_questions(View(home, manifest, tables))
        if not build.allows_removal:
            held += gate.lost_entities(home, versions.tables_of(store, current), tables)
        if held:
            versions.set_aside(store, manifest, held)
        else:
            prepared = replace(preparing.result(), index=update.state)
            work.pages_written, work.notices = _publish(home, prepared, tables, "build")
    store.delete([draft.DRAFT])
    build.record(work)
    return Outcome(versions.state(store).version, is_new and not held, held)


def publish_again(home: Home, at: int | str) -> Checkout:
    """Publishes a kept version, or the candidate that the gate holds, with its pages, tables and indexes."""
    manifest = versions.manifest_at(home.store, at)
    is_last_build = at == versions.CANDIDATE
    cause = "promoted candidate" if is_last_build else f"rollback to {manifest.version}"
    repair_copies(home)
    # Today's rules decide what pages/ may hold, whatever they were when the version was built.
    latest = versions.tables_of(home.store, versions.last_build(home.store))
    stored = versions.tables_of(home.store, manifest)
    tables = Policy(home, latest).labelled(stored)
    pages = render.pages(audience_of_pages(tables, home, latest), stored, home)
    manifest, tables = versions.with_tables(home.store, manifest, tables.changes() | {Page: pages})
    prepared = _prepare(home, manifest, tables, is_rollback=not is_last_build)
    return _publish(home, prepared, tables, cause, is_last_build=is_last_build)


def _prepare(
    home: Home, manifest: Manifest, tables: Tables, early: EarlyDatabase | None = None, *, is_rollback: bool = False
) -> Manifest:
    """Adds the next version's compile log, and writes its database where no reader looks yet."""
    log = _compile_log(home, tables, is_rollback=is_rollback)
    manifest, _ = versions.with_tables(home.store, manifest, {Change: log})
    # Before the switch, so that a broken SQL model or a full disk stops the version and not its copy.
    if not (early and early.finish(manifest)):
        database.write_file(home, manifest, home.path / database.NEXT)
    return manifest


def _publish(home: Home, prepared: Manifest, tables: Tables, cause: str, *, is_last_build: bool = True) -> Checkout:
    manifest = versions.as_next_version(home.store, prepared, cause)
    versions.publish(home.store, manifest, is_last_build=is_last_build)
    try:
        return _install_copies(home, manifest, tables)
    except OSError as error:
        return Checkout(0, [f"Published, but pages/ and wiki.duckdb stay behind until the next build: {error}"])


def _compile_log(home: Home, tables: Tables, *, is_rollback: bool) -> list[Change]:
    version = versions.next_number(home.store)
    current = versions.tables_of(home.store, versions.current(home.store))
    comparison = Comparison(current, tables)
    made = {
        ("entity", "entity_clusters"): comparison.entities(),
        ("relation", "relations"): comparison.relations(),
    }
    log = list(current.rows(Change))
    for (kind, stage), differences in made.items():
        for one in differences:
            cause = "rollback" if is_rollback else one.cause
            log.append(Change(version, kind, one.change, one.id, one.summary, cause, stage, one.paths))
    return log


def repair_copies(home: Home) -> Checkout:
    """Brings `pages/` and `wiki.duckdb` to the current version, after a crash, a deletion or an upgrade."""
    manifest = versions.current(home.store)
    marker = home.path / _CHECKED_OUT
    copies = (marker, home.path / _DATABASE, home.path / "pages" / ".git")
    if not manifest or (all(path.exists() for path in copies) and marker.read_text() == _stamp(manifest)):
        return Checkout(0, [])
    database.write_file(home, manifest, home.path / database.NEXT)
    return _install_copies(home, manifest, versions.tables_of(home.store, manifest))


def _install_copies(home: Home, manifest: Manifest, tables: Tables) -> Checkout:
    # A client that has the old file open keeps reading it. Its log must not be replayed onto the new one.
    (home.path / f"{_DATABASE}.wal").unlink(missing_ok=True)
    (home.path / database.NEXT).replace(home.path / _DATABASE)
    pages = tables.rows(Page)
    shown = sorted({image for page in pages for image in page.images})
    images = {name: data for name in shown if (data := home.store.read(name))}
    checkout = check_out(home.path, manifest, pages, images)
    write_whole(home.path / _CHECKED_OUT, _stamp(manifest).encode())
    return checkout


def _stamp(manifest: Manifest) -> str:
    return f"{manifest.version} {layouts_fingerprint()}"
