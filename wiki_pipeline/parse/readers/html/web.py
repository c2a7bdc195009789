"""HTML pages."""

import re

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.html.html_content import main_content
from wiki_pipeline.parse.readers.html.html_looks import write_equations, write_fields, write_looks
from wiki_pipeline.parse.readers.html.html_markdown import to_markdown
from wiki_pipeline.parse.structure import from_markdown, timestamp
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

DEEPEST = 200
_DATES = ("article:modified_time", "last-modified", "dcterms.modified", "date", "article:published_time")
_NOT_IN_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0*(?:1[\da-f]|[1-8bcef])|0*(?:[1-8]|1[124-9]|2\d|3[01]));",
    re.I,
)


def read(data: bytes, limits: Limits) -> ParsedDocument:
    return from_source(decode(data))


def from_source(source: str) -> ParsedDocument:
    root = tree(source)
    meta = {(tag.get("name") or tag.get("property") or "").lower(): tag.get("content") for tag in root.iter("meta")}
    title = " ".join((root.findtext("head/title") or "").split())
    content = main_content(root)
    return from_markdown(
        to_markdown(content) + "\n",
        fallback_title=re.split(r" [|—·»] ", title)[0],
        author=meta.get("author"),
        modified_at=next(filter(None, (timestamp(meta.get(name)) for name in _DATES)), None),
    )


def markdown_of(source: str) -> str:
    return to_markdown(main_content(tree(source)))


def tree(source: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = document_fromstring(_NOT_IN_XML.sub(" ", source).encode(), parser, ensure_head_body=True)
    except etree.ParserError:  # no element at all
        return document_fromstring("<body></body>")
    write_looks(root)
    write_fields(root)
    # Tags that were never closed nest without end, and those that only style text mean nothing to us.
    etree.strip_tags(root, "font", "b", "i", "u", "strong", "em")
    if root.xpath("/*" * DEEPEST):
        raise Unreadable(f"its HTML is nested more than {DEEPEST} levels deep")
    write_equations(root)
    return root
