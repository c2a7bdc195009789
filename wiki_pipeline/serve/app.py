"""The web application: the site and the HTTP API behind one guard."""

import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.exceptions import HTTPException

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.serve import site
from wiki_pipeline.serve.api import add_api
from wiki_pipeline.serve.callers import check_can_listen, has_reviewers
from wiki_pipeline.serve.guard import Guard
from wiki_pipeline.serve.rates import Rates
from wiki_pipeline.serve.rebuilder import Rebuilder
from wiki_pipeline.serve.refusals import refusal
from wiki_pipeline.serve.sessions import Sessions
from wiki_pipeline.serve.warming import keeping_warm


def create_app(home: str | os.PathLike[str] | None = None, host: str | None = None, *, warm: bool = True) -> FastAPI:
    """`host` is the address that it will listen on, which decides who a caller with no token is."""
    opened = Home(home)
    host = opened.settings.serve.host if host is None else host
    check_can_listen(opened.settings.serve, host)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as stack:
            stack.callback(app.state.rebuilder.close)
            if warm and has_reviewers(opened.settings.serve, host):
                app.state.rebuilder.prepare()
            if warm:
                stack.enter_context(keeping_warm(opened.path))
            yield

    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="wiki-pipeline",
        version=version("wiki-pipeline"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.home = opened.path
    app.state.rebuilder = Rebuilder(opened.path)
    app.state.feedback_rates = Rates()
    app.state.sessions = Sessions(opened.path)
    app.add_middleware(Guard, home=opened.path, host=host, sessions=app.state.sessions)
    for kind in (HTTPException, WikiError, OSError):
        app.add_exception_handler(kind, refusal)
    add_api(app)
    app.include_router(site.router)
    return app
