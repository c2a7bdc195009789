"""One build, as each of its steps sees it. Steps may run in different processes, on different machines."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home, configuration
from wiki_pipeline.sources.listing import Listing
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.ledger import ListedFile
from wiki_pipeline.store.tableset import Tables

if TYPE_CHECKING:
    from wiki_pipeline.compiler.plan import Plan
    from wiki_pipeline.index import HeadStart
    from wiki_pipeline.llm import Models

_FAILURES_SHOWN = 5


class Work(Struct, omit_defaults=True):
    """Work that was really done, and not found in a cache."""

    sections_extracted: int = 0
    chunks_embedded: int = 0
    pages_written: int = 0
    claims_rejected: int = 0
    notices: list[str] = []


class Build:
    """`start` fixes the listing of the sources, so that every step works on the same files."""

    def __init__(self, home: Home, build_id: str) -> None:
        self.home, self.id = home, build_id
        self.store = home.store
        self.folder = f"running/{build_id}"
        #: Set where all steps share a process, which can then embed while the others run.
        self.head_start: HeadStart | None = None
        #: The user has said that `pages/`, `wiki.duckdb` and the overviews may wait for a later build.
        self.defers_copies = False
        #: The user has said that losing many documents is meant, so the gate does not ask again.
        self.allows_removal = False
        #: Set where there are workers, which then share the dirty keys of a large change.
        self.dispatch: Callable[[list[str]], Iterable[str]] | None = None
        #: The files that were due when the sources were listed, if this process listed them.
        self.due: Sequence[ListedFile] = ()
        #: What steps in this process have already read or worked out.
        self.in_memory: dict[object, Any] = {}

    @classmethod
    def start(cls, home: Home, plan: "Plan", build_id: str | None = None) -> "Build":
        build = cls(home, build_id or uuid.uuid4().hex)
        build.take(plan)
        if home.settings.execution.cluster:
            home.store.save(f"{build.folder}/home.json", configuration(home.path))
        return build

    def take(self, plan: "Plan") -> None:
        self.listing, self.last, self.due = plan.listing, plan.last, plan.to_extract
        stored, _ = versions.with_tables(self.store, Manifest(inputs={"after": plan.follows}), plan.listing.as_tables())
        self.store.save(f"{self.folder}/listing.json", stored)

    @property
    def is_overtaken(self) -> bool:
        """Whether another build has finished since this one listed the sources. Its listing may be the newer one."""
        return self.listed.inputs.get("after") != fingerprint(versions.last_build(self.store))

    @property
    def is_started(self) -> bool:
        return self.store.exists(f"{self.folder}/listing.json")

    @property
    def listed(self) -> Manifest:
        """The listing's tables."""
        stored = self.store.load(f"{self.folder}/listing.json", Manifest)
        if stored is None:
            raise WikiError("This run belongs to a build that is over. Start a new one.")
        return stored

    @cached_property
    def listing(self) -> Listing:
        return Listing.of(versions.tables_of(self.store, self.listed))

    @property
    def files(self) -> Sequence[ListedFile]:
        return self.listing.files

    @cached_property
    def last(self) -> Tables:
        """The tables of the last build that finished."""
        return versions.tables_of(self.store, versions.last_build(self.store))

    @cached_property
    def models(self) -> "Models":
        from wiki_pipeline.llm import Models

        return Models(self.home, self.id)

    def record(self, work: Work) -> None:
        if work != Work():
            self.store.save(f"{self.folder}/work/{uuid.uuid4().hex}.json", work)

    def told_of(self, failures: Sequence[str], manifest: Manifest) -> Manifest:
        """Reports a model's failed calls, and adds an input that no plan has, so that the next build asks again."""
        if not failures:
            return manifest
        self.record(
            Work(notices=[*failures[:_FAILURES_SHOWN], f"The next build tries again ({len(failures)} in all)."])
        )
        return msgspec.structs.replace(manifest, inputs=manifest.inputs | {"unfinished": self.id})

    def work(self) -> Work:
        """What all steps have recorded."""
        total = msgspec.structs.asdict(Work())
        for name in self.store.names(f"{self.folder}/work"):
            for field, value in msgspec.structs.asdict(self.store.load(name, Work) or Work()).items():
                total[field] = total[field] + value
        return Work(**total)

    def finish(self) -> None:
        self.store.delete_folder(self.folder)
