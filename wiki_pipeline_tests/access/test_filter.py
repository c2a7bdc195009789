"""Which documents and rows are hidden, on tables that are written out here."""

import pytest

from wiki_pipeline.access.restrict import Policy, audience_of_pages
from wiki_pipeline.access.visible import Visible
from wiki_pipeline.home import Home
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.store.tableset import Tables

COLLEAGUE = frozenset(["user:1"])


def document(path, **fields):
    return Document(path, path, "A", "A", "en", "", **fields)


def test_a_row_is_visible_if_all_that_it_rests_on_is_and_no_table_of_the_operators_is():
    summaries = [Summary("e", "en", 1, "Said.", (), doc_ids, "m") for doc_ids in (("a",), ("a", "b"))]
    whole = {Summary: summaries, Entity: [Entity("e", "A")], Page: [Page("a.md", "e", "en", "A", "")]}
    visible = Visible(Tables(whole), frozenset("b"))
    assert visible.rows(Summary) == visible.where(Summary, target_id="e") == summaries[:1]
    assert not any(visible.rows(table) or visible.where(table, entity_id="e") for table in (Entity, Page))


def test_opening_a_document_leaves_its_restricted_version_hidden_in_a_wiki_with_decisions(tmp_path):
    old = {Document: [document("a.md", front_matter={"principals": ["hr"]})], Decision: [Decision("d", "entity")]}
    latest = {Restriction: [Restriction("a.md", "", "a.md", "public", ())]}
    assert Policy(Home(tmp_path), Tables(old), Tables(latest)).hidden(COLLEAGUE) == {"a.md"}


@pytest.mark.parametrize(
    ("file", "other", "is_hidden"),
    [
        (document("x.zip/index.html"), document("x.zip/A.md", page_id="1"), True),
        (document("x.zip/A/index.html"), document("x.zip/A.md", page_id="1"), False),
        (document("x.zip/index.html", page_id="2"), document("x.zip/A.md", page_id="1"), False),
        (document("x.zip/notes.html"), document("x.zip/A.md", page_id="1"), False),
        (document("x.zip/index.html"), document("x.zip/A.md"), False),
        (document("x.zip/index.html"), document("y.zip/A.md", page_id="1"), False),
        (document("x.zip/index.html"), document("x.zip/A.md", page_id="1", source="other"), False),
        (document("site/index.html"), document("site/A.md", page_id="1"), False),
    ],
)
def test_only_an_index_at_the_top_of_an_export_is_taken_for_its_list_of_pages(tmp_path, file, other, is_hidden):
    policy = Policy(Home(tmp_path), Tables({Document: [file, other]}), Tables())
    assert policy.hidden(COLLEAGUE) == ({file.doc_id} if is_hidden else set())
    assert audience_of_pages(policy.labelled(), Home(tmp_path), Tables()).sees_everything != is_hidden
