"""Which files are documents, and which reader each one gets."""

import gzip
import io
import json
import re
import zlib
from importlib import import_module
from pathlib import PurePath
from posixpath import splitext

import msgspec

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse import tools
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode
from wiki_pipeline.text.path_patterns import CODEOWNERS, TEMPLATES

_MAIL = (".eml", ".mbox", ".mht", ".mhtml")
#: A suffix, and its module in `readers`.
READERS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html.web"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "spreadsheets.sheets"),
    **dict.fromkeys((".csv", ".tsv"), "spreadsheets.delimited"),
    **dict.fromkeys(_MAIL, "mail"),
    **dict.fromkeys((".rst", ".rest"), "plain.restructured"),
    **dict.fromkeys((".adoc", ".asciidoc"), "plain.asciidoc"),
    **dict.fromkeys((".odt", ".ods", ".odp"), "office.opendocument"),
    **dict.fromkeys((".doc", ".ppt"), "office.old_office"),
    ".rtf": "office.rich_text",
    ".msg": "outlook",
    ".pdf": "pdf.reader",
    ".docx": "office.word",
    ".pptx": "office.slides",
    ".epub": "html.epub",
    ".ipynb": "plain.notebook",
}
MARKDOWN = (".md", ".mdx", ".markdown", ".mdown", ".qmd", ".rmd", ".txt", ".text")
#: Read as one block of code, unless they describe a warehouse.
_CODE = {".sql": "sql", ".ddl": "sql", ".json": "json", ".jsonl": "json", ".ndjson": "json"}
#: Documents only if they describe an API.
YAML = (".yaml", ".yml")
#: Documents only if OCR finds text in them.
SCANS = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
READERS |= {
    **{f"{inner}{outer}": "plain.templated" for inner in (".md", ".markdown") for outer in TEMPLATES},
    **dict.fromkeys(YAML, "plain.openapi"),
    **dict.fromkeys(SCANS, "pictures"),
}
_CODEOWNERS = "codeowners"
_PACKAGED = (".docx", ".pptx", ".xlsx", ".xlsm", ".epub", ".odt", ".ods", ".odp")
_BINARY = (*_PACKAGED, ".pdf", ".xls", ".doc", ".ppt", ".rtf", ".msg")
_UNZIPPED = {*READERS, *MARKDOWN, *_CODE} - set(SCANS)
_KNOWN = frozenset({*_UNZIPPED, *(f"{suffix}.gz" for suffix in _UNZIPPED - set(YAML))})
_API = re.compile(rb"""(?:openapi["']?\s*+:\s*+["']?[3-9]|swagger["']?\s*+:\s*+["']?2)""")
_LITTER = re.compile(r"/(?:\.(?!/)|~\$|(?:__MACOSX|node_modules|__pycache__|Thumbs\.db|desktop\.ini)/)")
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_TELLING_STREAMS = {
    "WordDocument": ".doc",
    "PowerPoint Document": ".ppt",
    "Workbook": ".xls",
    "__properties_version1.0": ".msg",
}
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|table)", re.I)
_MIME = re.compile(rb"(?:[\w-]+: .*\n){0,5}MIME-Version:", re.I)


def suffix_of(path: str | PurePath) -> str:
    """In lower case, like ".md" or ".csv.gz". A file that is known by its name has that instead."""
    if str(path) in CODEOWNERS:
        return _CODEOWNERS
    stem, suffix = splitext(str(path).lower())
    return splitext(stem)[1] + suffix if suffix in (".gz", *TEMPLATES) else suffix


def is_document(path: str | PurePath) -> bool:
    """False for hidden files, lock files and other kinds of file. The path is relative to its source."""
    return str(path) in CODEOWNERS or (not is_litter(path) and suffix_of(path) in _KNOWN)


def is_litter(path: str | PurePath) -> bool:
    """What tools leave beside documents, and nobody expects to be read."""
    return bool(_LITTER.search(f"/{path}/")) and str(path) not in CODEOWNERS


def tools_for(suffix: str) -> tuple[bool, ...]:
    """Which of the optional tools that bear on such a file are here. When that changes, it is read again."""
    suffix = suffix.removesuffix(".gz")
    if suffix in (".doc", ".ppt", ".msg", *_MAIL):
        return tools.has_ocr(), bool(tools.libreoffice())
    return (tools.has_ocr(),) if suffix in (*_BINARY, *SCANS) else ()


def read(data: bytes, suffix: str, limits: Limits) -> ParsedDocument:
    """Reads a file in this process. `read_many` also bounds the time and memory that it takes."""
    if len(data) > limits.file_megabytes << 20:
        reason = f"it is larger than {limits.file_megabytes} MB; split it, or raise limits.file_megabytes"
        raise Unreadable(reason, lasting=False)
    try:
        return _storable(_read(data, suffix, limits))
    except Unreadable:
        raise
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except MemoryError:
        raise Unreadable("reading it needs more memory than there is; split it", lasting=False) from None
    except ImportError as error:
        raise Unreadable(f"its reader could not run ({error!r})", lasting=False) from None
    except Exception as error:  # the libraries raise errors of every type on a damaged file
        kind = suffix.lstrip(".").upper()
        raise Unreadable(f"it is damaged, or not a valid {kind} file ({type(error).__name__}: {error})") from error


