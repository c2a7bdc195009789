"""Lists the sources. A listing is complete or it is an error, because what it lacks gets deleted."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple
from urllib.parse import quote

from msgspec.structs import astuple, replace

from wiki_pipeline import parse
from wiki_pipeline.access.rules import Rules
from wiki_pipeline.errors import Unreadable, WikiError
from wiki_pipeline.hashing import code_version, fingerprint, hash_bytes
from wiki_pipeline.home import Home
from wiki_pipeline.parse import formats, tools
from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.sources import sorting, storage
from wiki_pipeline.sources.configured import is_local
from wiki_pipeline.sources.selection import Selection
from wiki_pipeline.sources.sorting import PICTURE_SUFFIXES, count_skipped
from wiki_pipeline.store.columns import layout
from wiki_pipeline.store.tables.corpus import place_of
from wiki_pipeline.store.tables.ledger import ListedFile, ListedPicture, SkippedFile
from wiki_pipeline.store.tableset import Tables

__all__ = ["PICTURE_SUFFIXES", "Listing", "list_sources"]


class Listing(NamedTuple):
    """Each is in order of source and path."""

    files: Sequence[ListedFile] = ()
    pictures: Sequence[ListedPicture] = ()
    skipped: Sequence[SkippedFile] = ()

    @classmethod
    def of(cls, tables: Tables) -> "Listing":
        return cls(tables.rows(ListedFile), tables.rows(ListedPicture), tables.rows(SkippedFile))

    def as_tables(self) -> dict[type[Any], Sequence[Any]]:
        return {ListedFile: self.files, ListedPicture: self.pictures, SkippedFile: self.skipped}


def list_sources(home: Home, sources: list[SourceSettings], known: Listing, *, reread: bool = False) -> Listing:
    """Every file of every source. A `known` file whose stamp holds is not read again."""
    lister = _Lister(home, known, reread)
    rows: dict[type[Any], list[Any]] = {table: [] for table in known.as_tables()}
    for source in sources:
        listed = list(lister.source(source))
        if not any(type(file) is ListedFile for file in listed):
            skipped = ((file.path, file.problem) for file in listed if isinstance(file, SkippedFile))
            unread = "".join(f" {count}." for count in count_skipped(skipped)[:5])
            raise WikiError(
                f"The source {source.url} holds no documents. Nothing was changed. "
                f"Check the path, and that it is mounted.{unread}"
            )
        for file in listed:
            is_linked = source.link and type(file) is ListedFile
            rows[type(file)].append(replace(file, url=_original(source, file)) if is_linked else file)
    return Listing(*(sorted(files, key=attrgetter("source", "path")) for files in rows.values()))


class _Lister:
    """A file's type says what becomes of it. A picture that OCR is to read is listed twice."""

    def __init__(self, home: Home, known: Listing, reread: bool) -> None:
        self._home = home
        self._known: dict[tuple[str, str], ListedFile] = {}
        self._members: dict[tuple[str, str], list[ListedFile]] = defaultdict(list)
        named = sorting.Named(name for file in known.files for name in file.pictures or ())
        #: The pictures that a document has shown. Deleting that document must not publish their text.
        self._shown = {place_of(file) for file in known.pictures if file.path in named}
        self._shown -= set(map(place_of, known.files)) if self._shown else set()
        self._shown |= {place_of(file) for file in known.skipped if file.problem == sorting.ONCE_SHOWN}
        for file in (*known.files, *known.pictures, *known.skipped):
            if file.export:
                self._members[file.source, file.export].append(file)
            elif file.problem in (None, sorting.NO_API) and not reread:
                self._known[file.uri, file.stamp] = file

    def source(self, source: SourceSettings) -> Iterator[ListedFile]:
        selection, loose = Selection(source), []
        for path, info in storage.entries(self._home, source).items():
            if info.get("links_to_folder"):  # reported, since it may hold documents
                yield from () if selection.excludes(f"{path}/") else [self._file(source, path, info)]
            elif parse.is_litter(path) or path.endswith("/") or selection.excludes(path):
                continue
            elif sorting.is_archive(path) and info["size"] and selection.admits(path):
                yield from self._archive(self._file(source, path, info), selection)
            elif sorting.is_picture(path) or selection.admits(path):
                loose.append(self._file(source, path, info))
        yield from _sorted_out(loose, partial(storage.read_file, self._home), selection.admits, self._shown)

    def _file(self, source: SourceSettings, path: str, info: storage.Info) -> ListedFile:
        uri, problem = f"{source.url}/{path}", info.get("problem")
        if not path.isascii() and (shown := os.fsencode(path).decode(errors="backslashreplace")) != path:
            path, uri, problem = shown, "", "its name is not valid UTF-8; rename it"
        limit = "unpacked_megabytes" if sorting.is_archive(path) else "file_megabytes"
        if info["size"] > (megabytes := getattr(self._home.settings.limits, limit)) << 20:
            problem = f"it is larger than {megabytes} MB; split it, or raise limits.{limit}"
        # Unlike mtime, no tool can set the inode's change time back.
        local_stamp = f"{info['size']}:{info.get('mtime')}:{info.get('ctime')}"
        revision = stamp = local_stamp if is_local(source.url) else storage.object_revision(info)
        known = None if problem else self._known.get((uri, stamp))
        if known:
            revision, problem = known.revision, known.problem
        elif is_local(source.url) and not problem and (parse.is_document(path) or sorting.is_picture(path)):
            try:
                revision = storage.hash_file(uri)
            except OSError as error:
                problem = f"it cannot be opened: {error.strerror}"
        time, pictures = storage.time_of(info), known.pictures if known else None
        place = source.name or "", path, uri
        file = ListedFile(*place, info["size"], stamp, revision, time, problem=problem, pictures=pictures)
        return self._if_api(file) if not known and parse.suffix_of(path) in formats.YAML else file

    def _if_api(self, file: ListedFile) -> ListedFile:
        with suppress(Unreadable):  # reading it will then say why
            if not formats.describes_api(storage.read_file(self._home, file)):
                return replace(file, problem=sorting.NO_API)
        return file

    def _archive(self, archive: ListedFile, selection: Selection) -> list[ListedFile]:
        """An archive's files. If it breaks, those that it last held stay, and it is reported."""
        from wiki_pipeline.sources import exports

        home, known = self._home, self._members[archive.source, archive.path]
        version = code_version(exports.__name__)
        stamp = f"{version}:{fingerprint(archive.stamp, home.settings.sources, layout(ListedFile), tools.has_ocr())}"
        if known and known[0].stamp == stamp:
            return known
        try:
            data = storage.read_file(home, archive, any_revision=True)
            members = parse.within_limits(home.settings.limits, exports.unpack, data, home.settings.limits)
        except Unreadable as error:
            return [*known, replace(archive, problem=str(error))]
        files, contents = [], {}
        for member in members:
            path, revision = f"{archive.path}/{member.path}", hash_bytes(member.data)
            is_no_api = parse.suffix_of(path) in formats.YAML and not formats.describes_api(member.data)
            place = {"path": path, "uri": f"{storage.IN_STORE}unpacked/{revision}", "export": archive.path}
            content = {"size": len(member.data), "stamp": stamp, "revision": revision, "page_id": member.page_id}
            if not selection.excludes(path):
                files.append(replace(archive, **place, **content, problem=sorting.NO_API if is_no_api else None))
                contents[revision] = member.data
        listed = list(_sorted_out(files, lambda file: contents[file.revision], lambda path: True, self._shown))
        for revision in {file.revision for file in listed if not isinstance(file, SkippedFile)}:
            home.store.write(f"unpacked/{revision}", contents[revision])
        before, after = ([file for file in each if type(file) is ListedFile] for each in (known, listed))
        is_upgrade = known and not known[0].stamp.startswith(f"{version}:")
        if is_upgrade and (opened := _opened(Rules(home.settings.access), before, after)):
            problem = (
                f"this release gives its files other paths, where they would have more readers: {opened}. "
                "It stays as it was until [[access]] in wiki.toml restricts the new paths like the old"
            )
            return [*known, replace(archive, problem=problem)]
        return listed if members else [_skipped(archive, "the archive holds no files")]


