"""What a route asks for in its signature: the caller, their `Wiki`, and the rebuilder."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from wiki_pipeline.api import Wiki
from wiki_pipeline.serve.callers import Caller
from wiki_pipeline.serve.rebuilder import Rebuilder
from wiki_pipeline.settings.serve import Role


async def _caller(request: Request) -> Caller:
    return request.state.caller


def _in_role(role: Role) -> Callable[[Caller], Awaitable[Caller]]:
    async def checked(caller: Annotated[Caller, Depends(_caller)]) -> Caller:
        if caller.is_anonymous:
            raise HTTPException(401, "This needs a token.", {"WWW-Authenticate": "Bearer"})
        if not caller.may(role):
            raise HTTPException(403, f"This needs the role {role}, and yours is {caller.role}.")
        return caller

    return checked


def wiki_for(request: Request, at: int | str | None = None) -> Wiki:
    """The wiki as this request's caller may see it."""
    return Wiki(request.app.state.home, at=at, principals=request.state.caller.principals)


async def _current_wiki(request: Request) -> Wiki:
    return wiki_for(request)


async def _rebuilder(request: Request) -> Rebuilder:
    return request.app.state.rebuilder


AnyCaller = Annotated[Caller, Depends(_caller)]
Reviewer = Annotated[Caller, Depends(_in_role("reviewer"))]
Editor = Annotated[Caller, Depends(_in_role("editor"))]
Operator = Annotated[Caller, Depends(_in_role("operator"))]
CallersWiki = Annotated[Wiki, Depends(_current_wiki)]
Rebuilds = Annotated[Rebuilder, Depends(_rebuilder)]
