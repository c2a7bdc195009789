"""Jupyter notebooks: their text, their code, and what the code printed."""

import json
import re
from typing import Any

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

_LONGEST_OUTPUT = 4000
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PICTURE_DATA = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+")


def read(data: bytes, limits: Limits) -> ParsedDocument:
    try:
        notebook = json.loads(decode(data))
    except ValueError as error:
        raise Unreadable(f"it is not valid JSON, as a notebook must be ({error})") from None
    if not isinstance(notebook, dict) or not notebook.keys() & {"cells", "worksheets"}:
        raise Unreadable("it is not a Jupyter notebook: it has no cells")
    metadata = notebook.get("metadata", {})
    language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language")
    draft = Draft()
    for cell in (cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]):
        source = _text(cell.get("source") or cell.get("input"))
        if cell.get("cell_type") == "code":
            draft.code(source, (language or "python").lower())
            for output in cell.get("outputs", ()):
                _add_output(draft, output)
        elif cell.get("cell_type") == "heading":
            draft.heading(cell.get("level", 1), source)
        else:
            draft.block(_PICTURE_DATA.sub("embedded:image", source))
    authors = (author.get("name", "") for author in metadata.get("authors", ()) if isinstance(author, dict))
    return draft.document(fallback_title=metadata.get("title"), author=", ".join(authors))


def _add_output(draft: Draft, output: dict[str, Any]) -> None:
    shown = output.get("data", {})
    if "text/markdown" in shown:
        draft.block(_text(shown["text/markdown"]))
    elif any(kind.startswith("image/") for kind in shown):
        draft.block("![Output](embedded:image)")
    elif printed := _TERMINAL_COLOUR.sub("", _text(output.get("text") or shown.get("text/plain"))):
        ellipsis = "\n…" if len(printed) > _LONGEST_OUTPUT else ""
        draft.block(markup.fence(printed[:_LONGEST_OUTPUT] + ellipsis, "output"))


def _text(lines: str | list[str] | None) -> str:
    return "".join(lines or "").replace("\r\n", "\n").replace("\r", "\n").strip("\n")
