import re

import pytest

from wiki_pipeline.errors import WikiError
from wiki_pipeline_tests.fake_model import FakeModel, nothing


def service(name, timeout):
    return f"# {name}\n\n{name} is a service.\n\n| Parameter | Default |\n|---|---|\n| timeout | {timeout} |\n"


ALIKE = {"a.md": service("Ledger", 3), "b.md": service("Ledger 2.1", 3)}
NAMES = "SELECT name FROM entities ORDER BY name"
DEFAULTS = "SELECT default_value FROM config_params WHERE default_value NOT NULL ORDER BY 1"


def test_an_approved_merge_leaves_the_queue_at_once_outlives_an_edit_and_can_be_undone(build_wiki):
    project = build_wiki(ALIKE)
    (item,) = project.json("review", "list")
    assert [row["path"] for row in item["evidence"]] == ["a.md", "b.md"]
    decision = project.json("review", "approve", item["id"], "--no-build", "--author", "platform")
    assert project.json("review", "list") == []
    project.build({"b.md": None, "c.md": ALIKE["b.md"] + "\nIt keeps the books.\n"})
    assert project.column(NAMES) == ["Ledger"]
    project.json("review", "undo", decision["id"], "--no-build")
    project.build()
    assert project.column(NAMES) == ["Ledger", "Ledger 2.1"]
    assert project.json("review", "list")[0]["id"] == item["id"]


def test_a_settled_conflict_stays_settled_until_the_source_states_another_value(build_wiki):
    project = build_wiki({"a.md": service("Ledger", 3), "b.md": service("Ledger", 9)})
    (item,) = project.wiki().review()
    project.wiki().decide().approve(item.id, keep="3")
    project.build({"b.md": service("Ledger", 9).replace("a service", "a small service")})
    assert project.column(DEFAULTS) == ["3"]
    project.build({"b.md": service("Ledger", 7)})
    assert [item.summary for item in project.wiki().review()] == ["Ledger: is the default of timeout 3 or 7?"]


def test_a_split_or_a_setting_keeps_two_things_of_one_name_apart(build_wiki):
    project = build_wiki({"pay/g.md": service("Gateway", 3), "web/g.md": service("Gateway", 9)})
    with pytest.raises(WikiError, match=r'No document in "g\.md" names "Gateway"'):
        project.run("split", "Gateway@pay", "Gateway@g.md")
    decision = project.json("split", "Gateway@pay", "Gateway@web/g.md", "--no-build")
    project.build({"web/g.md": None, "site/g.md": service("Gateway", 9)})
    assert project.column(NAMES) == ["Gateway", "Gateway"]
    assert project.wiki().review() == []
    project.wiki().decide().undo(decision["id"])
    project.configure('[linking]\nseparate_names = ["gateway"]')
    project.build()
    assert project.column(NAMES) == ["Gateway", "Gateway"]


def test_people_correct_claims_and_add_only_those_that_a_quote_supports(build_wiki):
    project = build_wiki({"a.md": service("Ledger", 3) + "\nOld hands say Books.\n"})
    (claim_id,) = project.column("SELECT claim_id FROM config_params")
    project.json("claim", "correct", claim_id, "default=30", "--no-build")
    decide = project.wiki().decide("finance")
    with pytest.raises(WikiError, match="not supported"):
        decide.add_claim("Ledger", "alias", "Vault", "a.md", "Old hands say Books.")
    decide.add_claim("Ledger", "alias", "Books", "a.md", "Old hands say Books.")
    decide.add_entity("Bank", "partner")
    project.build()
    project.wiki().decide().add_link("Books", "calls", "Bank")
    project.build()
    assert project.column(DEFAULTS) == ["30"]
    assert project.column("SELECT origin FROM store.relations") == ["decision"]
    logged = project.column("SELECT summary FROM compile_log WHERE kind = 'relation'")
    assert logged == ["Ledger calls Bank (added in review)"]


