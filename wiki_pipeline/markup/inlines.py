"""What stands inside a paragraph, heading or cell."""

import html
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.markup.tags import HTML_NAMES, TAG, TAG_PATTERN, is_markup, read_tag

CODE_SPAN = r"(?<![`\\])(?P<ticks>`++)(?:[^`]++|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)"
_COMMENT = r"<!--(?:(?!-->|<!--)[\s\S])*+-->|\{/\*(?:(?!\*/|\{/\*)[\s\S])*+\*/\}|\{:[^{}\n]*+\}|<%=[^<>\n]*+>"
_LIQUID_COMMENT = r"\{%-?\s*+comment\s*+-?%\}(?:(?!\{%-?\s*+(?:end)?comment)[\s\S])*+\{%-?\s*+endcomment\s*+-?%\}"
_TAGS = re.compile(
    rf"{CODE_SPAN}|(?P<comment>{_COMMENT}|{_LIQUID_COMMENT})"
    r"|<span\s(?=[^<>]*line-through)[^<>]*+>(?P<struck>[^<]*+)</span>"
    rf"|(?<!\\)(?P<tag>{TAG_PATTERN})"
)
_BRANCHES = frozenset({"else", "elsif", "elif", "when"})
_LABEL = r"(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+"
_LINKS = re.compile(
    rf"{CODE_SPAN}|{_COMMENT}"
    rf"|(?<!\\)(?P<bang>!?)\[(?P<label>{_LABEL})\]"
    r"(?:\((?P<target>(?:[^()]++|\([^()]*+\))*+)\)|\[(?P<reference>[^\[\]]*+)\])?"
    r"|<(?P<auto>(?:https?|mailto):[^\s<>]++)>"
    r"|(?P<anchor><a\s[^<>]*+>)(?P<anchored>(?:(?!</?a\b)[\s\S])*+)</a>"
    r"|(?P<img><img\s[^<>]*+>)"
    r"|(?P<bare>\bhttps?://[^\s<>()\[\]\"'`|\u3000-\u303f\uff00-\uffef]++)"
)
_HAS_MARKUP = re.compile(r"[`*\[<&\\{~]|(?<![^\W_])_|_(?![^\W_])")
_ONLY_CODE_SPANS = re.compile(r"(?:[^`*\[<&\\{~_]++|(?<=[^\W_])_(?=[^\W_])|`[^`\s][^`\n]*+`(?!`))*+")
_REFERENCE_LINK = re.compile(r"(?<![\w\]])\[([^\[\]]+)\]\[[^\[\]]*\]")
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]+\|)?([^\W\d][^\[\]|\"']*)\]\]")
_ADDRESS_TAGS = frozenset({"ref", "relref", "link", "post_url"})
# A site's own tag, such as `{% channel "help" %}`, stands for its argument. One that names a file brings that in.
_ONE_WORD_TAG = re.compile(
    r"""\{%-?\s*(?!include|render|layout|section|when|if|case)\w+\s+(["'])(#?[\w-]+)\1\s*-?%\}"""
)
# A Liquid tag where a link's target stands, such as `{% page "/x/" %}`. Whatever its name, it makes an address.
_TARGET_TAG = r"""\{%-?\s*+\w++\s++["']?(?P<address>[^\s"'%{}]++(?:%\w[^\s"'%{}]*+)*+)[^{}%]*+%\}"""
_TARGET = re.compile(
    rf"""{_TARGET_TAG}|\{{\{{-?\s*+(?:["'](?P<filtered>[^"'{{}}]*+)["']\s*+\|[^{{}}]*+|(?:site\.|[\w.]*base_?)url\s*+)\}}\}}"""
)
_STYLED = re.compile(
    rf"{CODE_SPAN}|(?<!\\)<(?P<name>su[pb]|s|del|strike)(?:\s[^<>]*+)?>"
    r"(?P<words>(?:[^<]++|<(?!/?(?P=name)\b))*+)</(?P=name)>"
)
_BREAKING_TAGS = frozenset({"br", "p", "li", "div", "tr", "td", "th", "dd", "dt"})
# Left apart from the text around it, an escaped bracket cannot be taken for part of a link.
_PARSER = MarkdownIt("commonmark").enable("strikethrough").disable("text_join")


class Link(Struct, frozen=True):
    text: str  # without markup
    target: str  # as written
    start: int
    end: int
    image: bool = False


def without_tags(text: str) -> str:
    """Inline Markdown without comments and site generators' tags. Ordinary HTML stays."""
    if "<" not in text and "{" not in text:
        return text

    def replacement(match: re.Match[str]) -> str:
        if match["comment"]:
            return ""
        if match["struck"]:
            return f"<s>{match['struck']}</s>"
        source = match["tag"]
        if not source or not is_markup(source, text):
            return match[0]
        tag = read_tag(source)
        if source[0] == "<":
            return source if tag.name in HTML_NAMES else ""
        if tag.name in _BRANCHES:  # within a line two would run together: "30" and "60" as "3060"
            before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
            return "" if {before, after} & {"", "\n"} or text.endswith("%}", 0, match.start()) else " / "
        if text.endswith("](", 0, match.start()) and (target := _TARGET.fullmatch(source)):
            return target["address"]
        if word := _ONE_WORD_TAG.fullmatch(source):
            return word[2]
        return tag.first("", "path") if tag.name in _ADDRESS_TAGS else tag.first("text", "term_id")

    return _TAGS.sub(replacement, text)


@lru_cache(maxsize=4096)
def inline(text: str) -> str:
    """The words of inline Markdown, on one line. Struck words no longer stand, and are left out."""
    if not _HAS_MARKUP.search(text):
        words = text
    elif _ONLY_CODE_SPANS.fullmatch(text):
        words = text.replace("`", "")
    else:
        words = "".join(_words(_PARSER.parseInline(_STYLED.sub(_as_shown, without_tags(text)))))
    return " ".join(words.split())


def _as_shown(match: re.Match[str]) -> str:
    if not match["name"]:
        return match[0]
    words = html.unescape(TAG.sub("", match["words"]))
    shown = raised(words) if match["name"] == "sup" else lowered(words) if match["name"] == "sub" else ""
    return html.escape(shown)


def _words(tokens: list[Token]) -> Iterator[str]:
    struck = 0
    for token in tokens:
        struck += token.nesting if token.tag == "s" else 0
        if struck:
            continue
        if token.children:
            yield from _words(token.children)
        elif token.type in ("softbreak", "hardbreak"):
            yield " "
        elif token.type == "html_inline":
            tag = read_tag(token.content)
            if tag.name not in HTML_NAMES:
                yield token.content
            else:
                yield " " if tag.name in _BREAKING_TAGS else tag.first("alt")
        elif token.type == "text":
            # A section is read apart from the definitions of its references, so they stay unresolved.
            yield _WIKILINK.sub(r"\1", _REFERENCE_LINK.sub(r"\1", token.content))
        else:
            yield token.content


def inline_links(text: str, start: int, end: int, references: Mapping[str, str]) -> Iterator[Link]:
    """The links and images in `text[start:end]`."""
    for match in _LINKS.finditer(text, start, end):
        if (label := match["label"]) is not None:
            if match["target"] is not None:
                target = _destination(match["target"])
            elif _WIKILINK.fullmatch(match[0].lstrip("!")):
                target, _, shown = label[1:-1].partition("|")
                label = shown or target
            else:
                target = references.get(reference_key(match["reference"] or label), "")
            if target:
                yield Link(inline(label), target, *match.span(), image=bool(match["bang"]))
            if "](" in label:
                yield from inline_links(text, *match.span("label"), references)
        elif match["auto"]:
            yield Link(match["auto"], match["auto"], *match.span())
        elif match["bare"]:
            address = match["bare"].rstrip(".,;:!?*_")
            yield Link(html.unescape(address), address, match.start(), match.start() + len(address))
        elif match["anchor"] and (target := read_tag(match["anchor"]).first("href")):
            yield Link(inline(match["anchored"]), target, *match.span())
        elif match["img"] and (target := (tag := read_tag(match["img"])).first("src")):
            yield Link(tag.first("alt"), target, *match.span(), image=True)


def reference_key(label: str) -> str:
    return " ".join(label.casefold().split())


def _destination(written: str) -> str:
    written = written.strip()
    if written.startswith("<"):
        return written[1:].partition(">")[0]
    return re.split(r"""\s["'(]""", without_tags(without_liquid(written)), maxsplit=1)[0].strip()


def without_liquid(target: str) -> str:
    """A link's target as a site generator would write it out, from the site's root."""
    return _TARGET.sub(lambda found: found["address"] or found["filtered"] or "", target) if "{" in target else target
