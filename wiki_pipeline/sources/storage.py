"""Folders and buckets, through fsspec."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import fsspec

from wiki_pipeline.errors import Unreadable, WikiError
from wiki_pipeline.hashing import fingerprint, hash_bytes
from wiki_pipeline.home import Home
from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.sources.configured import is_local
from wiki_pipeline.store.tables.ledger import ListedFile
from wiki_pipeline.text.path_patterns import CODEOWNERS

Info = dict[str, Any]

#: Starts the `uri` of a file that was unpacked into the store.
IN_STORE = "store:"
_NEVER_ENTERED = {"node_modules", "__pycache__"}


class ChangedWhileRead(Unreadable):
    def __init__(self) -> None:
        super().__init__("it changed during the build; the next build reads it", lasting=False)


def entries(home: Home, source: SourceSettings) -> dict[str, Info]:
    """Every file of a source, by its path."""
    try:
        filesystem, root = open_path(source.url, dict(source.options))
        if is_local(source.url):
            if not filesystem.isdir(root):
                raise WikiError(f"The source {source.url} is not a folder. Nothing was changed.")
            if Path(root) == home.path:
                raise WikiError(f"The source {source.url} is the home itself. Give `--home` a folder of its own.")
            return dict(_walk(Path(root), "", home.path))
        found = filesystem.find(root, detail=True).values()
        return {info["name"].removeprefix(root).lstrip("/"): info for info in found}
    except WikiError:
        raise
    except Exception as error:  # each storage service has exceptions of its own
        raise WikiError(f"The source {source.url} cannot be listed: {error}. Nothing was changed.") from error


def _walk(root: Path, folder: str, home: Path) -> Iterator[tuple[str, Info]]:
    """`folder` is empty, or ends with a slash. Not through fsspec, which takes four times as long."""
    with os.scandir(root / folder) as found:
        listed = list(found)
    for entry in listed:
        path = folder + entry.name
        if entry.name.startswith(".") or entry.name in _NEVER_ENTERED:
            for name in CODEOWNERS if entry.is_dir(follow_symlinks=False) else ():
                if name.startswith(f"{path}/") and (root / name).is_file() and not (root / name).is_symlink():
                    yield name, _info((root / name).stat())
        elif entry.is_file(follow_symlinks=False):
            with suppress(FileNotFoundError):  # an editor's scratch file
                yield path, _info(entry.stat())
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(root, f"{path}/", home) if root / path != home else ()
        elif not entry.is_symlink():
            continue
        elif not (root / path).exists():
            yield path, _info(entry.stat(follow_symlinks=False)) | {"size": 1, "problem": "it is a link to nothing"}
        elif not (target := (root / path).resolve()).is_relative_to(root):
            kind = "folder" if target.is_dir() else "file"
            problem = f"it is a link to a {kind} outside the source; add a source for that, or exclude the link"
            info = _info(entry.stat(follow_symlinks=False))
            yield path, info | {"size": 1, "problem": problem, "links_to_folder": target.is_dir()}
        elif target.is_file() and target.relative_to(root).parts[0].startswith(".."):  # as Kubernetes mounts them
            yield path, _info(target.stat())
        # Any other target is read under its own name, where its own access rules apply.


def _info(found: os.stat_result) -> Info:
    return {"size": found.st_size, "mtime": found.st_mtime, "ctime": found.st_ctime}


def read_file(home: Home, file: ListedFile, *, any_revision: bool = False) -> bytes:
    """The bytes of the revision that was listed."""
    if file.problem:
        raise Unreadable(file.problem)
    if file.uri.startswith(IN_STORE):
        if (unpacked := home.store.read(file.uri.removeprefix(IN_STORE))) is None:
            raise ChangedWhileRead
        return unpacked
    try:
        filesystem, path = open_path(file.uri, options_for(file.uri, home.settings.sources))
        with filesystem.open(path, "rb") as opened:
            data: bytes = opened.read()
            revision = hash_bytes(data) if is_local(file.uri) else object_revision(opened.details)
    except FileNotFoundError:
        raise ChangedWhileRead from None
    except OSError as error:
        raise Unreadable(f"it cannot be opened: {error.strerror or error}", lasting=False) from None
    if revision != file.revision and not any_revision:
        raise ChangedWhileRead
    return data


def options_for(uri: str, sources: Iterable[SourceSettings]) -> dict[str, Any]:
    """Those of the innermost source that holds the file. They may be keys, which no other bucket should see."""
    around = [source for source in sources if uri.startswith(source.url.rstrip("/") + "/")]
    return dict(max(around, key=lambda source: len(source.url)).options) if around else {}


def open_path(url: str, options: dict[str, Any]) -> tuple[fsspec.AbstractFileSystem, str]:
    # Not fsspec.url_to_fs, which reads "::" in a file's name as a chain of file systems.
    if is_local(url):
        return fsspec.filesystem("file"), url
    protocol, _, path = url.partition("://")
    return fsspec.filesystem(protocol, use_listings_cache=False, **options), path


def hash_file(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def object_revision(info: Info) -> str:
    tag = info.get("ETag") or info.get("etag")
    return fingerprint(tag.strip('"') if tag else str(time_of(info)), info["size"])


def time_of(info: Info) -> datetime | None:
    time = info.get("LastModified") or info.get("mtime")
    if isinstance(time, int | float):
        return datetime.fromtimestamp(int(time), UTC)
    return time.astimezone(UTC).replace(microsecond=0) if isinstance(time, datetime) else None
