"""Gives the per-document outputs to the step cache. Only those that it does not hold yet are read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline import parse
from wiki_pipeline.access.rules import Condition, Rules, doubts, narrowest, own_condition
from wiki_pipeline.compiler import caches, rows
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.extraction import Extractors, load_extraction
from wiki_pipeline.compiler.ledger import Places, dirty_places, files_at, not_read, rows_at
from wiki_pipeline.compiler.parsing import load_failure, load_parsed, opens_with_a_restriction, parse_key
from wiki_pipeline.compiler.renames import predecessors
from wiki_pipeline.compiler.report import skipped_in
from wiki_pipeline.errors import Unreadable, WikiError
from wiki_pipeline.hashing import fingerprint, make_id
from wiki_pipeline.link import clusters, inputs
from wiki_pipeline.parse import formats
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.sources.commits import commit_times, is_in_a_repository
from wiki_pipeline.sources.configured import is_local
from wiki_pipeline.sources.listing import Listing
from wiki_pipeline.sources.sorting import is_picture
from wiki_pipeline.sources.storage import read_file
from wiki_pipeline.store import versions
from wiki_pipeline.store.columns import layouts_fingerprint
from wiki_pipeline.store.keyed import StepCache
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.corpus import Claim, Document, place_of
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile, Restriction
from wiki_pipeline.store.tableset import grouped
from wiki_pipeline.text.decoding import decode
from wiki_pipeline.text.path_patterns import as_markdown

_GATHERED = "gathered"
_MOST_SKIPPED_KINDS = 10
_HIDDEN = {"visibility": "confidential"}


class _Entry(Struct, gc=False):
    """All that a document's rows are made from, so that its fingerprint is their version."""

    doc_id: str
    source: str
    path: str
    parsed: str
    extracted: str
    url: str | None
    page_id: str | None
    readers: Condition
    #: Whether it failed in a way that leaves its readers unknown.
    is_hidden: bool
    revision: str
    modified_at: datetime | None
    dated_by: str


def gather(build: Build, cache: StepCache, manifest: Manifest) -> Manifest:
    """Adds to the manifest the tables that keep account of the files."""
    last = versions.last_build(build.store)
    unread = not_read(build.store, last)
    follows = last and clusters.holds(cache, last) and cache.note(_GATHERED) == _basis(last, manifest)
    dirty = dirty_places(build.files, build.last, unread) | _undated(build) if follows else None
    clusters.now_holds(cache, None)
    cache.set_note(_GATHERED, None)
    gathered = _Gathered(build, last, dirty)
    built = list(gathered.built.values())
    build.record(Work(notices=gathered.notices + _notices(build, built, unread)))
    if sum(not file.doc_id for file in built) == len(build.files):
        failures = [f"\n  {file.path}: {why}" for file in built if (why := file.failure or file.skipped)]
        advice = "".join(failures[:20]) or " Materialize parsed_docs and extractions first."
        raise WikiError(f"No document could be read, so there is nothing to publish.{advice}")
    for folder, undated in gathered.undated.items():
        for path, time in commit_times(folder, undated).items():
            undated[path].modified_at, undated[path].dated_by = time, "git"
    # An extraction that failed in part is made again under the same key, so it has no version.
    entries = gathered.entries
    cache.sync(
        inputs.contents,
        {place: fingerprint(entry) if gathered.built[place].settled else "" for place, entry in entries.items()},
        lambda place: gathered.rows(entries[place]),
        dirty,
    )
    account = grouped([*built, *_gone_first(gathered.restrictions.values(), built)], place_of)
    cache.sync(inputs.ledger, dict.fromkeys(account, ""), account.__getitem__, dirty)
    manifest = caches.saved(build, cache, manifest, inputs.ledger.makes)
    cache.set_note(_GATHERED, _basis(manifest, manifest))
    return manifest


def built_files(build: Build, due: Sequence[ListedFile]) -> list[BuiltFile]:
    """What `gather` would record of these files, and of those that the last build did not read."""
    last = versions.last_build(build.store)
    places = dirty_places(build.files, build.last, not_read(build.store, last)).union(map(place_of, due))
    return list(_Gathered(build, last, places).built.values())


def _basis(built: Manifest, under: Manifest) -> str:
    """What documents' rows are made from, besides the listing: one build's outputs, under another's rules."""
    outputs = [built.tables.get(table.table) for table in inputs.ledger.makes]
    return fingerprint(outputs, [under.inputs[name] for name in ("rules", "access", "reading")])


def _gone_first(restrictions: Iterable[Restriction], built: Iterable[BuiltFile]) -> list[Restriction]:
    """Of those at one place, the last one counts."""
    present = {file.doc_id for file in built}
    return sorted(restrictions, key=lambda row: row.doc_id in present)


