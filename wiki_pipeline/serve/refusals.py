"""A failure as a reply: `{"detail": message}` for programs, a page for browsers."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from wiki_pipeline.errors import NotFound


def refusal(request: Request, error: Exception) -> Response:
    """`error` is an `HTTPException` or a `WikiError`."""
    if not isinstance(error, HTTPException):
        error = HTTPException(404 if isinstance(error, NotFound) else 400, str(error))
    # A message may repeat a caller's text, which JSON lets hold lone surrogates.
    message = str(error.detail).encode(errors="replace").decode()
    return JSONResponse({"detail": message}, error.status_code, error.headers)
