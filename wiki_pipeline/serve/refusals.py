"""A failure as a reply: `{"detail": message}` for programs, a page for browsers."""

import logging

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from wiki_pipeline.errors import NotFound
from wiki_pipeline.web.addresses import Addresses
from wiki_pipeline.web.templating import render


def refusal(request: Request, error: Exception) -> Response:
    """`error` is an `HTTPException`, a `WikiError` or an `OSError`."""
    if isinstance(error, OSError):  # its message names paths and buckets
        logging.getLogger(__name__).error("%s", error)
        error = HTTPException(503, "The wiki's storage cannot be used just now. The server's log says why.")
    if not isinstance(error, HTTPException):
        error = HTTPException(404 if isinstance(error, NotFound) else 400, str(error))
    # A message may repeat a caller's text, which JSON lets hold lone surrogates.
    message = str(error.detail).encode(errors="replace").decode()
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api/"):
        caller = getattr(request.state, "caller", None)
        page = render(
            "refusal",
            url=Addresses(),
            status=error.status_code,
            message=message,
            request=request,
            is_anonymous=caller is not None and caller.is_anonymous,
        )
        return HTMLResponse(page, error.status_code, error.headers)
    return JSONResponse({"detail": message}, error.status_code, error.headers)
