"""What must hold before a draft is published. Dagster shows each as a blocking asset check.

Documents that failed are shown as checks too, and block nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

from wiki_pipeline.compiler import draft
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.parsing import failure_file, load_failure, parse_key, parsed_file
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.sql import database
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shards import repeated_keys
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.ledger import BuiltFile
from wiki_pipeline.store.tableset import Tables


class Check(NamedTuple):
    asset: str
    find_problems: Callable[[Build, Manifest, Tables], list[str]]


def exact_spans(build: Build, manifest: Manifest, tables: Tables) -> list[str]:
    """Each claim's quote is exactly its span of its document."""
    texts = {document.doc_id: document.text for document in tables.rows(Document)}
    return [
        f"{claim.claim_id} does not quote {claim.doc_id} at {claim.char_start}:{claim.char_end}"
        for claim in tables.rows(Claim)
        if not claim.quote or texts.get(claim.doc_id, "")[claim.char_start : claim.char_end] != claim.quote
    ]


def unique_keys(build: Build, manifest: Manifest, tables: Tables) -> list[str]:
    """No two rows of a stored table share its key."""
    passed = (versions.last_build(build.store) or Manifest()).tables
    return [
        f"{name} has {count} rows with the key {key}"
        for name, stored in manifest.tables.items()
        if stored.rows > 1 and stored != passed.get(name)
        for *key, count in repeated_keys(build.store, all_tables()[name], stored)
    ]


def links(build: Build, manifest: Manifest, tables: Tables) -> list[str]:
    """Links between pages and ids in tables resolve, and the user's own SQL checks find no row."""
    problems = []
    models = [model for model in load_models(build.home.path) if model.layer == "checks"]
    with database.connect(build.home, manifest, [model.text for model in models]) as connection:
        for model in models:
            count, first = database.check_failures(connection, model)
            if count:
                problems.append(f"{model.name} found {count} rows, such as {first}")
    return problems


CHECKS = {
    "exact_spans": Check("entity_clusters", exact_spans),
    "unique_keys": Check("wiki_pages", unique_keys),
    "links": Check("wiki_pages", links),
}


def problems(build: Build, name: str) -> list[str]:
    manifest, tables = draft.load(build, after=CHECKS[name].asset)
    key = name, fingerprint(manifest)
    if key not in build.in_memory:
        build.in_memory[key] = CHECKS[name].find_problems(build, manifest, tables)
    found: list[str] = build.in_memory[key]
    return found


def require_all(build: Build) -> None:
    """`indexes` can be materialized without its checks, and must not publish without them."""
    for name in CHECKS:
        if found := problems(build, name):
            raise WikiError(describe(name, found))


def unreadable(build: Build) -> list[tuple[str, str]]:
    """Paths and causes. They are read from the per-document outputs, so they hold before any linking."""
    failed = set(build.store.names("failed"))
    keys = ((file.path, parse_key(file)) for file in build.files if failed)
    return [
        (path, failure.reason)
        for path, key in keys
        if failure_file(build.home, key) in failed
        and not build.store.exists(parsed_file(key))  # by a later try
        and (failure := load_failure(build.home, key))
    ]


def partly_extracted(build: Build) -> list[tuple[str, str]]:
    built = draft.load(build, after="entity_clusters")[1].rows(BuiltFile)
    return [(file.path, file.failure) for file in built if file.failure and file.parsed == file.parse_key]


def describe(name: str, found: list[str]) -> str:
    return f"The check `{name}` failed, so nothing was published: " + "; ".join(found[:5])
