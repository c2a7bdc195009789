"""Which files are documents, and which reader each one gets."""

from pathlib import PurePath, PurePosixPath

from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text import decode


def suffix_of(path: str | PurePath) -> str:
    return PurePosixPath(path).suffix.lower()


def is_document(path: str | PurePath) -> bool:
    return suffix_of(path) in (".md", ".mdx", ".txt") and not PurePosixPath(path).name.startswith((".", "~$"))


def read(data: bytes, suffix: str, limits: Limits) -> ParsedDocument:
    return from_markdown(decode(data))
