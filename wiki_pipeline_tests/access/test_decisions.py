import json

import pytest

from wiki_pipeline import NotFound
from wiki_pipeline.discovery.terms import synonyms
from wiki_pipeline.link.review import decisions
from wiki_pipeline.serve.callers import digest
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.warehouse import Annotation
from wiki_pipeline_tests.discovery.warehouses import export, history
from wiki_pipeline_tests.serve.api.serving import caller, serving

RULES = '[[access]]\npaths = "hr/**"\nvisibility = "restricted"\nprincipals = ["group:hr"]\n'
TOKEN = f'[[serve.tokens]]\nname = "sam"\nsha256 = "{digest("sam")}"\nrole = "reviewer"\n'
OTHER = {"hr/other.md": "# Payroll\n\nPayroll is a service.\n"}


def service(timeout, name="Ledger", more=""):
    return f"# {name}\n\n{name} is a service. {more}\n\n| Parameter | Default |\n|---|---|\n| timeout | {timeout} |\n"


def reader(project):
    return project.wiki(principals=["user:sam"])


def pages(project):
    return {path: path.read_text() for path in (project.home / "pages").rglob("*.md")}


def defaults(wiki):
    claims = wiki.view().tables.where(Claim, kind="parameter")
    return sorted(claim.qualifiers["default"] for claim in claims if "default" in claim.qualifiers)


@pytest.fixture(params=["cites what it kept", "names it only in its summary"])
def settle(request):
    def keep(project, value):
        (item,) = project.wiki().review("conflict")
        project.wiki().decide("sam").approve(item.id, keep=value)
        if request.param != "cites what it kept":
            (path,) = (project.home / "decisions").iterdir()
            stored = json.loads(path.read_text())
            del stored["data"]["kept"]
            path.write_text(json.dumps(stored))
        project.build()

    return keep


def test_a_conflict_settled_for_a_hidden_document_leaves_a_reader_the_open_fact_and_no_trace(build_wiki, settle):
    project = build_wiki({"a.md": service(30), "hr/b.md": service(77)}, RULES + TOKEN)
    before, published = reader(project).page("Ledger").markdown, pages(project)
    settle(project, "77")
    assert defaults(project.wiki()) == defaults(project.wiki(principals=["group:hr"])) == ["77"]
    assert reader(project).page("Ledger").markdown == before
    assert pages(project) == published
    with serving(project, builds=False) as app:
        assert "No differences" in caller(app, "sam").get("/changes?old=1&new=2").text
        assert "Kept" not in caller(app, "sam").get("/review").text
    with pytest.raises(NotFound):
        reader(project).decide("sam").undo(decisions.recorded(project.wiki().home)[0].decision_id)


@pytest.mark.parametrize(
    "change",
    [{"hr/b.md": None}, {"hr/b.md": service(78)}, {"hr/b.md": None, "hr/c.md": service(77)}],
    ids=["deleted", "edited", "moved"],
)
def test_such_a_settlement_stays_hidden_when_its_document_changes(build_wiki, settle, change):
    project = build_wiki({"a.md": service(30), "hr/b.md": service(77)}, RULES)
    settle(project, "77")
    project.build(change)
    assert "30" not in defaults(project.wiki())
    assert defaults(reader(project)) == ["30"]
    assert reader(project).diff(2, 3).claims == []


def test_a_new_rule_takes_a_settlement_away_at_once(build_wiki, settle):
    project = build_wiki({"a.md": service(30), "hr/b.md": service(77)})
    settle(project, "77")
    assert defaults(reader(project)) == ["77"]
    project.configure(RULES)
    assert defaults(reader(project)) == ["30"]


def test_a_settlement_for_an_open_document_holds_without_naming_the_hidden_value(build_wiki, settle):
    project = build_wiki({"a.md": service(30), "b.md": service(45), "hr/c.md": service(7777)}, RULES)
    settle(project, "30")
    assert defaults(reader(project)) == ["30"]
    (decision,) = reader(project).view().tables.rows(Decision)
    assert reader(project).decide("sam").undo(decision.decision_id).summary == "Ledger, timeout. Kept: 30"


