"""Gathers the per-document outputs into corpus-wide tables. Unchanged documents keep the rows they had."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from wiki_pipeline import parse
from wiki_pipeline.access.rules import Rules, doubts, narrowest, own_condition
from wiki_pipeline.compiler import rows
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.extraction import Extractors, load_extraction
from wiki_pipeline.compiler.languages import unread_languages
from wiki_pipeline.compiler.parsing import load_failure, load_parsed, parse_key
from wiki_pipeline.compiler.renames import predecessors
from wiki_pipeline.compiler.report import skipped_in
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import make_id
from wiki_pipeline.sources.commits import commit_times
from wiki_pipeline.sources.configured import is_local
from wiki_pipeline.sources.listing import Listing
from wiki_pipeline.sources.sorting import is_picture
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document, Section, Sentence
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile, Restriction
from wiki_pipeline.store.tables.models import DoubtfulRelation, RejectedClaim
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text.path_patterns import as_markdown

#: The tables that are made of one document at a time. Each has a `doc_id`.
PER_DOCUMENT: tuple[type[Any], ...] = (Section, Chunk, Sentence, Claim, DoubtfulRelation, RejectedClaim)
_MOST_SKIPPED_KINDS = 10
_HIDDEN = {"visibility": "confidential"}


def gather(build: Build) -> Tables:
    gathered = _Gathered(build)

    def text_of(file: ListedFile) -> str:
        document = load_parsed(build.store, parse_key(file))
        return document.text if document else ""

    for file, before in zip(build.files, predecessors(build.files, build.last, text_of), strict=True):
        gathered.add(file, before)
    build.record(Work(notices=gathered.notices + _notices(build, gathered.rows[BuiltFile])))
    build.record(Work(notices=unread_languages(build.home.settings, gathered.rows[Document])))
    if not gathered.rows[Document]:
        failures = [
            f"\n  {file.path}: {why}" for file in gathered.rows[BuiltFile] if (why := file.failure or file.skipped)
        ]
        advice = "".join(failures[:20]) or " Materialize parsed_docs and extractions first."
        raise WikiError(f"No document could be read, so there is nothing to publish.{advice}")
    gathered.rows[Document] = _dated_by_git(build, gathered.rows[Document])
    restrictions = _restrictions(gathered.rows[Document], build.last.rows(Restriction))
    return Tables(gathered.rows | build.listing.as_tables() | {Restriction: restrictions})


def _dated_by_git(build: Build, documents: Sequence[Document]) -> list[Document]:
    """Git is asked only about those that still have their file's time: the new, the edited and the uncommitted."""
    files = {(file.source, file.path): file for file in build.files}
    undated = defaultdict(list)
    for document in documents:
        file = files[document.source, document.path]
        if document.dated_by == "file" and is_local(file.uri) and not (file.export or file.problem):
            undated[file.source, file.uri.removesuffix(file.path)].append(file.path)
    times = {
        (source, path): time
        for (source, folder), paths in undated.items()
        for path, time in commit_times(folder, paths).items()
    }
    return [
        replace(one, modified_at=time, dated_by="git") if (time := times.get((one.source, one.path))) else one
        for one in documents
    ]


