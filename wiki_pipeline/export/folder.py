"""Writes formats into a folder."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from wiki_pipeline.errors import WikiError
from wiki_pipeline.export import FORMATS
from wiki_pipeline.home.view import View
from wiki_pipeline.store.files import write_whole

_RECORD = ".exported"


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
        module = import_module(FORMATS[name])
        if hasattr(module, "FOLDER"):
            _replace_folder(folder / module.FOLDER, module.files(view, history))
            written.append(f"{module.FOLDER}/")
            continue
        for path, content in module.files(view, history):
            write_whole(folder / path, content)
            written.append(path)
    return Exported(view.version, str(folder), written)


def _replace_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """An earlier export's pages go, since they may show what this reader cannot see. People's files stay."""
    record = folder / _RECORD
    earlier = set(record.read_text("utf-8").splitlines()) if record.exists() else set()
    for path in list(folder.rglob("*")):
        if path.relative_to(folder).as_posix() in earlier:
            path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    # Each is noted before it is written, so that the files of an export that was cut short go too.
    with record.open("w", encoding="utf-8", buffering=1) as noted:
        for name, content in files:
            print(name, file=noted)
            write_whole(folder / name, content)
