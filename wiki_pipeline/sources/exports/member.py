"""A file of an export, and how its place and links are rewritten."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

_UNSAFE = re.compile(r"[/\\\x00-\x1f]")


class Member(NamedTuple):
    path: str
    data: bytes
    page_id: str | None = None


def segment(title: str) -> str:
    """A title as one part of a path. It can neither climb out of the export nor pass for a hidden file."""
    return _UNSAFE.sub("-", " ".join(title.split())).lstrip(". ") or "Untitled"


def relink(target: str, page: str, paths: dict[str, str]) -> str:
    """A link from `page`, once every file has moved as `paths` says."""
    address, mark, anchor = target.partition("#")
    linked = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(address.partition("?")[0])))
    if not address or linked not in paths:
        return target
    return quote(posixpath.relpath(f"/{paths[linked]}", posixpath.dirname(f"/{paths[page]}"))) + mark + anchor
