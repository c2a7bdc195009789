"""What a search takes and gives."""

from datetime import datetime

from msgspec import Struct


class Filters(Struct, frozen=True, kw_only=True):
    """Applied before ranking. A chunk must pass every field that is given, by any one of its values."""

    #: Folders, files or patterns as in `.gitignore`.
    paths: tuple[str, ...] = ()
    #: Text that a heading above the chunk holds, in any letter case. "A > B" asks for B under A.
    sections: tuple[str, ...] = ()
    #: Names, aliases or ids of entities that the chunk mentions or is about.
    entities: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    modalities: tuple[str, ...] = ()
    #: On `documents.modified_at`: from `since` on, and before `until`. UTC where no zone is given.
    since: datetime | None = None
    until: datetime | None = None
    #: False leaves out each page of a manual's past versions that the current version has too.
    past_versions: bool = True


class SearchResult(Struct, frozen=True, kw_only=True):
    path: str
    heading_path: tuple[str, ...]
    char_start: int
    char_end: int
    text: str
    #: Orders the results of one search, and means nothing across searches.
    score: float
    #: The share of the question's words, weighted by rarity, that this chunk and its headings hold.
    coverage: float
    #: How near in meaning it is, from 0 at `min_similarity` or with no vectors, to 1.
    nearness: float
    #: The title of the result that led here, if that counted for more than the question did.
    via: str | None
    chunk_id: str
    doc_id: str
    source: str
    title: str
    language: str
    status: str
    modality: str
    page: int | None
    url: str | None
    #: The sentences, row or code of `text` that match best, and where they are in the document.
    snippet: str = ""
    snippet_start: int = 0
    snippet_end: int = 0
    #: What people have overruled in `text`, which is the source's own.
    review: tuple[str, ...] = ()


class SearchResults(Struct, frozen=True, kw_only=True):
    query: str
    results: list[SearchResult]
    #: False when the results are only the nearest there is, and probably not about the question.
    relevant: bool
    #: Words of the question that nothing this reader may read holds.
    unknown: list[str]
    #: Those of them that were searched for under a near spelling or as the start of a word.
    corrected: dict[str, str]
    version: int
