"""A file of an export, and how its place and links are rewritten."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable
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


def told_apart(places: dict[str, str], mark: Callable[[str], str]) -> dict[str, str]:
    """A path for each name. Files that share a place get marks. Folders never do: access rules name them."""
    taken = Counter(places.values())
    paths = dict(places)
    for name, place in places.items():
        if taken[place] > 1:
            stem = posixpath.splitext(place.removesuffix(".gz"))[0]
            paths[name] = f"{stem} {mark(name)}{place.removeprefix(stem)}"
    return paths


def relink(target: str, page: str, paths: dict[str, str]) -> str:
    """A link from `page`, once every file has moved as `paths` says."""
    address, mark, anchor = target.partition("#")
    linked = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(address.partition("?")[0])))
    if not address or linked not in paths:
        return target
    return quote(posixpath.relpath(f"/{paths[linked]}", posixpath.dirname(f"/{paths[page]}"))) + mark + anchor
