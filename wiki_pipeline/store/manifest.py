"""The small file that names everything in one version."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class StoredTable(Struct, frozen=True):
    files: tuple[str, ...]
    rows: int


class Manifest(Struct, frozen=True, kw_only=True):
    version: int = 0  # 0 until it is published
    parent: int | None = None
    created_at: datetime | None = None
    #: Why it was published: "build", "rollback to 3" and so on.
    cause: str = "build"
    tables: dict[str, StoredTable] = {}
    #: What `index.update` returned: the Lance versions and vector files of this version.
    index: dict[str, Any] = {}
    #: Fingerprints of what the corpus-wide stages read. While they hold, a build has nothing to do.
    inputs: dict[str, str] = {}
    #: Whether the table of pages is for readers from whom something is hidden. Earlier releases do not say.
    pages_hide: bool | None = None
