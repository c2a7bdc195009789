"""`pages/` and `wiki.duckdb`: whole copies of the current version, made after it is published. No answer reads them."""

from concurrent.futures import ThreadPoolExecutor

from wiki_pipeline.compiler.pages_repository import Checkout, check_out
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.sql import database
from wiki_pipeline.store import versions
from wiki_pipeline.store.columns import layouts_fingerprint
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.tables.pages import Page

#: Names the version that they hold, and the columns that it was written with.
_CHECKED_OUT = ".checked-out"


def update(home: Home) -> Checkout:
    """Also after a crash, a deletion or an upgrade. The caller holds the home's lock."""
    manifest, marker = versions.current(home.store), home.path / _CHECKED_OUT
    if manifest is None:
        return Checkout(0, [])
    stamp = f"{manifest.version} {layouts_fingerprint()}"
    copies = (marker, home.path / database.FILE, home.path / "pages" / ".git")
    if all(path.exists() for path in copies) and marker.read_text() == stamp:
        return Checkout(0, [])
    # DuckDB works outside the interpreter, so it takes the other cores while the pages are written.
    with ThreadPoolExecutor(1, "database") as aside:
        writing = aside.submit(database.write_file, home, manifest)
        pages = versions.tables_of(home.store, manifest).rows(Page)
        shown = sorted({image for page in pages for image in page.images})
        images = {name: data for name in shown if (data := home.store.read(name))}
        checkout = check_out(home.path, manifest, pages, images)
        writing.result()
    write_whole(marker, stamp.encode())
    return checkout


def update_after_publishing(home: Home) -> Checkout:
    """The version stands whatever becomes of its copies, so a failure is a notice."""
    try:
        return update(home)
    except (OSError, WikiError) as error:
        return Checkout(0, [f"Published, but pages/ and wiki.duckdb stay behind until the next build: {error}"])
