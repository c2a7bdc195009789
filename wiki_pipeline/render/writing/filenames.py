"""File names that are safe on every system, and relative links between them."""

import re
import unicodedata
import zlib
from collections import Counter
from urllib.parse import quote

_MAX_BYTES = 100
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


class FileNames:
    """Hands out paths that are unique even where case is ignored. The first to ask gets the plain name."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._asked: Counter[str] = Counter()

    def claim(self, folder: str, name: str) -> str:
        plain = path = f"{folder}/{file_stem(name)}"
        if plain.casefold() in self._taken and len(name.encode()) > _MAX_BYTES:
            # It may differ only where it is cut off. Counting such names would move all when one goes.
            plain = path = f"{plain}-{zlib.crc32(name.encode()) % 10**6}"
        while path.casefold() in self._taken:
            self._asked[plain.casefold()] += 1
            path = f"{plain}-{self._asked[plain.casefold()] + 1}"
        self._taken.add(path.casefold())
        return f"{path}.md"


class Anchors:
    """Hands out the fragments of one page's headings. Ask in page order, since GitHub numbers repeated ones."""

    def __init__(self) -> None:
        self._asked: Counter[str] = Counter()

    def claim(self, heading: str) -> str:
        plain = anchor(heading)
        self._asked[plain] += 1
        return f"{plain}-{self._asked[plain] - 1}" if self._asked[plain] > 1 else plain


def file_stem(name: str) -> str:
    stem = re.sub(r"[^\w.+]+", "-", unicodedata.normalize("NFKC", name))
    stem = stem.encode()[:_MAX_BYTES].decode(errors="ignore").strip("-.")
    if device := _WINDOWS_DEVICES.match(stem):
        stem = f"{device[0]}_{stem[device.end() :]}"
    return stem or "page"


def href(origin: str, target: str) -> str:
    """The link from one file under `pages/` to another."""
    folder, _, name = target.rpartition("/")
    return link_target(name if folder == origin.rpartition("/")[0] else "../" * origin.count("/") + target)


def link_target(url: str) -> str:
    """A URL without the characters that would end a Markdown link, a table cell or an attribute."""
    return re.sub(r"""[\s()<>\[\]|"\\`]""", lambda found: quote(found[0]), url)


def anchor(heading: str) -> str:
    """The fragment that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