def test_an_open_settlement_outlasts_the_value_that_it_kept_for_readers_too(build_wiki, settle):
    project = build_wiki({"a.md": service(30), "b.md": service(45)} | OTHER, RULES)
    settle(project, "30")
    project.build({"a.md": service(31)})
    assert defaults(reader(project)) == defaults(project.wiki()) == ["31"]


def test_an_answer_tells_of_the_settlement_once_the_document_that_it_kept_is_deleted(build_wiki, settle):
    project = build_wiki({"a.md": service(30), "b.md": service(77)})
    settle(project, "77")
    project.build({"b.md": None})
    answer = project.wiki().ask("What is the default timeout of Ledger?").answer
    assert "is 77, not 30" in answer
    assert "no default" not in answer


def test_a_reviewer_may_settle_what_is_left_of_a_conflict_for_them(build_wiki, settle):
    project = build_wiki({"a.md": service(30), "b.md": service(45), "hr/c.md": service(77)}, RULES)
    settle(project, "77")
    (item,) = reader(project).review("conflict")
    reader(project).decide("sam").approve(item.id, keep="45")
    project.build()
    assert (defaults(reader(project)), defaults(project.wiki())) == (["45"], ["77"])


def test_a_conflict_that_only_a_hidden_alias_makes_is_not_settled_for_a_reader(build_wiki, settle):
    alias = "# Ledger\n\nLedger is also known as Books.\n"
    project = build_wiki({"a.md": service(30), "b.md": service(45, "Books"), "hr/c.md": alias}, RULES)
    settle(project, "45")
    assert (defaults(reader(project)), defaults(project.wiki())) == (["30", "45"], ["45"])


@pytest.mark.parametrize(("folder", "left"), [("hr", "Shop"), ("open", "Ledger")])
def test_a_mutual_dependency_is_settled_for_those_who_see_the_direction_that_was_kept(build_wiki, settle, folder, left):
    files = {
        "shop.md": "# Shop\n\nShop depends on Ledger.\n",
        f"{folder}/l.md": "# Ledger\n\nLedger depends on Shop.\n",
    }
    project = build_wiki(files | {"hr/note.md": "# Ledger\n\nLedger is a service.\n"}, RULES)
    settle(project, "Ledger")
    assert [claim.subject for claim in reader(project).view().tables.where(Claim, kind="relation")] == [left]


@pytest.mark.parametrize("change", [{}, {"hr/b.md": None}], ids=["present", "deleted"])
def test_a_correction_of_a_hidden_claim_does_not_pass_to_an_open_copy(build_wiki, change):
    project = build_wiki({"a.md": service(30), "hr/b.md": service(30, more="It pays.")}, RULES)
    (claim_id,) = project.column("SELECT claim_id FROM claims WHERE kind = 'parameter' AND path = 'hr/b.md'")
    project.wiki().decide().correct_claim(claim_id, {"default": "77"})
    project.build(change)
    assert (defaults(reader(project)), "77" in defaults(project.wiki())) == (["30"], True)
    assert not any("77" in text for text in pages(project).values())


def test_a_name_that_only_a_hidden_correction_gives_is_not_known_from_an_open_copy(build_wiki):
    project = build_wiki({"a.md": service(30), "hr/b.md": service(30, more="It pays.")}, RULES)
    (claim_id,) = project.column("SELECT claim_id FROM claims WHERE kind = 'parameter' AND path = 'hr/b.md'")
    project.wiki().decide().correct_claim(claim_id, {"subject": "Zeppelin"})
    project.build()
    assert reader(project).view().readable([Decision("d", "rename", ("Zeppelin", "Airship"))]) == []


def test_decisions_on_open_documents_hold_for_a_reader_although_hidden_ones_name_the_same_things(build_wiki):
    files = {"a.md": service(30), "b.md": service(45), "c.md": service(9, "Shop"), "d.md": service(9, "Store")}
    project = build_wiki(files | {"hr/e.md": service(45, more="Ledger calls Shop.")}, RULES)
    decide = project.wiki().decide()
    decide.reject(project.wiki().review("conflict")[0].id)
    decide.merge("Shop", "Store")
    decide.add_link("Shop", "depends_on", "Ledger")
    decide.add_entity("Bank")
    decide.reject_claim(project.column("SELECT claim_id FROM claims WHERE kind = 'parameter' AND path = 'd.md'")[0])
    project.build({"d.md": None, "e.md": files["d.md"]})
    tables = reader(project).view().tables
    assert [row.kind for row in tables.rows(Decision)] == ["conflict", "merge", "link", "entity", "reject"]
    assert (defaults(reader(project)), reader(project).review()) == (["30", "45", "9"], [])