def _undated(build: Build) -> set[str]:
    """The places of files that a commit may date by now."""
    folders = {file.uri.removesuffix(file.path) for file in build.files if not file.export}
    if not any(map(is_in_a_repository, filter(is_local, folders))):
        return set()
    return set(map("\0".join, build.last.select(Document, "source", "path", dated_by=["file"])))


def _notices(build: Build, built: Sequence[BuiltFile], unread: Sequence[BuiltFile]) -> list[str]:
    seen = {file.stamp for file in build.last.rows(ListedFile) if file.export}
    notices = [
        f"{export}: its permissions are not imported. Restrict its pages with [[access]] in wiki.toml."
        for export in sorted({file.export for file in build.files if file.export and file.stamp not in seen})
    ]
    skipped, before = skipped_in(build.listing, built), skipped_in(Listing.of(build.last), unread)
    notices += [f"{count}." for count in skipped if count not in before][:_MOST_SKIPPED_KINDS]
    if len(skipped) > _MOST_SKIPPED_KINDS and skipped != before:
        notices.append("`wiki health --kind unread` lists all the files that are skipped.")
    if waiting := [file.path for file in built if not file.settled and not file.failure]:
        notices.append(
            f"{len(waiting)} documents, such as {waiting[0]}, changed during the build or were not reached. "
            "The next build takes them."
        )
    return notices


