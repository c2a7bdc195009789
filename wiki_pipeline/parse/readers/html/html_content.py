"""Finds the main content of a web page, without its menus, sidebars and buttons."""

import re

from lxml import etree
from lxml.html import HtmlElement

_NEVER_CONTENT = ("script", "style", "noscript", "template", "nav", "svg", "iframe", "del", "rt", "rp")
_MAIN = (
    "//*[@itemprop='articleBody']",
    "//main | //*[@role='main']",
    "//*[@id='main-content' or @id='mw-content-text' or @id='content' or @id='main']",
    "//article",
)
_CHROME_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "complementary", "dialog"})
_CHROME = re.compile(
    r"(?:^|\s)(?:(?:site|page|docs?|md|theme-doc|wy|top|main)[-_])?"
    r"(?:nav|navbar|navigation|menu|sidebar|sphinxsidebar|breadcrumbs?|footer|toc|table-of-contents|pagination"
    r"|cookie[\w-]*|headerlink|hash-link|anchorjs-link|mw-editsection|navbox|linenos?|sr-only|visually-hidden"
    r"|skip-link|viewcode-link|copybtn|system-message)(?=\s|$)",
    re.I,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


def main_content(root: HtmlElement) -> HtmlElement:
    """Changes the tree."""
    etree.strip_elements(root, *_NEVER_CONTENT, with_tail=False)
    body = next(root.iter("body"), root)
    _label_tabs(body)
    heading = next(body.iter("h1"), None)
    holds_heading = set() if heading is None else {heading, *heading.iterancestors()}
    most = _size(body) / 2
    for element in [element for element in body.iterdescendants() if _is_chrome(element)]:
        # A page's wrapper may be named after what it has, as in class="sidebar".
        is_named_only = element.tag in ("div", "section", "table", "td", "article", "main")
        if element not in holds_heading and not (is_named_only and _size(element) > most):
            element.drop_tree()
    least = _size(body) / 3
    for path in _MAIN:
        found = body.xpath(path)
        if len(found) == 1 and _size(found[0]) > least:
            is_apart = found[0] not in holds_heading and not found[0].xpath("ancestor::h1 | .//h1")
            if heading is not None and is_apart:
                heading.tail, found[0].text = found[0].text, None
                found[0].insert(0, heading)
            return found[0]
    return body


def _label_tabs(body: HtmlElement) -> None:
    """Puts each tab's label at the top of its panel."""
    for strip in body.xpath(".//*[@role='tablist' or contains(@class, 'tabbed-labels')]"):
        labels = strip.xpath(".//*[@role='tab'] | ./label")
        panels = strip.xpath("following-sibling::*/descendant-or-self::*[@role='tabpanel' or @class='tabbed-block']")
        if labels and len(panels) >= len(labels):
            for label, panel in zip(labels, panels, strict=False):
                summary = panel.makeelement("summary")
                summary.text, summary.tail, panel.text = label.text_content(), panel.text, None
                panel.insert(0, summary)
            strip.drop_tree()


def _is_chrome(element: HtmlElement) -> bool:
    names = element.get("class", "")
    if element.get("role") == "tabpanel":
        return False
    if element.tag in ("header", "footer", "aside"):
        is_note = re.search(r"note|admonition|alert|callout|warning|caution|topic|tip", names)
        return not is_note and next(element.iterancestors("article", "main", "section"), None) is None
    # Sections and headings take their ids from their words, which may well be "Navigation".
    is_named_by_words = element.tag != "div" or "section" in names
    return bool(
        element.tag == "button"
        or element.get("role") in _CHROME_ROLES
        or element.get("hidden") not in (None, "until-found")
        or _HIDDEN_STYLE.search(element.get("style", ""))
        or _CHROME.search(names if is_named_by_words else f"{names} {element.get('id', '')}")
    )


def _size(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))
