"""Reading, writing and deleting one file of a source, as one reader, with a check against lost updates."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from wiki_pipeline import parse
from wiki_pipeline.access.rules import Condition, Rules, own_condition
from wiki_pipeline.errors import NotFound, Unreadable, WikiError
from wiki_pipeline.hashing import hash_bytes
from wiki_pipeline.home.view import View
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.sources.configured import is_local, sources_of
from wiki_pipeline.sources.listing import PICTURE_SUFFIXES
from wiki_pipeline.sources.selection import Selection
from wiki_pipeline.sources.sorting import is_archive
from wiki_pipeline.sources.storage import open_path
from wiki_pipeline.store import versions
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline.store.tables.pages import Image

#: Stands for whichever revision is there.
ANY_REVISION = "*"

_LONGEST_NAME, _LONGEST_PATH = 255, 900
_LARGEST_SINGLE_UPLOAD = 5 << 30


class NotWritable(WikiError):
    """The same whether a rule covers the path or a hidden document holds it."""

    def __init__(self, path: str) -> None:
        super().__init__(f"You cannot write at {path}. Choose another path.")


class Changed(WikiError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is not at the revision that you gave. Read it again, and redo your edit.")


class RevisionNeeded(WikiError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} exists. Read it, and give its revision to replace or delete it.")


class File(NamedTuple):
    data: bytes
    revision: str
    #: A bucket's own tag for the object.
    tag: str | None = None


class SourceEditor:
    """Documents, and the pictures that they show. A change reaches the wiki with the next build."""

    def __init__(self, view: View, source: str | None = None) -> None:
        self._home, self._principals, self._hidden = view.home, view.principals, view.hidden
        self._source = _chosen(sources_of(view.home), source)
        self._rules = Rules(view.home.settings.access)
        self.source = self._source.name or ""

    def read(self, path: str) -> File:
        """The file as it is now, which may be newer than the wiki."""
        self._check(path)
        file = self._load(path) if self._admits(path) else None
        if file is None or not self._may_read(path, file):
            raise NotFound(f"There is no document {path}.")
        return file

    def write(self, path: str, data: bytes, replacing: Collection[str] | None = None) -> str:
        """Creates a file, or replaces one that has a revision in `replacing`. Gives the new revision."""
        self._check(path)
        if not self._admits(path):
            raise NotWritable(path)
        self._check_content(path, data)
        was = self._load(path)
        is_allowed = self._may_read(path, was)
        if replacing is not None:
            _check_revision(path, was if is_allowed else None, replacing)
        elif not is_allowed:
            raise NotWritable(path)
        elif was:
            raise RevisionNeeded(path)
        with self._while_unchanged(path, was):
            self._save(path, data, was)
        return hash_bytes(data)

    def delete(self, path: str, revisions: Collection[str] | None) -> None:
        was = self.read(path)
        if revisions is None:
            raise RevisionNeeded(path)
        _check_revision(path, was, revisions)
        with self._while_unchanged(path, was):
            filesystem, place = self._locate(path)
            filesystem.rm_file(place)

    def _check(self, path: str) -> None:
        """Refuses what a build would pass over, by the path's spelling alone."""
        names = path.split("/")
        if not path.isprintable() or "\\" in path or any(name.strip() in ("", ".", "..") for name in names):
            raise WikiError("A path is relative to its source, like `guides/setup.md`, and has no `..`.")
        if len(path.encode()) > _LONGEST_PATH or any(len(name.encode()) > _LONGEST_NAME for name in names):
            raise WikiError(f"A name may have {_LONGEST_NAME} bytes, and a path {_LONGEST_PATH}.")
        if not parse.is_document(f"{path}/page.md"):
            raise WikiError(f"{path} is a hidden or temporary file, or lies in such a folder.")
        if not (parse.is_document(path) or parse.suffix_of(path) in PICTURE_SUFFIXES):
            raise WikiError(f"{path} is not named as a document or a picture is, such as .md, .pdf or .png.")
        if any(map(is_archive, names)):
            raise WikiError(f"{path} lies in an export. Edit its original, and export again.")
        selection = Selection(self._source)
        if selection.excludes(path) or (parse.is_document(path) and not selection.admits(path)):
            raise WikiError(f"The settings of the source {self.source} leave out {path}.")

    def _check_content(self, path: str, data: bytes) -> None:
        megabytes = self._home.settings.limits.file_megabytes
        if not data:
            raise WikiError(f"{path} would be empty. To remove it, delete it.")
        if len(data) > megabytes << 20:
            raise WikiError(f"{path} would be larger than {megabytes} MB. See limits.file_megabytes.")
        if isinstance(problem := self._parse(path, data), Unreadable):
            raise WikiError(f"{path} was not saved: {problem}.")

    def _parse(self, path: str, data: bytes) -> ParsedDocument | Unreadable | None:
        if not parse.is_document(path):
            return None
        (result,) = parse.read_many([(data, parse.suffix_of(path))], self._home.settings.limits)
        return result

    def _admits(self, path: str, own: Condition | None = None) -> bool:
        reader = self._principals
        return reader is None or all(c.admits(reader) for c in self._rules.conditions(self.source, path, own))

    def _may_read(self, path: str, file: File | None) -> bool:
        """By the front matter of the last build, and by the file's own, which no build may have seen."""
        if self._principals is None:
            return True
        store = self._home.store
        built = versions.tables_of(store, versions.last_build(store))
        if not parse.is_document(path):  # a picture is hidden with the documents that show it
            showing = {row.doc_id for row in built.where(Image, target=path)}
            return not (showing and showing <= self._hidden)
        rows = built.where(Restriction, path=path)
        latest = [Condition(row.visibility, row.principals) for row in rows if row.source == self.source]
        if latest and not self._admits(path, latest[-1]):
            return False
        parsed = self._parse(path, file.data) if file else None
        if isinstance(parsed, Unreadable):  # whom it is meant for is not known
            return False
        return parsed is None or self._admits(path, own_condition(parsed.front_matter))

    def _locate(self, path: str) -> tuple[Any, str]:
        return open_path(f"{self._source.url}/{path}", dict(self._source.options))

    def _is_inside(self, path: str) -> bool:
        """No link is followed, even within the source: its target may be for other readers."""
        if not is_local(self._source.url):
            return True
        root, home = Path(self._source.url), self._home.path
        if not root.is_dir():
            raise WikiError(f"The source {self.source} is not there. Check that it is mounted.")
        steps = [root / step for step in (Path(path), *Path(path).parents)]
        return not any(step.is_symlink() or (step.exists() and step.samefile(home)) for step in steps)

    def _load(self, path: str) -> File | None:
        with self._using_storage(path), suppress(FileNotFoundError, NotADirectoryError):
            filesystem, place = self._locate(path)
            if self._is_inside(path) and filesystem.isfile(place):
                with filesystem.open(place, "rb") as opened:
                    data = opened.read()
                    return File(data, hash_bytes(data), getattr(opened, "details", {}).get("ETag"))
        return None

    def _save(self, path: str, data: bytes, was: File | None) -> None:
        filesystem, place = self._locate(path)
        if not self._is_inside(path):
            raise NotWritable(path)
        if is_local(self._source.url):
            mode = Path(place).stat().st_mode if was else None
            try:
                write_whole(Path(place), data, durable=True)
            except (FileExistsError, IsADirectoryError, NotADirectoryError):
                raise NotWritable(path) from None
            if mode:
                Path(place).chmod(mode)
        elif "s3" in filesystem.protocol:  # which checks too, for writers that don't share our lock
            condition = {"IfMatch": was.tag} if was else {"IfNoneMatch": "*"}
            try:
                filesystem.pipe_file(place, data, chunksize=_LARGEST_SINGLE_UPLOAD, **condition)
            except OSError:
                if self._load(path) != was:
                    raise Changed(path) from None
                raise
        else:
            filesystem.pipe_file(place, data)

    @contextmanager
    def _while_unchanged(self, path: str, was: File | None) -> Iterator[None]:
        with FileLock(self._home.path / "editing.lock"), self._using_storage(path):
            if self._load(path) != was:
                raise Changed(path)
            yield

    @contextmanager
    def _using_storage(self, path: str) -> Iterator[None]:
        try:
            yield
        except WikiError:
            raise
        except Exception as error:  # each storage service has exceptions of its own
            cause = getattr(error, "strerror", None) or error
            raise WikiError(f"The source {self.source} failed at {path}: {cause}.") from error


def _chosen(sources: list[SourceSettings], name: str | None) -> SourceSettings:
    named = [source for source in sources if name in (None, source.name)]
    if not named:
        raise NotFound(f"There is no source {name}.")
    if len(named) > 1:
        raise WikiError("This wiki has several sources. Name one with `source`.")
    return named[0]


def _check_revision(path: str, file: File | None, expected: Collection[str]) -> None:
    if file is None or not (file.revision in expected or ANY_REVISION in expected):
        raise Changed(path)
