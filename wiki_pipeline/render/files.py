"""The files of `pages/`. A page is rendered again only if what it was rendered from has changed."""

from collections.abc import Iterable

from msgspec.structs import replace

from wiki_pipeline.encoders.reader import reader
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.link.graph.links import site_roots
from wiki_pipeline.render.entity_page import compose
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.page_inputs import PageInputs, gather, inputs_stamp, summary_stamp
from wiki_pipeline.render.listings import Listing, write_listing
from wiki_pipeline.render.navigation import Navigation
from wiki_pipeline.render.parts import asset
from wiki_pipeline.render.templating import Templates
from wiki_pipeline.render.writing.citations import has_several_sources
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary.kinds import declared


def pages(tables: Tables, previous: Tables, home: Home) -> list[Page]:
    """Every file of `pages/`, in order of path."""
    renderer = _Renderer(tables, home, previous.rows(Page))
    navigation = Navigation(tables, home.vocabulary)
    written = [navigation.home(home.settings.title, renderer.templates)]
    written += [renderer.listing(listing, navigation.labels) for listing in navigation.listings()]
    for entity_id, languages in tables.memo(Catalogue).pages.items():
        written += [renderer.entity(gather(tables, entity_id, language)) for language in languages]
    return sorted(written, key=lambda page: page.path)


def page(tables: Tables, entity_id: str, home: Home, language: str | None = None) -> Page:
    """One entity's page, in `language` if it has one in it, or else in its main language."""
    return _Renderer(tables, home, ()).entity(gather(tables, entity_id, language))


def style_fingerprint(home: Home) -> str:
    """Of all that pages depend on besides the tables."""
    words = home.vocabulary.fingerprint("pages"), declared(home.vocabulary)
    code = code_version("wiki_pipeline.render")
    return fingerprint(code, Templates(home).fingerprint, words, home.settings.title, home.settings.reader.name)


class _Renderer:
    def __init__(self, tables: Tables, home: Home, previous: Iterable[Page]) -> None:
        self.templates = Templates(home)
        self._tables = tables
        self._vocabulary, self._reader = home.vocabulary, reader(home)
        self._previous = {row.path: row for row in previous}
        self._style = style_fingerprint(home), tables.memo(has_several_sources), tables.memo(site_roots)

    def entity(self, inputs: PageInputs) -> Page:
        stamp = inputs_stamp(self._tables, inputs)
        if inputs.is_asset:
            stamp = fingerprint(stamp, asset.stamp(self._tables, inputs))
        old = self._previous.get(inputs.page.path)
        if old and old.fingerprint == self._fingerprint(stamp, old.references):
            entity_id = inputs.entity.entity_id
            return old if old.entity_id == entity_id else replace(old, entity_id=entity_id)
        model = compose(self._tables, inputs, self._vocabulary, self._reader)
        markdown = self.templates.render(model.layout, page=model, label=Labels(self._vocabulary, model.language))
        return Page(
            model.path,
            model.entity_id,
            model.language,
            inputs.page.title,
            markdown,
            tuple(model.links),
            tuple(model.references),
            self._fingerprint(stamp, model.references),
            tuple(model.images),
        )

    def listing(self, listing: Listing, labels: Labels) -> Page:
        sentences = summary_stamp(self._tables, listing.summary)
        stamp = fingerprint(self._style, labels.code, listing.title, listing.entries, listing.parent, sentences)
        old = self._previous.get(listing.path)
        if old and old.fingerprint == stamp:
            return old
        return replace(write_listing(listing, self._tables, self.templates, labels), fingerprint=stamp)

    def _fingerprint(self, stamp: str, references: Iterable[str]) -> str:
        """Only rendering finds the sources' links, so the last rendering's list is checked again."""
        resolve = self._tables.memo(Catalogue).resolve
        return fingerprint(self._style, stamp, [resolve(address) for address in references])
