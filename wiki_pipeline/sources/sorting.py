"""Whether a file is a document, a picture, an archive or none of these, and why one is not read."""

import html
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from msgspec import Struct

from wiki_pipeline import parse
from wiki_pipeline.parse import formats, tools

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")

NO_API = "only YAML that describes an API is read"
ONCE_SHOWN = "a document showed the picture, and may have had fewer readers; to have its text read, rename it"
_SHOWING_READERS = ("html.web", "plain.restructured", "plain.asciidoc", "plain.templated", "plain.notebook")
_PICTURES = tuple({*PICTURE_SUFFIXES, *formats.SCANS})
_PICTURE = re.compile("|".join(map(re.escape, _PICTURES)).encode(), re.I)
_LONGEST_NAME = 400


class SkippedCount(Struct, frozen=True):
    suffix: str
    reason: str
    count: int
    example: str

    def __str__(self) -> str:
        kind = f"{self.suffix} file" if self.suffix else "file"
        files = f"{self.count:,} {kind}{'s' * (self.count > 1)}{' without a suffix' * (not self.suffix)}"
        return f"Skipped {files} ({'such as ' * (self.count > 1)}{self.example}): {self.reason}"


def count_skipped(files: Iterable[tuple[str, str | None]]) -> list[SkippedCount]:
    """Takes paths with their reasons, which are None for those that were read. The commonest come first."""
    groups = defaultdict(list)
    for path, reason in files:
        if reason:
            groups[posixpath.splitext(path.lower())[1], reason].append(path)
    counts = (SkippedCount(*key, len(paths), min(paths)) for key, paths in sorted(groups.items()))
    return sorted(counts, key=lambda one: -one.count)


def is_archive(path: str) -> bool:
    return path.lower().endswith(ARCHIVE_SUFFIXES)


def is_picture(path: str) -> bool:
    return path.lower().endswith(_PICTURES)


def reason_to_skip(path: str, size: int) -> str | None:
    """By its name and size alone. A picture is one that no document names."""
    if not size:
        return "the file is empty"
    if is_picture(path):
        if parse.suffix_of(path) not in formats.SCANS:
            return "no document shows the picture"
        return None if tools.has_ocr() else f"no document shows the picture, and to read text in it, {tools.ADD_OCR}"
    if is_archive(path):
        return "an archive inside an archive is not read; unpack the outer one"
    return None if parse.is_document(path) else "this kind of file is not read"


def may_show_pictures(path: str) -> bool:
    suffix = parse.suffix_of(path)
    return suffix in formats.MARKDOWN or formats.READERS.get(suffix) in _SHOWING_READERS


def pictures_named(data: bytes) -> tuple[str, ...]:
    """Each file name of a picture, with whatever stands between it and the last slash or quote on its line."""
    data = data.replace(b"\0", b"")  # without its zero bytes, UTF-16 reads as ASCII
    ends = (data[max(found.start() - _LONGEST_NAME, 0) : found.end()] for found in _PICTURE.finditer(data))
    lines = (html.unescape(unquote(end.decode(errors="ignore"))) for end in ends)
    return tuple(sorted({_folded(re.split(r'[/\n"]|\]\(', line)[-1].replace("\\", "")) for line in lines}))


class Named:
    """The pictures that some documents name. In doubt one counts as named: its text then stays unread."""

    def __init__(self, endings: Iterable[str]) -> None:
        self._names = {
            ending[start.end() :] for ending in set(endings) for start in re.finditer(r"^|[^a-z0-9_.-]", ending)
        }

    def __contains__(self, path: str) -> bool:
        return _folded(posixpath.basename(path)) in self._names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()
