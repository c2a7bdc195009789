"""Whole builds against a model server."""

import re

import pytest

from wiki_pipeline.compiler.estimate import estimate
from wiki_pipeline.compiler.plan import make_plan
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline_tests.fake_model import FakeModel, Reply, fill, nothing
from wiki_pipeline_tests.wikis import Project

REAPER = "Left alone, the reaper wakes every 90 seconds, a pace that `reap_interval` governs."
LEANS = "Ledger leans on Vault for its signing keys."
FILES = {
    "ledger.md": f"""# Ledger

Ledger is a service that records payments. {LEANS}

## Housekeeping

{REAPER} Ledger has long been run by the Treasury team.

```sh
ledger --purge-everything
```

## Settings

| Name | Default | Description |
|---|---|---|
| `port` | 8080 | The port to listen on. |
""",
    "vault.md": "# Vault\n\nVault is a store for secrets. An audit trail is a list of every access.\n",
}
PARAMETER = {
    "quote": REAPER.replace("`", ""),
    "name": "Ledger",
    "parameter": "reap_interval",
    "default": "90",
}
RELATION = {"quote": LEANS, "name": "Ledger", "predicate": "depends_on", "object": "Vault"}
MODEL_CLAIMS = "SELECT value FROM claims WHERE extractor LIKE 'model:%' ORDER BY 1"


def finds(**lists):
    def answer(request):
        if request.schema_name != "Extraction":
            return nothing(request)
        return {kind: [e for e in entries if e["quote"][:16] in request.user] for kind, entries in lists.items()}

    return answer


def extractions(server):
    return [request for request in server.requests if request.schema_name == "Extraction"]


@pytest.fixture
def server():
    with FakeModel(finds(parameter=[PARAMETER])) as fake:
        yield fake


@pytest.fixture
def project(tmp_path, server):
    return Project(tmp_path, FILES, server.toml(retries=0))


def test_a_claim_that_only_prose_holds_reaches_its_page_and_is_paid_for_once(project, server):
    report = project.build()
    assert project.column("SELECT quote FROM claims WHERE extractor = 'model:fake-extract'") == [REAPER]
    assert re.search(r"\| `reap_interval`\S* \| `90`", project.wiki().page("Ledger").markdown)
    assert report.model.calls == len(server.requests) == 2
    assert report.model.input_tokens + report.model.output_tokens == server.tokens
    assert project.column("SELECT sum(calls) FROM model_usage") == [2]
    sent = "".join(request.user for request in server.requests)
    assert "purge-everything" not in sent and "8080" not in sent

    assert not project.build().published
    edit = project.build({"ledger.md": FILES["ledger.md"].replace("signing keys", "many keys")})
    assert (edit.model.calls, edit.sections_extracted) == (1, 1)
    assert list(server.requests[-1].items.values()) == [
        "relation: Ledger leans on Vault for its many keys.\nnames: Ledger | Vault"
    ]
    assert project.column(MODEL_CLAIMS) == ["reap_interval"]
    assert project.build({"vault.md": None, "moved/vault.md": FILES["vault.md"]}).model.calls == 0


@pytest.mark.parametrize("true_name", [False, True])
def test_a_server_that_fills_every_field_with_inventions_adds_nothing(project, server, true_name):
    def invent(request):
        reply = fill(request.schema, "Zanzibar 77")
        if request.schema_name == "Extraction":  # as from a server that does not enforce the choices
            for number, (entry,) in reply.items():
                reply[number] = [dict.fromkeys(entry, "Zanzibar 77") | ({"name": "Ledger"} if true_name else {})]
        return reply

    server.answer = invent
    project.configure(server.toml() + server.toml("compile"))
    report = project.build()
    assert project.column(MODEL_CLAIMS) == project.column("SELECT sentence FROM summaries") == []
    assert not [page for page in (project.home / "pages").rglob("*.md") if "Zanzibar" in page.read_text()]
    assert report.model.claims_rejected == len(project.column("SELECT reason FROM rejected_claims")) >= 4
    assert project.build().model.calls == 0


