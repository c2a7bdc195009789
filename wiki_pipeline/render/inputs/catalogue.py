"""Look-ups among the documents, the entities and their pages."""

import posixpath
import re
from urllib.parse import unquote

from wiki_pipeline.link.graph import links
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.standing import about
from wiki_pipeline.render.inputs.paths import Listed, PageRef, Subjected
from wiki_pipeline.render.inputs.standing import age
from wiki_pipeline.render.writing.filenames import Anchors, anchor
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

    def own_documents(self, entity_id: str) -> list[Document]:
        """Those that are about it as a whole, the current ones first. They lack their text."""
        rows = self._tables.where(Subjected, entity_id=entity_id)
        return sorted((about(self._tables, row.doc_id) for row in rows), key=age)

    def page(self, entity_id: str | None, language: str | None = None) -> PageRef | None:
        listed = self._tables.one(Listed, entity_id=entity_id or "")
        return listed.page(language) if listed else None

    def name(self, entity_id: str, language: str) -> str:
        return self._tables.get(Listed, entity_id).name(language)

    def document_page(self, document: Document) -> PageRef | None:
        own = self._tables.one(Subjected, doc_id=document.doc_id)
        return self.page(own.entity_id, document.language) if own else None

    def resolve(self, origin: Document, target: str) -> str | None:
        """The page that a link leads to, with `#` and a fragment if it has one."""
        found = links.resolve(self._tables, origin, target)
        if not (found and (page := self.document_page(found[0]))):
            return None
        document, fragment = found
        if fragment:
            fragment = named_anchors(self._tables, document.doc_id).get(fragment, fragment)
        return f"{page.path}#{anchor(fragment)}" if fragment else page.path


@value(EACH_DOCUMENT)
def named_anchors(tables: Tables, doc_id: str) -> dict[str, str]:
    """GitHub's fragment for each heading that names its own, as in `## Options {#route-options}`."""
    text, anchors, found = tables.get(Document, doc_id).text, Anchors(), {}
    for section in (row for row in tables.where(Section, doc_id=doc_id) if row.heading_path):
        fragment = anchors.claim(section.heading_path[-1])
        if named := _NAMED_ANCHOR.match(text, section.char_start, section.char_end):
            found[named[1]] = fragment
    return found


def source_path(document: Document, target: str) -> str:
    """The path in the source that a relative link in this document leads to."""
    path = unquote(re.split(r"[?#]", target)[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(document.path), path))