def _sorted_out(
    files: list[ListedFile], read: Callable[[ListedFile], bytes], admits: Callable[[str], bool], shown: set[str]
) -> Iterator[ListedFile]:
    """A picture that a document names is part of it, and no document: it may be for that one's readers alone."""
    if has_pictures := any(sorting.is_picture(file.path) for file in files):
        files = [_with_pictures(file, read) for file in files]
    else:
        files = [replace(file, pictures=None) if file.pictures is not None else file for file in files]
    named = sorting.Named(name for file in files for name in file.pictures or ())
    is_unsure = has_pictures and any(file.pictures is None and sorting.may_show_pictures(file.path) for file in files)
    for file in files:
        reason = sorting.reason_to_skip(file.path, file.size)
        if sorting.is_picture(file.path) and file.size:
            yield ListedPicture(*astuple(file))
            if file.path in named or not admits(file.path):
                continue
            if place_of(file) in shown and parse.suffix_of(file.path) in formats.SCANS:
                reason = sorting.ONCE_SHOWN
            reason = reason or ("a document that may show the picture cannot be opened" if is_unsure else file.problem)
        elif file.problem and parse.suffix_of(file.path) in formats.YAML:
            reason = reason or file.problem  # like a picture, it may well be no document, so it fails no build
        yield _skipped(file, reason) if reason else file


def _with_pictures(file: ListedFile, read: Callable[[ListedFile], bytes]) -> ListedFile:
    if file.pictures is None and sorting.may_show_pictures(file.path):
        with suppress(Unreadable):
            return replace(file, pictures=sorting.pictures_named(read(file)))
    return file


def _skipped(file: ListedFile, reason: str) -> SkippedFile:
    return SkippedFile(*astuple(replace(file, problem=reason)))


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
