"""A Confluence HTML export. Its pages lie in one folder, and their breadcrumbs give the hierarchy."""

import posixpath
import re
from urllib.parse import unquote

from lxml import html
from lxml.html import HtmlElement
from lxml.html import builder as tag

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers.web import tree
from wiki_pipeline.parse.structure import timestamp
from wiki_pipeline.sources.exports.member import Member, relink, segment, told_apart
from wiki_pipeline.text import decode

_CONTENT = b'id="main-content"'
_PAGE_ID = re.compile(r"(?:^|[_/])(\d+)\.html$")
_DATE = re.compile(
    r"[A-Z][a-z]{2,8}\.? \d\d?,? \d{4}|\b\d\d?[ /-][A-Z][a-z]{2,8}\.?,?[ /-]\d{4}|\d{4}[-/年]\d\d?[-/月]\d\d?日?"
)


def members(files: dict[str, bytes]) -> list[Member]:
    pages, places = {}, {}
    for name, data in files.items():
        is_page = name.endswith(".html") and _CONTENT in data and "/attachments/" not in f"/{name}"
        if is_page and posixpath.basename(name) != "index.html":  # which names every page, whoever may read it
            try:
                root = pages[name] = tree(decode(data))
            except Unreadable:  # handed on as it is, it fails alone, and its last good content keeps its place
                root = tree(data.partition(_CONTENT)[0].decode(errors="replace"))
            places[name] = _place(root)
    attached = _attached(pages, places, files)
    latest = {at: name for name, at in attached.items()}  # a file that was attached again is listed twice
    paths = told_apart(
        {name: f"{place}.html" for name, place in places.items()}
        | {name: f"{places[page]}/{title}" for (page, title), name in latest.items()},
        lambda name: segment(posixpath.splitext(posixpath.basename(name))[0]),
    )
    paths |= {name: paths[latest[at]] for name, at in attached.items()}
    return [
        *(
            Member(paths[name], _page(name, pages[name], paths) if name in pages else files[name], _page_id(name))
            for name in places
        ),
        *(Member(paths[name], files[name]) for name in latest.values()),
    ]


def _attached(
    pages: dict[str, HtmlElement], places: dict[str, str], files: dict[str, bytes]
) -> dict[str, tuple[str, str]]:
    """Each attachment's page and title. Any page can link to it, but its folder has the id of its own."""
    by_id = {_page_id(name): name for name in places}
    found: dict[str, tuple[str, str]] = {}
    for page, root in pages.items():
        for name, title in _attachments(page, root):
            owner = by_id.get(posixpath.basename(posixpath.dirname(name)), page)
            if name in files and (owner == page or name not in found):
                found[name] = owner, segment(title)
    return found


def _page_id(name: str) -> str | None:
    found = _PAGE_ID.search(name)
    return found[1] if found else None


def _breadcrumbs(root: HtmlElement) -> list[str]:
    """The space, then the page's ancestors."""
    return [" ".join(link.text_content().split()) for link in root.xpath('//*[@id="breadcrumbs"]//a')]


def _title(root: HtmlElement) -> str:
    title = " ".join(root.xpath('string(//*[@id="title-text"])').split()) or root.findtext("head/title") or ""
    return title.removeprefix(f"{next(iter(_breadcrumbs(root)), '')} : ")


def _place(root: HtmlElement) -> str:
    return "/".join(map(segment, [*_breadcrumbs(root), _title(root)]))


def _attachments(page: str, root: HtmlElement) -> list[tuple[str, str]]:
    """Each file's name in the export, which is a number, and the name that it was attached under."""
    found = []
    for link in root.xpath('//a[starts-with(@href, "attachments/")]'):
        target = unquote(link.get("href").partition("?")[0])
        title = link.get("data-linked-resource-default-alias") or link.text_content().strip()
        suffix = posixpath.splitext(target)[1]
        name = posixpath.join(posixpath.dirname(page), target)
        found.append((name, title if title.lower().endswith(suffix.lower()) else title + suffix))
    return found


def _page(name: str, root: HtmlElement, paths: dict[str, str]) -> bytes:
    """The page without Confluence's frame, whose footer would change it with every export."""
    head = tag.HEAD(tag.META(charset="utf-8"), tag.TITLE(_title(root)))
    if people := root.xpath('//*[@class="page-metadata"]//*[@class="author"]'):
        head.append(tag.META(name="author", content=people[0].text_content().strip()))
    dates = _DATE.findall(root.xpath('string(//*[@class="page-metadata"])'))
    if dates and (modified := timestamp(dates[-1])):
        head.append(tag.META(name="date", content=modified.removesuffix("Z")))
    listed = root.xpath('//*[contains(@class, "greybox")]//a[starts-with(@href, "attachments/")]')
    main = html.Element("main")
    main.extend([tag.H1(_title(root)), *root.xpath('//*[@id="main-content"]')])
    if listed:
        links = (tag.LI(tag.A(link.text_content(), href=link.get("href"))) for link in listed)
        main.extend([tag.H2("Attachments"), tag.UL(*links)])
    main.rewrite_links(lambda target: relink(target, name, paths), resolve_base_href=False)
    page: bytes = html.tostring(tag.HTML(head, tag.BODY(main)), encoding="utf-8")
    return page
