"""The files of `pages/`."""

from collections.abc import Iterator

from msgspec.structs import replace

from wiki_pipeline.encoders.reader import reader
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.render.entity_page import page_model
from wiki_pipeline.render.inputs.catalogue import HOME, Catalogue
from wiki_pipeline.render.inputs.paths import Given
from wiki_pipeline.render.listings import ListingFile, entry_links, entry_text, write_listing
from wiki_pipeline.render.navigation import main_labels
from wiki_pipeline.render.templating import Templates
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import step
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary.kinds import declared


class Style:
    """All that pages depend on besides the tables."""

    def __init__(self, home: Home) -> None:
        self.templates, self.vocabulary, self.reader = Templates(home), home.vocabulary, reader(home)
        self.title = home.settings.title


def style_fingerprint(home: Home) -> str:
    words = home.vocabulary.fingerprint("pages"), declared(home.vocabulary)
    code = code_version("wiki_pipeline.render")
    return fingerprint(code, Templates(home).fingerprint, words, home.settings.title, home.settings.reader.name)


@step((Given, "path"), Page)
def entity_pages(tables: Tables, path: str) -> list[Page]:
    given = tables.get(Given, path)
    return [_entity_page(tables, given.entity_id, tables.setting(Style), given.page.language)]


@step((ListingFile, "path"), Page)
def listing_pages(tables: Tables, path: str) -> Iterator[Page]:
    file, style, labels = tables.get(ListingFile, path), tables.setting(Style), main_labels(tables)
    if file.listing:
        yield _stamped(write_listing(file.listing, tables, style.templates, labels))
    if home := file.home:
        markdown = style.templates.render(
            "home",
            title=literal(style.title),
            label=labels,
            pages=home.pages,
            documents=home.documents,
            indexes=[entry_text(entry, HOME) for entry in home.indexes],
            groups=[(labels(key), [entry_text(entry, HOME) for entry in group]) for key, group in home.groups.items()],
        )
        links = entry_links(home.indexes + [entry for group in home.groups.values() for entry in group])
        yield _stamped(Page(HOME, None, labels.code, style.title, markdown, links))


def pages(tables: Tables, home: Home) -> list[Page]:
    """Every file of `pages/`, for tables that no cache holds."""
    return list(tables.derive([entity_pages, listing_pages], Style(home), home.vocabulary).rows(Page))


def page(tables: Tables, entity_id: str, home: Home, language: str | None = None) -> Page:
    """One entity's page, in `language` if it has one in it, or else in its main language."""
    return _entity_page(tables, entity_id, Style(home), language)


def _entity_page(tables: Tables, entity_id: str, style: Style, language: str | None) -> Page:
    model = page_model(tables, entity_id, style.vocabulary, language, style.reader)
    markdown = style.templates.render(model.layout, page=model, label=Labels(style.vocabulary, model.language))
    title = Catalogue(tables).name(entity_id, model.language)
    links, references, images = map(tuple, (model.links, model.references, model.images))
    return _stamped(Page(model.path, entity_id, model.language, title, markdown, links, references, images=images))


def _stamped(page: Page) -> Page:
    return replace(page, fingerprint=fingerprint(page.markdown))
