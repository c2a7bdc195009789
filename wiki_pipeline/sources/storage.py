"""Folders and buckets, through fsspec."""

import hashlib
from collections.abc import Iterable, Iterator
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
            found = _walk(filesystem, root, Path(root), home.path)
        else:
            found = iter(filesystem.find(root, detail=True).values())
        return {info["name"].removeprefix(root).lstrip("/"): info for info in found}
    except WikiError:
        raise
    except Exception as error:  # each storage service has exceptions of its own
        raise WikiError(f"The source {source.url} cannot be listed: {error}. Nothing was changed.") from error


def _walk(filesystem: fsspec.AbstractFileSystem, folder: str, root: Path, home: Path) -> Iterator[Info]:
    for info in filesystem.ls(folder, detail=True):
        path = Path(info["name"])
        if path.name.startswith(".") and path.parent == root and info["type"] == "directory" and not info["islink"]:
            for file in (root / name for name in CODEOWNERS if name.startswith(f"{path.name}/")):
                if filesystem.isfile(file) and not file.is_symlink():
                    yield filesystem.info(file)
        if path.name.startswith(".") or path.name in _NEVER_ENTERED or path == home:
            continue
        if not info["islink"]:
            if info["type"] == "directory":
                yield from _walk(filesystem, info["name"], root, home)
            elif info["type"] == "file":
                yield info
        elif not path.exists():
            yield info | {"size": 1, "problem": "it is a link to nothing"}
        elif not (target := path.resolve()).is_relative_to(root):
            kind = "folder" if target.is_dir() else "file"
            problem = f"it is a link to a {kind} outside the source; add a source for that, or exclude the link"
            yield info | {"size": 1, "problem": problem, "links_to_folder": target.is_dir()}
        elif target.is_file() and target.relative_to(root).parts[0].startswith(".."):  # as Kubernetes mounts them
            yield filesystem.info(target) | {"name": info["name"]}
        # Any other target is read under its own name, where its own access rules apply.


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
