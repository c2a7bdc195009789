"""Writes formats into a folder."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from wiki_pipeline.errors import WikiError
from wiki_pipeline.export import FORMATS
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.view import View


class Exported(Struct, frozen=True):
    version: int
    folder: str
    files: list[str]


def write(view: View, folder: Path, formats: Sequence[str] = (), history: Iterable[View] = ()) -> Exported:
    """With no `formats`, all of them. Other files in the folder stay."""
    if unknown := [name for name in formats if name not in FORMATS]:
        raise WikiError(f"There is no format “{unknown[0]}”. Choose from {', '.join(FORMATS)}.")
    written = []
    for name in dict.fromkeys(formats or FORMATS):
        for path, content in import_module(FORMATS[name]).files(view, history):
            write_whole(folder / path, content)
            written.append(path)
    return Exported(view.version, str(folder), written)
