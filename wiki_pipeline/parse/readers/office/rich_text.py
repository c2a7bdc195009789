"""RTF, through anydoc."""

import re
from typing import Any

from wiki_pipeline.markup.raised import LEAST_LIFT, lifted, lowered, raised
from wiki_pipeline.parse.readers import symbols
from wiki_pipeline.parse.readers.office.anydoc_blocks import Writer
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

# anydoc tells of no superscripts. Italics, which mean nothing to us, stand in for them: it knows where those end.
_CONTROL = re.compile(rb"\\\\|\\(i|super|sub|nosupersub|up|v|deleted)(?![a-z])(-?\d*) ?")
_SHIFTS = {"\ue0f2": raised, "\ue0f3": lowered, "\ue0f4": lifted}
_STAND_INS = {b"super": rb"\i {\uc0\u57586 }", b"sub": rb"\i {\uc0\u57587 }", b"up": rb"\i {\uc0\u57588 }"}
_MARKED = re.compile(f"([{''.join(_SHIFTS)}])")
_SYMBOL_FONT = re.compile(rb"\{\\f(\d+)[^;]{0,200}?[ }](Symbol|Wingdings(?: 2)?)[;{]")
_SYMBOL_FIELD = re.compile(
    rb'\{\\field\{\\\*\\fldinst SYMBOL (\d{2,3}) \\\\f "([\w ]+)"[^{}]*+\}\{\\fldrslt[^{}]*+\}\}'
)
_CODE = re.compile(rb"\\u(-?\d{1,5}) ?(?:\\'..|\?)?|\\'([\da-fA-F]{2})|([^\\{}\r\n])")
_FONT_RUN = re.compile(
    rb"(\\f(\d++) ?+(?:\\(?![fu]-?\d|plain)[a-z]++-?\d*+ ?+|[\r\n]){0,20}+)((?:%b){1,200}+)" % _CODE.pattern
)


def read(data: bytes, limits: Limits) -> ParsedDocument:
    return _Writer(_CONTROL.sub(_stand_in, _with_symbols(data)), "rtf").write().document()


def _with_symbols(data: bytes) -> bytes:
    """What is set in a symbol font, or is Word's field for a symbol, becomes Unicode."""
    fonts = dict(_SYMBOL_FONT.findall(data))

    def written(text: str, font: bytes) -> bytes:
        return rb"{\uc0%b}" % b"".join(rb"\u%d " % ord(sign) for sign in symbols.as_shown(text, font.decode()))

    def in_font(run: re.Match[bytes]) -> bytes:
        if run[2] not in fonts or run[3].endswith(b";"):  # a name in the table of fonts or styles
            return run[0]
        codes = (
            int(wide) % 65536 if wide else int(byte, 16) if byte else plain[0]
            for wide, byte, plain in _CODE.findall(run[3])
        )
        return run[1] + written("".join(map(chr, codes)), fonts[run[2]])

    data = _SYMBOL_FIELD.sub(lambda field: written(chr(int(field[1])), field[2]), data)
    return _FONT_RUN.sub(in_font, data) if fonts else data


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
