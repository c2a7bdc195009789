"""A source's inline Markdown, rewritten for a page: its links lead somewhere, and its HTML does nothing."""

import html
import re
from collections.abc import Callable, Mapping

from wiki_pipeline.markup import Link
from wiki_pipeline.markup.inlines import CODE_SPAN, inline_links, without_tags
from wiki_pipeline.markup.tags import HTML_NAMES, TAG_PATTERN, read_tag
from wiki_pipeline.render.writing.escaping import code, literal

#: Tags that only style text. They are kept, without their attributes.
_HARMLESS = frozenset({"b", "code", "del", "em", "i", "kbd", "li", "mark", "ol", "strong", "sub", "sup", "ul"})
# Beside tags: what would make a link, a footnote or a code span that we didn't write, and what would
# make Obsidian hide or embed text. The look-ahead only makes it quick.
_ACTIVE = re.compile(
    rf"(?=[`\\<{{\[(:%])(?:(?P<code>{CODE_SPAN})|\\[^\w\s]|(?P<tag>{TAG_PATTERN})"
    r"|(?P<escape><|`|\[(?=[\^\[!])|(?<=\])[(:]|%(?=%)|\\$))"
)
_CODE = re.compile(CODE_SPAN)

WriteLink = Callable[[str, Link], str]


def rewrite(
    text: str, references: Mapping[str, str], write_link: WriteLink, write_text: Callable[[str], str] = str
) -> str:
    """`write_link` is given a link's safe label and the link, and `write_text` the safe text around links."""
    text = without_tags(text).strip()
    if "[" not in text and "<" not in text and "://" not in text:
        return write_text(_inert(text, text))
    pieces, position = [], 0
    for link in inline_links(text, 0, len(text), references):
        if link.start >= position:
            pieces.append(write_text(_inert(text[position : link.start], text)))
            pieces.append(write_link(_label(text[link.start : link.end], link, references, write_link), link))
            position = link.end
    return "".join([*pieces, write_text(_inert(text[position:], text))])


def _label(written: str, link: Link, references: Mapping[str, str], write_link: WriteLink) -> str:
    label = written[1 : written.rfind("](")] if written.startswith("[") and "](" in written else ""
    if label.startswith("!["):
        return rewrite(label, references, write_link)
    return _inert(label, label) if label and "[" not in _CODE.sub("", label) else literal(link.text)


def _inert(text: str, context: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found["code"]:
            # Otherwise its second line could start a block of HTML.
            return found[0].replace("\n", " ")
        if found["tag"]:
            return _tag(found[0], context)
        if found["escape"]:
            return "&lt;" if found[0] == "<" else f"\\{found[0]}"
        return found[0]

    return _ACTIVE.sub(replacement, text)


def _tag(source: str, context: str) -> str:
    tag = read_tag(source)
    if tag.name == "br" or (tag.name == "p" and tag.closing):
        return "<br>"
    # `<table>` alone in a sentence is a placeholder.
    is_html = tag.name in HTML_NAMES and (tag.empty or "=" in source or f"</{tag.name}" in context.lower())
    if not is_html and tag.name != "li":
        return literal(source)
    if tag.name in _HARMLESS:
        return f"<{'/' * tag.closing}{tag.name}>"
    return code(html.unescape(tag.first("src")))
