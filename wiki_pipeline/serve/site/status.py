"""What the last build left undone, for operators."""

from wiki_pipeline.serve.dependencies import Operator
from wiki_pipeline.serve.site.visit import Visit, page_router

router = page_router()


@router.get("/status")
def status(_: Operator, pages: Visit) -> str:
    return pages.render("status")