@pytest.mark.slow
def test_a_doubtful_relation_waits_in_review_until_the_stronger_model_confirms_it(project, server):
    server.answer = finds(relation=[RELATION])
    project.build()
    assert project.column(MODEL_CLAIMS) == []
    assert [item["kind"] for item in project.json("review", "list")] == ["relation"]

    for name, subject, claims in (("contrary", "B", []), ("agreeing", "A", ["Vault"])):
        opinion = {"id": 1, "words": "leans on", "predicate": "depends_on", "subject": subject}
        server.answer = lambda r, o=opinion: {"answers": [o]} if r.schema_name == "Readings" else nothing(r)
        project.configure(server.toml() + server.toml("compile", name=name))
        project.build()
        assert project.column(MODEL_CLAIMS) == claims
        assert project.json("review", "list") == []
    assert len(extractions(server)) == 2


def test_a_users_own_schema_and_relation_type_need_no_code(project, server):
    (project.home / "vocabulary").mkdir()
    (project.home / "vocabulary/extraction.toml").write_text(
        'categories = ["ledger of record"]\n[schemas.owner]\nabout = "who runs it"\nfields = { team = "" }'
    )
    (project.home / "vocabulary/relations.toml").write_text('[predicates.trusts]\nmeaning = "Takes keys from."')
    quote = "Ledger has long been run by the Treasury team."
    server.answer = finds(owner=[{"quote": quote, "name": "Ledger", "team": "treasury team"}])
    project.build()
    assert project.column("SELECT value FROM claims WHERE kind = 'owner'") == ["Treasury team"]
    assert "trusts: Takes keys from." in server.requests[0].system
    assert "ledger of record" in server.requests[0].system

    (project.home / "vocabulary/extraction.toml").write_text("[schemas.owner]\nfield = 1")
    with pytest.raises(WikiError, match=r"extraction\.toml, schemas\.owner"):
        project.build()


def test_a_failed_section_is_reported_and_tried_next_time(project, server):
    answer = server.answer
    server.answer = lambda request: Reply(status=500) if "reaper" in request.user else answer(request)
    report = project.build()
    assert (report.exit_status, [failure.path for failure in report.failures]) == (3, ["ledger.md"])
    assert "HTTP 500" in report.failures[0].reason
    assert project.column("SELECT name FROM config_params") == ["port"]
    server.answer = answer
    report = project.build()
    assert (report.exit_status, report.model.calls) == (0, 1)
    assert project.column(MODEL_CLAIMS) == ["reap_interval"]


def test_input_past_the_context_is_sent_again_in_smaller_parts(project, server):
    answer = server.answer
    server.answer = lambda r: Reply("context length exceeded", status=400) if len(r.items) > 1 else answer(r)
    assert project.build().exit_status == 0
    assert project.column(MODEL_CLAIMS) == ["reap_interval"]


def test_a_long_section_is_sent_in_parts_and_an_edit_to_it_costs_one_sentence(tmp_path, server):
    lines = [f"A shelf{number} is a rack of the crates of day {number}." for number in range(45)]
    text = "# Depot\n\nMind the step. " + " ".join(lines)
    project = Project(tmp_path, {"depot.md": text}, server.toml())
    assert project.build().model.calls == 3
    assert all(line in "".join(request.user for request in server.requests) for line in lines)
    assert project.build({"depot.md": text.replace("day 3.", "the third day of all.")}).model.calls == 1
    assert len(server.requests[-1].items) == 1


def test_what_is_asked_about_is_read_first_and_then_what_most_documents_name(tmp_path, server):
    files = {"a.md": "Quill leans on Ink.", "b.md": "Till leans on Vault.", "c.md": "Kiosk leans on Vault."}
    files = {path: f"# {text.split()[0]}\n\n{text}\n" for path, text in (files | {"d.md": "Pen leans on Nib."}).items()}
    project = Project(tmp_path, files)
    project.build()
    for number in range(10):
        project.wiki().ask(f"What is Pen{'?' * number}")
    project.configure(server.toml(concurrency=1))
    project.build()
    assert [request.items["1"].split()[1] for request in server.requests] == ["Pen", "Till", "Kiosk", "Quill"]


def test_the_cap_stops_a_build_and_the_next_goes_on_from_there(tmp_path, server):
    files = {f"{n}.md": f"# Depot {n}\n\nMind the step. A crate is a box of region {n}.\n" for n in range(8)}
    project = Project(tmp_path, files, server.toml() + "[budget]\nmax_tokens = 5000")
    reports = [project.build()]
    assert (reports[0].exit_status, reports[0].published) == (4, False)
    assert f"{8 - reports[0].model.calls} of 8 documents" in reports[0].held[0]
    while reports[-1].held and len(reports) < 8:
        reports.append(project.build())
    assert reports[-1].published
    assert all(report.model.input_tokens + report.model.output_tokens <= 5000 for report in reports)
    assert project.column("SELECT sum(calls) FROM model_usage") == [len(server.requests)] == [8]


