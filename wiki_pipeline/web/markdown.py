"""Markdown that holds the sources' text, as HTML in which nothing runs and nothing is fetched from elsewhere."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import nh3
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from wiki_pipeline.render.writing.filenames import Anchors
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.web import tables

_STYLING = ("b", "br", "code", "del", "em", "i", "kbd", "li", "mark", "ol", "strong", "sub", "sup", "ul")
_STYLING_TAG = re.compile(rf"</?({'|'.join(_STYLING)})\s*/?>", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = ("blockquote", "div", "hr", "p", "pre", "table", "tbody", "td", "th", "thead", "tr")
_SCHEMES = ("http", "https", "ftp", "mailto", "tel")
_OUTSIDE = re.compile(rf"({'|'.join(_SCHEMES)}):", re.IGNORECASE)
_ANY_SCHEME = re.compile(r"[^/?#]*:|//")
_REVIEW_LABELS = ("corrected", "overruled", "partly_overruled", "wrong", "outdated")
_LONGEST_COLOURED = 10_000
#: A list of contents with more headings than this leaves out the fourth level.
_LONGEST_CONTENTS = 40

# The renderer below writes nothing else. This closes the tags that a source left open, and is a second lock.
_CLEANER = nh3.Cleaner(
    tags={*_STYLING, *_HEADINGS, *_BLOCKS, "a", "img", "s", "span"},
    attributes={
        "*": {"class"},
        "a": {"href", "title"},
        "img": {"src", "alt", "loading"},
        "ol": {"start"},
        "td": {"data-label"},
        "code": {"tabindex"},
        "div": {"tabindex"},
        **{heading: {"id"} for heading in _HEADINGS},
    },
    url_schemes={*_SCHEMES, "data"},
    attribute_filter=lambda _, name, value: None if name == "href" and not _is_link(value) else value,
    link_rel=None,
)

Resolve = Callable[[str], str | None]


class Mark(NamedTuple):
    """Where a citation's number leads."""

    href: str
    title: str


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str


class Writer:
    """Writes the pieces of one page.

    `marks` maps a citation as written, such as `[^1]`, to its place. `resolve` gives the address of a
    relative link, or None to leave its label as text. `picture` does the same for the wiki's own images.
    With `labels`, what reviewers said of a line is set apart from the source's words.
    """

    def __init__(
        self,
        marks: Mapping[str, Mark] | None = None,
        resolve: Resolve = lambda _: None,
        picture: Resolve = lambda _: None,
        labels: Labels | None = None,
    ) -> None:
        self.marks, self.resolve, self.picture = marks or {}, resolve, picture
        said = "|".join(re.escape(escapeHtml(labels(key))) for key in _REVIEW_LABELS) if labels else "(?!)"
        self.review_label = re.compile(rf"\((?:{said})[^()]*\)")
        self.headings: list[Heading] = []
        self._anchors = Anchors()

    def block(self, markdown: str) -> Markup:
        return Markup(_CLEANER.clean(_PARSER.render(markdown, {"writer": self, "links": []})))

    def inline(self, markdown: str) -> Markup:
        return Markup(_CLEANER.clean(_PARSER.renderInline(markdown, {"writer": self, "links": []})))

    def heading(self, level: int, text: str) -> str:
        """Gives its anchor, numbered as on GitHub when it repeats."""
        unique = self._anchors.claim(text)
        self.headings.append(Heading(level, text, unique))
        return unique

    def contents(self) -> list[Heading]:
        """Of what has been written."""
        deepest = 4 if len(self.headings) <= _LONGEST_CONTENTS else 3
        return [heading for heading in self.headings if 1 < heading.level <= deepest]


def is_outside(address: str | None) -> bool:
    """Whether it is an address elsewhere that is safe to link to."""
    return bool(address and _OUTSIDE.match(address))


def _is_link(address: str) -> bool:
    return is_outside(address) or not _ANY_SCHEME.match(address)


Env = dict[str, Any]
_MARK = re.compile(r"\[\^\d+(?::\d+-\d+)?\]|\[\d+\](?!\()")


