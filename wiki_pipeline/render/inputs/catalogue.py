"""Look-ups among the documents, the entities and their pages."""

import posixpath
import re
from collections import Counter
from urllib.parse import unquote

from msgspec.structs import replace

from wiki_pipeline.link.graph import links
from wiki_pipeline.link.inputs import EACH_DOCUMENT, Placed, header
from wiki_pipeline.render.inputs.paths import Listed, PageRef, Subjected, readable
from wiki_pipeline.render.inputs.standing import age
from wiki_pipeline.render.writing.filenames import anchor
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.corpus import Document, Section
from wiki_pipeline.store.tableset import Lookup, Tables

HOME = "README.md"
_NAMED_ANCHOR = re.compile(r".*\{(?::? ?|/\* ?)#([^\s{}]+)")


class Catalogue:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.documents = Lookup(tables, Document, lambda rows: rows[0])
        #: Without their documents.
        self.entities = Lookup(tables, Listed, lambda rows: rows[0].entity)
        #: Each entity's pages by language, its main language first.
        self.pages = Lookup(tables, Listed, lambda rows: rows[0].pages or None)
        #: The entity that each document as a whole is about.
        self.subject_of = Lookup(tables, Subjected, lambda rows: rows[0].entity_id)

    def own_documents(self, entity_id: str) -> list[Document]:
        """Those that are about it as a whole, the current ones first. They lack their text."""
        return sorted((row.document for row in self._tables.where(Subjected, entity_id=entity_id)), key=age)

    def page(self, entity_id: str | None, language: str | None = None) -> PageRef | None:
        """The entity's page in this language if there is one, or else its main page."""
        pages = self.pages.get(entity_id or "")
        return (pages.get(language or "") or next(iter(pages.values()))) if pages else None

    def name(self, entity_id: str, language: str) -> str:
        """What a page in this language calls the entity."""
        page, entity = self.page(entity_id, language), self.entities[entity_id]
        return readable(page.title if page else entity.name, entity, language)

    def link_to(self, entity_id: str, language: str) -> PageRef | None:
        """As `page`, under that name."""
        page = self.page(entity_id, language)
        return replace(page, title=self.name(entity_id, language)) if page and page.language != language else page

    def document_page(self, document: Document) -> PageRef | None:
        return self.page(self.subject_of.get(document.doc_id), document.language)

    def resolve(self, address: str) -> str | None:
        """The page that a link leads to, with `#` and a fragment if it has one. `address_of` gives addresses."""
        source, path, target = address.split("\n", 2)
        origin = self._tables.one(Placed, place=f"{source}\0{path}")
        found = links.resolve(self._tables, header(self._tables, origin.doc_id), target) if origin else None
        page = self.document_page(found[0]) if found else None
        if not (found and page):
            return None
        document, fragment = found
        if fragment:
            fragment = named_anchors(self._tables, document.doc_id).get(fragment, fragment)
        return f"{page.path}#{anchor(fragment)}" if fragment else page.path


@value(EACH_DOCUMENT)
def named_anchors(tables: Tables, doc_id: str) -> dict[str, str]:
    """GitHub's fragment for each heading that names its own, as in `## Options {#route-options}`."""
    text, found = tables.get(Document, doc_id).text, {}
    seen: Counter[str] = Counter()
    for section in tables.where(Section, doc_id=doc_id):
        if section.heading_path:
            plain = anchor(section.heading_path[-1])
            if named := _NAMED_ANCHOR.match(text, section.char_start, section.char_end):
                found[named[1]] = f"{plain}-{seen[plain]}" if seen[plain] else plain
            seen[plain] += 1
    return found


def source_path(document: Document, target: str) -> str:
    """The path in the source that a relative link in this document leads to."""
    path = unquote(re.split(r"[?#]", target)[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(document.path), path))


def address_of(document: Document, target: str) -> str:
    return f"{document.source}\n{document.path}\n{target}"
