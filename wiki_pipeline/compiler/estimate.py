"""`wiki build --dry-run`: the build's own steps, rehearsed. Writes stay in memory, and calls are only counted."""

from collections import deque

from wiki_pipeline import index, link
from wiki_pipeline.compiler import copies
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.extraction import extract_files
from wiki_pipeline.compiler.gather import built_files, gather
from wiki_pipeline.compiler.inputs import corpus_inputs
from wiki_pipeline.compiler.parsing import parse_files
from wiki_pipeline.compiler.plan import Plan, make_plan
from wiki_pipeline.compiler.report import BuildReport, ModelUse, count_documents
from wiki_pipeline.compiler.synthesis import synthesize
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.link import clusters
from wiki_pipeline.link.inputs import Extracted
from wiki_pipeline.link.review import decisions
from wiki_pipeline.llm import Models, Usage
from wiki_pipeline.store import versions
from wiki_pipeline.store.keyed import StepCache
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.scratch import ScratchStore
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables


def estimate(home: Home, source: str | None, *, allow_removal: bool) -> BuildReport:
    plan = make_plan(home, source, allow_removal=allow_removal)
    calls: list[Usage] = []
    build = _rehearsal(home, plan, calls)
    deque(parse_files(build, plan.to_parse), maxlen=0)
    sections, is_readable = 0, len(plan.to_extract) < len(build.files)
    for extracted in extract_files(build, plan.to_extract):
        sections += extracted.work.sections_extracted
        is_readable = is_readable or extracted.result is not None
    counts, failures = count_documents(plan, built_files(build, plan.to_extract))
    state = versions.state(home.store)
    notices = ["A build would end the rollback, and publish the sources as they are now."] * state.rolled_back
    if copies.are_behind(home):
        notices.append("pages/ and wiki.duckdb are behind the current version. A build would write them.")
    if build.models.compile and calls:
        notices.append("What the models find in these documents may add merges, relations and summaries to judge.")
    if (build.models.compile or build.models.extract) and is_readable and not plan.is_empty:
        notices += _rehearse_corpus(build)
    total = ModelUse(
        calls=len(calls),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
        price=round(sum(call.price or 0 for call in calls), 6),
    )
    if any(call.price is None for call in calls):
        notices.append("To see the price, set `input_price` and `output_price` for each model.")
    cap = home.settings.budget.max_tokens
    if cap is not None and total.input_tokens + total.output_tokens > cap:
        notices.append(f"That is over `budget.max_tokens` ({cap:,}), so it will take more than one build.")
    return BuildReport(
        version=state.version,
        published=False,
        documents=counts,
        sections_extracted=sections,
        model=total,
        failures=failures,
        notices=notices,
        dry_run=True,
    )


def _rehearsal(home: Home, plan: Plan, calls: list[Usage]) -> Build:
    scratch = Home(home.path)
    scratch.settings, scratch.store = home.settings, ScratchStore(home.store)
    build = Build(scratch, "dry-run")
    build.listing, build.models = plan.listing, Models(scratch, unsent=calls)
    return build


def _rehearse_corpus(build: Build) -> list[str]:
    """The steps of `entity_clusters` and `relations` that lead to a call. Returns word of what it left out."""
    from wiki_pipeline.discovery.assets import drift, model_drafts, steps

    home, strong = build.home, build.models.compile
    embedder = _local_embedder(home) if strong else None

    def linked(cache: StepCache) -> Tables | None:
        gather(build, cache, Manifest(inputs=corpus_inputs(home, build.listing)))
        if not strong and all(row.document.kind == "prose" for row in cache.tables.rows(Extracted)):
            return None
        cache.put(Decision, decided := decisions.load(home))
        clusters.link_entities(cache, build.last, link.Judging(home, strong, embedder))
        return Tables({table: cache.tables.rows(table) for table in clusters.LINKED} | {Decision: decided})

    if (tables := clusters.on_a_copy(home, home.step_cache, (), linked)) is None:
        return []
    tables = tables.derive(steps.STEPS, home.vocabulary)
    if annotator := strong or build.models.extract:
        model_drafts.reword(drift.items(tables, build.last), tables, home, annotator)
        model_drafts.annotate(tables, home, annotator)
    if not strong:
        return []
    synthesize(build, tables, lambda given: link.relate(given, home.vocabulary))
    if index.embedder(home) and not embedder:
        return ["Merges that only the embedding model would propose are not counted."]
    return []


def _local_embedder(home: Home) -> "index.Embedder | None":
    """None if it cannot be had, or if names would have to be sent to it."""
    embedder = index.embedder(home)
    if embedder is None or embedder.settings.base_url:
        return None
    try:
        embedder.embed(["name"])
    except WikiError:
        return None
    return embedder