def _read_mark(state: StateInline, silent: bool) -> bool:
    found = _MARK.match(state.src, state.pos, state.posMax)
    if not found or found[0] not in state.env["writer"].marks:
        return False
    if not silent:
        state.push("mark", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _mark(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    written = tokens[index].content
    html = Markup('<a class="cite" href="{}" title="{}">{}</a>')
    return str(html.format(*env["writer"].marks[written], written.strip("[^]").partition(":")[0]))


def _text(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    return str(
        env["writer"].review_label.sub(r'<span class="reviewed">\g<0></span>', escapeHtml(tokens[index].content))
    )


def _code(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    """What reviewers said of a block of code ends its caption."""
    code = escapeHtml(tokens[index].content)
    said = env["writer"].review_label.search(code)
    if not said or said.end() < len(code):
        return f"<code>{code}</code>"
    caption = code[: said.start()].rstrip()
    return f"<code>{caption}</code> " * bool(caption) + f'<span class="reviewed">{said[0]}</span>'


def _link_open(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    target = str(tokens[index].attrs["href"])
    if is_outside(target):
        opening = f'<a class="outside" href="{escape(target)}">'
    else:
        address = None if _ANY_SCHEME.match(target) else env["writer"].resolve(target)
        opening = f'<a href="{escape(address)}">' if address else ""
    env["links"].append(opening)
    return opening


def _link_close(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    return "</a>" if env["links"].pop() else ""


def _image(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    """One from elsewhere is a link, since fetching it tells its host who is reading what."""
    target, label = str(tokens[index].attrs["src"]), escape(_words(tokens[index]) or "Image")
    if address := env["writer"].picture(target):
        return f'<img src="{escape(address)}" alt="{label}" loading="lazy">'
    if is_outside(target) and not any(env["links"]):
        return f'<a class="image outside" href="{escape(target)}">{label}</a>'
    return f'<span class="image">{label}</span>'


def _tag(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    tag = tokens[index].content
    return tag if _STYLING_TAG.fullmatch(tag) else str(escape(tag))


def _heading_open(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    """It goes at most one level below the last, since a screen reader takes a gap for a missing heading."""
    writer, level = env["writer"], int(tokens[index].tag[1])
    level = min(level, writer.headings[-1].level + 1) if writer.headings else level
    tokens[index + 2].tag = f"h{level}"
    return f'<h{level} id="{escape(writer.heading(level, _words(tokens[index + 1])))}">'


def _table_open(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    """Gives each cell its column's name and class, which a narrow layout needs."""
    end = next(at for at in range(index, len(tokens)) if tokens[at].type == "table_close")
    places = [at for at in range(index, end) if tokens[at].type in ("th_open", "td_open")]
    words = [_words(tokens[at + 1]) for at in places]
    width = sum(tokens[at].type == "th_open" for at in places)
    kind, columns = tables.classes([words[at : at + width] for at in range(width, len(words), width)])
    for number, at in enumerate(places if columns else ()):
        tokens[at].attrs = {"class": columns[number % width], "data-label": words[number % width]}
        if not words[number]:  # an empty header would name nothing
            tokens[at].tag = tokens[at + 2].tag = "td"
    return f'<div class="{kind}" tabindex="0"><table>'


def _fence(_: object, tokens: Sequence[Token], index: int, options: object, env: Env) -> str:
    code, language = tokens[index].content, tokens[index].info.strip().partition(" ")[0]
    lexer = _lexer(language.lower()) if len(code) <= _LONGEST_COLOURED else None
    return f'<pre><code tabindex="0">{highlight(code, lexer, _FORMATTER) if lexer else escape(code)}</code></pre>'


@lru_cache(256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _words(token: Token) -> str:
    return "".join(child.content for child in token.children or () if child.type in ("text", "code_inline"))


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["html_block", "reference"])
    parser.inline.ruler.before("link", "mark", _read_mark)
    rules = {
        "mark": _mark,
        "text": _text,
        "code_inline": _code,
        "link_open": _link_open,
        "link_close": _link_close,
        "image": _image,
        "html_inline": _tag,
        "heading_open": _heading_open,
        "fence": _fence,
        "table_open": _table_open,
        "table_close": lambda *_: "</table></div>",
    }
    for name, rule in rules.items():
        parser.add_render_rule(name, rule)
    # Its rule chains are compiled on first use, which two threads must not do at once.
    parser.render("> - [a](b)\n\nc\nd", {"writer": Writer(), "links": []})
    return parser


_FORMATTER = HtmlFormatter(nowrap=True)
_PARSER = _parser()
