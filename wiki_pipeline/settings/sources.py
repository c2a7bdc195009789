"""Where documents come from."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class SourceSettings(Section, frozen=True):
    url: Annotated[str, doc("A folder, relative to the home, or a bucket URL such as `s3://docs/wiki`.")]
    name: Annotated[str | None, doc("The source's name. Defaults to the last part of its URL.")] = None
    include: Annotated[tuple[str, ...], doc("Read only paths that match, as in `.gitignore`.")] = ()
    exclude: Annotated[tuple[str, ...], doc("Skip paths that match.")] = ()
    link: Annotated[
        str | None, doc("URL of the editable original, with `{path}`, or `{id}` for an exported page's id.")
    ] = None
    options: Annotated[dict[str, str | bool | int], doc("fsspec options, such as `endpoint_url`.")] = {}
