"""Archives as folders of documents: Confluence and Notion exports, and plain ZIP and tar files."""

import io
import re
import tarfile
import zipfile
from contextlib import suppress

from wiki_pipeline import parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.parse.readers.package import checked_archive, too_large_unpacked
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.sources.exports import confluence, notion
from wiki_pipeline.sources.exports.member import Member, segment, told_apart
from wiki_pipeline.text.decoding import decode

__all__ = ["Member", "unpack"]


_MOST_FILES = 200_000
_UTF8_NAME = 0x800


def unpack(data: bytes, limits: Limits) -> list[Member]:
    """An export's pages and attachments, or all the files of any other archive."""
    try:
        files = parts = _files(data, limits, limits.unpacked_megabytes << 20)
        if all(name.lower().endswith(".zip") for name in files):  # Notion wraps its parts in one ZIP
            parts = {}
            for part in files.values():
                parts |= _files(part, limits, (limits.unpacked_megabytes << 20) - sum(map(len, parts.values())))
        if "entities.xml" in parts:
            raise Unreadable("it is a Confluence XML backup; export the space as HTML instead")
        # Notion first: a web page attached there can look like one of Confluence.
        if exported := notion.members(parts):
            return exported
        if exported := confluence.members(parts):
            return exported + _plain(confluence.added_files(parts))
        return _plain(files)
    except Unreadable:
        raise
    except Exception as error:  # the archive modules and their decompressors raise errors of many types
        raise Unreadable(f"it is a damaged or cut-short archive ({' '.join(str(error).split())[:200]})") from error


def _plain(files: dict[str, bytes]) -> list[Member]:
    places = {name: "/".join(map(segment, name.split("/"))) for name in files}
    paths = told_apart(places, lambda name: fingerprint(name)[:8])
    return [Member(paths[name], data) for name, data in files.items()]


def _files(data: bytes, limits: Limits, room: int) -> dict[str, bytes]:
    """No name climbs out of the archive, and nothing is ever written under one."""
    files = _zipped(data, limits, room) if data.startswith(b"PK") else _tarred(data, limits, room)
    inside = {re.sub(r"^/+|(?<![^/])\.{1,2}/+", "", name.replace("\\", "/")): file for name, file in files.items()}
    return {name: file for name, file in inside.items() if not parse.is_litter(name) or notion.has_id(name)}


def _zipped(data: bytes, limits: Limits, room: int) -> dict[str, bytes]:
    with checked_archive(data, limits, room) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_link(entry)]
        _check_count(len(entries))
        # Without the flag, a name is in whatever encoding its system used, and zipfile takes that for CP437.
        unflagged = [
            entry.filename for entry in entries if not (entry.flag_bits & _UTF8_NAME or entry.filename.isascii())
        ]
        names = {}
        with suppress(Unreadable, ValueError):
            names = dict(zip(unflagged, decode("\n".join(unflagged).encode("cp437")).split("\n"), strict=True))
        # Read without a size, a part that understates its own would first be unpacked whole.
        return {names.get(one.filename, one.filename): archive.open(one).read(one.file_size) for one in entries}


def _is_link(entry: zipfile.ZipInfo) -> bool:
    return entry.external_attr >> 28 == 0o12


def _tarred(data: bytes, limits: Limits, room: int) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(data), errors="backslashreplace") as archive:
        for count, entry in enumerate(archive, 1):  # each header is checked before what it announces is unpacked
            _check_count(count)
            if (room := room - entry.size) < 0:
                raise too_large_unpacked(limits)
        files = ((entry.name, archive.extractfile(entry)) for entry in archive if entry.isfile())
        return {name: file.read() for name, file in files if file}


def _check_count(files: int) -> None:
    if files > _MOST_FILES:
        raise Unreadable(f"it holds more than {_MOST_FILES:,} files; unpack it, or split it")
