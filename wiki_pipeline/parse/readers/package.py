"""Files that are ZIP archives inside: Office documents and EPUB."""

import io
import re
import zipfile
from typing import Any

from lxml import etree

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.structure import timestamp
from wiki_pipeline.settings.limits import Limits

_PROPERTIES = "docProps/core.xml"
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_TELLING_PARTS = {
    "word/document.xml": ".docx",
    "ppt/presentation.xml": ".pptx",
    "xl/workbook.xml": ".xlsx",
    "META-INF/container.xml": ".epub",
}
_OPENDOCUMENT = {b"text": ".odt", b"spreadsheet": ".ods", b"presentation": ".odp"}
#: What libraries and templates leave in a file that nobody signed.
_NOBODY = frozenset({"python-docx", "openpyxl", "unknown", "user", "admin", "administrator", "microsoft office user"})
_NO_TITLE = frozenset({"powerpoint presentation", "word document", "untitled", "presentation"})


def package_suffix(data: bytes, limits: Limits) -> str | None:
    """The format that an archive's parts show."""
    archive = checked_archive(data, limits, limits.unpacked_megabytes << 20)
    told = (_TELLING_PARTS[name] for name in archive.namelist() if name in _TELLING_PARTS)
    return next(told, None) or opendocument_suffix(archive)


def opendocument_suffix(archive: zipfile.ZipFile) -> str | None:
    stated = archive.open("mimetype").read(100) if "mimetype" in archive.namelist() else b""
    return next((suffix for kind, suffix in _OPENDOCUMENT.items() if b"opendocument." + kind in stated), None)


def checked_archive(data: bytes, limits: Limits, room: int) -> zipfile.ZipFile:
    """A ZIP archive that needs no password, and unpacks to at most `room` bytes."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Unreadable("it is damaged or cut short: its ZIP directory cannot be read") from None
    if any(part.flag_bits & 1 for part in archive.infolist()):
        raise Unreadable("it is encrypted; save a copy without the password")
    # zipfile never yields more than the size that a part declares.
    if sum(part.file_size for part in archive.infolist()) > room:
        raise too_large_unpacked(limits)
    return archive


def transitional(data: bytes) -> bytes:
    """An Office file in the usual namespaces. The libraries do not know those of Strict Open XML."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "_rels/.rels" not in archive.namelist() or not _STRICT.search(archive.read("_rels/.rels")):
        return data
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            if name.endswith((".xml", ".rels")):
                part = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part)
            copy.writestr(name, part)
    return rewritten.getvalue()


def too_large_unpacked(limits: Limits) -> Unreadable:
    reason = f"it unpacks to more than {limits.unpacked_megabytes} MB (limits.unpacked_megabytes)"
    return Unreadable(reason, lasting=False)


def properties(data: bytes) -> dict[str, Any]:
    """A document's fields from its Office properties. The libraries would make up a missing date."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if _PROPERTIES not in archive.namelist():
        return {}
    core = xml_part(archive, _PROPERTIES)
    author, title, modified = (core.findtext(f"{{*}}{name}", "").strip() for name in ("creator", "title", "modified"))
    return {
        "author": None if author.lower() in _NOBODY else author,
        "modified_at": timestamp(modified),
        "fallback_title": None if title.lower() in _NO_TITLE else title,
    }


def xml_part(archive: zipfile.ZipFile, path: str) -> Any:
    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))
