"""A browser trades its token for a session, in a cookie that scripts cannot read."""

import re
from typing import Annotated

from fastapi import Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from wiki_pipeline.serve.callers import COOKIE, SIGNED_OUT, digest, holder_of
from wiki_pipeline.serve.dependencies import CallersWiki
from wiki_pipeline.serve.site.visit import page_router, pages_for

router = page_router()

_DAY = 86_400
# The most that browsers allow. The cookie outlasts its session, or expiry would make the browser the local operator.
_COOKIE_DAYS = 400
_ON_THIS_SITE = re.compile(r"/(?!/)[^\\\x00-\x20]*")


@router.get("/sign-in")
def form(request: Request, then: str = "/") -> str:
    return pages_for(request).render("sign_in", then=then, refused=False)


@router.post("/sign-in")
def sign_in(
    request: Request,
    wiki: CallersWiki,
    token: Annotated[str, Form()] = "",
    then: Annotated[str, Form()] = "/",
) -> Response:
    settings, token = wiki.home.settings.serve, token.strip()
    if not holder_of(token, settings):
        return HTMLResponse(pages_for(request).render("sign_in", then=then, refused=True), 401)
    secret = request.app.state.sessions.begin(digest(token), settings.session_days * _DAY)
    return _with_cookie(request, secret, then if _ON_THIS_SITE.fullmatch(then) else "/")


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    return _with_cookie(request, SIGNED_OUT, "/")


def _with_cookie(request: Request, value: str, then: str) -> Response:
    """Ends the session that the cookie held, so that a copy of it is worth nothing."""
    request.app.state.sessions.end(request.cookies.get(COOKIE, ""))
    response = RedirectResponse(then, 303)
    # Behind a proxy that ends TLS, only the browser's own word tells that the site is on HTTPS.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(COOKIE, value, _COOKIE_DAYS * _DAY, httponly=True, secure=secure)
    return response
