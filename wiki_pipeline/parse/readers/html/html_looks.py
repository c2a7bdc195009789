"""Writes into a page's text what only its look says: struck text, superscripts and equations."""

import re

from lxml.html import HtmlElement

from wiki_pipeline.markup.raised import lifted, lowered, raised
from wiki_pipeline.parse.readers import symbols
from wiki_pipeline.parse.readers.equations import from_mathml
from wiki_pipeline.parse.readers.html.html_styles import TICKED, styled_looks

_SHIFTS = {"super": raised, "sub": lowered, "top": lifted}
_TAGS = {"s": "line-through", "strike": "line-through", "del": "line-through", "sup": "super", "sub": "sub"}
_NOTE_MARK = re.compile(r"noteref|footnote-?ref", re.I)


def write_fields(root: HtmlElement) -> None:
    """What a form or a list of tasks holds: ticks, typed values and choices."""
    for field in list(root.iter("input", "select", "textarea")):
        kind = field.get("type", "text").lower() if field.tag == "input" else field.tag
        # Pages also use boxes that nobody sees, to open their menus and tabs.
        is_task = kind == "checkbox" and field.xpath("ancestor::li | ancestor::td")
        if is_task or (kind in ("checkbox", "radio") and field.xpath("ancestor::form")):
            text = "☐" if field.get("checked") is None else "☒"
        elif kind == "select":
            text = ", ".join(option.text_content() for option in field.xpath(".//option[@selected]"))
        elif kind in ("text", "number", "date", "email", "tel", "url", "textarea"):
            text = field.get("value") or field.text_content()
        else:
            continue
        _replace(field, f" {text} ")
    # Confluence and Notion draw their boxes with a style sheet.
    for task in root.xpath("//ul[contains(@class, 'inline-task-list')]/li | //li/div[contains(@class, 'checkbox-o')]"):
        item = task if task.tag == "li" else task.getparent()
        is_done = not {"checked", "checkbox-on"}.isdisjoint(task.classes)
        if words := item.xpath("(.//text()[normalize-space()])[1]"):
            setattr(
                words[0].getparent(), "tail" if words[0].is_tail else "text", f"{'☒' if is_done else '☐'} {words[0]}"
            )


def write_equations(root: HtmlElement) -> None:
    for equation in root.xpath("//script[starts-with(@type, 'math/tex')]"):
        _replace(equation, equation.text or "")
    for equation in list(root.iter("math")):
        _replace(equation, from_mathml(equation))
    for drawn in root.find_class("katex-html"):  # the same equation again, as boxes
        _replace(drawn, "")


def write_looks(root: HtmlElement) -> None:
    looks = styled_looks(root)
    for element in reversed(root.xpath("//body//*")):
        look = _TAGS.get(element.tag) or looks.get(element) or _named_look(element)
        if look == "line-through":
            for part in element.iter():  # emptied and not removed, so that cells and items keep their places
                part.text, part.tail = None, part.tail if part is element else None
        elif look and element.tag in ("sup", "sub", "span", "a", "font", "small"):
            _shift(element, look)


def _named_look(element: HtmlElement) -> str | None:
    """What a style sheet that is not in the page would do, going by the names that it looks for."""
    names = " ".join(value for key, value in element.items() if key in ("class", "role", "epub:type"))
    if element.tag == "a" and _NOTE_MARK.search(names) and next(element.iterancestors("sup"), None) is None:
        return "super"
    is_struck = not {"line-through", "strikethrough", "text-decoration-line-through"}.isdisjoint(names.split())
    return "line-through" if is_struck and not TICKED.search(names) else None


def _shift(element: HtmlElement, look: str) -> None:
    text = element.text_content()
    if (shifted := _SHIFTS[look](text) if look in _SHIFTS else symbols.as_shown(text, look)) == text:
        return
    links = [anchor for anchor in element.iter("a") if anchor.text_content() == text]
    _replace(links[0] if links else element, shifted)


def _replace(element: HtmlElement, text: str) -> None:
    element[:] = []
    element.text = text
    if element.tag != "a":
        element.tag = "span"
