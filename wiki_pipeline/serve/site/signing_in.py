"""A browser keeps its token in a cookie that scripts cannot read."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from wiki_pipeline.serve.callers import COOKIE, holder_of
from wiki_pipeline.serve.dependencies import CallersWiki
from wiki_pipeline.serve.site.visit import page_router, pages_for

router = page_router()

_DAYS_SIGNED_IN = 30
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
    if not holder_of(token.strip(), wiki.home.settings.serve):
        return HTMLResponse(pages_for(request).render("sign_in", then=then, refused=True), 401)
    response = RedirectResponse(then if _ON_THIS_SITE.fullmatch(then) else "/", 303)
    # Behind a proxy that ends TLS, only the browser's own word tells that the site is on HTTPS.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(COOKIE, quote(token.strip()), _DAYS_SIGNED_IN * 86_400, httponly=True, secure=secure)
    return response


@router.post("/sign-out")
async def sign_out() -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(COOKIE)
    return response
