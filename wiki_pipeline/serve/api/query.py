"""Cited answers, search, pages, the graph and versions."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from msgspec import Struct

from wiki_pipeline.api import Wiki
from wiki_pipeline.discovery.results import Discovery
from wiki_pipeline.export.knowledge_node import KnowledgeNode
from wiki_pipeline.health import Health
from wiki_pipeline.query.ask import Answer
from wiki_pipeline.query.graph import Direction, Graph
from wiki_pipeline.query.page import PageResult
from wiki_pipeline.query.search import Filters, SearchResults
from wiki_pipeline.query.versions.changes import Diff
from wiki_pipeline.query.versions.history import VersionInfo
from wiki_pipeline.serve.api.replies import gives, reply
from wiki_pipeline.serve.callers import Caller
from wiki_pipeline.serve.dependencies import AnyCaller, CallersWiki, wiki_for
from wiki_pipeline.store.versions import CANDIDATE

router = APIRouter()

_VERSION = f"^(v?[0-9]{{1,9}}|{CANDIDATE})$"
_KEPT = "A kept version, such as `3`, or for a reviewer the `candidate` that the gate holds."


class Versions(Struct, frozen=True):
    versions: list[VersionInfo]


def _check_may_see(caller: Caller, *versions: str | None) -> None:
    if CANDIDATE in versions and not caller.may("reviewer"):
        raise HTTPException(403, "Only a reviewer may read what is not published.")


async def _wiki_at(
    request: Request,
    caller: AnyCaller,
    at: Annotated[str | None, Query(pattern=_VERSION, description=f"{_KEPT} Default: the current.")] = None,
) -> Wiki:
    _check_may_see(caller, at)
    return wiki_for(request, at)


WikiAt = Annotated[Wiki, Depends(_wiki_at)]
Question = Annotated[str, Query(min_length=1, max_length=4000, description="In English or Chinese.")]
Earlier = Annotated[
    str | None, Query(max_length=4000, description="For a follow-up, the `question` of the answer before.")
]
Count = Annotated[int, Query(ge=1, le=200, description="The most to return.")]
Name = Annotated[str, Path(max_length=1000, description="An entity's name, alias or id.")]
Version = Annotated[str, Query(pattern=_VERSION, description=_KEPT)]
Texts = tuple[str, ...]


async def _filters(
    path: Annotated[Texts, Query(description="Folders, files, or patterns as in `.gitignore`.")] = (),
    section: Annotated[Texts, Query(description="Text in a heading above. `A > B` is B under A.")] = (),
    entity: Annotated[Texts, Query(description="Entities that the passage mentions or is about.")] = (),
    tag: Annotated[Texts, Query(description="Tags of the document.")] = (),
    language: Annotated[Texts, Query(description="ISO 639-1 codes.")] = (),
    source: Annotated[Texts, Query(description="Names of sources.")] = (),
    modality: Annotated[Texts, Query(description="text, table, code or image.")] = (),
    since: Annotated[datetime | None, Query(description="Documents modified from this time on.")] = None,
    until: Annotated[datetime | None, Query(description="Documents modified before this time.")] = None,
) -> Filters:
    return Filters(
        paths=path,
        sections=section,
        entities=entity,
        tags=tag,
        languages=language,
        sources=source,
        modalities=modality,
        since=since,
        until=until,
    )


@router.get("/ask", responses=gives(Answer, "The answer, which is null when nothing is found."))
def ask(wiki: WikiAt, q: Question, after: Earlier = None) -> Response:
    """Answer a question, in Markdown in which `[1]` is the first citation. Render it with raw HTML off."""
    return reply(wiki.ask(q, after))


@router.get("/search", responses=gives(SearchResults, "Passages, best first."))
def search(wiki: WikiAt, q: Question, filters: Annotated[Filters, Depends(_filters)], k: Count = 10) -> Response:
    """Find passages. Each must pass every filter that is given, by any one of its values."""
    return reply(wiki.search(q, k, filters))


@router.get("/discover", responses=gives(Discovery, "Warehouse assets, best first."))
def discover(
    wiki: WikiAt,
    q: Question,
    k: Count = 10,
    domain: Annotated[str | None, Query(description="Only this catalog or schema.")] = None,
    among: Annotated[Texts, Query(description="Only the assets with these ids.")] = (),
) -> Response:
    """Find the tables and dashboards that answer a question, with what one must know to use them."""
    return reply(wiki.discover(q, k, domain, among))


@router.get("/pages/{name:path}", responses=gives(PageResult, "The page, as Markdown."))
def page(
    wiki: WikiAt,
    name: Name,
    language: Annotated[str | None, Query(description="ISO 639-1, for a translated page.")] = None,
) -> Response:
    """Read an entity's compiled page. To change it, write the documents that it cites."""
    return reply(wiki.page(name, language))


@router.get("/neighbourhood/{name:path}", responses=gives(Graph, "Entities, nearest first, and edges."))
def neighbourhood(
    wiki: WikiAt,
    name: Name,
    depth: Annotated[int, Query(ge=1, le=10, description="The most hops.")] = 1,
    predicate: Annotated[Texts, Query(description="Only these relations, such as `depends_on`.")] = (),
    direction: Annotated[Direction, Query(description="`in` follows edges that point at it.")] = "both",
    limit: Annotated[int, Query(ge=1, le=2000, description="The most entities.")] = 200,
) -> Response:
    """Walk the graph from an entity. `truncated` says that `limit` left some out."""
    return reply(wiki.neighbourhood(name, depth, predicate, direction, limit))


@router.get("/nodes/{id:path}", responses=gives(KnowledgeNode, "The node."))
def node(wiki: WikiAt, id: Annotated[str, Path(description="Any id that another reply gives.")]) -> Response:
    """Read a document, section, chunk, entity, claim or summary as a KnowledgeNode."""
    return reply(wiki.node(id))


@router.get("/health", responses=gives(Health, "Findings, by kind, the most pressing first."))
def health(
    wiki: WikiAt,
    kind: Annotated[str | None, Query(description="Only this kind, such as `overdue` or `broken_link`.")] = None,
    owner: Annotated[str | None, Query(description="Only findings in the documents of this owner.")] = None,
) -> Response:
    """List what the documents' owners should fix. Only an operator gets unread files and unanswered questions."""
    return reply(wiki.health(kind, owner))


@router.get("/versions", responses=gives(Versions, "Newest first."))
def versions(wiki: WikiAt) -> Response:
    """List the kept versions. Only an operator gets their counts."""
    return reply(Versions(wiki.log()))


@router.get("/diff", responses=gives(Diff, "What was added, removed, changed or merged, and why."))
def diff(wiki: CallersWiki, caller: AnyCaller, old: Version, new: Version) -> Response:
    """Compare the entities, claims and relations of two versions."""
    _check_may_see(caller, old, new)
    return reply(wiki.diff(old, new))
