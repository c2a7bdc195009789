"""The routes that people browse."""

from fastapi import APIRouter

from wiki_pipeline.serve.site import asking, curating, health, history, reading, review, signing_in, status

router = APIRouter(include_in_schema=False)
for _module in (reading, asking, review, curating, health, history, signing_in, status):
    router.include_router(_module.router)