def _storable(document: ParsedDocument) -> ParsedDocument:
    """An escape in JSON or YAML can stand for half of an emoji, which UTF-8 cannot hold. Each half becomes "?"."""
    try:
        msgspec.msgpack.encode(document)
    except UnicodeEncodeError:
        written = json.dumps(msgspec.to_builtins(document), ensure_ascii=False)
        return msgspec.json.decode(written.encode(errors="replace"), type=ParsedDocument)
    return document


def _read(data: bytes, suffix: str, limits: Limits) -> ParsedDocument:
    from wiki_pipeline import markup
    from wiki_pipeline.parse import warehouse
    from wiki_pipeline.parse.structure import from_markdown
    from wiki_pipeline.parse.warehouse import written

    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, limits)
    if not data.removeprefix(b"\xef\xbb\xbf").strip():
        return from_markdown("")
    suffix = _true_suffix(data, suffix.removesuffix(".gz"), limits)
    if suffix == _CODEOWNERS:
        return from_markdown(markup.fence(decode(data), "text") + "\n")
    if suffix in MARKDOWN:
        text = decode(data)
        return (written.read(text) if suffix in (".md", ".markdown") else None) or from_markdown(text)
    if document := warehouse.read(data, suffix):
        return document
    if suffix in READERS:
        return import_module(f"wiki_pipeline.parse.readers.{READERS[suffix]}").read(data, limits)
    if suffix in _CODE:
        return from_markdown(markup.fence(decode(data), _CODE[suffix]) + "\n")
    return from_markdown(decode(data))


def _gunzip(data: bytes, limits: Limits) -> bytes:
    from wiki_pipeline.parse.readers.package import too_large_unpacked

    most, source = limits.unpacked_megabytes << 20, gzip.GzipFile(fileobj=io.BytesIO(data))
    try:
        # Seeking measures it and keeps nothing, so a refusal takes no memory.
        if source.seek(most + 1) > most:
            raise too_large_unpacked(limits)
        source.seek(0)
        return source.read()
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable(f"its gzip data is damaged or cut short ({error})") from None


def _true_suffix(data: bytes, suffix: str, limits: Limits) -> str:
    """The suffix that the content shows, since exports and renames often leave a wrong one."""
    is_binary_format = suffix in _BINARY
    if data.startswith(b"version https://git-lfs."):
        raise Unreadable("it is a Git LFS pointer and not the file itself; run `git lfs pull`")
    if data.startswith(bytes(8)):
        raise Unreadable("it is damaged: it begins with zeros, as after a failed copy")
    if b"%PDF-" in data[: 1024 if suffix == ".pdf" else 5]:
        return ".pdf"
    if data.startswith(b"PK\x03\x04"):
        from wiki_pipeline.parse.readers.package import package_suffix

        if found := package_suffix(data, limits):
            return found
        if suffix in _PACKAGED:
            return suffix
    elif data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("it is encrypted; save a copy without the password")
        if found := ole_suffix(data):
            return found
        if READERS.get(suffix, "").startswith("spreadsheets."):
            return ".xls"
        raise Unreadable("it is damaged, or an Office file from before 2007 of a kind that is not read")
    elif data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{\\rtf"):  # as Word saves some .doc files
        return ".rtf"
    elif suffix == ".json" and describes_api(data) and _has_api_root(data):
        return ".yaml"
    elif is_binary_format and _MIME.match(data):  # as Confluence exports to Word
        return ".mht"
    elif is_binary_format and _WEB_PAGE.match(data):
        return ".html"
    elif suffix == ".xls":
        return ".csv"
    if is_binary_format:
        raise Unreadable(f"it is damaged, or not a {suffix[1:].upper()} file: it does not begin as one does")
    return suffix


def ole_suffix(data: bytes) -> str | None:
    """The format of one of Microsoft's compound files, by its outermost streams."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as file:
        return next((suffix for stream, suffix in _TELLING_STREAMS.items() if file.exists(stream)), None)


def describes_api(data: bytes) -> bool:
    """A quick look at YAML or JSON. Without its zero bytes, UTF-16 reads as ASCII."""
    text = b"\n" + data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    leads = b'"' if text.lstrip().startswith(b"{") else (b"\n", b'\n"', b"\n'")
    return any(text.endswith(leads, 0, found.start()) for found in _API.finditer(text))


def _has_api_root(data: bytes) -> bool:
    try:
        root = json.loads(decode(data))
    except ValueError:
        return False
    return isinstance(root, dict) and "info" in root and bool(root.keys() & {"openapi", "swagger"})
