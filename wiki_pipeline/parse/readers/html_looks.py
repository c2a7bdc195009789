"""Writes into a page's text what only its look says: struck text, superscripts and equations."""

import re

from lxml.html import HtmlElement

from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers.equations import from_mathml

_LOOK = re.compile(r"text-decoration(?:-line)?\s*:[\w\s]{0,40}(line-through)|vertical-align\s*:\s*(super|sub)\b", re.I)
_TAGS = {"s": "line-through", "strike": "line-through", "del": "line-through", "sup": "super", "sub": "sub"}
_ONE_CLASS = re.compile(r"\s*(?:span)?\.([\w-]+)\s*")
#: A ticked task is drawn struck, and still stands.
_TICKED = re.compile(r"checked|done|complete", re.I)


def write_equations(root: HtmlElement) -> None:
    for equation in list(root.iter("math")):
        _replace(equation, from_mathml(equation))
    for drawn in root.find_class("katex-html"):  # the same equation again, as boxes
        _replace(drawn, "")


def write_looks(root: HtmlElement) -> None:
    classes = _class_looks(root)
    for element in reversed(root.xpath("//body//*")):
        named = (classes.get(name) for name in element.get("class", "").split())
        look = _TAGS.get(element.tag) or _look(element.get("style", "")) or next(filter(None, named), None)
        if look == "line-through":
            for part in element.iter():  # emptied and not removed, so that cells and items keep their places
                part.text, part.tail = None, part.tail if part is element else None
        elif look and element.tag in ("sup", "sub", "span", "a", "font", "small"):
            _shift(element, look)


def _shift(element: HtmlElement, look: str) -> None:
    text = element.text_content()
    if (shifted := raised(text) if look == "super" else lowered(text)) == text:
        return
    links = [anchor for anchor in element.iter("a") if anchor.text_content() == text]
    _replace(links[0] if links else element, shifted)


def _replace(element: HtmlElement, text: str) -> None:
    element[:] = []
    element.text = text
    if element.tag != "a":
        element.tag = "span"


def _look(style: str) -> str | None:
    found = _LOOK.search(style) if style else None
    return (found[1] or found[2]).lower() if found else None


def _class_looks(root: HtmlElement) -> dict[str, str]:
    """Word processors export each look as a class."""
    looks: dict[str, str] = {}
    for rule in "".join(root.xpath("//style/text()")).split("}"):
        selectors, _, style = rule.rpartition("{")
        if look := _look(style):
            names = filter(None, map(_ONE_CLASS.fullmatch, selectors.split(",")))
            looks |= {name[1]: look for name in names if not _TICKED.search(name[1])}
    return looks
