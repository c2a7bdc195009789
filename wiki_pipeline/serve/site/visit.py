"""What the site's routes share: the pages as this caller sees them, and bad addresses as refusals."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute

from wiki_pipeline.compiler.status import status
from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.serve.callers import COOKIE, SIGNED_OUT
from wiki_pipeline.serve.dependencies import wiki_for
from wiki_pipeline.serve.site.outcomes import Told
from wiki_pipeline.store.versions import CANDIDATE
from wiki_pipeline.web.addresses import Addresses
from wiki_pipeline.web.pages import Pages


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_in_words(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError as error:
                first = error.errors()[0]
                raise WikiError(f"{first['loc'][-1]}: {first['msg']}.") from None

        return handle_in_words


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, default_response_class=HTMLResponse)


def pages_for(request: Request, at: str | None = None) -> Pages:
    caller = request.state.caller
    if at == CANDIDATE and not caller.may("reviewer"):
        raise NotFound("There is no such version.")
    view = wiki_for(request, at or None).view()
    settings = view.home.settings.serve
    has_cookie = request.cookies.get(COOKIE, SIGNED_OUT) != SIGNED_OUT
    return Pages(
        view,
        Addresses(at or None),
        # Not `caller`: within a call block, Jinja takes that name for its own.
        visitor=caller,
        request=request,
        last_build=status(view.home) if caller.may("operator") else None,
        told=Told(request, view),
        has_tokens=bool(settings.tokens),
        may_sign_in=bool(settings.tokens) or (caller.is_anonymous and not settings.proxy),
        # Once the last token is gone, signing out is how a browser leaves its dead session behind.
        may_sign_out=has_cookie and bool(caller.name or not settings.tokens),
    )


Visit = Annotated[Pages, Depends(pages_for)]