@pytest.mark.slow
def test_a_new_model_is_due_for_what_it_may_read_and_going_back_is_free(project, server):
    secret = '[[access]]\npaths = "vault.md"\nvisibility = "confidential"\nprincipals = ["group:keys"]\n'
    project.write({"plan.md": "---\nvisibility: confidential\n---\n# Plan\n\nNew. An audit trail is a set of moves.\n"})
    project.configure(server.toml(name="old") + server.toml("compile") + secret)
    project.build()
    project.configure(server.toml(name="new") + server.toml("compile") + secret)
    home = Home(project.home)
    plan = make_plan(home)
    assert not plan.to_parse and "vault.md" not in [file.path for file in plan.to_extract]
    project.build()
    project.configure(server.toml(name="old") + server.toml("compile") + secret)
    assert project.build().model.calls == 0
    assert project.column("SELECT extractor FROM claims WHERE value = 'reap_interval'") == ["model:old"]
    assert not [request for request in server.requests if "audit trail" in request.user]

    project.configure(server.toml(name="old", trusted=True) + secret)
    assert project.build().model.calls == 2


@pytest.mark.slow
def test_core_entities_are_read_again_by_the_stronger_model(project, server):
    tiers = server.toml() + server.toml("compile")
    project.configure('[models]\ncore = ["ledger"]\n' + tiers)
    project.build()
    assert project.column("SELECT extractor FROM claims WHERE value = 'reap_interval'") == ["model:fake-compile"]
    assert len(extractions(server)) == 3
    for number in range(10):
        project.wiki().ask(f"What is Vault{'?' * number}")
    project.build()
    assert [(r.body["model"], "audit" in r.user) for r in extractions(server)[3:]] == [("fake-compile", True)]


def test_a_dry_run_foretells_the_cost_and_changes_nothing(project, server):
    project.configure(server.toml(input_price=2, output_price=8))
    foretold = estimate(Home(project.home), str(project.source), allow_removal=False)
    assert [path.name for path in project.home.iterdir()] == ["wiki.toml"]
    assert not server.requests
    real = project.build()
    assert (foretold.model.calls, foretold.sections_extracted) == (real.model.calls, real.sections_extracted)
    assert foretold.model.input_tokens == pytest.approx(real.model.input_tokens, rel=0.25)
    assert foretold.model.price > 0
    assert estimate(Home(project.home), None, allow_removal=False).model.calls == 0


def test_a_dry_run_counts_every_kind_of_call_in_a_first_build_and_in_an_edit(tmp_path, server):
    files = FILES | {
        "ledger2.md": "# Ledger 2\n\nLedger 2 is a service that keeps books.\n",
        "till.md": "# Till\n\nTill is a service that takes cash. Till calls Postbox.\n",
        "postbox.md": "# Postbox\n\nPostbox is a service that sends mail. Postbox reads from Vault.\n",
        "notes.md": "# Notes\n\nMind the step. A crate is a box of parcels.\n",
        "orders.sql": "CREATE TABLE orders (id INT, total INT);\n",
    }
    server.answer = nothing
    project = Project(tmp_path, files, server.toml() + server.toml("compile"))
    foretold = estimate(Home(project.home), str(project.source), allow_removal=False).model
    assert [path.name for path in project.home.iterdir()] == ["wiki.toml"]
    assert not server.requests
    real = project.build().model
    assert project.column("SELECT DISTINCT purpose FROM model_usage ORDER BY 1") == [
        "annotate",
        "extraction",
        "inference",
        "merge",
        "summary",
    ]
    assert foretold.calls == real.calls
    assert foretold.input_tokens == pytest.approx(real.input_tokens, rel=0.25)

    (project.source / "till2.md").write_text("# Till 2\n\nTill 2 is a service that takes cards.\n")
    stored = sorted(project.home.rglob("*"))
    foretold = estimate(Home(project.home), None, allow_removal=False).model
    assert sorted(project.home.rglob("*")) == stored
    assert foretold.calls == project.build().model.calls
