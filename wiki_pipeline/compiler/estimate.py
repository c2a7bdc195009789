"""`wiki build --dry-run`: what a build would do. It changes nothing."""

from collections.abc import Iterator

from wiki_pipeline import parse
from wiki_pipeline.compiler.extraction import Extractors, built_files
from wiki_pipeline.compiler.parsing import load_parsed, parse_key
from wiki_pipeline.compiler.plan import Plan, make_plan, scan
from wiki_pipeline.compiler.report import BuildReport, ModelUse, count_documents
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.home import Home
from wiki_pipeline.link.blocking import likely_pairs
from wiki_pipeline.link.clusters import identify
from wiki_pipeline.link.profiles import Profiles
from wiki_pipeline.llm import Model, Models, Usage, tokens
from wiki_pipeline.llm.meter import price
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.sources.storage import read_file
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.ledger import ListedFile
from wiki_pipeline.store.tables.review import Verdict
from wiki_pipeline.store.tableset import Tables

# What summarising one new or changed document takes, at most, and how many of them share a call.
_SUMMARY_INPUT, _SUMMARY_OUTPUT, _SUMMARIES_IN_A_CALL = 500, 120, 6


def estimate(home: Home, source: str | None, *, allow_removal: bool) -> BuildReport:
    plan = make_plan(home, scan(home, source), allow_removal=allow_removal)
    counts, _ = count_documents(plan, [])
    last = versions.tables_of(home.store, versions.last_build(home.store))
    extractors, models = Extractors(home, last), Models(home)
    sections, tasks, usage = 0, [], []
    documents = list(_documents(home, plan))
    for file, document in documents:
        extraction, fresh = extractors.by_rules(document, last.memo(built_files).get((file.source, file.path)))
        sections += len(fresh)
        if task := extractors.task(file, document, extraction):
            tasks.append(task)
    if tasks:
        usage += extractors.by_models(models).estimate(tasks)
    notices = []
    if models.compile and not plan.is_empty:
        usage += _summaries(models.compile, plan, last, [document for _, document in documents])
        usage.append(_merges(models.compile, last))
        notices.append("Judging new merges and relations is not counted: it depends on what extraction finds.")
    usage = [line for line in usage if line.calls]
    total = ModelUse(
        calls=sum(line.calls for line in usage),
        input_tokens=sum(line.input_tokens for line in usage),
        output_tokens=sum(line.output_tokens for line in usage),
        price=round(sum(line.price or 0 for line in usage), 6),
    )
    if any(line.price is None for line in usage):
        notices.append("To see the price, set `input_price` and `output_price` for each model.")
    cap = home.settings.budget.max_tokens
    if cap is not None and total.input_tokens + total.output_tokens > cap:
        notices.append(f"That is over `budget.max_tokens` ({cap:,}), so it will take more than one build.")
    return BuildReport(
        version=versions.state(home.store).version,
        published=False,
        documents=counts,
        sections_extracted=sections,
        model=total,
        notices=notices,
        dry_run=True,
    )


def _documents(home: Home, plan: Plan) -> Iterator[tuple[ListedFile, ParsedDocument]]:
    """The readable documents that are due, parsed in memory where the store does not have them."""
    unparsed, contents = [], []
    for file in plan.to_extract:
        if document := load_parsed(home.store, parse_key(file)):
            yield file, document
            continue
        try:
            contents.append((read_file(home, file), parse.suffix_of(file.path)))
        except Unreadable:
            continue
        unparsed.append(file)
    for file, result in zip(unparsed, parse.read_many(contents, home.settings.limits), strict=True):
        if isinstance(result, ParsedDocument):
            yield file, result


def _merges(model: Model, last: Tables) -> Usage:
    """The pairs of the last build that this model has not judged."""
    from wiki_pipeline.link.judging import Judge

    vocabulary = model.home.vocabulary
    profiles = Profiles(identify(last.with_rows({Verdict: []}), Tables(), vocabulary), vocabulary)
    return Judge(model, profiles).estimate(likely_pairs(profiles)[: model.home.settings.linking.max_judged_pairs])


def _summaries(model: Model, plan: Plan, last: Tables, documents: list[ParsedDocument]) -> list[Usage]:
    """Those that the last build's pages lack, and one for each document that is new or changed."""
    if not model.home.settings.models.summaries:
        return []
    from wiki_pipeline.synthesis.summaries import Summariser

    prose = [document for document in documents if document.kind == "prose"]
    prose = prose[: len(plan.added) + len(plan.changed)]
    sent = sum(min(tokens.likely(document.text), _SUMMARY_INPUT) for document in prose)
    written, calls = _SUMMARY_OUTPUT * len(prose), -(-len(prose) // _SUMMARIES_IN_A_CALL)
    new = Usage(model.name, "summary", calls, sent, written, price(model.settings, sent, written))
    return [Summariser(last, model).estimate(), new]
