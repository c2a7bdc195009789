"""A whole build, from listing the sources to the report."""

from collections.abc import Callable
from contextlib import ExitStack

from wiki_pipeline import index
from wiki_pipeline.compiler import copies, retention
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.ledger import not_read
from wiki_pipeline.compiler.plan import Plan, make_plan
from wiki_pipeline.compiler.report import BuildReport, ModelUse, count_differences, count_documents
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.llm import BudgetExhausted
from wiki_pipeline.runtime import progress
from wiki_pipeline.sources.configured import remember, sources_of
from wiki_pipeline.sql import database
from wiki_pipeline.store import lock, versions

#: Materializes the assets that a plan makes due. Dagster does it, and is imported only if there is work.
Materialize = Callable[[Build, Plan], None]


def run_build(
    home: Home,
    materialize: Materialize,
    source: str | None = None,
    *,
    documents: bool = True,
    allow_removal: bool = False,
    reread: bool = False,
    defer_copies: bool = False,
) -> BuildReport:
    """`documents=False` leaves the sources unread, and takes up new decisions and settings alone."""
    versions.state(home.store)  # refuses a newer format before anything is written
    sources = sources_of(home, source)
    with lock.writing(home.path), ExitStack() as stack:
        stack.callback(database.remove_unfinished, home)
        with progress.step("Listing the sources"):
            plan = make_plan(home, source, documents=documents, reread=reread, allow_removal=allow_removal)
        if not plan.listing.files:
            raise WikiError(f"There is no wiki in {home.path} yet. Run `wiki build` first.")
        repaired = Work()
        if not defer_copies or copies.were_cut_short(home):
            repaired.pages_written, repaired.notices = copies.update(home)
        before = versions.state(home.store)
        if plan.is_empty and _is_published(home):
            remember(home, sources)
            return _report(home, plan, before, repaired)

        build = Build.start(home, plan)
        build.allows_removal, build.defers_copies = allow_removal, defer_copies
        build.record(repaired)
        if plan.to_parse:
            build.head_start = stack.enter_context(index.HeadStart(home))
        if before.last_build is None:
            remember(home, sources)  # so that a first build that is cut short can go on without it
        held = []
        try:
            materialize(build, plan)
        except BudgetExhausted as error:
            held = [str(error)]
        remember(home, sources)
        work = build.work()
        report = _report(home, plan, before, work, _model_use(build, work), held)
        build.finish()
        if report.published:
            retention.apply(home)
        return report


def republish(home: Home, at: int | str) -> BuildReport:
    from wiki_pipeline.compiler import publishing  # which a build with nothing to do has no use for

    versions.manifest_at(home.store, at)  # a wrong version or home is refused before the lock makes a folder
    with lock.writing(home.path):
        before = versions.tables_of(home.store, versions.current(home.store))
        checkout = publishing.publish_again(home, at)
        manifest = versions.manifest_at(home.store)
        counts = count_differences(before, versions.tables_of(home.store, manifest))
        retention.apply(home)
    return BuildReport(
        version=manifest.version,
        published=True,
        documents=counts,
        pages_written=checkout.written,
        notices=checkout.notices,
    )


def drop_candidate(home: Home) -> int | None:
    """Gives the version that stands."""
    versions.manifest_at(home.store, versions.CANDIDATE)  # refuses a wrong home before the lock makes a folder
    with lock.writing(home.path):
        return versions.drop(home.store).version


def _is_published(home: Home) -> bool:
    """False after a rollback, and while the gate holds the last build."""
    current, last = versions.current(home.store), versions.last_build(home.store)
    return bool(current and last and versions.same_content(current, last))


def _model_use(build: Build, work: Work) -> ModelUse:
    usage = build.models.usage()
    return ModelUse(
        calls=sum(use.calls for use in usage),
        input_tokens=sum(use.input_tokens for use in usage),
        output_tokens=sum(use.output_tokens for use in usage),
        claims_rejected=work.claims_rejected,
        price=sum(use.price or 0 for use in usage),
    )


def _report(
    home: Home,
    plan: Plan,
    before: versions.State,
    work: Work,
    model: ModelUse | None = None,
    held: list[str] | None = None,
) -> BuildReport:
    now = versions.state(home.store)
    counts, failures = count_documents(plan, not_read(home.store, versions.last_build(home.store)))
    return BuildReport(
        version=now.version,
        published=now.version != before.version,
        documents=counts,
        sections_extracted=work.sections_extracted,
        chunks_embedded=work.chunks_embedded,
        pages_written=work.pages_written,
        model=model or ModelUse(),
        failures=failures,
        held=held or [f"The gate holds this build: {reason}." for reason in now.held],
        notices=work.notices,
    )
