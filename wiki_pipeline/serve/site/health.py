"""The health report."""

from collections import Counter

from wiki_pipeline.health import KINDS, report
from wiki_pipeline.serve.site.visit import Visit, page_router

router = page_router()


@router.get("/health")
def health(pages: Visit, kind: str = "", owner: str = "") -> str:
    found = report(pages.view, owner=owner)
    owners = Counter(name for finding in found.findings for name in finding.owners)
    return pages.render("health", groups=found.by_kind(), headings=KINDS, kind=kind, owner=owner, owners=owners)
