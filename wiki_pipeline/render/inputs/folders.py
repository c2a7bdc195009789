"""The sources' folders, which are how their authors grouped the documents."""

from wiki_pipeline.link.inputs import header, per_document
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.writing.citations import has_several_sources
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

_FEWEST_LISTED = 2


class InFolder(Interim):
    """A document that has a page."""

    folder: str
    doc_id: str


class _Full(Interim):
    folder: str


class FolderPage(Interim):
    folder: str
    page: PageRef


def _folder(tables: Tables, document: Document) -> str:
    return (f"{document.source}/{document.path}" if has_several_sources(tables) else document.path).rpartition("/")[0]


@per_document(InFolder)
def in_folder(tables: Tables, doc_id: str) -> list[InFolder]:
    document = header(tables, doc_id)
    folder = _folder(tables, document)
    return [InFolder(folder, doc_id)] if folder and Catalogue(tables).document_page(document) else []


@step((InFolder, "folder"), _Full)
def full_folders(tables: Tables, folder: str) -> list[_Full]:
    return [_Full(folder)] if len(tables.where(InFolder, folder=folder)) >= _FEWEST_LISTED else []


@step(None, FolderPage)
def folder_pages(tables: Tables, _: str) -> list[FolderPage]:
    names = FileNames()
    return [
        FolderPage(row.folder, PageRef(row.folder, names.claim("sources", row.folder), ""))
        for row in tables.rows(_Full)
    ]


def folder_of(tables: Tables, entity_id: str, language: str) -> PageRef | None:
    """The listing that holds its document."""
    own = next((one for one in Catalogue(tables).own_documents(entity_id) if one.language == language), None)
    found = own and tables.has(InFolder, doc_id=own.doc_id) and tables.one(FolderPage, folder=_folder(tables, own))
    return found.page if found else None
