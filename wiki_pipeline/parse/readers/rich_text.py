"""RTF, through anydoc."""

import re
from typing import Any

from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers.anydoc_blocks import Writer
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

# anydoc tells of no superscripts. Italics, which mean nothing to us, stand in for them: it knows where those end.
_CONTROL = re.compile(rb"\\\\|\\(i|super|sub|nosupersub)(?![a-z])(-?\d*) ?")
_SHIFTS = {"\ue0f2": raised, "\ue0f3": lowered}
_STAND_INS = {b"super": rb"\i {\uc0\u57586 }", b"sub": rb"\i {\uc0\u57587 }", b"i": b"{}"}
_MARKED = re.compile(f"([{''.join(_SHIFTS)}])")


def read(data: bytes, limits: Limits) -> ParsedDocument:
    return _Writer(_CONTROL.sub(_stand_in, data), "rtf").write().document()


def _stand_in(control: re.Match[bytes]) -> bytes:
    if not control[1]:
        return control[0]
    is_end = control[1] != b"i" and (control[1] == b"nosupersub" or control[2] == b"0")
    return rb"\i0 " if is_end else _STAND_INS[control[1]]


class _Writer(Writer):
    _mark = ""

    def words(self, run: Any) -> str:
        parts = []
        for part in filter(None, _MARKED.split(run.text)):
            if part in _SHIFTS:
                self._mark = part
            else:
                parts.append(_SHIFTS[self._mark](part) if run.style.italic and self._mark else part)
        return "" if run.style.strike else "".join(parts)
