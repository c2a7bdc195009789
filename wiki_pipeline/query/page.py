"""One entity's page, as one reader sees it."""

from msgspec import Struct

from wiki_pipeline import render
from wiki_pipeline.errors import NotFound
from wiki_pipeline.home.view import View
from wiki_pipeline.link.entities.lookup import find
from wiki_pipeline.query.suggest import suggest
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.pages import Page

_SUGGESTIONS = 5


class PageResult(Struct, frozen=True):
    entity_id: str
    title: str
    language: str
    #: What its links are relative to, under `pages/`.
    path: str
    markdown: str
    version: int
    #: The ids of other entities with the same name.
    namesakes: tuple[str, ...] = ()


def page(view: View, name: str, language: str | None = None) -> PageResult:
    """By name, alias or id. With no `language`, the page whose title was asked for, or else the main one."""
    entities = find(view.tables, name)
    if not entities:
        near = ", ".join(f"“{other.matched}”" for other in suggest(view.tables, name, _SUGGESTIONS))
        raise NotFound(f"There is no page called “{name}”." + (f" Did you mean {near}?" if near else ""))
    entity_id, wanted = entities[0].entity_id, language.lower() if language else None
    pages = _published(view, entity_id) or _rendered(view, entity_id)
    found = min(
        pages,
        key=lambda row: (row.language != wanted, row.title.isascii() != name.isascii(), row.language),
    )
    namesakes = tuple(entity.entity_id for entity in entities[1:])
    return PageResult(entity_id, found.title, found.language, found.path, found.markdown, view.version, namesakes)


def _published(view: View, entity_id: str) -> list[Page]:
    """The stored pages, if they are this reader's own. Tables are changed where a rule has changed since the build."""
    if (hide := view.manifest.pages_hide) is None:
        is_closed = any(view.tables.has(Document, visibility=level) for level in ("restricted", "confidential"))
        hide = is_closed or view.home.settings.pages.audience == "public"
    return [] if hide or view.hidden or view.tables.changes() else list(view.tables.where(Page, entity_id=entity_id))


def _rendered(view: View, entity_id: str) -> list[Page]:
    from wiki_pipeline.link.graph.edges import hidden_concepts
    from wiki_pipeline.render.inputs.catalogue import Catalogue

    languages: list[str | None] = [*view.tables.memo(Catalogue).pages.get(entity_id, ())]
    if not languages and entity_id in hidden_concepts(view.tables):
        raise NotFound("That concept is hidden, so it has no page.")
    return [render.page(view.tables, entity_id, view.home, language) for language in languages or [None]]
