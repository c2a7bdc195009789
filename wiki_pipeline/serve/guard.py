"""What every request passes before a route sees it, and the headers that every reply carries."""

import logging
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wiki_pipeline.api import Wiki
from wiki_pipeline.errors import WikiError
from wiki_pipeline.serve import callers
from wiki_pipeline.serve.rates import Rates
from wiki_pipeline.serve.refusals import refusal
from wiki_pipeline.serve.sessions import Sessions
from wiki_pipeline.settings.serve import ServeSettings

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # A reply depends on who asks, and on the version.
    "Cache-Control": "no-store",
}
_READING = ("GET", "HEAD", "OPTIONS")
_MB = 1_000_000
_LONGEST_QUERY = 32_000
_REMOTE_REQUESTS_PER_MINUTE = 6_000


class Guard:
    """Leaves the caller in `request.state.caller`. A token that is removed stops working at once."""

    def __init__(self, app: ASGIApp, home: Path, host: str, sessions: Sessions | None = None) -> None:
        self._app, self._wiki, self._host = app, Wiki(home), host
        self._rates, self._sessions = Rates(), sessions or Sessions(home)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        try:
            receive = _at_most(self._admit(request), request, receive)
        except HTTPException as error:
            return await refusal(request, error)(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)

    def _admit(self, request: Request) -> int:
        """Gives the number of bytes that the caller may send."""
        settings = self._settings()
        try:
            caller = callers.identify(request, settings, self._host, self._sessions)
        except HTTPException:
            self._count(request, callers.Caller(), settings)
            raise
        self._count(request, caller, settings)
        if request.method not in _READING and _is_cross_site(request):
            raise HTTPException(403, "Another site may not write to this wiki.")
        if len(request.scope["query_string"]) > _LONGEST_QUERY:
            raise HTTPException(414, f"An address may hold {_LONGEST_QUERY:,} bytes of query.")
        request.state.caller = caller
        largest = int(settings.request_megabytes * _MB)
        return largest if caller.may("editor") else min(largest, _MB)

    def _settings(self) -> ServeSettings:
        try:
            return self._wiki.home.settings.serve
        except WikiError as error:  # nobody knows who may read the cause
            logging.getLogger(__name__).error("%s", error)
            raise HTTPException(503, "wiki.toml cannot be read. The server's log says why.") from None

    def _count(self, request: Request, caller: callers.Caller, settings: ServeSettings) -> None:
        if settings.requests_per_minute is None and callers.is_local(request, settings):
            return
        limit = settings.requests_per_minute or _REMOTE_REQUESTS_PER_MINUTE
        who = caller if caller.name else callers.origin_address(request, settings)
        if wait := self._rates.wait_of(who, limit):
            message = f"The limit is {limit:,} requests a minute. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})


def _is_cross_site(request: Request) -> bool:
    """Browsers say where a request was made, and pages cannot change that. Other clients say nothing."""
    if made_at := request.headers.get("sec-fetch-site"):
        return made_at not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _at_most(largest: int, request: Request, receive: Receive) -> Receive:
    too_large = HTTPException(413, f"A request may hold {largest / _MB:g} MB.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > largest:
        raise too_large
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > largest:
            raise too_large
        return message

    return counting
