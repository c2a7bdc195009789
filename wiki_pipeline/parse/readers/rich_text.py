"""RTF, through anydoc."""

import re
from typing import Any

from wiki_pipeline.markup.raised import LEAST_LIFT, lifted, lowered, raised
from wiki_pipeline.parse.readers.anydoc_blocks import Writer
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

# anydoc tells of no superscripts. Italics, which mean nothing to us, stand in for them: it knows where those end.
_CONTROL = re.compile(rb"\\\\|\\(i|super|sub|nosupersub|up|v|deleted)(?![a-z])(-?\d*) ?")
_SHIFTS = {"\ue0f2": raised, "\ue0f3": lowered, "\ue0f4": lifted}
_STAND_INS = {b"super": rb"\i {\uc0\u57586 }", b"sub": rb"\i {\uc0\u57587 }", b"up": rb"\i {\uc0\u57588 }"}
_MARKED = re.compile(f"([{''.join(_SHIFTS)}])")


def read(data: bytes, limits: Limits) -> ParsedDocument:
    return _Writer(_CONTROL.sub(_stand_in, data), "rtf").write().document()


def _stand_in(control: re.Match[bytes]) -> bytes:
    word, value = control[1], control[2]
    if not word:
        return control[0]
    if word in (b"v", b"deleted"):  # hidden text and tracked deletions go as struck text does
        return rb"\strike" + value + b" "
    if word == b"i" or (word == b"up" and 0 < int(value or LEAST_LIFT) < LEAST_LIFT):
        return b"{}"
    return rb"\i0 " if word == b"nosupersub" or value == b"0" else _STAND_INS[word]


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
