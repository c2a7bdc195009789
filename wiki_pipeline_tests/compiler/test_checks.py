import pytest
from msgspec.structs import replace

from wiki_pipeline import WikiError
from wiki_pipeline.compiler import draft, publishing
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.plan import make_plan
from wiki_pipeline.home import Home
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.pages import Page


@pytest.mark.parametrize(
    ("table", "spoil", "message"),
    [
        (Claim, lambda rows: [replace(row, char_start=row.char_start + 1) for row in rows], "exact_spans"),
        (Entity, lambda rows: [*rows, *rows], "unique_keys.*entities has 2 rows"),
        (Entity, lambda rows: [], "references_resolve"),
        (Page, lambda rows: [replace(row, links=("absent.md",)) for row in rows], "links_resolve"),
    ],
)
def test_a_draft_that_breaks_a_check_is_not_published(build_wiki, table, spoil, message):
    project = build_wiki({"ledger.md": "# ledger\n\nThe ledger is a service that records payments.\n"})
    home = Home(project.home)
    build = Build.start(home, make_plan(home))
    manifest, tables = draft.load(build, after="wiki_pages")
    draft.save(build, "wiki_pages", versions.with_tables(home.store, manifest, {table: spoil(tables.rows(table))})[0])
    with pytest.raises(WikiError, match=message):
        publishing.index_and_publish(build)
    assert project.wiki().view().version == 1
