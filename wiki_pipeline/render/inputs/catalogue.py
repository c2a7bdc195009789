"""Which pages exist and where: one for each entity and language that has something to say."""

import posixpath
import re
from collections import Counter, defaultdict
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline.link.graph import links
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.link.relations import hidden_concepts
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.standing import age
from wiki_pipeline.render.writing.filenames import FileNames, anchor, file_stem
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import CONCEPT, Entity, Relation, Subject
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary.kinds import shown_as

HOME = "README.md"
#: Claims that name or label a thing or point elsewhere, and so don't make a page by themselves.
NAMING_KINDS = frozenset(shown_as("naming", "fact"))
_NAMED_ANCHOR = re.compile(r".*\{(?::? ?|/\* ?)#([^\s{}]+)")
_CJK_LANGUAGES = ("zh", "ja", "ko")
#: A document, an offset in it, and the name that is used there.
_Voice = tuple[str, int, str]


class PageRef(Struct, frozen=True, gc=False):
    title: str
    path: str
    language: str


class Catalogue:
    """Get it with `tables.memo(Catalogue)`."""

    def __init__(self, tables: Tables) -> None:
        self.documents = {document.doc_id: document for document in tables.rows(Document)}
        self.entities = {entity.entity_id: entity for entity in tables.rows(Entity)}
        self.relation_claims = {
            claim.claim_id: claim for kind in (Kind.RELATION, Kind.OWNER) for claim in tables.where(Claim, kind=kind)
        }
        self.retired_relations = {
            key for key, claim in self.relation_claims.items() if self.documents[claim.doc_id].is_retired
        }
        #: The entity that each document as a whole is about, and the reverse.
        self.subject_of: dict[str, str] = {}
        self.own_documents: dict[str, list[Document]] = defaultdict(list)
        self._find_subjects(tables)
        #: Each entity's pages by language, its main language first.
        self.pages: dict[str, dict[str, PageRef]] = {}
        self._name_pages(tables)
        self._by_address = {(document.source, document.path): document for document in self.documents.values()}
        self._tables = tables

    def page(self, entity_id: str | None, language: str | None = None) -> PageRef | None:
        """The entity's page in this language if there is one, or else its main page."""
        pages = self.pages.get(entity_id or "")
        return (pages.get(language or "") or next(iter(pages.values()))) if pages else None

    def name(self, entity_id: str, language: str) -> str:
        """What a page in this language calls the entity."""
        page, entity = self.page(entity_id, language), self.entities[entity_id]
        return _readable(page.title if page else entity.name, entity, language)

    def link_to(self, entity_id: str, language: str) -> PageRef | None:
        """As `page`, under that name."""
        page = self.page(entity_id, language)
        return replace(page, title=self.name(entity_id, language)) if page and page.language != language else page

    def document_page(self, document: Document) -> PageRef | None:
        return self.page(self.subject_of.get(document.doc_id), document.language)

    def resolve(self, address: str) -> str | None:
        """The page that a link leads to, with `#` and a fragment if it has one. `address_of` gives addresses."""
        source, path, target = address.split("\n", 2)
        origin = self._by_address.get((source, path))
        found = links.resolve(self._tables, origin, target) if origin else None
        page = self.document_page(found[0]) if found else None
        if not (found and page):
            return None
        document, fragment = found
        if f"#{fragment}" in document.text and fragment:
            fragment = self._tables.memo(_named_anchors, document.doc_id).get(fragment, fragment)
        return f"{page.path}#{anchor(fragment)}" if fragment else page.path

    def _find_subjects(self, tables: Tables) -> None:
        for subject in tables.rows(Subject):
            if subject.name == self.documents[subject.doc_id].subject:
                self.subject_of[subject.doc_id] = subject.entity_id
        for document in sorted(self.documents.values(), key=age):
            if document.doc_id in self.subject_of:
                self.own_documents[self.subject_of[document.doc_id]].append(document)

    def _name_pages(self, tables: Tables) -> None:
        voices = self._voices(tables)
        place = {doc_id: number for number, doc_id in enumerate(self.documents)}
        wanted = []
        for entity_id, by_language in voices.items():
            entity = self.entities[entity_id]
            local_names = {name for *_, name in by_language.values()}
            for language, (doc_id, start, name) in by_language.items():
                # The best name may be in the other page's language.
                translated = name.isascii() != entity.name.isascii() and len(local_names) > 1
                title = _readable(name if translated else entity.name, entity, language)
                order = (entity_id not in self.own_documents, place[doc_id], start)
                wanted.append((order, title, language, entity_id))
        names = FileNames()
        for _, title, language, entity_id in sorted(wanted, key=lambda want: want[:3]):
            path = names.claim(file_stem(language), title)
            self.pages.setdefault(entity_id, {})[language] = PageRef(title, path, language)

    def _voices(self, tables: Tables) -> dict[str, dict[str, _Voice]]:
        """For each entity and language that gets a page: the first place that speaks of it there.

        Whole documents and sections about an entity decide its languages. Failing those, stray
        statements and the relations that lead to it do, and failing those, the documents that name a concept.
        """
        written: dict[str, dict[str, _Voice]] = defaultdict(dict)
        stray: dict[str, dict[str, _Voice]] = defaultdict(dict)
        started = set()
        for claim in tables.rows(Claim):
            if claim.kind in NAMING_KINDS:
                continue
            document = self.documents[claim.doc_id]
            if claim.doc_id not in started and claim.doc_id in self.subject_of:
                started.add(claim.doc_id)
                written[self.subject_of[claim.doc_id]].setdefault(
                    document.language, (claim.doc_id, claim.char_start, document.subject)
                )
            pages = (stray if claim.gathered or claim.kind == Kind.RELATION else written)[claim.entity_id]
            if document.language not in pages:
                pages[document.language] = (claim.doc_id, claim.char_start, claim.subject)
        for relation in tables.rows(Relation):
            if stating := self.relation_claims.get(relation.claim_id or ""):
                language = self.documents[stating.doc_id].language
                stray[relation.object_id].setdefault(language, (stating.doc_id, stating.char_start, stating.value))
        named = {
            entity.entity_id: {self.documents[entity.doc_ids[0]].language: (entity.doc_ids[0], 0, entity.name)}
            for entity in self.entities.values()
            if entity.kind == CONCEPT and entity.defined and entity.doc_ids
            if entity.entity_id not in self.own_documents and self.documents[entity.doc_ids[0]].kind == "prose"
            if len(entity.doc_ids) > 1 or not tables.where(Claim, entity_id=entity.entity_id)
        }
        hidden = hidden_concepts(tables)
        return {**named, **{key: voices for key, voices in stray.items() if key not in hidden}, **written}


def _readable(name: str, entity: Entity, language: str) -> str:
    """Another of its names, if it has one, in place of one whose script the language's readers cannot read."""
    if language in _CJK_LANGUAGES or not is_cjk(name):
        return name
    return next((other for other in (entity.name, *entity.aliases) if not is_cjk(other)), name)


def _named_anchors(tables: Tables, doc_id: str) -> dict[str, str]:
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
