"""The HTTP API under /api, in three families: query, enrich and write."""

from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError

from wiki_pipeline.serve.api import enrich, query, write
from wiki_pipeline.serve.api.replies import schemas
from wiki_pipeline.serve.refusals import refusal

_DESCRIPTION = (
    "Every reply holds only what its caller may read, and a hidden thing gives the same error as an absent "
    "one. Offsets count Unicode code points. Changes reach readers with the build that they start."
)
_FAMILIES = {"query": query, "enrich": enrich, "write": write}
_PROBLEMS_SHOWN = 5


def add_api(app: FastAPI) -> None:
    for tag, family in _FAMILIES.items():
        app.include_router(
            family.router, prefix="/api", tags=[tag], generate_unique_id_function=lambda route: route.name
        )
    app.add_exception_handler(RequestValidationError, _invalid)
    described_by_fastapi = app.openapi

    def openapi() -> dict[str, Any]:
        described = described_by_fastapi()
        described["info"]["description"] = _DESCRIPTION
        described["tags"] = [{"name": tag, "description": part.__doc__} for tag, part in _FAMILIES.items()]
        described["components"]["schemas"] |= schemas()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}, {}]  # the operator on loopback needs none
        return described

    app.openapi = openapi  # type: ignore[method-assign]


def _invalid(request: Request, error: Exception) -> Response:
    """In the shape of every other error, and without the input, which may be large or not even text."""
    assert isinstance(error, RequestValidationError)
    problems = (f"{'.'.join(map(str, row['loc']))}: {row['msg']}." for row in error.errors()[:_PROBLEMS_SHOWN])
    return refusal(request, HTTPException(422, " ".join(problems)))
