"""Fingerprints, ids and code versions."""

import hashlib
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import msgspec

_encoder = msgspec.msgpack.Encoder(order="deterministic")
# A pattern, since `ast` would double the time of a build that has nothing to do.
_IMPORT = re.compile(r"from (wiki_pipeline[\w.]*) import (\([^)]*\)|.*)")


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def fingerprint(*parts: object) -> str:
    """A hash of plain values and structs that is the same in every process."""
    return hash_bytes(_encoder.encode(parts))


def make_id(prefix: str, *parts: object) -> str:
    return f"{prefix}_{fingerprint(*parts)[:16]}"


@cache
def code_version(name: str) -> str:
    """Of the module or package with this dotted name, and of all our code that it imports. None of it is run.

    Lines of comment and the places of files do not count. The package's own data files do.
    """
    files = _files()
    seen, waiting = set(), list(files[name])
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen.add(path)
            waiting += (file for module in _source(path)[1] for file in files[module] if file.suffix == ".py")
    return fingerprint(sorted(_source(path)[0] for path in seen))[:12]


@cache
def _files() -> dict[str, list[Path]]:
    """Those of each module and package below ours."""
    root, found = Path(sys.modules["wiki_pipeline"].__path__[0]), defaultdict(list)
    for path in root.rglob("[!.]*.*"):
        parts = [root.name, *path.parts[len(root.parts) : -1], path.stem]
        for depth in range(2, len(parts) + 1) if "__pycache__" not in parts else ():
            found[".".join(parts[:depth])].append(path)
    return dict(found)


@cache
def _source(path: Path) -> tuple[str, set[str]]:
    """A file's hash, and the modules of ours that it imports."""
    data = path.read_bytes().replace(b"\r\n", b"\n")
    if path.suffix != ".py":
        return hash_bytes(data), set()
    text = data.decode()
    imported = {
        f"{origin}.{name}" if f"{origin}.{name}" in _files() else origin
        for origin, names in _IMPORT.findall(text)
        for name in re.findall(r"(\w+)(?: as \w+)?", names)
    }
    code = [line for line in _IMPORT.sub("", text).split("\n") if line.lstrip()[:1] not in ("", "#")]
    return fingerprint(code), imported & _files().keys()
