"""The build that follows a change, as its caller may hear of it."""

import asyncio
from typing import Annotated, Literal

from fastapi import Depends, Query
from msgspec import Struct

from wiki_pipeline.query.versions.history import standing_rollback
from wiki_pipeline.serve.dependencies import AnyCaller, CallersWiki, Rebuilds

_NOT_PUBLISHED = "The change is kept, but its build did not publish. The server's log says why."


class Build(Struct, frozen=True):
    """`pending` unless the caller waited. `unchanged`: `version` already had the change, or needed none."""

    state: Literal["pending", "published", "unchanged", "failed"]
    version: int | None = None
    problem: str | None = None


class _FollowingBuild:
    def __init__(
        self,
        rebuilds: Rebuilds,
        caller: AnyCaller,
        wiki: CallersWiki,
        wait: Annotated[bool, Query(description="Reply once readers can see the change.")] = False,
    ) -> None:
        self._rebuilds, self._caller, self._wiki, self._wait = rebuilds, caller, wiki, wait

    async def start(self, document: tuple[str, str] | None = None) -> Build:
        """`document` is the source and path that changed. Without it the sources are not read."""
        future = self._rebuilds.request(documents=document is not None)
        if not self._wait:
            return Build("pending")
        # Other callers wait for the same build, so one who hangs up must not cancel it.
        outcome = await asyncio.shield(asyncio.wrap_future(future))
        problem = outcome.problem or next((row[2] for row in outcome.failures if row[:2] == document), None)
        if problem:  # which may name hidden documents
            is_told = self._caller.may("operator") or problem == standing_rollback(self._wiki.home)
            return Build("failed", outcome.version, problem if is_told else _NOT_PUBLISHED)
        return Build("published" if outcome.published else "unchanged", outcome.version)


FollowingBuild = Annotated[_FollowingBuild, Depends()]
