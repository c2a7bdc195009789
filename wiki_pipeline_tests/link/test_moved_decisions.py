"""Decisions on documents that are then moved, retitled or displaced."""

import pytest

from wiki_pipeline_tests.link.test_decisions import DEFAULTS, service

LEDGER = service("Ledger", 3) + "\n## Hours\n\nThe books close at noon.\n"
VAULT = "# Vault\n\nVault is a service that stores keys. Keys are rotated every 14 days.\n"
STUB = "# Moved\n\nThis page is now [Ledger](c.md).\n"
MARKED = "SELECT path FROM withdrawn_claims JOIN documents USING (doc_id) WHERE quote = 'The books close at noon.'"


def idle(project):
    return [row["idle"] for row in project.json("review", "decisions")]


@pytest.fixture
def corrected(build_wiki):
    project = build_wiki({"a.md": LEDGER, "b.md": VAULT})
    decide = project.wiki().decide("ann")
    decide.mark_line(decide.line("a.md", "at noon"), "wrong", "The books close at dusk.")
    (claim_id,) = project.column("SELECT claim_id FROM claims WHERE value = 'timeout'")
    decide.correct_claim(claim_id, {"default": "45"})
    project.build()
    return project


@pytest.mark.parametrize(
    ("steps", "path"),
    [([{"a.md": None, "c.md": LEDGER}, {"a.md": STUB}], "c.md"), ([{"a.md": VAULT, "b.md": LEDGER}], "b.md")],
)
def test_they_follow_a_document_whose_path_another_has_taken(corrected, steps, path):
    assert [corrected.build(files).notices for files in steps] == [[]] * len(steps)
    assert set(corrected.column(MARKED)) == {path} and corrected.column(DEFAULTS) == ["45"]
    assert "close at dusk" in corrected.wiki().page("Ledger").markdown
    assert idle(corrected) == [False, False]


def test_they_do_not_pass_to_a_copy_once_their_own_document_is_mended(corrected):
    mended = LEDGER.replace("noon", "dusk").replace("| 3 |", "| 45 |")
    assert corrected.build({"a.md": mended, "old/a.md": LEDGER}).notices == []
    assert corrected.column(MARKED) == [] and corrected.column(DEFAULTS) == ["3", "45"]


@pytest.mark.parametrize("change", [{"c.md": LEDGER.replace("Ledger", "Books")}, {"a.md": "# Ledger\n\nSee c.md.\n"}])
def test_the_build_that_loses_them_says_so(corrected, change):
    corrected.build({"a.md": None, "c.md": LEDGER})
    (notice,) = corrected.build(change).notices
    assert notice.startswith("c.md: a decision on its text no longer applies")
    assert idle(corrected) == [True, True]
    assert corrected.build({"b.md": f"{VAULT}\nIt is audited.\n"}).notices == []


def test_a_merge_that_follows_a_retitled_page_is_not_listed_as_idle(build_wiki):
    project = build_wiki({"a.md": LEDGER, "b.md": VAULT})
    project.wiki().decide("ann").merge("Ledger", "Vault")
    project.build({"b.md": VAULT.replace("Vault", "Keystore")})
    assert project.column("SELECT name FROM entities") == ["Ledger"] and idle(project) == [False]
    project.build({"b.md": None})
    assert idle(project) == [True]
