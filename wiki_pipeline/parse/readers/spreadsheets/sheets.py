"""Workbooks. Each visible sheet is a section.

They are read with openpyxl and xlrd, since unstructured passes cells through pandas and loses how they are
shown: 15% becomes 0.15, and a date gains a time.
"""

import re

from wiki_pipeline import markup
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.readers.package import properties
from wiki_pipeline.parse.readers.pictures import add_picture
from wiki_pipeline.parse.readers.spreadsheets import xls, xlsx
from wiki_pipeline.parse.readers.spreadsheets.grid import add_grid
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

_UNNAMED = re.compile(r"(?:sheet|tabelle|feuil|hoja|工作表|シート) ?\d*", re.I)


def read(data: bytes, limits: Limits) -> ParsedDocument:
    is_package = data.startswith(b"PK")
    filled, notices = [], []
    for name, sheet in (xlsx if is_package else xls).sheets(data):
        if sheet is None:
            notices.append(f'the hidden sheet "{name}" was not read')
            continue
        content = Draft()
        add_grid(content, sheet.rows())
        for remark in sheet.remarks:
            content.paragraph(markup.escape(remark))
        if content or sheet.pictures:
            filled.append((name, content, sheet.pictures))
        if sheet.uncalculated:
            notices.append(
                f'the sheet "{name}" has formulas without a saved value ({sheet.uncalculated}); '
                "open the file in a spreadsheet program and save it"
            )
    draft = Draft()
    for name, content, pictures in filled:
        if len(filled) > 1 or not _UNNAMED.fullmatch(name):
            draft.heading(2, markup.escape(name))
        draft.block(content.markdown().rstrip())
        for picture in pictures:
            add_picture(draft, *picture)
    return draft.document(titled_by_heading=False, notices=tuple(notices), **(properties(data) if is_package else {}))
