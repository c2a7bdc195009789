"""The `entity_clusters` stage: entities, their names and ids, and the chunks that mention them."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.link import inputs
from wiki_pipeline.link.entities import assembly
from wiki_pipeline.link.entities.lasting_ids import Identity, assign_ids, identities
from wiki_pipeline.link.entities.mentions import mentions
from wiki_pipeline.link.entities.ties import BY_VECTORS
from wiki_pipeline.link.merges.verdicts import Judging
from wiki_pipeline.link.review.outcomes import InForce
from wiki_pipeline.link.review.settlements import in_force
from wiki_pipeline.link.standing import with_standing
from wiki_pipeline.store.keyed import StepCache, database
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.steps import Step
from wiki_pipeline.store.tables.knowledge import Redirect
from wiki_pipeline.store.tables.models import ProposedRelation, RejectedClaim
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tables.summaries import FalseAlarm
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

T = TypeVar("T")

STEPS = (with_standing, assembly.entities, assembly.names, assembly.linked_claims, mentions)
#: The tables that this stage makes.
MADE: tuple[type[Any], ...] = (*(table for step in STEPS for table in step.makes), Redirect, Verdict)
#: All that it publishes from the cache.
LINKED = (*inputs.AS_EXTRACTED, *MADE)
_HOLDS = "holds"


def cache_version() -> str:
    """Of all the code that any step runs."""
    return code_version("wiki_pipeline.compiler")


@contextmanager
def step_cache(
    path: Path | None, vocabulary: Vocabulary, later: Sequence[Step] = (), *, is_scratch: bool = False
) -> Iterator[StepCache]:
    """For this stage's steps and `later` ones. What a scratch one does is lost, and needs no lock."""
    version = cache_version()
    opening = database.opened(path, version) if path and not is_scratch else closing(database.scratch(path, version))
    with opening as db:
        cache = StepCache(db, (*STEPS, *later), (inputs.contents, inputs.ledger, identities))
        cache.use(vocabulary, vocabulary.version)
        yield cache
        cache.outputs.commit()
        cache.outputs.forget()  # or what the steps read would wait for the garbage collector


def holds(cache: StepCache, manifest: Manifest | None, hidden: Iterable[str] = ()) -> bool:
    """Whether it has linked this manifest's documents, less the `hidden` ones."""
    return manifest is not None and cache.note(_HOLDS) == _linked(manifest, hidden)


def now_holds(cache: StepCache, manifest: Manifest | None, hidden: Iterable[str] = ()) -> None:
    cache.set_note(_HOLDS, _linked(manifest, hidden) if manifest else None)


def _linked(manifest: Manifest, hidden: Iterable[str]) -> str:
    """Later stages add to the two that are left out."""
    stored = [manifest.tables.get(table.table) for table in LINKED if table not in (RejectedClaim, Verdict)]
    return fingerprint(stored, *sorted(hidden))


def nearest_cache(home: Home, manifest: Manifest | None, hidden: Iterable[str]) -> Path:
    """That of `pages/` if it is for just these readers, since the build has then done their linking."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{home.pages_cache.as_uri()}?mode=rw", uri=True)) as db:
        if holds(StepCache(db, (), ()), manifest, hidden):
            return home.pages_cache
    return home.step_cache


def on_a_copy(home: Home, original: Path, later: Sequence[Step], work: Callable[[StepCache], T]) -> T:
    """Of one of the home's caches, or on an empty one if that turns out to be damaged."""
    with suppress(sqlite3.DatabaseError), step_cache(original, home.vocabulary, later, is_scratch=True) as cache:
        return work(cache)
    with step_cache(None, home.vocabulary, later) as cache:
        return work(cache)


def feed(cache: StepCache, tables: Tables, whole: StepCache | None = None, hidden: Iterable[str] = ()) -> None:
    """Makes the cache's inputs those of these tables, which may be linked already.

    If they are what `whole` holds less the `hidden` documents, only the documents that differ are read.
    """
    if whole:
        places = {row.place for doc_id in hidden for row in whole.tables.where(inputs.Placed, doc_id=doc_id)}
        cache.mirror(inputs.contents, whole, places)
    else:
        cache.copy(inputs.contents, tables)
    for table in (Decision, Verdict, FalseAlarm, ProposedRelation):
        cache.put(table, tables.rows(table))


def link_entities(
    cache: StepCache, previous: Tables, judge: Judging | None = None, *, holder: StepCache | None = None
) -> None:
    """Groups names into entities, with the ids that they had in `previous`. `holder` is a cache that has those.

    `judge` replaces the verdicts. It is shown the entities that rules and people make.
    """
    decisions = [row for row in cache.tables.rows(Decision) if "withdraw" in row.data or "claim" in row.data]

    def identify(earlier: Tables | StepCache) -> None:
        cache.put(InForce, list(map(InForce, decisions)))
        _give_ids(cache, earlier)
        # Only the entities show that a settled conflict is gone, as when the merge that made it is undone.
        if (left := in_force(cache.tables, decisions)) != decisions:
            cache.put(InForce, list(map(InForce, left)))
            _give_ids(cache, previous)

    if judge:
        cache.use(judge, judge.version)
        cache.put(Verdict, [row for row in cache.tables.rows(Verdict) if row.judge == BY_VECTORS])
    identify(holder or previous)
    if judge:
        cache.put(Verdict, verdicts := judge(cache.tables))
        if any(verdict.judge != BY_VECTORS for verdict in verdicts):
            identify(previous)


def _give_ids(cache: StepCache, source: Tables | StepCache) -> None:
    """To all groups or, if a cache has the earlier ids, to those that are not as it has them."""
    keys, tables = set(cache.dirty(assembly.identified)), cache.tables
    if isinstance(source, Tables):
        keys |= {*tables.keys(assembly.Group, "tied"), *cache.versions(identities)}
    elif source is not cache:
        keys |= {tied for tied, _ in cache.versions(identities).items() ^ source.versions(identities).items()}
    groups = [group.identity for tied in sorted(keys) for group in tables.where(assembly.Group, tied=tied)]
    if isinstance(source, Tables):
        ids, redirects = assign_ids(groups, source.rows(Identity), source.rows(Redirect))
    else:
        held = source.tables
        earlier = [row for tied in sorted(keys) for row in held.where(Identity, tied=tied)]
        ids, redirects = assign_ids(groups, earlier, held.rows(Redirect), lambda one: held.has(Identity, entity_id=one))
    given: dict[str, list[Identity]] = {tied: [] for tied in sorted(keys)}
    for group, entity_id in zip(groups, ids, strict=True):
        given[group.tied].append(replace(group, entity_id=entity_id))
    for tied, rows in given.items():
        cache.give(identities, tied, rows, fingerprint(rows))
    cache.put(Redirect, sorted(redirects, key=lambda row: row.old_id))
