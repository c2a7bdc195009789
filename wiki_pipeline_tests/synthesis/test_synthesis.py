import re

import pytest

from wiki_pipeline.synthesis import topics
from wiki_pipeline_tests.fake_model import FakeModel, Reply, nothing
from wiki_pipeline_tests.wikis import Project

FILES = {
    "till.md": "# Till\n\nTill is a service that takes payments. Till calls Ledger.\n",
    "ledger.md": "# Ledger\n\nLedger is a service that keeps 7 years of payments. Ledger reads from Vault.\n",
    "vault.md": "# Vault\n\nVault is a store for secrets. Vault keeps three copies of each.\n",
    "secret.md": "---\nvisibility: confidential\n---\n# Ledger\n\nIt hides a surplus.\n",
}


def answer(request):
    items = re.findall(r'<item id="(\d+)">\n(.*?)\n</item>', request.user, re.S)
    if request.schema_name == "Inferences":
        return {"answers": [{"id": int(number), "predicate": "depends_on"} for number, _ in items]}
    if request.schema_name != "Summaries":
        return nothing(request)
    written = []
    for number, text in items:
        first = re.search(r"^- (.*)", text, re.M)[1]
        written.append({"id": int(number), "sentences": [first.replace("7", "70"), "It runs on 12 Zanzibar hosts."]})
    return {"summaries": written}


@pytest.fixture
def server():
    with FakeModel(answer) as fake:
        yield fake


def test_pages_and_communities_get_checked_summaries_that_ordinary_readers_see(tmp_path, server):
    project = Project(tmp_path, FILES, server.toml("compile", trusted=True, context_tokens=32000))
    project.build()
    page = project.wiki(principals=["user:someone"]).page("Ledger").markdown
    assert re.search(r"Summary.*fake-compile\s+>\s+> Ledger is a service that keeps 7 years", page)
    assert "Zanzibar" not in page and "70" not in page
    assert project.column("SELECT count(*) FROM summaries JOIN communities ON target_id = community_id") == [1]
    assert not [r for r in server.requests if r.schema_name == "Summaries" and "surplus" in r.user]
    assert project.build({"vault.md": FILES["vault.md"].replace("store", "safe")}).model.calls == 1


def test_an_edit_reads_the_claims_of_its_own_topics_alone_and_gives_what_a_first_build_does(
    tmp_path, server, monkeypatch
):
    project, read, facts = Project(tmp_path, FILES, server.toml("compile")), [], topics._facts
    project.build()
    monkeypatch.setattr(topics, "_facts", lambda name, *rest: read.append(name) or facts(name, *rest))
    project.build({"vault.md": FILES["vault.md"].replace("store", "safe")})
    assert read == ["Vault"]
    clean = Project(tmp_path / "clean", settings=server.toml("compile"), source=project.source)
    clean.build()
    query = "SELECT sentence FROM summaries ORDER BY ALL"
    assert "Vault is a safe for secrets." in project.column(query) == clean.column(query)


def test_a_proposed_edge_is_marked_as_inferred_and_goes_with_its_premise(tmp_path, server):
    inferred = """SELECT s.name || ' ' || predicate || ' ' || o.name FROM relations JOIN entities s
        ON s.entity_id = subject_id JOIN entities o ON o.entity_id = object_id WHERE inferred"""
    project = Project(tmp_path, FILES, server.toml("compile"))
    project.build()
    assert project.column(inferred) == ["Till depends_on Vault"]
    project.build({"till.md": "# Till\n\nTill is a service that takes payments.\n"})
    assert project.column(inferred) == []


def test_a_failed_summary_is_told_and_asked_for_by_the_next_build(tmp_path, server):
    server.answer = lambda request: Reply(status=500) if request.schema_name == "Summaries" else answer(request)
    project = Project(tmp_path, FILES, server.toml("compile", retries=0, context_tokens=32000))
    report = project.build()
    assert report.published and "HTTP 500" in " ".join(report.notices)
    server.answer = answer
    assert project.build().model.calls == 1
    assert "Vault is a store for secrets." in project.column("SELECT sentence FROM summaries")


def test_topics_that_a_reply_skips_are_asked_for_alone_and_once(tmp_path, server):
    def stops_early(request):
        reply = answer(request)
        return {"summaries": reply["summaries"][:1]} if "summaries" in reply else reply

    server.answer = stops_early
    project = Project(tmp_path, FILES, server.toml("compile"))
    project.build()
    assert project.column("SELECT count(DISTINCT target_id) FROM summaries") == [4]
    assert project.build({"empty.md": "# Empty\n"}).model.calls == 0


def test_a_lesser_fact_never_stands_alone_and_a_sentence_keeps_its_full_stop(tmp_path, server):
    reply = {"summaries": [{"id": 1, "sentences": ["Vault keeps three copies of each"]}]}
    server.answer = lambda request: reply if request.schema_name == "Summaries" else nothing(request)
    project = Project(tmp_path, {"vault.md": FILES["vault.md"]}, server.toml("compile"))
    project.build()
    written = project.column("SELECT sentence FROM summaries ORDER BY number")
    assert written == ["Vault is a store for secrets.", "Vault keeps three copies of each."]
