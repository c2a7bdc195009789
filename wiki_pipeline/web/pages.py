"""The pages that need no server: home, entities, listings and sources."""

import posixpath
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import unquote

from markupsafe import Markup

from wiki_pipeline import render
from wiki_pipeline.encoders.reader import Reader, reader
from wiki_pipeline.errors import NotFound
from wiki_pipeline.home.view import View
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.parts.review_notes import review_notes
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.web import excerpts, templating
from wiki_pipeline.web.addresses import Addresses
from wiki_pipeline.web.directory import Directory
from wiki_pipeline.web.drawing import draw
from wiki_pipeline.web.markdown import Heading, Mark, Writer

_ARTICLES_KEPT = 256
#: The server shows a longer source in stretches of this many characters.
_STRETCH = 200_000


class Article(NamedTuple):
    title: str
    html: Markup
    contents: list[Heading]


class Pages:
    """All that it shows comes from `view.tables`, which holds nothing that is hidden from the reader.

    `surroundings` is what only a server knows, such as the caller.
    """

    def __init__(self, view: View, url: Addresses, **surroundings: object) -> None:
        self.view, self.url = view, url
        self.directory = view.tables.memo(Directory)
        self._surroundings = surroundings

    def render(self, template: str, **context: object) -> str:
        shared = {"wiki_title": self.view.home.settings.title, "view": self.view, "url": self.url}
        return templating.render(template, directory=self.directory, **shared, **self._surroundings, **context)

    def home(self) -> str:
        return self.render("home", here="README.md")

    def page(self, path: str) -> str:
        """An entity's page or a listing, by its path under `pages/`."""
        directory = self.directory
        if listing := directory.listings.get(path):
            return self.render("listing", listing=listing, here=path, folder=directory.folder_of.get(path))
        if path not in directory.pages:
            raise NotFound("There is no such page.")
        entity_id, language = directory.pages[path]
        tables, style = self.view.tables, (self.view.home.vocabulary, reader(self.view.home))
        write = tables.memo(_kept_articles, *style) if self.url.is_live else partial(_article, tables, *style)
        document = _own_document(directory.catalogue, entity_id, language)
        return self.render(
            "entity",
            article=write(self.url, entity_id, language),
            language=language,
            here=path,
            folder=directory.folder_of[document.doc_id] if document else None,
        )

    def source(self, doc_id: str, start: int = 0, end: int = 0) -> str:
        """A document's text, with the span from `start` to `end` marked."""
        document = self.directory.catalogue.documents.get(doc_id)
        if document is None:
            raise NotFound("There is no such document.")
        text = document.text
        first, last = 0, len(text)
        if self.url.is_live and last > _STRETCH:
            first = max(0, min(start, last) - _STRETCH // 2)
            last = min(last, first + _STRETCH)
        page = self.directory.catalogue.document_page(document)
        return self.render(
            "source",
            document=document,
            page=page,
            lines=excerpts.lines(text, first, last, start, end),
            notes=_notes_by_line(self.view, document),
            earlier=max(0, first - _STRETCH // 2) if first else None,
            later=last + _STRETCH // 2 if last < len(text) else None,
            here=page.path if page else None,
            folder=self.directory.folder_of[doc_id],
        )


def notes_on(view: View, doc_id: str, start: int, end: int) -> tuple[str, ...]:
    """What reviewers said of a span of a source."""
    return review_notes(view.tables, doc_id, start, end, Labels(view.home.vocabulary, "en"))


def _notes_by_line(view: View, document: Document) -> dict[int, dict[str, None]]:
    """What reviewers overruled, at the last line of the narrowest span that they withdrew."""
    spans = {(row.char_start, row.char_end) for row in view.tables.where(WithdrawnClaim, doc_id=document.doc_id)}
    notes: dict[int, dict[str, None]] = defaultdict(dict)
    for start, end in sorted(spans):
        if not any(start <= first and last <= end for first, last in spans - {(start, end)}):
            said = notes_on(view, document.doc_id, start, end)
            notes[document.text.count("\n", 0, end - 1) + 1] |= dict.fromkeys(said)
    return notes


def _kept_articles(tables: Tables, vocabulary: Vocabulary, chooser: Reader) -> Callable[[Addresses, str, str], Article]:
    """Kept with the tables, and so for one version and the readers who may see the same."""
    return lru_cache(_ARTICLES_KEPT)(partial(_article, tables, vocabulary, chooser))


def _article(
    tables: Tables, vocabulary: Vocabulary, chooser: Reader, url: Addresses, entity_id: str, language: str
) -> Article:
    model = render.page_model(tables, entity_id, vocabulary, language, chooser, exact_marks=True)
    catalogue, labels = tables.memo(Catalogue), Labels(vocabulary, language)
    marks = {
        written: Mark(
            url.source(catalogue.documents[cited.doc_id], *span), " › ".join((cited.path, *cited.heading_path))
        )
        for cited in model.citations
        for written, span in cited.marks.items()
    }

    def under_pages(target: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(model.path), unquote(target)))

    def resolve(target: str) -> str:
        path, mark, fragment = target.partition("#")
        return (url.page(under_pages(path)) if path else "") + mark + fragment

    def picture(target: str) -> str | None:
        image = tables.one(Image, file=under_pages(target))
        return url.image(image.file) if image else None

    title = catalogue.pages[entity_id][language].title
    writer = Writer(marks, resolve, picture, labels)
    typed = draw(tables, entity_id, labels, predicates=list(vocabulary.load("relations")["predicates"]))
    html = templating.render(
        "article",
        page=model,
        title=title,
        title_anchor=writer.heading(1, title),
        write=writer,
        label=labels,
        url=url,
        catalogue=catalogue,
        document=_own_document(catalogue, entity_id, language),
        drawing=typed if typed.arrows else draw(tables, entity_id, labels),
    )
    return Article(title, Markup(html), writer.contents())


def _own_document(catalogue: Catalogue, entity_id: str, language: str) -> Document | None:
    own = [catalogue.documents[one.doc_id] for one in catalogue.own_documents(entity_id)]
    return min(own, key=lambda document: document.language != language, default=None)
