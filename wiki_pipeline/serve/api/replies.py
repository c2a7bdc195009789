"""Structs as replies, and their place in the OpenAPI description."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
from fastapi import Response
from msgspec import Struct

_REFERENCE = "#/components/schemas/{name}"
_ERRORS = {
    400: "It cannot be done, and nothing changed. `detail` names the cause.",
    401: "The token is missing or not known.",
    403: "The caller's role does not allow it, the path is closed to them, or another site sent it.",
    404: "No such thing exists for this caller.",
    412: "The document is not at the revision given. Read it again.",
    413: "The request is too large.",
    414: "The query string is too long.",
    421: "The server answers only as localhost.",
    422: "A parameter or the body is not valid.",
    428: "The document exists, so If-Match is needed.",
    429: "Too many requests. See Retry-After.",
    503: "The server's settings cannot be read.",
}
_OF_REVISIONS = (412, 428)
_described: dict[str, type[Struct]] = {}


class Problem(Struct):
    """Why a request failed."""

    detail: str


def reply(result: Struct, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(result), status, headers, "application/json")


def body(kind: type[Struct], description: str) -> dict[str, Any]:
    """One response of a route."""
    _described[kind.__name__] = kind
    schema = {"$ref": _REFERENCE.format(name=kind.__name__)}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def errors(*, of_revisions: bool = False) -> dict[int | str, dict[str, Any]]:
    return {
        status: body(Problem, meaning)
        for status, meaning in _ERRORS.items()
        if of_revisions or status not in _OF_REVISIONS
    }


def gives(kind: type[Struct], description: str) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`."""
    return {200: body(kind, description), **errors()}


@cache
def schemas() -> dict[str, Any]:
    """Of every struct that a route gives, and of those inside them."""
    return msgspec.json.schema_components(_described.values(), ref_template=_REFERENCE)[1]
