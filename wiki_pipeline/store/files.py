"""Named files in a folder or a bucket. A file is either whole or absent."""

import os
import shutil
import uuid
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

T = TypeVar("T")


def write_whole(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Replaces a local file in one step. `durable` also has it survive a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with scratch.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


class Store:
    """The home's `store/` folder or, given a URL, a bucket for which that folder is a mirror.

    A local store is read without fsspec, whose import would be a large part of a cold query.
    """

    def __init__(self, folder: Path, url: str | None = None, options: Mapping[str, object] | None = None) -> None:
        self.folder = folder
        self.url = url.rstrip("/") if url else None
        self._options = dict(options or {})

    @cached_property
    def _bucket(self) -> "AbstractFileSystem":
        import fsspec

        return fsspec.url_to_fs(self.url, use_listings_cache=False, **self._options)[0]

    def _in_bucket(self, method: str, name: str, *arguments: object, **options: object) -> Any:
        """It fails as a folder does, with the nearest of Python's OSErrors, whichever exceptions its service has."""
        try:
            return getattr(self._bucket, method)(f"{self.url}/{name}", *arguments, **options)
        except Exception as error:
            kinds = (one for one in type(error).__mro__ if issubclass(one, OSError) and one.__module__ == "builtins")
            raise next(kinds, OSError)(f"The store {self.url} cannot be used: {error}") from error

    def exists(self, name: str) -> bool:
        return bool(self._in_bucket("exists", name)) if self.url else (self.folder / name).exists()

    def read(self, name: str) -> bytes | None:
        try:
            return self._in_bucket("cat_file", name) if self.url else (self.folder / name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        if self.url:
            self._in_bucket("pipe_file", name, data)
        else:
            write_whole(self.folder / name, data, durable=durable)

    def names(self, folder: str) -> list[str]:
        """The files directly in a folder of the store, as sorted names that `read` takes."""
        try:
            if self.url:
                found = [path.rpartition("/")[2] for path in self._in_bucket("ls", folder, False)]
            else:
                found = [entry.name for entry in os.scandir(self.folder / folder) if entry.is_file()]
        except FileNotFoundError:
            return []
        return sorted(f"{folder}/{name}" for name in found if not name.startswith("."))

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            (self.folder / name).unlink(missing_ok=True)
            if self.url:
                with suppress(FileNotFoundError):
                    self._in_bucket("rm_file", name)

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            if self.url:
                self._in_bucket("rm", folder, recursive=True)
            else:
                shutil.rmtree(self.folder / folder)

    def local(self, name: str) -> Path:
        """A path on this machine for a file that never changes, fetched from the bucket on first use."""
        path = self.folder / name
        if self.url and not path.exists():
            write_whole(path, self._in_bucket("cat_file", name))
        return path

    def load(self, name: str, kind: type[T]) -> T | None:
        """What `save` wrote, or None."""
        data = self.read(name)
        if not data:  # a power cut can leave a file that was not durable empty
            return None
        return msgspec.json.decode(zlib.decompress(data, 31) if name.endswith(".gz") else data, type=kind)

    def save(self, name: str, value: object, *, durable: bool = False) -> None:
        """Writes structs and plain values as JSON, gzipped if the name ends in `.gz`."""
        data = msgspec.json.encode(value)
        self.write(name, zlib.compress(data, 1, 31) if name.endswith(".gz") else data, durable=durable)