def test_a_model_judges_likely_pairs_once_and_never_sees_confidential_ones(build_wiki):
    verdicts = {"Ledger": "MERGE", "Mailer": "SEPARATE", "Router": "UNCERTAIN"}

    def reply(request):
        if request.schema_name != "Judgements":
            return nothing(request)
        asked = re.findall(r'<item id="(\d+)">\nName: (\w+)', request.user)
        return {"judgements": [{"id": int(n), "reason": "alike", "verdict": verdicts[name]} for n, name in asked]}

    files = {f"{name}{end}.md": service(name + end, 3) for name in (*verdicts, "Vault") for end in ("", " 7")}
    files["Vault 7.md"] = "---\nvisibility: confidential\nprincipals: [ops]\n---\n" + files["Vault 7.md"]
    with FakeModel(reply) as server:
        project = build_wiki(files, server.toml("compile", trusted=False))
        project.build({"e.md": service("Printer", 2)})
    (request,) = (request for request in server.requests if request.schema_name == "Judgements")
    assert "Vault" not in request.user
    assert project.column(NAMES)[:3] == ["Ledger", "Mailer", "Mailer 7"]
    assert sorted(item.subjects[1] for item in project.wiki().review("merge")) == ["Router 7", "Vault 7"]
    assert [item.subjects[1] for item in project.wiki(principals=["guest"]).review("merge")] == ["Router 7"]


def test_an_approved_doubt_becomes_a_relation_that_outlives_the_model_and_can_be_undone(build_wiki):
    quote = "Ledger leans on Vault."
    relation = {"quote": quote, "name": "Ledger", "object": "Vault", "predicate": "depends_on"}
    stated = "SELECT predicate FROM relations WHERE claim_id IS NOT NULL"
    with FakeModel(lambda _: {"relation": [relation]}) as server:
        project = build_wiki({"a.md": f"# Ledger\n\n{quote}\n"}, server.toml())
    (item,) = project.wiki().review("relation")
    assert [row.quote for row in item.evidence] == [quote]
    project.wiki().decide().approve(item.id)
    project.configure("")
    project.build({"a.md": f"# Ledger\n\nIt is old.\n\n{quote}\n"})
    assert project.column(stated) == ["depends_on"]
    project.wiki().decide().undo(item.id)
    project.build()
    assert project.column(stated) == []


def test_answers_and_pages_say_what_people_changed(build_wiki):
    project = build_wiki(
        {
            "books.md": "# Books\n\nBooks is a service that files.\n",
            "ledger.md": "# Ledger\n\nLedger is a service that records.\n\n## Tuning\n\n`retries` defaults to 3.\n",
            "peak.md": "# Peak\n\nPeak is a plan.\n\n## Ledger\n\n| Name | Default |\n|---|---|\n| wait | 9 |\n",
            "shop.md": "# Shop\n\nShop is a service that sells.\n",
        }
    )
    wiki = project.wiki()
    ids = {row["name"]: row["claim_id"] for row in wiki.sql("FROM config_params")}
    wiki.decide().correct_claim(ids["retries"], {"default": "30"})
    wiki.decide().reject_claim(ids["wait"])
    wiki.decide().add_link("Shop", "depends_on", "Ledger")
    wiki.decide().merge("Ledger", "Books")
    project.build()
    assert "`30`. [1] (corrected in review)" in wiki.ask("What is the default of retries in Ledger?").answer
    assert "overruled in review" in wiki.ask("Ledger tuning").answer
    assert "Shop depends on Ledger (added in review)" in wiki.ask("What depends directly on Ledger?").answer
    page = wiki.page("Ledger").markdown
    assert "defaults to 3. (overruled in review)" in page and page.index("records") < page.index("files")
    assert "| 9 |" not in page + wiki.page("Peak").markdown


def test_a_correction_that_another_source_disputes_is_not_credited_to_its_own(build_wiki):
    page = "# relay\n\n| Name | Default |\n|---|---|\n| port | 25 |\n"
    project = build_wiki({"a.md": page, "b.md": f"{page}\nIt relays.\n"})
    (claim_id,) = project.column("SELECT claim_id FROM claims WHERE kind = 'parameter' AND path = 'a.md'")
    project.wiki().decide().correct_claim(claim_id, {"default": "26"})
    project.build()
    answer = project.wiki().ask("What is the default port of relay?").answer
    assert "`26` [1] (corrected in review)" in answer and "`25`, according to b.md" in answer
