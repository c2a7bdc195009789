"""A Notion export. Its folders already follow the hierarchy, and each page's name ends in its id."""

import posixpath
import re

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.sources.exports.member import Member, relink, segment, told_apart

_ID = re.compile(r" ([0-9a-f]{32})(?:_all)?(?=\.\w+$|$)")
_WRAPPER = re.compile(r"(?:^|(?<=/))Export-[0-9a-f-]{36}(?:-Part-\d+)?/")
_LINK = re.compile(rb'(?<=\]\()(?:[^()\s]|\([^()\s]*\))+(?=\))|(?<=href=")[^"]+|(?<=src=")[^"]+')


def members(files: dict[str, bytes]) -> list[Member]:
    files = {_WRAPPER.sub("", name): data for name, data in files.items()}
    ids = {name: found[1] for name in files if (found := _ID.search(posixpath.basename(name)))}
    if not ids:
        return []
    # A database comes twice: as its current view, and whole.
    whole = {name: name.removesuffix(".csv") + "_all.csv" for name in files if name.endswith(".csv")}
    views = {name: other for name, other in whole.items() if other in files}
    top = min(name.count("/") for name in ids)
    kept = [name for name in files if name not in views and not _is_sitemap(name, top)]
    titles = _titles_of_short_names(ids)
    places = {
        name: "/".join(segment(titles.get(part) or _ID.sub("", part)) for part in name.split("/")) for name in kept
    }
    paths = told_apart(places, lambda name: ids.get(name) or fingerprint(name)[:8])
    paths |= {name: paths[other] for name, other in views.items()}
    return [Member(paths[name], _relinked(name, files[name], paths), ids.get(name)) for name in kept]


def has_id(name: str) -> bool:
    """Whether it is a page or lies under one. A title may begin with a dot, but not as macOS's extra files do."""
    return bool(re.search(r" [0-9a-f]{32}", name)) and "/._" not in f"/{name}"


def _is_sitemap(name: str, top: int) -> bool:
    """It names every page, whoever may read it. An attachment of that name lies deeper than the `top` pages."""
    return posixpath.basename(name) == "index.html" and name.count("/") <= top


def _titles_of_short_names(ids: dict[str, str]) -> dict[str, str]:
    """Newer exports name a folder by its page's title alone or, among namesakes, with both ends of its id."""
    titles = {name: _ID.split(posixpath.basename(name))[0] for name in ids}
    return {f"{title} {ids[name][:4]}-{ids[name][-4:]}": title for name, title in titles.items()}


def _relinked(name: str, data: bytes, paths: dict[str, str]) -> bytes:
    if not name.endswith((".md", ".html")):
        return data

    def moved(link: re.Match[bytes]) -> bytes:
        return relink(link[0].decode(errors="surrogateescape"), name, paths).encode(errors="surrogateescape")

    return _LINK.sub(moved, data)