class _Gathered:
    def __init__(self, build: Build, last: Manifest | None, places: Places) -> None:
        """Of the files at these places, or of all."""
        self._build, self._last = build, build.last
        # If the last build had other columns, its rows hold defaults where a first build has values.
        self._may_keep_rows = last is not None and last.inputs.get("layouts") == layouts_fingerprint()
        self._extractors = Extractors(build.home, build.last)
        self._rules = Rules(build.home.settings.access)
        files, listed = files_at(build.files, places), files_at(self._last.rows(ListedFile), places)
        built = rows_at(self._last, BuiltFile, places)
        present = {file.doc_id for file in built}
        among = {} if places is None else {"doc_id": [file.doc_id for file in built if file.doc_id]}
        earlier = self._last.select(Document, "doc_id", "revision", "modified_at", "dated_by", **among)
        self._earlier = {row[0]: row[1:] for row in earlier}
        self.built: dict[str, BuiltFile] = {}
        self.entries: dict[str, _Entry] = {}
        self.restrictions = {row.doc_id: row for row in _gone_first(rows_at(self._last, Restriction, places), built)}
        #: By place, the document that was last there and is gone.
        self._left = {place_of(row): row for row in self.restrictions.values() if row.doc_id not in present}
        #: By folder and path, those that still have their file's time: the new, the edited and the uncommitted.
        self.undated: dict[str, dict[str, _Entry]] = defaultdict(dict)
        self.notices: list[str] = []
        others = self._last.with_rows({ListedFile: listed, BuiltFile: built})
        for file, before in zip(files, predecessors(files, others, self._text_of), strict=True):
            made = self.built[place_of(file)] = self.add(file, before)
            if before and before.doc_id and not (before.parsed or made.doc_id):
                # It was moved and edited, and who may read it is not known yet. Its id waits at the new place.
                hidden = Restriction(before.doc_id, file.source, file.path, *own_condition(_HIDDEN))
                self.restrictions[before.doc_id] = hidden

    def _text_of(self, file: ListedFile) -> str:
        """Markdown that has no parse is near enough as it stands."""
        if document := load_parsed(self._build.store, parse_key(file)):
            return document.text
        with suppress(Unreadable):
            if parse.suffix_of(file.path) in formats.MARKDOWN:
                return decode(read_file(self._build.home, file, any_revision=True))
        return ""

    def add(self, file: ListedFile, before: BuiltFile | None) -> BuiltFile:
        key = parse_key(file)
        is_unchanged = (
            self._may_keep_rows
            and before is not None
            and before.settled
            and place_of(before) == place_of(file)
            and before.parsed == before.parse_key == key
            and before.extracted == self._extractors.key(file, key)
        )
        if before and before.doc_id and is_unchanged:
            built = before if before.revision == file.revision else replace(before, revision=file.revision)
            self._enter(file, built, self.restrictions[before.doc_id], False, *self._earlier[before.doc_id])
            return built
        return self._load(file, before, key)

    def _enter(self, file: ListedFile, built: BuiltFile, restriction: Restriction, *rest: Any) -> None:
        made_from = built.parsed or "", built.extracted or "", file.url, file.page_id
        own = Condition(restriction.visibility, restriction.principals)
        conditions = self._rules.conditions(file.source, file.path, own)
        entry = _Entry(restriction.doc_id, file.source, file.path, *made_from, narrowest(conditions), *rest)
        self.entries[place_of(file)] = entry
        self.restrictions[entry.doc_id] = restriction
        if entry.dated_by == "file" and is_local(file.uri) and not (file.export or file.problem):
            self.undated[file.uri.removesuffix(file.path)][file.path] = entry

    def _load(self, file: ListedFile, before: BuiltFile | None, key: str) -> BuiltFile:
        store = self._build.store
        # Its present content; or its last good content, extracted as is due now, or as it was.
        options: list[tuple[str, str | None]] = [(key, self._extractors.key(file, key))]
        if before and before.parsed:
            options += [(before.parsed, self._extractors.key(file, before.parsed))]
            options += [(before.parsed, before.extracted)]
        failure = load_failure(self._build.home, key, or_skip=True)
        # A damaged picture that never gave any text is most likely an ornament.
        is_ornament = is_picture(file.path) and not (before and before.parsed)
        if failure and (failure.skips or (is_ornament and failure.lasting)):
            tried = BuiltFile(file.source, file.path, file.revision, key, options[0][1] or "")
            return replace(tried, skipped=failure.reason)
        built = BuiltFile(file.source, file.path, file.revision, key, options[:2][-1][1] or "")
        # What no run has reached keeps its old revision, and so is still new to the next build.
        unreached = built if failure else replace(built, revision=before.revision if before else "")
        for parsed, extracted in options:
            if (extraction := load_extraction(store, extracted)) and (document := load_parsed(store, parsed)):
                break
        else:
            return replace(unreached, failure=failure and failure.reason, settled=bool(failure and failure.lasting))

        failure = None if parsed == key else failure
        is_current = extracted == self._extractors.key(file, parsed) and (parsed == key or failure)
        doc_id = (before and before.doc_id) or self._id_left_for(file, before, document) or self._new_id(file)
        built = replace(
            built if parsed == key else unreached,
            extraction_key=extracted or "",
            doc_id=doc_id,
            parsed=parsed,
            extracted=extracted,
            failure=failure.reason if failure else extraction.failure,
            settled=bool(is_current and not extraction.failure and (not failure or failure.lasting)),
        )
        # Touching a file is no edit, so its time moves with its content alone.
        earlier = self._earlier.get(doc_id) if before and before.parsed == parsed else None
        revision, *dated = earlier or (file.revision, file.modified_at, "file")
        is_outdated = built.revision != file.revision
        is_hidden = failure.hides if failure else is_outdated and opens_with_a_restriction(self._build.home, file)
        self._enter(
            file,
            built,
            Restriction(doc_id, file.source, file.path, *own_condition(_front_matter(document, is_hidden))),
            is_hidden,
            revision if parsed != key else file.revision,
            *((rows.stated_time(document), "content") if document.modified_at else dated),
        )
        if not earlier:
            self.notices += [f"{file.path}: {notice}" for notice in (*document.notices, *doubts(document.front_matter))]
        return built

    def rows(self, entry: _Entry) -> Iterable[Struct]:
        parsed, extraction = (
            load_parsed(self._build.store, entry.parsed),
            load_extraction(self._build.store, entry.extracted),
        )
        if parsed is None or extraction is None:  # they are only caches, and the last build has their rows
            last = self._last.get(Document, entry.doc_id)
            return inputs.contents.make(self._last.with_rows({Document: [_labelled(entry, last)]}), last.place)
        name, front_matter = PurePosixPath(as_markdown(entry.path)).name, _front_matter(parsed, entry.is_hidden)
        document = Document(
            doc_id=entry.doc_id,
            path=entry.path,
            title=parsed.title or name[: len(name) - len(parse.suffix_of(as_markdown(entry.path)))] or name,
            subject=self._extractors.rules.subject(parsed.title, entry.path),
            language=parsed.language,
            text=parsed.text,
            source=entry.source,
            kind=parsed.kind,
            author=parsed.author,
            modified_at=entry.modified_at,
            dated_by=entry.dated_by,
            tags=rows.tags_of(parsed.front_matter),
            front_matter=front_matter,
            revision=entry.revision,
        )
        made = rows.content_rows(entry.doc_id, document.subject, parsed, extraction)
        return inputs.input_rows(_labelled(entry, document), made.pop(Claim, []), chain.from_iterable(made.values()))

    def _id_left_for(self, file: ListedFile, before: BuiltFile | None, document: ParsedDocument) -> str | None:
        """Not if that would lift the restriction which the id holds on a deleted document's old versions."""
        left = self._left.get(place_of(file))
        if left is None:
            return None
        harmless = [{}, document.front_matter, *([_HIDDEN] if before else [])]  # the last waited for this file
        return left.doc_id if Condition(left.visibility, left.principals) in map(own_condition, harmless) else None

    def _new_id(self, file: ListedFile) -> str:
        doc_id = make_id("doc", file.source, file.path)
        while self._last.has(Restriction, doc_id=doc_id):  # by a document that began at this path
            doc_id = make_id("doc", doc_id)
        return doc_id


def _labelled(entry: _Entry, document: Document) -> Document:
    return replace(document, url=entry.url, page_id=entry.page_id, **entry.readers._asdict())


def _front_matter(document: ParsedDocument, is_hidden: bool) -> dict[str, Any]:
    return document.front_matter | (_HIDDEN if is_hidden else {})
