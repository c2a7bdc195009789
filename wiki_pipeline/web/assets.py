"""The style sheet, script and icon that ship with the package."""

from functools import cache
from pathlib import Path

from wiki_pipeline.hashing import fingerprint


@cache
def assets() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted((Path(__file__).parent / "static").iterdir())}


@cache
def stamp() -> str:
    """Changes when any of them does, so that browsers may keep them for good."""
    return fingerprint(assets())[:10]
