"""EPUB: its chapters in reading order, each read as a web page."""

import io
import posixpath
import re
import zipfile
from urllib.parse import unquote

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.readers.html import web
from wiki_pipeline.parse.readers.package import xml_part
from wiki_pipeline.parse.structure import timestamp
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

# Read as HTML, `<title/>` would open an element that takes in the whole chapter.
_EMPTY_ELEMENT = re.compile(r"<(title|script|style|a|div|span|p)\b([^<>]*)/>")


def read(data: bytes, limits: Limits) -> ParsedDocument:
    archive = zipfile.ZipFile(io.BytesIO(data))
    package_path = xml_part(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = xml_part(archive, package_path)
    paths = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(package_path), unquote(item.get("href"))))
        for item in package.iter("{*}item")
        if "html" in item.get("media-type", "")
    }
    chapters = dict.fromkeys(paths[key] for entry in package.iter("{*}itemref") if (key := entry.get("idref")) in paths)
    names = set(archive.namelist())
    if "META-INF/encryption.xml" in names:
        locked = xml_part(archive, "META-INF/encryption.xml").iter("{*}CipherReference")
        if any(unquote(part.get("URI", "")) in chapters for part in locked):
            raise Unreadable("it is encrypted (DRM)")

    draft = Draft()
    draft.paragraph(markup.escape(re.sub(r"<[^<>]*>", "", package.findtext(".//{*}description") or "")))
    for path in chapters:
        if path in names:
            draft.block(web.markdown_of(_EMPTY_ELEMENT.sub(r"<\1\2></\1>", decode(archive.read(path)))))
    modified = package.findtext(".//{*}meta[@property='dcterms:modified']") or package.findtext(".//{*}date")
    return draft.document(
        title=(package.findtext(".//{*}title") or "").strip(),
        author=", ".join(creator.text.strip() for creator in package.iter("{*}creator") if creator.text),
        modified_at=timestamp(modified),
        notices=tuple(f"its chapter {path} is missing" for path in chapters if path not in names),
    )
