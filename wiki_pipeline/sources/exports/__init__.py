"""Confluence and Notion export ZIPs, as folders of documents."""

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.package import checked_archive
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.sources.exports import confluence, notion
from wiki_pipeline.sources.exports.member import Member

__all__ = ["VERSION", "Member", "unpack"]

#: Raise it when an export gives other files or paths, so that those already listed are unpacked again.
VERSION = "2"


def unpack(data: bytes, limits: Limits) -> list[Member]:
    """An export's pages and attachments. Any other ZIP has none."""
    try:
        files = _files(data, limits, room=limits.unpacked_megabytes << 20, may_nest=True)
        if "entities.xml" in files:
            raise Unreadable("it is a Confluence XML backup; export the space as HTML instead")
        # Notion first: a web page attached there can look like one of Confluence.
        return notion.members(files) or confluence.members(files)
    except Unreadable:
        raise
    except Exception as error:  # zipfile and its decompressors raise errors of many types
        raise Unreadable(f"it is a damaged or cut-short ZIP file ({error})") from error


def _files(data: bytes, limits: Limits, *, room: int, may_nest: bool) -> dict[str, bytes]:
    with checked_archive(data, limits, room) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        # Read without a size, a part that understates its own would first be unpacked whole.
        files = {entry.filename.replace("\\", "/"): archive.open(entry).read(entry.file_size) for entry in entries}
    if may_nest and all(name.lower().endswith(".zip") for name in files):  # Notion wraps its parts in one ZIP
        parts, files = files.values(), {}
        for part in parts:
            files |= _files(part, limits, room=room - sum(map(len, files.values())), may_nest=False)
    return files
