"""Pages and attachments, as files in a source. For editors."""

from collections.abc import Callable
from mimetypes import guess_type
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Header, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Struct

from wiki_pipeline.serve.api.builds import Build, FollowingBuild
from wiki_pipeline.serve.api.replies import body, errors, reply
from wiki_pipeline.serve.dependencies import CallersWiki, Editor
from wiki_pipeline.sources.editing import Changed, NotWritable, RevisionNeeded, SourceEditor

router = APIRouter()

T = TypeVar("T")

_ROUTE = "/documents/{path:path}"
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_ETAG = {"headers": {"ETag": {"description": "The revision, for If-Match.", "schema": {"type": "string"}}}}


class Written(Struct, frozen=True):
    """`revision` is null after a deletion."""

    source: str
    path: str
    revision: str | None
    build: Build


def _editor(
    _: Editor,
    wiki: CallersWiki,
    source: Annotated[str | None, Query(description="The source's name, if there are several.")] = None,
) -> SourceEditor:
    return SourceEditor(wiki.view(), source)


async def _revisions(
    if_match: Annotated[str | None, Header(description="The ETag that you read, or `*` for any.")] = None,
) -> list[str] | None:
    # A proxy that compresses replies marks their tags as weak.
    tags = None if if_match is None else if_match.split(",")
    return tags and [tag.strip().removeprefix("W/").strip('"') for tag in tags]


CallersEditor = Annotated[SourceEditor, Depends(_editor)]
Revisions = Annotated[list[str] | None, Depends(_revisions)]
FilePath = Annotated[str, Path(description="Relative to the source.", examples=["guides/setup.md"])]


@router.get(
    _ROUTE,
    response_class=Response,
    responses={200: {"description": "The file's bytes.", "content": {"*/*": _BYTES}, **_ETAG}, **errors()},
)
def get_document(editor: CallersEditor, path: FilePath) -> Response:
    """Read a source file as it is now, with its revision."""
    file = editor.read(path)
    kind, encoding = guess_type(f"/{path}")
    headers = {
        "ETag": f'"{file.revision}"',
        "Content-Type": kind if kind and not encoding else "application/octet-stream",
        # A browser must never show someone's HTML or SVG as a page of this site.
        "Content-Disposition": "attachment",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(file.data, headers=headers)


@router.put(
    _ROUTE,
    responses={
        200: body(Written, "Replaced.") | _ETAG,
        201: body(Written, "Created.") | _ETAG,
        **errors(of_revisions=True),
    },
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}},
)
async def put_document(
    request: Request,
    editor: CallersEditor,
    path: FilePath,
    revisions: Revisions,
    build: FollowingBuild,
    if_none_match: Annotated[str | None, Header(description="`*` gives 412, not 428, if it exists.")] = None,
) -> Response:
    """Create a page or an attachment or, with If-Match, replace it. The body is the file itself.

    The path's suffix gives its format. A document that cannot be read is refused, with the reason.
    """
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(400, "Send the file itself as the body, not a form.")
    data = await request.body()
    revision = await _edit(editor.write, path, data, revisions, if_exists=412 if if_none_match else 428)
    written = Written(editor.source, path, revision, await build.start((editor.source, path)))
    return reply(written, 201 if revisions is None else 200, {"ETag": f'"{revision}"'})


@router.delete(_ROUTE, responses={200: body(Written, "Deleted."), **errors(of_revisions=True)})
async def delete_document(
    editor: CallersEditor, path: FilePath, revisions: Revisions, build: FollowingBuild
) -> Response:
    """Delete a page or an attachment. If-Match is needed."""
    await _edit(editor.delete, path, revisions)
    return reply(Written(editor.source, path, None, await build.start((editor.source, path))))


async def _edit(change: Callable[..., T], *arguments: Any, if_exists: int = 428) -> T:
    try:
        return await run_in_threadpool(change, *arguments)
    except (NotWritable, Changed, RevisionNeeded) as error:
        status = {NotWritable: 403, Changed: 412, RevisionNeeded: if_exists}[type(error)]
        raise HTTPException(status, str(error)) from None
