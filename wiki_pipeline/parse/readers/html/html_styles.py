"""The looks that a page's own CSS gives its elements, of the few that change what a text says."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import cssselect
import tinycss2
from lxml.html import HtmlElement

#: A ticked task is drawn struck, and still stands.
TICKED = re.compile(r"(?<![a-z])(?i:checked|done|complete)|Checked|Done|Complete")

_LOOK = re.compile(
    r"text-decoration:[\w\s]{0,40}(line-through)|vertical-align:(super|sub)\b"
    r"|(top):-(?:[3-9][\d.]*p[tx]|0?\.[3-9]\d*em)|font-family:\W?(symbol|wingdings)\W?$",
    re.I,
)
_ON_EVERY_SCREEN = re.compile(r"(?:^|,)\s*(?:(?:only\s+)?screen|all)?\s*(?:,|$)", re.I)
_STEP = re.compile(r"(?:[a-z][a-z\d]*+)?(?:[.#][\w-]++){0,9}", re.I)
_MOST_RULES = 400


class _Declaration(NamedTuple):
    is_important: bool
    name: str
    look: str | None


def styled_looks(root: HtmlElement) -> dict[HtmlElement, str]:
    """Word processors export each look as a class. A stronger rule, or an element's own style, can take it back."""
    sheets = (style.text or "" for style in root.iter("style") if _ON_EVERY_SCREEN.search(style.get("media", "")))
    stated = [rule for sheet in sheets for rule in _rules(sheet)]
    names = {declaration.name for _, declaration in stated if declaration.look}
    # A page's many plain rules must not crowd out those with a look.
    kept = set(sorted((one for one in stated if one[1].name in names), key=lambda one: not one[1].look)[:_MOST_RULES])
    applied = [
        (element, declaration)
        for selector, declaration in sorted(filter(kept.__contains__, stated), key=lambda one: one[0].specificity())
        for element in root.xpath(cssselect.HTMLTranslator().selector_to_xpath(selector, prefix="//"))
    ]
    own = cache(_declarations)
    applied += ((element, one) for element in root.xpath("//*[@style]") for one in own(element.get("style")))
    found: dict[HtmlElement, dict[str, str | None]] = defaultdict(dict)
    for element, declaration in sorted(applied, key=lambda pair: pair[1].is_important):
        found[element][declaration.name] = declaration.look
    # Where an element has two, striking is the one that counts.
    shown = ((element, sorted(filter(None, looks.values()))) for element, looks in found.items())
    return {element: looks[0] for element, looks in shown if looks}


def _rules(sheet: str | list[Any]) -> Iterator[tuple[cssselect.Selector, _Declaration]]:
    for rule in tinycss2.parse_stylesheet(sheet):
        if rule.type == "qualified-rule":
            declarations = _declarations(rule.content)
            yield from ((selector, one) for selector in _selectors(_text(rule.prelude)) for one in declarations)
        elif rule.type == "at-rule" and rule.content:
            is_for_screens = rule.lower_at_keyword == "media" and _ON_EVERY_SCREEN.search(_text(rule.prelude))
            if is_for_screens or rule.lower_at_keyword == "layer":
                yield from _rules(rule.content)


def _selectors(prelude: str) -> Iterator[cssselect.Selector]:
    """Those of tags, classes and ids."""
    for selector in prelude.split(","):
        steps = selector.replace(">", " ").split()
        if 0 < len(steps) < 5 and all(map(_STEP.fullmatch, steps)) and not TICKED.search(selector):
            with suppress(cssselect.SelectorError):  # a browser passes over it too
                yield from cssselect.parse(selector)


def _declarations(style: str | list[Any]) -> list[_Declaration]:
    found = []
    for one in tinycss2.parse_blocks_contents(style):
        name = one.lower_name.removesuffix("-line") if one.type == "declaration" else None
        if name in ("text-decoration", "vertical-align", "top", "font-family"):
            look = _LOOK.match(f"{name}:{_text(one.value)}")
            found.append(_Declaration(one.important, name, look[look.lastindex or 0].lower() if look else None))
    return found


def _text(tokens: Iterable[Any]) -> str:
    return str(tinycss2.serialize(token for token in tokens if token.type != "comment")).strip()
