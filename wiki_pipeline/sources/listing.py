"""Lists the sources. A listing is complete or it is an error, because what it lacks gets deleted."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple
from urllib.parse import quote

from msgspec.structs import astuple, replace

from wiki_pipeline import parse
from wiki_pipeline.access.rules import Rules
from wiki_pipeline.errors import Unreadable, WikiError
from wiki_pipeline.hashing import fingerprint, hash_bytes
from wiki_pipeline.home import Home
from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.sources import storage
from wiki_pipeline.sources.configured import is_local
from wiki_pipeline.sources.selection import Selection
from wiki_pipeline.store.columns import layout
from wiki_pipeline.store.tables.ledger import ListedFile, ListedPicture
from wiki_pipeline.store.tableset import Tables

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


class Listing(NamedTuple):
    """Both are in order of source and path."""

    files: Sequence[ListedFile] = ()
    pictures: Sequence[ListedPicture] = ()

    @classmethod
    def of(cls, tables: Tables) -> "Listing":
        return cls(tables.rows(ListedFile), tables.rows(ListedPicture))

    def as_tables(self) -> dict[type[Any], Sequence[Any]]:
        return {ListedFile: self.files, ListedPicture: self.pictures}


def list_sources(home: Home, sources: list[SourceSettings], known: Listing, *, reread: bool = False) -> Listing:
    """Every document and picture of every source. A `known` file whose stamp holds is not read again."""
    lister = _Lister(home, [*known.files, *known.pictures], reread)
    files: list[ListedFile] = []
    pictures: list[ListedPicture] = []
    for source in sources:
        entries = storage.entries(home, source)
        documents = list(lister.documents(source, entries))
        if not documents:
            raise WikiError(
                f"The source {source.url} holds no documents. Nothing was changed. "
                "Check the path, and that it is mounted."
            )
        files += documents
        pictures += lister.pictures(source, entries)
    place = attrgetter("source", "path")
    return Listing(sorted(files, key=place), sorted(pictures, key=place))


class _Lister:
    def __init__(self, home: Home, known: Iterable[ListedFile], reread: bool) -> None:
        self._home = home
        self._revisions: dict[tuple[str, str], str] = {}
        self._members: dict[tuple[str, str], list[ListedFile]] = defaultdict(list)
        for file in known:
            if file.export:
                self._members[file.source, file.export].append(file)
            elif not file.problem and not reread:
                self._revisions[file.uri, file.stamp] = file.revision

    def documents(self, source: SourceSettings, entries: dict[str, storage.Info]) -> Iterator[ListedFile]:
        selection = Selection(source)
        for path, info in entries.items():
            is_export = path.lower().endswith(".zip") and parse.is_document(f"{path}/page.md")
            if info.get("links_to_folder"):  # reported, since it may hold documents
                is_wanted = not selection.excludes(f"{path}/")
            else:
                is_wanted = selection.admits(path) and info["size"] and (is_export or parse.is_document(path))
            if not is_wanted:
                continue
            listed = self._file(source, path, info, is_export)
            for file in self._export(listed, selection) if is_export else [listed]:
                if not (file.export and selection.excludes(file.path)):
                    yield replace(file, url=_original(source, file)) if source.link else file

    def pictures(self, source: SourceSettings, entries: dict[str, storage.Info]) -> Iterator[ListedPicture]:
        selection = Selection(source)
        for path, info in entries.items():
            if path.lower().endswith(PICTURE_SUFFIXES) and info["size"] and not selection.excludes(path):
                yield ListedPicture(*astuple(self._file(source, path, info, is_export=False)))

    def _file(self, source: SourceSettings, path: str, info: storage.Info, is_export: bool) -> ListedFile:
        uri, problem = f"{source.url}/{path}", info.get("problem")
        if (shown := os.fsencode(path).decode(errors="backslashreplace")) != path:
            path, uri, problem = shown, "", "its name is not valid UTF-8; rename it"
        limit = "unpacked_megabytes" if is_export else "file_megabytes"
        if info["size"] > (megabytes := getattr(self._home.settings.limits, limit)) << 20:
            problem = f"it is larger than {megabytes} MB; split it, or raise limits.{limit}"
        if is_local(source.url):
            # fsspec gives the inode's change time as "created". Unlike mtime, no tool can set it back.
            stamp = f"{info['size']}:{info.get('mtime')}:{info.get('created')}"
            revision = stamp if problem or is_export else self._revisions.get((uri, stamp))
            try:
                revision = revision or storage.hash_file(uri)
            except OSError as error:
                revision, problem = stamp, f"it cannot be opened: {error.strerror}"
        else:
            revision = stamp = storage.object_revision(info)
        time = storage.time_of(info)
        return ListedFile(source.name or "", path, uri, info["size"], stamp, revision, time, problem=problem)

    def _export(self, archive: ListedFile, selection: Selection) -> list[ListedFile]:
        """An export's documents. If it breaks, those that it last held stay, and it is reported."""
        from wiki_pipeline.sources.exports import VERSION, unpack

        home, known = self._home, self._members[archive.source, archive.path]
        stamp = f"{VERSION}:{fingerprint(archive.stamp, home.settings.sources, layout(ListedFile))}"
        if known and known[0].stamp == stamp:
            return known
        try:
            data = storage.read_file(home, archive, any_revision=True)
            members = parse.within_limits(home.settings.limits, unpack, data, home.settings.limits)
        except Unreadable as error:
            return [*known, replace(archive, problem=str(error))]
        listed = []
        for member in members:
            if member.data and parse.is_document(member.path):
                revision = hash_bytes(member.data)
                home.store.write(f"unpacked/{revision}", member.data)
                place = {
                    "path": f"{archive.path}/{member.path}",
                    "uri": f"{storage.IN_STORE}unpacked/{revision}",
                }
                content = {"size": len(member.data), "stamp": stamp, "revision": revision}
                listed.append(replace(archive, **place, **content, export=archive.path, page_id=member.page_id))
        if known and not known[0].stamp.startswith(f"{VERSION}:"):
            wanted = [file for file in listed if not selection.excludes(file.path)]
            if opened := _opened(Rules(home.settings.access), known, wanted):
                problem = (
                    f"this release gives its files other paths, where they would have more readers: {opened}. "
                    "It stays as it was until [[access]] in wiki.toml restricts the new paths like the old"
                )
                return [*known, replace(archive, problem=problem)]
        return listed


def _opened(rules: Rules, before: Sequence[ListedFile], after: Sequence[ListedFile]) -> str:
    """The moves that take a file from under a rule. Nobody chose those of an upgrade, so nobody would look."""
    then, now = ({(file.page_id or file.revision, file.path) for file in files} for files in (before, after))
    arrived = defaultdict(list)
    for identity, path in now - then:
        arrived[identity].append(path)
    moves = ((old, new) for identity, old in then - now for new in arrived[identity])
    opened = sorted(f"{old} becomes {new}" for old, new in moves if rules.opens(before[0].source, old, new))
    return "; ".join(opened[:5]) + (f"; and {len(opened) - 5} more" if opened[5:] else "")


def _original(source: SourceSettings, file: ListedFile) -> str | None:
    assert source.link
    if "{id}" in source.link and not file.page_id:
        return None
    return source.link.replace("{id}", file.page_id or "").replace("{path}", quote(file.path))