def _notices(build: Build, built: Sequence[BuiltFile]) -> list[str]:
    seen = {file.stamp for file in build.last.rows(ListedFile) if file.export}
    notices = [
        f"{export}: its permissions are not imported. Restrict its pages with [[access]] in wiki.toml."
        for export in sorted({file.export for file in build.files if file.export and file.stamp not in seen})
    ]
    skipped, before = skipped_in(build.listing, built), skipped_in(Listing.of(build.last), build.last.rows(BuiltFile))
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
    def __init__(self, build: Build) -> None:
        self._build, self._last = build, build.last
        self._extractors = Extractors(build.home, build.last)
        self._rules = Rules(build.home.settings.access)
        self._taken = {file.doc_id for file in self._last.rows(BuiltFile)}
        self._last_documents = {document.doc_id: document for document in self._last.rows(Document)}
        self._with_withdrawn_claims = {claim.doc_id for claim in self._last.rows(WithdrawnClaim)}
        self.rows: dict[type[Any], Any] = {BuiltFile: [], Document: []} | {table: [] for table in PER_DOCUMENT}
        self.notices: list[str] = []

    def add(self, file: ListedFile, before: BuiltFile | None) -> None:
        key = parse_key(file)
        is_unchanged = (
            self._build.may_keep_rows
            and before is not None
            and before.settled
            and (before.source, before.path) == (file.source, file.path)
            and before.parsed == before.parse_key == key
            and before.extracted == self._extractors.key(file, key)
            and before.doc_id not in self._with_withdrawn_claims
        )
        if before and before.doc_id and is_unchanged:
            self._keep(file, before, before.doc_id)
        else:
            self._load(file, before, key)

    def _keep(self, file: ListedFile, before: BuiltFile, doc_id: str) -> None:
        self.rows[BuiltFile].append(replace(before, revision=file.revision))
        self._add_document(file, self._last_documents[doc_id])
        for table, rows_of in self._last_rows.items():
            self.rows[table] += rows_of.get(doc_id, ())

    @cached_property
    def _last_rows(self) -> dict[type[Any], dict[str, list[Any]]]:
        return {table: _by_document(self._last, table) for table in PER_DOCUMENT}

    def _load(self, file: ListedFile, before: BuiltFile | None, key: str) -> None:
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
            self.rows[BuiltFile].append(replace(tried, skipped=failure.reason))
            return
        built = BuiltFile(file.source, file.path, file.revision, key, options[:2][-1][1] or "")
        for parsed, extracted in options:
            if (extraction := load_extraction(store, extracted)) and (document := load_parsed(store, parsed)):
                break
        else:
            self.rows[BuiltFile].append(
                replace(built, failure=failure and failure.reason, settled=bool(failure and failure.lasting))
            )
            return

        failure = None if parsed == key else failure
        is_current = extracted == self._extractors.key(file, parsed) and (parsed == key or failure)
        doc_id = (before and before.doc_id) or self._new_id(file)
        self.rows[BuiltFile].append(
            replace(
                built,
                extraction_key=extracted or "",
                doc_id=doc_id,
                parsed=parsed,
                extracted=extracted,
                failure=failure.reason if failure else extraction.failure,
                settled=bool(is_current and not extraction.failure and (not failure or failure.lasting)),
            )
        )
        earlier = self._last_documents.get(doc_id) if before and before.parsed == parsed else None
        subject = self._extractors.rules.subject(document.title, file.path)
        name = PurePosixPath(as_markdown(file.path)).name
        self._add_document(
            file,
            Document(
                doc_id=doc_id,
                path=file.path,
                title=document.title or name[: len(name) - len(parse.suffix_of(as_markdown(file.path)))] or name,
                subject=subject,
                language=document.language,
                text=document.text,
                source=file.source,
                kind=document.kind,
                author=document.author,
                # Touching a file is no edit, so its time moves with its content alone.
                modified_at=rows.stated_time(document) or (earlier or file).modified_at,
                dated_by="content" if document.modified_at else earlier.dated_by if earlier else "file",
                tags=rows.tags_of(document.front_matter),
                front_matter=document.front_matter | (_HIDDEN if failure and failure.hides else {}),
                revision=earlier.revision if earlier and parsed != key else file.revision,
            ),
        )
        for table, made in rows.content_rows(doc_id, subject, document, extraction).items():
            self.rows[table] += made
        if not earlier:
            self.notices += [f"{file.path}: {notice}" for notice in (*document.notices, *doubts(document.front_matter))]

    def _add_document(self, file: ListedFile, document: Document) -> None:
        conditions = self._rules.conditions(file.source, file.path, own_condition(document.front_matter))
        placed = replace(document, url=file.url, page_id=file.page_id, **narrowest(conditions)._asdict())
        self.rows[Document].append(document if placed == document else placed)  # the same row is not stored again

    def _new_id(self, file: ListedFile) -> str:
        doc_id = make_id("doc", file.source, file.path)
        while doc_id in self._taken:  # by a document that began at this path and was renamed
            doc_id = make_id("doc", doc_id)
        return doc_id


def _by_document(tables: Tables, table: type[Any]) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for row in tables.rows(table):
        if table is not Claim or row.is_extracted:  # linking adds the others again
            found[row.doc_id].append(row)
    return found


def _restrictions(documents: Sequence[Document], earlier: Sequence[Restriction]) -> list[Restriction]:
    now = [Restriction(d.doc_id, d.source, d.path, *own_condition(d.front_matter)) for d in documents]
    present = {row.doc_id for row in now}
    return [row for row in earlier if row.doc_id not in present] + now
