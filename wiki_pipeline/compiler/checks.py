"""What must hold before a draft is published. Dagster shows each as a blocking asset check.

The last build passed them, so they look only at what differs from it. Documents that failed are shown as checks too,
and block nothing.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

from wiki_pipeline.compiler import draft
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.ledger import not_read
from wiki_pipeline.compiler.parsing import failure_file, load_failure, parse_key, parsed_file
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.sql import database
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store import differences, versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shards import is_among
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Claim, Document

# A small query spends its time being planned, on one core.
_QUERIES_AT_ONCE = 3


class Check(NamedTuple):
    asset: str
    find_problems: Callable[[Build, Manifest | None, Manifest], list[str]]
    #: The tables that it reads, if not all.
    reads: tuple[str, ...] = ()


def exact_spans(build: Build, passed: Manifest | None, manifest: Manifest) -> list[str]:
    """Each claim's quote is exactly its span of its document."""
    old_texts, new_texts, texts = differences.sources(build.store, Document, passed, manifest)
    old_claims, new_claims, claims = differences.sources(build.store, Claim, passed, manifest)
    span = "doc_id, claim_id, char_start, char_end, quote"
    due = f"""
        SELECT doc_id FROM (SELECT {span} FROM {new_claims} EXCEPT SELECT {span} FROM {old_claims})
        UNION SELECT doc_id FROM (SELECT doc_id, text FROM {old_texts} EXCEPT SELECT doc_id, text FROM {new_texts})
    """
    # Given the ids themselves, DuckDB decodes no other document's text.
    is_due = is_among("doc_id", (doc_id for (doc_id,) in differences.select(Claim, due))) if passed else "true"
    # Python cuts the spans, since DuckDB counts a text's characters from its start for each one.
    query = f"""
        SELECT coalesce(text, ''), spans
        FROM (SELECT doc_id, list(row({span})) AS spans FROM {claims} WHERE {is_due} GROUP BY doc_id)
        LEFT JOIN (SELECT doc_id, text FROM {texts} WHERE {is_due}) USING (doc_id)
    """
    return sorted(
        f"{claim_id} does not quote {doc_id} at {start}:{end}"
        for text, spans in differences.select(Claim, query)
        for doc_id, claim_id, start, end, quote in spans
        if not quote or text[start:end] != quote
    )


def unique_keys(build: Build, passed: Manifest | None, manifest: Manifest) -> list[str]:
    """No two rows of a stored table share its key."""

    def repeated(name: str) -> list[str]:
        table = all_tables()[name]
        went, came, now = differences.sources(build.store, table, passed, manifest)
        key = ", ".join(f'"{column}"' for column in table.key)
        query = f"""
            SELECT {key}, count(*) FROM {now}
            WHERE hash({key}) IN (SELECT hash({key}) FROM {came} EXCEPT ALL SELECT hash({key}) FROM {went})
            GROUP BY ALL HAVING count(*) > 1
        """
        return [f"{name} has {count} rows with the key {row}" for *row, count in differences.select(table, query)]

    changed = differences.unshared(manifest, passed).tables.keys() & all_tables().keys()
    with ThreadPoolExecutor(_QUERIES_AT_ONCE) as pool:
        return sorted(chain.from_iterable(pool.map(repeated, changed)))


def links(build: Build, passed: Manifest | None, manifest: Manifest) -> list[str]:
    """Links between pages and ids in tables resolve, and the user's own SQL checks find no row."""
    problems = []
    models = [model for model in load_models(build.home.path) if model.layer == "checks"]
    since = passed if passed and passed.inputs.get("sql") == manifest.inputs.get("sql") else Manifest()
    with database.connect(build.home, manifest, [model.text for model in models], since=since) as connection:
        for model in models:
            count, first = database.check_failures(connection, model)
            if count:
                problems.append(f"{model.name} found {count} rows, such as {first}")
    return problems


CHECKS = {
    "exact_spans": Check("entity_clusters", exact_spans, (Claim.table, Document.table)),
    "unique_keys": Check("wiki_pages", unique_keys),
    "links": Check("wiki_pages", links),
}


def problems(build: Build, name: str) -> list[str]:
    manifest, _ = draft.load(build, after=CHECKS[name].asset)
    key = name, fingerprint([manifest.tables.get(table) for table in CHECKS[name].reads] or manifest)
    if key not in build.in_memory:
        build.in_memory[key] = CHECKS[name].find_problems(build, versions.last_build(build.store), manifest)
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
    files = not_read(build.store, draft.load(build, after="entity_clusters")[0])
    return [
        (file.path, file.failure or "it changed during the build, or no run has read it; the next build takes it")
        for file in files
        if (file.parsed == file.parse_key if file.failure else not file.settled)
    ]


def describe(name: str, found: list[str]) -> str:
    return f"The check `{name}` failed, so nothing was published: " + "; ".join(found[:5])
