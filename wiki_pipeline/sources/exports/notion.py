"""A Notion export. Its folders already follow the hierarchy, and each page's name ends in its id."""

import posixpath
import re
from collections import Counter

from wiki_pipeline.sources.exports.member import Member, relink, segment

_ID = re.compile(r" ([0-9a-f]{32})(?:_all)?(?=\.\w+$|$)")
_WRAPPER = re.compile(r"Export-[0-9a-f-]{36}(?:-Part-\d+)?")
_LINK = re.compile(rb'(?<=\]\()(?:[^()\s]|\([^()\s]*\))+(?=\))|(?<=href=")[^"]+|(?<=src=")[^"]+')


def members(files: dict[str, bytes]) -> list[Member]:
    if not any(_ID.search(posixpath.basename(name)) for name in files):
        return []
    # A database comes twice: as its current view, and whole.
    whole = {name: name.removesuffix(".csv") + "_all.csv" for name in files if name.endswith(".csv")}
    views = {name: other for name, other in whole.items() if other in files}
    kept = [name for name in files if name not in views]
    taken = Counter(_path(name, with_ids=False) for name in kept)
    paths = {name: _path(name, with_ids=taken[_path(name, with_ids=False)] > 1) for name in kept}
    paths |= {name: paths[other] for name, other in views.items()}
    return [Member(paths[name], _relinked(name, files[name], paths), _page_id(name)) for name in kept]


def _path(name: str, *, with_ids: bool) -> str:
    parts = [part for part in name.split("/") if not _WRAPPER.fullmatch(part)]
    return "/".join(segment(part if with_ids else _ID.sub("", part)) for part in parts)


def _page_id(name: str) -> str | None:
    found = _ID.search(posixpath.basename(name))
    return found[1] if found else None


def _relinked(name: str, data: bytes, paths: dict[str, str]) -> bytes:
    if not name.endswith((".md", ".html")):
        return data

    def moved(link: re.Match[bytes]) -> bytes:
        return relink(link[0].decode(errors="surrogateescape"), name, paths).encode(errors="surrogateescape")

    return _LINK.sub(moved, data)
