"""The address that a page had under a name that was since merged away or changed."""

import re

from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.writing.filenames import file_stem
from wiki_pipeline.store.tables.knowledge import Name
from wiki_pipeline.store.tableset import Tables


def moved_page(tables: Tables, path: str) -> PageRef | None:
    """By the reader's own names, so a merge or a target that is hidden from them leads nowhere."""
    language, _, stem = path.partition("/")
    by_stem, catalogue = tables.memo(_entities_by_stem), tables.memo(Catalogue)
    # Namesakes' pages are numbered, and a merge of two leaves only the first.
    entity_id = by_stem.get(stem.casefold()) or by_stem.get(re.sub(r"-\d$", "", stem).casefold())
    return catalogue.page(entity_id, language)


def _entities_by_stem(tables: Tables) -> dict[str, str]:
    return {file_stem(row.name).casefold(): row.entity_id for row in reversed(tables.rows(Name))}
