"""Keeps a copy of each picture that a document shows from its own source."""

import posixpath
import re
from collections import defaultdict
from functools import partial

from wiki_pipeline.access.rules import Rules
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.errors import Unreadable, WikiError
from wiki_pipeline.hashing import hash_bytes
from wiki_pipeline.home import Home
from wiki_pipeline.render.catalogue import source_path
from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.sources import storage
from wiki_pipeline.sources.configured import is_local, sources_of
from wiki_pipeline.sources.selection import Selection
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.ledger import ListedFile
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tableset import Tables

FOLDER = "images"
# Parsing every document again would cost far more. Pages use only the finds that really are pictures.
_TARGET = re.compile(
    r"""(?:\]\(<?|src=["']|\]: +|!\[\[)([^\n:()"'<>|\]]{1,300}\.(?:png|jpe?g|gif|webp|svg))""", re.IGNORECASE
)


def collect(build: Build, tables: Tables) -> list[Image]:
    wanted: dict[str, list[tuple[Document, str]]] = defaultdict(list)
    for document in tables.rows(Document):
        if document.kind == "prose" and ("![" in document.text or "src=" in document.text):
            for target in _TARGET.findall(document.text):
                wanted[document.source].append((document, target))
    images = {}
    for source in _sources(build):
        if (shown := wanted.get(source.name or "")) is None:
            continue
        try:
            find = _Pictures(build.home, source).copy_for
        except WikiError:  # a build for a decision alone must work while the source is away
            find = partial(_last_copy, build.last)
        for document, target in shown:
            if file := find(document, target):
                path = source_path(document, target)
                images[document.doc_id, path] = Image(document.doc_id, path, file)
    return list(images.values())


def _sources(build: Build) -> list[SourceSettings]:
    """A folder given on the command line is remembered only after the build, but its files show it."""
    if build.home.settings.sources:
        return sources_of(build.home)
    file = next((file for file in build.files if file.uri and not file.export), None)
    return [SourceSettings(url=file.uri.removesuffix(f"/{file.path}"), name=file.source)] if file else []


def _last_copy(last: Tables, document: Document, target: str) -> str | None:
    path = source_path(document, target)
    return next((row.file for row in last.where(Image, doc_id=document.doc_id) if row.target == path), None)


class _Pictures:
    def __init__(self, home: Home, source: SourceSettings) -> None:
        self._home, self._source = home, source
        self._rules, self._selection = Rules(home.settings.access), Selection(source)
        self._entries = storage.entries(home, source)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self._entries:
            self._by_name[posixpath.basename(path)].append(path)
        self._copies: dict[str, str | None] = {}

    def copy_for(self, document: Document, target: str) -> str | None:
        path = self._find(document, target)
        if path is None or self._selection.excludes(path):
            return None
        # Whoever may read the document gets the picture, so the picture must have no rule of its own.
        needed = self._rules.conditions(document.source, path)
        met = self._rules.conditions(document.source, document.path)
        if any(rule.visibility in ("restricted", "confidential") and rule not in met for rule in needed):
            return None
        if path not in self._copies:
            self._copies[path] = self._copy(path)
        return self._copies[path]

    def _find(self, document: Document, target: str) -> str | None:
        """A site's root and Obsidian's attachments may lie in any folder, so a unique ending counts too."""
        path = source_path(document, target)
        if path in self._entries:
            return path
        name = posixpath.basename(path)
        ending = path if target.startswith("/") else f"/{name}" if "/" not in target else None
        found = [one for one in self._by_name.get(name, ()) if ending and f"/{one}".endswith(ending)]
        return found[0] if len(found) == 1 else None

    def _copy(self, path: str) -> str | None:
        info, store, suffix = self._entries[path], self._home.store, posixpath.splitext(path)[1].lower()
        if not 0 < info["size"] <= self._home.settings.limits.file_megabytes << 20:
            return None
        revision = None if is_local(self._source.url) else storage.object_revision(info)
        if revision and store.exists(file := f"{FOLDER}/{revision}{suffix}"):
            return file
        uri = f"{self._source.url}/{path}"
        listed = ListedFile("", path, uri, info["size"], "", "", problem=info.get("problem"))
        try:
            data = storage.read_file(self._home, listed, any_revision=True)
        except Unreadable:
            return None  # the page then says where the picture should be
        if not store.exists(file := f"{FOLDER}/{revision or hash_bytes(data)}{suffix}"):
            store.write(file, data)
        return file
