"""Where a link in a document leads."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from wiki_pipeline.link.inputs import Placed, header, per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.store.steps import Interim, value
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text.path_patterns import as_markdown

_HUGO = re.compile(r"""\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?["'`]?([^"'`\s]+)["'`]?.*?[>%]\}\}""")
_WIKI = re.compile(r"\[\[([^|\]]*)(?:\|[^\]]*)?\]\]")
_EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:\S|//", re.IGNORECASE)
_FOLDER_PAGES = ("index", "_index", "readme")
_PAGE_SUFFIXES = ("", ".md", ".mdx", ".markdown", ".html", ".htm", ".rst", ".adoc", ".txt")
# A template's variable, a placeholder, or an address elsewhere that lacks its scheme.
_UNFINISHED = re.compile(r"[{}<>$*@]|^www\.|^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/", re.IGNORECASE)
_WEB = re.compile(r"^(?:https?:)?//", re.IGNORECASE)
# The front matter with which Jekyll, Eleventy, Hugo and Docusaurus place a page, and keep its old addresses.
_OWN_ADDRESS = ("permalink", "url", "slug")
_FORMER_ADDRESSES = ("redirect_from", "aliases")
# A page's path outranks the address that it states, and that outranks another's redirect.
_SERVED = ("page", "own", "former")
_MOST_NAMESAKES = 64
_MOST_REDIRECTS = 4


def resolve(tables: Tables, document: Document, target: str) -> tuple[Document, str] | None:
    """The document that a link leads to and its anchor (or ""), or None if it leaves the wiki. It lacks its text.

    `target` is as written: relative, from the site's root or with its address, with or without a suffix, a Hugo
    `ref`, or a `[[wiki link]]`.
    """
    found = _follow(tables, document, target)
    for _ in range(_MOST_REDIRECTS):
        onward = found and found[0].doc_id != document.doc_id and found[0].front_matter.get("redirect_to")
        if not (found and isinstance(onward, str) and (further := _follow(tables, found[0], onward))):
            break
        found = further[0], further[1] or found[1]
    return found


def missing_page(tables: Tables, document: Document, target: str) -> str | None:
    """The path that a link asks for, if that would be a page of this source and nothing there fits it."""
    path, _ = _parts(tables, target) or ("", "")
    is_name = bool(_WIKI.fullmatch(target)) or not any(mark in path for mark in "/.")
    wanted = posixpath.normpath(path if is_name else posixpath.join(posixpath.dirname(document.path), path))
    if not path.strip("/") or wanted.partition("/")[0] in (".", "..") or _UNFINISHED.search(path):
        return None
    # Pictures and downloads are often kept apart from the pages, and no table lists every file.
    if posixpath.splitext(wanted.lower())[1] not in _PAGE_SUFFIXES:
        return None
    # A site or a repository may list a folder, though it has no index.
    is_folder = tables.has(_Address, address=_address("folder", wanted.strip("/").lower()))
    if is_folder or _at_url(tables, target) or _candidates(tables, document, path):
        return None
    return wanted


def below(tables: Tables, source: str, folder: str) -> list[Document]:
    """The documents in a folder and those within it, without their text."""
    inner = tables.where(_Address, address=_address("folder", folder.lower())) if folder else None
    found = (header(tables, row.doc_id) for row in (tables.where(Placed, source=source) if inner is None else inner))
    return [row for row in found if row.source == source and row.path.startswith(posixpath.join(folder, ""))]


@value(None)
def site_roots(tables: Tables, _: str) -> list[str]:
    """The addresses of `linking.site_urls` without their schemes, longest first."""
    urls = (url for row in tables.where(Decision, kind="site") for url in row.data.get("urls", ()))
    return sorted((_WEB.sub("", url).rstrip("/").lower() for url in urls), key=len, reverse=True)


def on_site(tables: Tables, url: str) -> str | None:
    """The same link from the site's root, if it is to the site's own address."""
    if (scheme := _WEB.match(url)) and (roots := site_roots(tables)):
        address = url[scheme.end() :]
        for root in roots:
            rest = address[len(root) :]
            if address.lower().startswith(root) and rest[:1] in ("", "/", "#", "?"):
                return "/" + rest.lstrip("/")
    return None


def _parts(tables: Tables, target: str) -> tuple[str, str] | None:
    """The path and anchor of a link, or None if it is to another site."""
    target = target.strip().strip("<>")
    if wrapped := _HUGO.search(target) or _WIKI.fullmatch(target):
        target = wrapped[1] + target[wrapped.end() :]
    elif _EXTERNAL.match(target) and not (target := on_site(tables, target) or ""):
        return None
    path, _, anchor = target.partition("#")
    return unquote(path.partition("?")[0]).replace("\\", "/").strip(), unquote(anchor)


def _follow(tables: Tables, document: Document, target: str) -> tuple[Document, str] | None:
    if original := _at_url(tables, target.strip().strip("<>")):
        return original
    if not (parts := _parts(tables, target)):
        return None
    path, anchor = parts
    found = _nearest(tables, document, _candidates(tables, document, path)) if path else document
    return (found, anchor) if found else None


def _stated(document: Document, fields: tuple[str, ...]) -> list[str]:
    """The addresses that front matter gives a document, as `_page` has them."""
    found = []
    for field in fields:
        given = document.front_matter.get(field)
        for address in given if isinstance(given, list) else [given]:
            # Hugo's `aliases` are paths, where Obsidian's are names.
            if isinstance(address, str) and address and (field != "aliases" or "/" in address):
                is_beside = field == "slug" and not address.startswith("/")
                folder = posixpath.dirname(document.path) if is_beside else ""
                found.append(_page(posixpath.join(folder, address.strip().strip("/"))))
    return found


def _page(path: str) -> str:
    """A path as a site would serve it: without suffix, case or `index`."""
    stem, suffix = posixpath.splitext(as_markdown(path).lower())
    folder, name = posixpath.split(stem.removesuffix(".html") if suffix in _PAGE_SUFFIXES else stem + suffix)
    return folder if name in _FOLDER_PAGES else posixpath.join(folder, name)


class _Address(Interim):
    """One way in which a link may name a document."""

    address: str
    doc_id: str


class _Likeness(_Address):
    """An ending of its path, or a title, which other documents may have too. With what tells them apart."""

    source: str = ""
    path: str = ""
    language: str = ""


def _address(*parts: str) -> str:
    return "\0".join(parts)


@per_document(_Address, _Likeness)
def addresses(tables: Tables, doc_id: str) -> Iterator[_Address]:
    row = header(tables, doc_id)
    parts, folders = _page(row.path).split("/"), row.path.lower().split("/")[:-1]
    found = [
        ("file", row.source, row.path),
        ("page", row.source, _page(row.path)),
        *(("own", row.source, page) for page in _stated(row, _OWN_ADDRESS)),
        *(("former", row.source, page) for page in _stated(row, _FORMER_ADDRESSES)),
        *([("url", row.url)] if row.url else []),
        *(("folder", "/".join(folders[start:end])) for end in range(len(folders) + 1) for start in range(end)),
    ]
    shared = [
        *(("ending", "/".join(parts[start:])) for start in range(len(parts))),
        *(("title", key(name)) for name in (row.title, row.subject, parts[-1])),
    ]
    yield from (_Address(_address(*one), doc_id) for one in dict.fromkeys(found))
    yield from (_Likeness(_address(*one), doc_id, row.source, row.path, row.language) for one in dict.fromkeys(shared))


@value((_Likeness, "address"))
def namesakes(tables: Tables, address: str) -> list[_Likeness]:
    """The documents that have it. Too many to tell apart are one empty id, so that one more changes no link."""
    rows = tables.where(_Likeness, address=address)
    return list(rows) if len(rows) <= _MOST_NAMESAKES else [_Likeness(address, "")]


def _first(tables: Tables, kinds: Sequence[str], source: str, path: str) -> list[_Likeness]:
    found = (tables.one(_Address, address=_address(kind, source, path)) for kind in kinds)
    return next(([_Likeness(row.address, row.doc_id)] for row in found if row), [])


def _at_url(tables: Tables, url: str) -> tuple[Document, str] | None:
    address, _, anchor = url.partition("#")
    found = tables.where(_Address, address=_address("url", address))
    return (header(tables, found[-1].doc_id), unquote(anchor)) if found else None


def _candidates(tables: Tables, origin: Document, path: str) -> list[_Likeness]:
    """What a path may mean: one document if it names it exactly, or else all that it ends like."""
    # A site serves `a/b.md` as `a/b/`, so its relative links may start one level deeper.
    bases, source = [posixpath.dirname(origin.path), posixpath.splitext(origin.path)[0]], origin.source
    for served in _stated(origin, _OWN_ADDRESS):
        bases += [served, posixpath.dirname(served)]
    for base in [""] if path.startswith("/") else bases:
        joined = posixpath.normpath(posixpath.join(base, path.lstrip("/")))
        page = "" if joined == "." else _page(joined)
        if found := _first(tables, ["file"], source, joined) or _first(tables, _SERVED, source, page):
            return found
    if path.startswith("."):
        return []
    parts = _page(path.strip("/")).split("/")
    # A site's root may lie above the source, or below it.
    for start in range(max(1, len(parts) - 1)) if path.startswith("/") else range(1):
        ending = "/".join(parts[start:])
        stated = _first(tables, _SERVED[1:], source, ending)
        if found := stated or namesakes(tables, _address("ending", ending)):
            return found
    if len(parts) > 1:
        return _first(tables, _SERVED, source, parts[-1]) if path.startswith("/") else []
    return namesakes(tables, _address("title", key(parts[0])))


def _nearest(tables: Tables, origin: Document, candidates: Sequence[_Likeness]) -> Document | None:
    """The one that is clearly closest to the linking document. A tie is no answer."""
    if not any(row.doc_id for row in candidates):
        return None
    by_nearness, steps = defaultdict(list), origin.path.split("/")
    for row in candidates:
        shared = len(posixpath.commonprefix([steps, row.path.split("/")]))
        by_nearness[row.source == origin.source, shared, row.language == origin.language].append(row)
    best = by_nearness[max(by_nearness)]
    return header(tables, best[0].doc_id) if len(best) == 1 else None
