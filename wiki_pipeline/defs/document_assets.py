"""The two assets that have a partition for each document."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from wiki_pipeline import parse
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.extraction import EXTRACTING, Extracted, Extractors, extract_files
from wiki_pipeline.compiler.parsing import Failure, Parsed, parse_files
from wiki_pipeline.compiler.plan import partition_key
from wiki_pipeline.defs import metadata, partitions
from wiki_pipeline.hashing import code_version
from wiki_pipeline.home import Home
from wiki_pipeline.llm import Models
from wiki_pipeline.runtime import progress
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.ledger import ListedFile


def document_assets(home: Home) -> list[dg.AssetsDefinition]:
    per_document: dict[str, Any] = {
        "partitions_def": partitions.documents,
        "backfill_policy": dg.BackfillPolicy.multi_run(home.settings.execution.batch_size),
        "group_name": metadata.GROUP,
    }

    @dg.asset(
        **per_document,
        kinds={"markdown"},
        code_version=code_version(parse.__name__),
        metadata=metadata.schema(Document),
    )
    def parsed_docs(context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]) -> None:
        """Each source file as text, with its sections and chunks at exact offsets."""
        results = parse_files(build, _files(context, build))
        _record(context, "Reading documents", ((r.file, _describe_parse(r)) for r in results))

    # The code version holds the model, prompts and schemas, so the UI shows what an upgrade outdates.
    @dg.asset(
        **per_document,
        deps=[parsed_docs],
        kinds={"python"},
        code_version=Extractors.version(home),
        metadata=metadata.schema(Claim),
    )
    def extractions(
        context: dg.AssetExecutionContext, build: dg.ResourceParam[Build], models: dg.ResourceParam[Models]
    ) -> None:
        """Each section's claims, found by rules and any model, and checked against the text."""
        results = extract_files(build, _files(context, build))
        _record(context, EXTRACTING, ((r.file, _describe_extraction(r)) for r in results))
        context.add_asset_metadata(metadata.model_usage(models))

    return [parsed_docs, extractions]


def _files(context: dg.AssetExecutionContext, build: Build) -> list[ListedFile]:
    """Most runs are of due files, so the keys of the others are worked out only if one is asked for."""
    keys, known = context.partition_keys, build.in_memory.setdefault(partition_key, {})
    for files in (build.due, build.files):
        if not all(key in known for key in keys):
            known.update((partition_key(file), file) for file in files)
    return [known[key] for key in keys if key in known]


def _record(context: dg.AssetExecutionContext, task: str, results: Iterable[tuple[ListedFile, dict[str, Any]]]) -> None:
    """A ranged run stamps one data version on all its partitions, so each records its own fingerprint."""
    done = {}
    try:
        for file, described in results:
            done[partition_key(file)] = {"path": file.path, **described}
            progress.advance(task)
    except Exception:
        # One exception fails the whole range, so first put on record the partitions that are finished.
        for key, described in done.items():
            context.log_event(dg.AssetMaterialization(context.asset_key, partition=key, metadata=described))
        raise
    with partitions.listing(context.instance, context.partition_keys):
        for key, described in done.items():
            context.add_asset_metadata(described, partition_key=key)


def _describe_parse(parsed: Parsed) -> dict[str, Any]:
    if parsed.result is None or isinstance(parsed.result, Failure):
        reason = parsed.result.reason if parsed.result else "it changed during the build"
        return {"fingerprint": parsed.key, "failure": reason}
    sections = parsed.result.sections
    rows = [(" > ".join(s.heading_path), s.char_start, s.char_end) for s in sections[:8]]
    return {
        "fingerprint": parsed.key,
        "sections": len(sections),
        "chunks": sum(len(section.chunks) for section in sections),
        "preview": metadata.preview(("section", "char_start", "char_end"), rows),
    }


def _describe_extraction(extracted: Extracted) -> dict[str, Any]:
    if extracted.result is None:
        return {"fingerprint": extracted.key, "failure": "the file could not be read"}
    found = [statement for section in extracted.result.sections for statement in section.all_statements()]
    return {
        "fingerprint": extracted.key,
        "claims": len(found),
        "sections_extracted": extracted.work.sections_extracted,
        "preview": metadata.preview(("kind", "value"), [(s.kind, s.value) for s in found[:8]]),
        **({"failure": extracted.result.failure} if extracted.result.failure else {}),
    }
