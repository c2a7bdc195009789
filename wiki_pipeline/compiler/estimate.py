"""`wiki build --dry-run`: what a build would do. It changes nothing."""

from wiki_pipeline.compiler.plan import make_plan, scan
from wiki_pipeline.compiler.report import BuildReport, count_documents
from wiki_pipeline.home import Home
from wiki_pipeline.store import versions


def estimate(home: Home, source: str | None, *, allow_removal: bool) -> BuildReport:
    plan = make_plan(home, scan(home, source), allow_removal=allow_removal)
    counts, _ = count_documents(plan, [])
    return BuildReport(
        version=versions.state(home.store).version, published=False, documents=counts, dry_run=True
    )
