"""`pages/` and `wiki.duckdb`: whole copies of the current version, made after it is published. No answer reads them.

A copy that is as the last build left it gets only what differs. Any other is made anew.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import msgspec

from wiki_pipeline.compiler.pages_repository import Checkout, Since, check_out, last_tree
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.sql import database
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store import differences, versions
from wiki_pipeline.store.columns import layouts_fingerprint
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.pages import Page

_CHECKED_OUT = ".checked-out"
# Past both of these, writing wiki.duckdb anew is the quicker way.
_MANY_SHARDS, _LARGE_SHARE = 50, 0.2


class _Written(msgspec.Struct, frozen=True):
    """What the copies were last made of, and how they were left."""

    version: int = 0
    manifest: str = ""
    layouts: str = ""
    database: str = ""
    tree: str | None = None


def update(home: Home) -> Checkout:
    """Also after a crash, a deletion or an upgrade. The caller holds the home's lock."""
    manifest, marker, last = versions.current(home.store), home.path / _CHECKED_OUT, _last_written(home)
    held = home.store.load(versions.version_file(last.version), Manifest) if last.version else None
    if (fingerprint(held), layouts_fingerprint()) != (last.manifest, last.layouts):
        held = None
    copies = (home.path / database.FILE, home.path / "pages" / ".git", home.path / "pages" / "README.md")
    if manifest is None or (held == manifest and all(path.exists() for path in copies)):
        return Checkout(0, [])
    time = marker.stat().st_mtime_ns if held else 0
    marker.unlink(missing_ok=True)  # after a crash, both are made anew
    # DuckDB works outside the interpreter, so it takes the other cores while the pages are written.
    with ThreadPoolExecutor(1, "database") as aside:
        writing = aside.submit(_write_database, home, manifest, held, last.database)
        checkout = _write_pages(home, manifest, held if last.tree == last_tree(home.path) else None, time)
    made = manifest.version, fingerprint(manifest), layouts_fingerprint(), writing.result(), last_tree(home.path)
    write_whole(marker, msgspec.json.encode(_Written(*made)))
    return checkout


def _last_written(home: Home) -> _Written:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((home.path / _CHECKED_OUT).read_bytes(), type=_Written)
    return _Written()


def are_behind(home: Home) -> bool:
    return _last_written(home).version != (versions.state(home.store).version or 0)


def were_cut_short(home: Home) -> bool:
    """`pages/` may then hold files of the current version that no commit has, and that no later one would replace."""
    return (home.path / "pages" / ".git").exists() and not (home.path / _CHECKED_OUT).exists()


def update_after_publishing(home: Home) -> Checkout:
    """The version stands whatever becomes of its copies, so a failure is a notice."""
    try:
        return update(home)
    except (OSError, WikiError) as error:
        return Checkout(0, [f"Published, but pages/ and wiki.duckdb stay behind until the next build: {error}"])


def _write_database(home: Home, manifest: Manifest, held: Manifest | None, stamp: str) -> str:
    new, total = (
        sum(len(table.files) for table in part.tables.values())
        for part in (differences.unshared(manifest, held), manifest)
    )
    if held and stamp == _stamp(home) and new <= max(_MANY_SHARDS, _LARGE_SHARE * total):
        with suppress(WikiError):
            database.write_file(home, manifest, held)
            return _stamp(home)
    database.write_file(home, manifest)
    return _stamp(home)


def _stamp(home: Home) -> str:
    """Changes with the SQL models, and when a client writes to the file."""
    file = home.path / database.FILE
    found = (file.stat().st_size, file.stat().st_mtime_ns) if file.exists() else None
    return fingerprint(found, [(model.name, model.text) for model in load_models(home.path)])


def _write_pages(home: Home, manifest: Manifest, held: Manifest | None, time: int) -> Checkout:
    went, came, pages = differences.sources(home.store, Page, held, manifest)

    def only_in(one: str, other: str, content: str) -> list[tuple[Any, ...]]:
        unlike = f"ANTI JOIN (FROM {other} WHERE fingerprint <> '') USING (path, fingerprint)"
        return list(differences.select(Page, f"SELECT path, images, {content} FROM {one} {unlike}"))

    new, old = only_in(came, went, "encode(markdown)"), only_in(went, came, "NULL")
    files = {path: markdown for path, _, markdown in new}
    shown = {image for _, images, _ in new for image in images}
    if unshown := {image for _, images, _ in old for image in images} - shown:
        unshown -= {image for (image,) in differences.select(Page, f"SELECT DISTINCT unnest(images) FROM {pages}")}
    files |= {name: data for name in sorted(shown) if (data := home.store.read(name))}
    since = Since(unshown | {path for path, _, _ in old}, time) if held else None
    return check_out(home.path, manifest, files, since)
