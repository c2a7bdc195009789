"""HTML to Markdown. unstructured divides the flow into headings, paragraphs and images.

It drops inline code, code languages, and the nesting of lists and boxes. So those are first written
into the tree as text: inline Markdown in place, and a marker paragraph where a container opens or closes.
"""

import html
import re

from lxml import etree
from lxml.html import HtmlElement, tostring

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.markup.grammar import BOXES
from wiki_pipeline.parse.readers import draft, partition
from wiki_pipeline.parse.readers.numerals import numeral

_MARK = "\ue0f0"  # from the private use area, and taken out of the page's own text
_BREAK = "\u2060"  # stands for a line break, and outlasts the partitioner's folding of white space
_FILLER = "\ue0f1"  # follows a lone character, which the partitioner would drop
_CODE = ("code", "kbd", "samp", "tt")
_BLOCKS = ("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "tr", "pre", "table", "blockquote", "section")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_DROPPED_BY_PARTITIONER = ("details", "figure", "figcaption", "form", "fieldset", "legend", "main", "caption")
_LANGUAGE = re.compile(r"(?:\blang(?:uage)?-|\bhighlight-(?:source-)?|brush: *|^code (?!literal)|sourceCode )([\w+#]+)")
_NO_LANGUAGE = ("default", "none", "literal", "plain", "text", "plaintext")
_SERIES = {
    "loweralpha": "a",
    "upperalpha": "A",
    "lowerlatin": "a",
    "upperlatin": "A",
    "lowerroman": "i",
    "upperroman": "I",
}
_BOX = re.compile(
    r"admonition|alert|callout|notice|information-macro|(?:^|\s)(?:note|warning|caution|tip|danger)(?:\s|$)"
)


def to_markdown(content: HtmlElement) -> str:
    page = _Page()
    page.prepare(content)
    source = f"<body>{tostring(content, encoding='unicode')}<p>{_MARK}end</p></body>"
    elements = partition.elements("html", text=source)
    if not elements or elements[-1].text != f"{_MARK}end":  # its parser stops there without a word
        raise Unreadable("it has over 10 MB of text in one piece; split it")
    return page.assemble(elements[:-1])


class _Page:
    def __init__(self) -> None:
        self.finished: list[str] = []  # Markdown that a marker stands for
        self.leading_terms: set[HtmlElement] = set()  # those that open an item, and so need no bullet of their own

    def prepare(self, content: HtmlElement) -> None:
        content.tag, content.tail = "div", None
        for element in content.iter():
            element.text = element.text and element.text.replace(_MARK, "")
            element.tail = element.tail and element.tail.replace(_MARK, "")
        for picture in content.xpath(".//img[starts-with(@src, 'data:')]"):
            picture.set("src", "embedded:image")
        for table in list(content.iter("table")):
            if _is_layout(table):
                for part in (table, *_rows(table), *(cell for row in _rows(table) for cell in row)):
                    part.tag = "div"
        etree.strip_tags(content, "thead", "tbody", "tfoot")
        for pre in list(content.iter("pre")):
            if next(pre.iterancestors("table", "pre"), None) is None:
                self._finish(pre, markup.fence(_code_text(pre), _language(pre)) if pre.text_content().strip() else "")
        _write_inlines(content)
        for table in content.xpath(".//table[not(ancestor::table)]"):
            self._finish(table, _table(table))
        for element in list(content.iterdescendants()):
            self._mark_container(element)
        for element in content.iter():
            element.text, element.tail = _filled(element.text), _filled(element.tail)

    def _finish(self, element: HtmlElement, markdown: str) -> None:
        element.clear(keep_tail=True)
        element.tag, element.text = "p", f"{_MARK}finished {len(self.finished)};"
        self.finished.append(markdown)

    def _mark_container(self, element: HtmlElement) -> None:
        if element.tag in ("ol", "ul"):
            step, first = 1 if element.get("reversed") is None else -1, _first_label(element)
            number = _integer(element.get("start", ""), 1 if step > 0 else len(element.findall("li")))
            for item in element.findall("li"):
                if _is_one_definition(item):
                    self.leading_terms.add(item[0][0])
                number = _integer(item.get("value", ""), number)
                marker = f"{number}." if first == "1" else f"- {numeral(number, first)}."
                _enclose(item, f"item {marker}" if element.tag == "ol" else "item -")
                number = max(number + step, 0)
        elif element.tag == "dt":
            self._mark_definition(element)
        elif element.tag == "summary":
            summary = " ".join(element.text_content().split())
            self._finish(element, f"**{summary}**" if summary else "")
        elif label := _box_label(element):
            titles = element.xpath("./*[contains(@class, 'title') or contains(@class, 'eading')][not(.//p)][1]")
            title = " ".join(titles[0].text_content().split()) if titles else ""
            if titles:
                titles[0].drop_tree()
            _enclose(element, f"quote [!{label.upper()}] {'' if title.lower().strip('!') == label else title}")
        elif element.tag == "blockquote":
            _enclose(element, "quote")
        elif element.tag == "label":
            element.tag, element.tail = "span", f" {element.tail or ''}"
        elif element.tag in _DROPPED_BY_PARTITIONER:
            element.tag = "div"

    def _mark_definition(self, term: HtmlElement) -> None:
        """A term and its description become an item, as Markdown manuals write their options."""
        name = " ".join(term.text_content().split()).rstrip(":")
        is_literal = name.startswith("-") or "sig" in term.get("class", "").split()
        name = (
            name if "`" in name or not name else markup.code_span(markup.inline(name)) if is_literal else f"**{name}**"
        )
        description = term.getnext()
        if description is not None and description.tag == "dd":
            _enclose(description, f"{'lead' if term in self.leading_terms else 'term'} {name}")
            term.drop_tree()
        else:
            self._finish(term, f"- {name}")

    def assemble(self, elements: list) -> str:
        stack: list[tuple[str, list[str]]] = [("", [])]
        for element in elements:
            text, blocks = element.text.replace(_FILLER, ""), stack[-1][1]
            if text.startswith(_MARK):
                action, _, argument = text[1:].partition(" ")
                if action == "finished":
                    blocks.append(self.finished[int(argument.partition(";")[0])])
                elif action != "close":
                    stack.append((text[1:], []))
                elif len(stack) > 1:
                    closed = _container(*stack.pop())
                    stack[-1][1].append(closed)
            elif element.category == "Title":
                blocks.append(f"{'#' * ((element.metadata.category_depth or 0) + 1)} {text}")
            elif element.category == "Image":
                blocks.append(draft.image(text, element.metadata.image_url or "embedded:image"))
            else:
                lines = text.replace(_BREAK, "\n").strip()
                # An author who types "1." before a paragraph means a list.
                words = lines if lines[:1].isdigit() and draft.list_marker(lines) else markup.as_paragraph(lines)
                blocks.append(f"- {words}" if element.category == "ListItem" else words)
        markdown = _joined([block for _, blocks in stack for block in blocks])
        return re.sub(rf"{_MARK}finished (\d+);", self._as_words, markdown)

    def _as_words(self, marker: re.Match[str]) -> str:
        """Code or a table that stood where only a line can, as in a term or a title."""
        return markup.escape(" ".join(markup.plain(self.finished[int(marker[1])]).split()))


def _integer(text: str, default: int) -> int:
    return int(text[:6]) if text.isdecimal() else default


def _first_label(items: HtmlElement) -> str:
    """The "a" or "i" of a list that is not counted in digits, by its type, its style or its class."""
    if items.get("type") in _SERIES.values():
        return str(items.get("type"))
    names = f"{items.get('style', '')} {items.get('class', '')}".replace("-", "")
    return next((first for name, first in _SERIES.items() if name in names), "1")


def _filled(text: str | None) -> str | None:
    return text.replace(lone, lone + _FILLER) if text and len(lone := text.strip()) == 1 else text


def _is_one_definition(item: HtmlElement) -> bool:
    """As docutils reads an item whose next lines are indented further."""
    return not (item.text or "").strip() and len(item) > 0 and [part.tag for part in item[0]] == ["dt", "dd"]


def _container(opener: str, blocks: list[str]) -> str:
    kind, _, argument = opener.partition(" ")
    body = _joined(blocks)
    if kind == "quote":
        return markup.prefixed(f"{argument}\n{body}".strip(), "> ", "> ") if body else ""
    if kind in ("term", "lead"):
        is_prose = not body.startswith(("```", "|", ">", "- ", "1. ", "#"))
        body = (
            (f"{argument}: {body}" if is_prose else f"{argument}\n\n{body}") if body and argument else argument or body
        )
        argument = "-"
    if kind == "lead" or body.startswith("#"):  # the latter is a list that only lays out sections
        return body
    indent = " " * (len(argument.partition(" ")[0]) + 1)
    return markup.prefixed(body, f"{argument} ", indent) if body else ""


def _joined(blocks: list[str]) -> str:
    parts: list[str] = []
    was_item = False
    for block in filter(None, blocks):
        is_item = bool(re.match(r"(?:-|\d+\.) ", block))
        parts += ["\n" if is_item and was_item and "\n\n" not in parts[-1] else "\n\n"]
        parts.append(draft.numbered_after(parts[-2] if was_item else "", block))
        was_item = is_item
    return "".join(parts[1:])


def _enclose(element: HtmlElement, opener: str) -> None:
    first, last = element.makeelement("p"), element.makeelement("p")
    first.text, first.tail, last.text = _MARK + opener, element.text, f"{_MARK}close"
    element.tag, element.text = "div", None
    element.attrib.clear()
    element.insert(0, first)
    element.append(last)


def _box_label(element: HtmlElement) -> str | None:
    names = element.get("class", "").lower()
    if element.tag not in ("div", "aside", "p", "blockquote", "section", "details") or not _BOX.search(names):
        return None
    if re.search(r"title|heading|content|body|icon", names):
        return None
    types = [
        word
        for word in re.findall(r"[a-z]+", names)
        if word in BOXES and word not in ("admonition", "alert", "callout", "notice")
    ]
    return types[0] if types else "note"


def _write_inlines(content: HtmlElement) -> None:
    """Turns all text into inline Markdown."""
    literal = content.xpath(
        " | ".join(f".//{tag}" for tag in (*_CODE, "pre")) + " | .//span[contains(@class, 'literal')]"
    )
    spans = [(element, " ".join(element.text_content().split())) for element in literal]
    for element in content.iter():
        element.text = element.text and markup.escape(element.text)
        element.tail = element.tail and markup.escape(element.tail)
    for element, code in spans:
        if next(element.iterchildren("p"), None) is None:
            element.clear(keep_tail=True)
            element.tag, element.text = "span", code and markup.code_span(code)
    for line_break in content.iter("br"):
        line_break.tail = (" " if line_break.getparent().tag in _HEADINGS else _BREAK) + (line_break.tail or "")
    for anchor in reversed(list(content.iter("a"))):  # one that was never closed holds others
        text, address = anchor.text_content(), anchor.get("href", "").strip()
        if address.startswith("#") and not re.search(r"\w", text):
            anchor.drop_tree()
        elif not address.startswith("#") and text.strip() not in ("", address) and _is_inline(anchor):
            anchor.clear(keep_tail=True)
            anchor.text = text.replace(text.strip(), draft.link(" ".join(text.split()), address))


def _is_inline(anchor: HtmlElement) -> bool:
    """False for a link in a heading, or around blocks or pictures."""
    inside = anchor.iterdescendants("img", *_BLOCKS, *_HEADINGS)
    return next(inside, None) is None and next(anchor.iterancestors(*_HEADINGS), None) is None


def _code_text(pre: HtmlElement) -> str:
    for line in pre.iter("br", "div"):
        if line.tag == "br" or (line.find(".//br") is None and not (line.tail or "").startswith("\n")):
            line.tail = "\n" + (line.tail or "")
    return pre.text_content().replace("\xa0", " ").rstrip()


def _language(pre: HtmlElement) -> str | None:
    for element in (*pre.findall("code"), pre, *list(pre.iterancestors())[:2]):
        named = _LANGUAGE.search(f"{element.get('class', '')} {element.get('data-syntaxhighlighter-params', '')}")
        language = element.get("data-lang") or element.get("data-language") or (named[1] if named else "")
        if re.fullmatch(r"[\w+#-]+", language) and language not in _NO_LANGUAGE:
            return language.lower()
    return None


def _rows(table: HtmlElement) -> list[HtmlElement]:
    return table.xpath("./tr | ./thead/tr | ./tbody/tr | ./tfoot/tr")


def _is_layout(table: HtmlElement) -> bool:
    """A table that places things on the page, as mail and older sites do, and holds no data."""
    rows = _rows(table)
    if any(row.find("th") is not None for row in rows):
        return False
    return (
        table.get("role") == "presentation"
        or all(len(row) <= 1 for row in rows)
        or next(table.iterdescendants("h1", "h2", "h3"), None) is not None
        or (len(rows) == 1 and next(table.iterdescendants("table", "pre"), None) is not None)
    )


def _table(table: HtmlElement) -> str:
    for part in table.iterdescendants("img", "td", "th", *_BLOCKS):
        if part.tag == "img":
            part.text = markup.escape(part.get("alt", ""))
        elif part.tag in ("td", "th"):
            part.tail = " "
        else:
            part.text, part.tail = f"{_BREAK}{part.text or ''}", f"{_BREAK}{part.tail or ''}"
    written = []
    for row in _rows(table):
        written.append("<tr>")
        for cell in row.iterchildren("td", "th"):
            spans = "".join(
                f' {name}="{cell.get(name)}"' for name in ("colspan", "rowspan") if cell.get(name, "").isdecimal()
            )
            lines = (" ".join(line.split()) for line in cell.text_content().split(_BREAK))
            written.append(f"<td{spans}>{'<br>'.join(map(html.escape, filter(None, lines)))}</td>")
    caption = " ".join("".join(table.xpath("./caption//text()")).replace(_BREAK, " ").split())
    return _joined([markup.as_paragraph(caption), draft.table(draft.html_rows(f"<table>{''.join(written)}</table>"))])