def test_a_link_or_a_merge_with_a_hidden_thing_does_not_pass_to_its_open_namesake(build_wiki):
    files = {"hr/g.md": service(3, "Gateway"), "web/g.md": service(3, "Gateway"), "a.md": service(3)}
    project = build_wiki(files | {"s.md": service(3, "Shop")}, f'{RULES}[linking]\nseparate_names = ["Gateway"]')
    project.wiki().decide().add_link("Gateway@hr", "calls", "Ledger")
    project.wiki().decide().merge("Gateway@hr", "Shop")
    project.build()
    assert len(project.wiki().view().tables.rows(Relation)) == 1
    assert not reader(project).view().tables.rows(Relation)
    assert reader(project).page("Shop").title == "Shop"


@pytest.mark.parametrize("decision", [("merge", "Vault", "Ledger"), ("split", "Ledger@hr", "Ledger@z.md")])
def test_a_hidden_merge_or_split_that_changes_an_id_is_no_difference_to_a_reader(build_wiki, decision):
    files = {"z.md": service(3, more="Ledger calls Shop."), "hr/v.md": service(3, "Vault")}
    project = build_wiki(files | {"hr/a.md": service(3), "hr/b.md": service(3)}, RULES)
    project.run(*decision, "--no-build")
    project.build({"new.md": "# Till\n\nTill is a service.\n"})
    diff = reader(project).diff(1, 2)
    assert ([(row.change, row.summary) for row in diff.entities], diff.relations) == ([("added", "Till")], [])
    assert reader(project).page(diff.entities[0].id).title == "Till"


def test_a_hidden_answer_leaves_the_same_question_open_for_a_reviewer(build_wiki):
    files = {"a.md": service(3), "b.md": service(3, "Ledger 2.1"), "hr/c.md": service(3, "Ledger 2.1", "It pays.")}
    project = build_wiki(files, RULES)
    (item,) = reader(project).review("merge")
    assert project.wiki().decide().split("Ledger", "Ledger 2.1@hr").item_id == item.id
    assert reader(project).review("merge") == [item]


def test_a_synonym_holds_for_those_who_can_read_the_word(build_wiki):
    project = build_wiki({"c.csv": export({"s.car": "colour"}), "hr/c.csv": export({"s.limo": "colour"})}, RULES)
    (project.home / "vocabulary").mkdir()
    (project.home / "vocabulary/discovery.toml").write_text('[synonyms]\nautomobile = ["ride"]')
    for word in ("car", "limo"):
        decisions.record(project.wiki().home, "synonym", data={"group": "automobile", "word": word})
    project.build()
    view = reader(project).view()
    assert {"car", "limo"} & set(synonyms.groups(view.tables, view.home.vocabulary)["automobile"]) == {"car"}


@pytest.mark.parametrize(("schema", "is_patched"), [("hr/c.csv", False), ("c.csv", True)])
def test_a_change_of_schema_holds_for_those_who_can_read_the_export(build_wiki, schema, is_patched):
    files = {schema: export({"s.orders": "id total", "s.buyers": "name"})}
    files["orders.md"] = "---\nasset: s.orders\n---\n## Metrics\n\n- Revenue is SUM(total)."
    files["h.jsonl"] = history([("Orders", "select count(id) from s.orders")])
    files["hr/h.jsonl"] = history([("Takings", "select sum(total) from s.orders")])
    project = build_wiki(files, RULES)
    project.build({schema: export({"s.buyers": "name"})})
    (item,) = project.wiki().review("drift")
    project.wiki().decide().approve(item.id)
    project.build()
    assert any("Revenue" in note.text for note in reader(project).view().tables.rows(Annotation)) is not is_patched
