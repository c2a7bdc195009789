"""Writing most of a database in the background, while a build makes its last tables."""

from concurrent.futures import Future, ThreadPoolExecutor

from wiki_pipeline.home import Home
from wiki_pipeline.sql import database
from wiki_pipeline.sql.contents import Contents
from wiki_pipeline.store.manifest import Manifest


class EarlyDatabase:
    """It only saves time: a finished file holds what `database.write_file` would write."""

    def __init__(self, home: Home) -> None:
        self._home, self._path = home, home.path / database.EARLY
        self._worker = ThreadPoolExecutor(1, "database")
        self._begun: tuple[Manifest, Future[Contents]] | None = None

    def begin(self, manifest: Manifest) -> None:
        """Returns at once. DuckDB works outside the interpreter, and so on another core."""
        self._begun = manifest, self._worker.submit(self._write, manifest)

    def finish(self, manifest: Manifest) -> bool:
        """Completes it as `database.NEXT`. False if what was begun is of no use, and the file must be written whole."""
        if not self._begun:
            return False
        (early, job), self._begun = self._begun, None
        if job.exception() or not early.tables.items() <= manifest.tables.items():
            return False
        database.add_to_file(self._home, manifest, self._path, job.result())
        finished = self._home.path / database.NEXT
        database.remove_file(finished)
        self._path.replace(finished)
        return True

    def close(self) -> None:
        self._worker.shutdown()

    def _write(self, manifest: Manifest) -> Contents:
        """Gives what is left to write."""
        first, rest = Contents.of(self._home).split(manifest.tables)
        database.remove_file(self._path)
        database.add_to_file(self._home, manifest, self._path, first)
        return rest
