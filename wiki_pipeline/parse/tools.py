"""What some readers need, and an install may lack."""

import shutil
from functools import cache
from importlib.util import find_spec

ADD_OCR = "add OCR with `uv sync --extra ocr`, or `pip install 'wiki-pipeline[ocr]'`"


@cache
def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


@cache
def libreoffice() -> str | None:
    programs = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
    return next(filter(None, map(shutil.which, programs)), None)
