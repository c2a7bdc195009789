"""Keeps a copy of each picture that a document holds, or shows from its own source."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from wiki_pipeline.access.rules import Rules
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.parsing import IMAGES
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.home import Home
from wiki_pipeline.link.inputs import Extracted, per_document, without_text
from wiki_pipeline.render.inputs.catalogue import source_path
from wiki_pipeline.sources.sorting import PICTURE_SUFFIXES, may_show_pictures
from wiki_pipeline.sources.storage import read_file
from wiki_pipeline.store.steps import Interim
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.ledger import ListedPicture
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tableset import Tables

_SUFFIX = "|".join(map(re.escape, PICTURE_SUFFIXES))
# Parsing every document again would cost far more. Pages use only the finds that really are pictures.
_TARGET = re.compile(
    rf"""(?:\]\(<?|src=["']|\]: +|!\[\[)((?:embedded:)?[^\n:()"'<>|\]]{{1,300}}(?:{_SUFFIX}))""", re.IGNORECASE
)


class _Shown(Interim):
    document: Document
    targets: list[str]


@per_document(_Shown)
def shown(tables: Tables, doc_id: str) -> list[_Shown]:
    document = tables.get(Extracted, doc_id).document
    may_show = document.kind == "prose" and ("![" in document.text or "src=" in document.text)
    return [_Shown(without_text(document), targets)] if may_show and (targets := _TARGET.findall(document.text)) else []


def collect(build: Build, tables: Tables) -> list[Image]:
    pictures, images = _Pictures(build.home, build.listing.pictures), {}
    for row in tables.rows(_Shown):
        for target in row.targets:
            if file := pictures.copy_for(row.document, target):
                path = source_path(row.document, target)
                images[row.document.doc_id, path] = Image(row.document.doc_id, path, file)
    return list(images.values())


class _Pictures:
    def __init__(self, home: Home, listed: Iterable[ListedPicture]) -> None:
        self._home = home
        self._rules = Rules(home.settings.access)
        self._by_path = {(picture.source, picture.path): picture for picture in listed}
        self._by_name: dict[tuple[str, str], list[ListedPicture]] = defaultdict(list)
        for picture in self._by_path.values():
            self._by_name[picture.source, posixpath.basename(picture.path)].append(picture)
        self._copies = set(home.store.names(IMAGES))

    def copy_for(self, document: Document, target: str) -> str | None:
        if target.startswith("embedded:"):  # stored when the document was read, unless an author typed that
            file = f"{IMAGES}/{target.removeprefix('embedded:')}"
            return file if file in self._copies and not may_show_pictures(document.path) else None
        picture = self._find(document, target)
        is_shown = picture and self._rules.may_show(document.source, document.path, picture.path)
        return self._copy(picture) if picture and is_shown else None

    def _find(self, document: Document, target: str) -> ListedPicture | None:
        """A site's root and Obsidian's attachments may lie in any folder, so a unique ending counts too."""
        path = source_path(document, target)
        if exact := self._by_path.get((document.source, path)):
            return exact
        name = posixpath.basename(path)
        ending = path if target.startswith("/") else f"/{name}" if "/" not in target else None
        namesakes = self._by_name.get((document.source, name), ())
        found = [one for one in namesakes if ending and f"/{one.path}".endswith(ending)]
        return found[0] if len(found) == 1 else None

    def _copy(self, picture: ListedPicture) -> str | None:
        """One that was copied before is not read, so a build for a decision works while the source is away."""
        file = f"{IMAGES}/{picture.revision}{posixpath.splitext(picture.path)[1].lower()}"
        if file not in self._copies:
            try:
                self._home.store.write(file, read_file(self._home, picture), durable=True)
            except Unreadable:
                return None  # the page then says where the picture should be
            self._copies.add(file)
        return file
