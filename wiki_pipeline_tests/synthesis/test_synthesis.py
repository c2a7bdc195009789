import re

import pytest

from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.synthesis.sentences import SentenceCheck
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline_tests.fake_model import FakeModel, Reply, nothing
from wiki_pipeline_tests.wikis import Project

FILES = {
    "till.md": "# Till\n\nTill is a service that takes payments. Till calls Ledger.\n",
    "ledger.md": "# Ledger\n\nLedger is a service that keeps 7 years of payments. Ledger reads from Vault.\n",
    "vault.md": "# Vault\n\nVault is a store for secrets.\n",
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
        true = re.search(r"^1\. .*?: (.*?\.)", text, re.M)[1]
        sentences = [{"text": true, "facts": [1]}, {"text": "It runs on 12 Zanzibar hosts.", "facts": [1]}]
        written.append({"id": int(number), "sentences": sentences})
    return {"summaries": written}


@pytest.fixture
def server():
    with FakeModel(answer) as fake:
        yield fake


def test_pages_and_communities_get_checked_summaries_that_ordinary_readers_see(tmp_path, server):
    project = Project(tmp_path, FILES, server.toml("compile", trusted=True))
    project.build()
    page = project.wiki(principals=["user:someone"]).page("Ledger").markdown
    assert re.search(r"Summary.*fake-compile\s+>\s+> Ledger is a service that keeps 7 years", page)
    assert "Zanzibar" not in page
    assert project.column("SELECT count(*) FROM summaries JOIN communities ON target_id = community_id") == [1]
    assert not [r for r in server.requests if r.schema_name == "Summaries" and "surplus" in r.user]
    assert project.build({"vault.md": "# Vault\n\nVault is a safe for secrets.\n"}).model.calls == 1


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
    project = Project(tmp_path, FILES, server.toml("compile", retries=0))
    report = project.build()
    assert report.published and "HTTP 500" in " ".join(report.notices)
    server.answer = answer
    assert project.build().model.calls == 1
    assert "Vault is a store for secrets." in project.column("SELECT sentence FROM summaries")


@pytest.mark.parametrize(
    ("sentence", "problem"),
    [
        ("It calls Vault up to 30 times for each payment.", None),
        ("Ledger calls Vault up to 3 times.", "“3” is in no claim"),
        ("Kafka calls Vault up to 30 times for each payment.", "“Kafka” is in no claim"),
        ("Ledger quietly deletes old backups.", "says more"),
        ("Ledger calls Vault up to 30 times, not for each payment.", "denies"),
        ("Vault calls Ledger.", "other way round"),
    ],
)
def test_a_sentence_stands_only_if_its_claims_hold_it(sentence, problem):
    quote = "Ledger calls Vault up to 30 times for each payment."
    claim = Claim("c", "e", "Ledger", "relation", "Vault", "d", "s", 0, 1, quote, {"predicate": "calls"})
    check = SentenceCheck(Vocabulary())
    found = check.problem(sentence, {quote: claim})
    assert problem in found if problem else found is None
    assert check.problem(sentence, {}) == "it cites no claim"


@pytest.mark.parametrize(
    ("quote", "sentence", "stands"),
    [
        ("It calls Vault at night.", "Ledger calls Vault.", True),
        ("It is a service that calls Vault.", "Ledger is a service that calls Vault.", True),
        ("It keeps payments, and does not store cards.", "Ledger keeps payments.", True),
        ("Ledger is a service. Ledger calls Vault.", "Ledger is a Vault.", False),
        ("Ledger calls Till, and Kiosk calls Vault.", "Ledger calls Vault.", False),
        ("Ledger does not depend on Vault.", "Ledger depends on Vault.", False),
        ("It never stores cards.", "Ledger stores cards.", False),
    ],
)
def test_a_sentence_neither_retypes_a_relation_nor_drops_a_denial(quote, sentence, stands):
    claim = Claim("c", "e", "Ledger", "passage", "", "d", "s", 0, 1, quote, {})
    assert (SentenceCheck(Vocabulary()).problem(sentence, {quote: claim}) is None) == stands
