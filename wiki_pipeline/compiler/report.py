"""What a build tells its caller."""

from collections.abc import Sequence

from msgspec import Struct

from wiki_pipeline.compiler.plan import Plan
from wiki_pipeline.sources.listing import Listing
from wiki_pipeline.sources.sorting import SkippedCount, count_skipped
from wiki_pipeline.store.tables.corpus import Document, place_of
from wiki_pipeline.store.tables.ledger import BuiltFile
from wiki_pipeline.store.tableset import Tables


class DocumentCounts(Struct, frozen=True, omit_defaults=True):
    added: int
    changed: int
    removed: int
    unchanged: int
    failed: int
    #: The files that are no documents, or that nothing here can read, by suffix and reason.
    skipped: list[SkippedCount] = []


class FailedDocument(Struct, frozen=True):
    path: str
    reason: str
    source: str


class ModelUse(Struct, frozen=True):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    claims_rejected: int = 0
    price: float = 0.0


class BuildReport(Struct, frozen=True, kw_only=True):
    """The three work counts are work that was really done. In a dry run they are estimates."""

    version: int | None
    published: bool
    documents: DocumentCounts
    sections_extracted: int = 0
    chunks_embedded: int = 0
    pages_written: int = 0
    model: ModelUse = ModelUse()
    failures: list[FailedDocument] = []
    #: Why nothing was published although there was something new: the gate, or the budget.
    held: list[str] = []
    notices: list[str] = []
    dry_run: bool = False

    @property
    def exit_status(self) -> int:
        if self.dry_run:
            return 0
        return 4 if self.held else 3 if self.failures else 0


def count_documents(plan: Plan, built: list[BuiltFile]) -> tuple[DocumentCounts, list[FailedDocument]]:
    """An unreadable file counts as failed alone. One with failed sections has its other count too."""
    listed = {place_of(file): file.revision for file in plan.listing.files}
    failed = [file for file in built if file.failure and listed.get(place_of(file)) == file.revision]
    unread = {place_of(file) for file in failed if file.parsed != file.parse_key}
    skipped = [file for file in built if file.skipped and listed.get(place_of(file)) == file.revision]
    unread |= {place_of(file) for file in skipped}
    added, changed = (sum(place_of(file) not in unread for file in files) for files in (plan.added, plan.changed))
    unchanged = len(plan.listing.files) - added - changed - len(unread)
    removed = sum(file.doc_id is not None for file in plan.removed)
    return (
        DocumentCounts(added, changed, removed, unchanged, len(failed), skipped_in(plan.listing, skipped)),
        [FailedDocument(file.path, file.failure or "", file.source) for file in failed],
    )


def count_differences(old: Tables, new: Tables) -> DocumentCounts:
    """Between two versions, where no source was read."""
    was, now = (dict(tables.select(Document, "doc_id", "revision")) for tables in (old, new))
    both, unchanged = len(was.keys() & now.keys()), len(was.items() & now.items())
    return DocumentCounts(len(now) - both, both - unchanged, len(was) - both, unchanged, 0)


def skipped_in(listing: Listing, built: Sequence[BuiltFile]) -> list[SkippedCount]:
    by_name = ((file.path, file.problem) for file in listing.skipped)
    return count_skipped([*by_name, *((file.path, file.skipped) for file in built)])
