"""A page being written. It numbers the citations, and keeps track of where the links lead."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from urllib.parse import unquote, urljoin

from wiki_pipeline.link.graph.links import on_site
from wiki_pipeline.markup import Link
from wiki_pipeline.markup.tree import parse
from wiki_pipeline.render.inputs.catalogue import Catalogue, source_path
from wiki_pipeline.render.inputs.edges import listed_edges
from wiki_pipeline.render.inputs.facts import source_of
from wiki_pipeline.render.inputs.paths import Listed, PageRef
from wiki_pipeline.render.inputs.sources import sources_of
from wiki_pipeline.render.inputs.summaries import summary
from wiki_pipeline.render.writing import inline
from wiki_pipeline.render.writing.citations import Citations
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.render.writing.filenames import Anchors, anchor, href, link_target
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_SAFE_SCHEME = re.compile(r"(?:https?|ftp|mailto|tel):|//", re.IGNORECASE)


class Draft:
    """In `language` if the entity has a page in it, or else in its main language."""

    def __init__(
        self, tables: Tables, entity_id: str, language: str | None, vocabulary: Vocabulary, exact_marks: bool
    ) -> None:
        self.tables, self.vocabulary, self.kinds = tables, vocabulary, declared(vocabulary)
        self.listed = tables.get(Listed, entity_id)
        self.entity = self.listed.entity
        self.page = self.listed.page(language) or PageRef(self.entity.name, "en/page.md", language or "en")
        self.language = self.page.language
        self.labels = Labels(vocabulary, self.language)
        self.sources = list(sources_of(tables, entity_id))
        self.claims = [claim for source in self.sources for claim in source.claims]
        self.edges_by_type = listed_edges(tables, f"{entity_id}\0{self.language}")
        self.edges = [edge for edges, _ in self.edges_by_type for edge in edges]
        self.summary = summary(tables, entity_id, self.language)
        self.citations = Citations(tables, self.labels, exact_marks)
        self.links: set[str] = set()
        self.images: set[str] = set()
        self.references: set[str] = set()
        #: Where each heading of a source stands on this page, by document and the source's own fragment.
        self.anchors: dict[tuple[str, str], str] = {}
        #: Headings that the title stands for, where they spell it otherwise.
        self.title_spellings: list[str] = []
        self.headings = Anchors()
        self._catalogue = Catalogue(tables)

    def document(self, claim: Claim) -> Document:
        return source_of(self.tables, claim)

    def is_native(self, claim: Claim) -> bool:
        """Whether its document is in the page's language."""
        return self.document(claim).language == self.language

    def cite(self, *claims: Claim) -> str:
        return self.citations.claims(claims)

    def link(self, name: str, page: PageRef | None) -> str:
        """The name as a link to the page, or as text if there is none."""
        return f"[{literal(name)}]({self.href(page.path)})" if page else literal(name)

    def href(self, path: str) -> str:
        self.links.add(path)
        return href(self.page.path, path)

    def inline(self, text: str, document: Document, write_text: Callable[[str], str] = str) -> str:
        """Inline Markdown of this document, made fit for the page."""
        references = _link_definitions(document.text) if "]" in text else {}
        return inline.rewrite(text, references, lambda label, link: self.source_link(label, link, document), write_text)

    def source_link(self, label: str, link: Link, document: Document) -> str:
        target = link.target
        if not link.image and (path := on_site(self.tables, target)) and (inside := self._page_at(path, document)):
            return f"[{label}]({inside})"
        if _SAFE_SCHEME.match(target):
            url = link_target(f"https:{target}" if target.startswith("//") else target)
            if link.text == target and not link.image:
                return f"<{url}>"
            return f"{'!' * link.image}[{label}]({url})"
        if link.image:
            return self._image(label, target, document)
        if _SCHEME.match(target):
            return f"{label} ({code(target)})"
        if inside := self._page_at(target, document):
            return f"[{label}]({inside})"
        if target.startswith("#") or self._catalogue.resolve(document, target):
            return label  # it leads to this page
        return _to_the_source(label, label, target, document)

    def _page_at(self, target: str, document: Document) -> str | None:
        path, _, fragment = target.partition("#")
        self.references.add(f"{document.source}\n{document.path}\n{target}")
        page, _, there = (self._catalogue.resolve(document, target) or "").partition("#")
        fragment = anchor(unquote(fragment))
        is_here = page == self.page.path
        if (is_here or not path) and (here := self.anchors.get((document.doc_id, fragment))):
            return f"#{here}"
        return self.href(page) + (f"#{there}" if there else "") if page and not is_here else None

    def _image(self, label: str, target: str, document: Document) -> str:
        """The wiki's copy, or else where the source keeps it."""
        for image in self.tables.where(Image, doc_id=document.doc_id):
            if image.target == source_path(document, target):
                self.images.add(image.file)
                return f"![{label}]({href(self.page.path, image.file)})"
        caption = self.labels("image") + (self.labels("colon") + label if label else "")
        return f"*{caption}*" if _SCHEME.match(target) else _to_the_source(caption, f"*{caption}*", target, document)


def _to_the_source(label: str, unlinked: str, target: str, document: Document) -> str:
    """A link to the original if the source has an address, or else the path in it."""
    if document.url:
        return f"[{label}]({link_target(urljoin(document.url, target))})"
    return f"{unlinked} ({code(source_path(document, target))})"


@lru_cache(maxsize=64)
def _link_definitions(text: str) -> Mapping[str, str]:
    return parse(text).references if re.search(r"^ *\[[^\]\n]+\]:", text, re.MULTILINE) else {}
