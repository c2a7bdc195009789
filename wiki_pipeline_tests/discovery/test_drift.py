import json
from pathlib import Path

import pytest

from wiki_pipeline import WikiError
from wiki_pipeline_tests.discovery.warehouses import export, history, ids
from wiki_pipeline_tests.fake_model import FakeModel, Reply, nothing

DBT = Path(__file__).parents[1] / "parse" / "warehouse" / "dbt"
TABLES = {"s.orders": "id buyer_id total coupon:text", "s.buyers": "buyer_id name:text"}
JOINED = "select sum(o.total) from s.orders o join s.buyers b on b.buyer_id = o.buyer_id where o.coupon = 'total'"
FILES = {
    "c.csv": export(TABLES),
    "h.jsonl": history([("Discounted takings", JOINED)]),
    "orders.md": "---\nasset: s.orders\n---\n## Metrics\n\n- Revenue is SUM(total), whatever the coupon.",
}


def change(project, orders, name="s.orders"):
    project.build({"c.csv": export({"s.buyers": TABLES["s.buyers"]} | ({name: orders} if orders else {}))})
    return project.wiki().review("drift")


def answer(project, verdict, item):
    project.run("review", verdict, item.id, "--no-build")
    project.build()


def notes(project):
    return "\n".join(project.column("select text || ' ' || sql from annotations"))


@pytest.fixture
def project(build_wiki):
    return build_wiki(FILES)


def test_a_renamed_column_is_patched_only_after_a_yes_and_can_be_undone(project):
    (item,) = change(project, "id buyer_id amount coupon:text")
    assert "total of s.orders seems to be renamed to amount" in item.summary
    assert [each.quote for each in item.evidence if each.path == "c.csv"] == ["## s.orders"]
    project.build({"other.md": "# Other\n\nAn unrelated edit."})
    assert [each.id for each in project.wiki().review("drift")] == [item.id]
    assert "SUM(amount)" not in notes(project)

    answer(project, "approve", item)
    assert project.wiki().review("drift") == []
    assert "Revenue is SUM(amount)" in project.wiki().discover("definition of revenue").assets[0].knowledge
    assert "sum(o.amount)" in notes(project)
    assert "o.total" not in notes(project)
    assert "coupon = 'total'" in notes(project)

    answer(project, "undo", item)
    assert "Revenue is SUM(total)" in notes(project)
    assert len(project.wiki().review("drift")) == 1


@pytest.mark.parametrize(
    ("schema", "told"), [("RewrittenAnnotation", "Rewording"), ("DraftedAnnotations", "Annotating")]
)
def test_a_call_that_failed_is_told_and_asked_again_by_the_next_build(build_wiki, schema, told):
    with FakeModel() as server:
        project = build_wiki(FILES, server.toml("compile", retries=0))
        server.answer = lambda request: Reply(status=500) if request.schema_name == schema else nothing(request)
        change(project, "id buyer_id total")
        assert any(notice.startswith(told) for notice in project.build().notices)
        server.answer, asked = nothing, len(server.requests)
        assert not project.build().notices
        assert {request.schema_name for request in server.requests[asked:]} == {schema}
        assert project.build({"other.md": "# Other\n\nAn unrelated edit."}).model.calls == 0


def test_marking_a_sentence_of_an_asset_document_says_what_to_do_instead(project):
    with pytest.raises(WikiError, match="Reject or correct its claims"):
        project.run("line", "wrong", "orders.md", "whatever the coupon")


@pytest.mark.slow
def test_a_no_leaves_the_annotations_and_is_not_asked_again(project):
    (item,) = change(project, "id buyer_id total")
    answer(project, "reject", item)
    assert "whatever the coupon" in notes(project)
    assert project.wiki().review("drift") == []


@pytest.mark.slow
def test_two_changes_to_one_annotation_both_apply(project):
    for item in change(project, "id client_id amount coupon:text"):
        answer(project, "approve", item)
    assert "sum(o.amount) from s.orders o join s.buyers b on b.buyer_id = o.client_id" in notes(project)
    assert "orders.client_id = buyers.buyer_id" in notes(project)


@pytest.mark.slow
def test_a_dropped_column_takes_its_annotations_along_until_it_is_back(project):
    (item,) = change(project, "id buyer_id total")
    answer(project, "approve", item)
    assert "coupon" not in notes(project)
    assert change(project, TABLES["s.orders"]) == []
    assert "whatever the coupon" in notes(project)


@pytest.mark.slow
def test_a_change_that_outdates_nothing_asks_nobody(project):
    assert change(project, "id:text buyer_id total coupon:text extra") == []


def test_a_renamed_table_keeps_its_history_and_its_document(project):
    (item,) = change(project, TABLES["s.orders"], "s.purchases")
    answer(project, "approve", item)
    assert project.column("select asset_id from assets") == ["s.buyers", "s.purchases"]
    assert "s.purchases" in ids(project, "discounted takings", k=2)
    assert "from s.purchases o" in notes(project)
    assert "Revenue is" in project.wiki().page("s.purchases").markdown


@pytest.mark.slow
def test_a_dropped_table_is_no_longer_offered_after_a_yes(project):
    (item,) = change(project, None)
    answer(project, "approve", item)
    assert ids(project, "revenue of orders by buyer") == ["s.buyers"]
    assert "s.orders" not in notes(project)


@pytest.mark.slow
def test_a_new_shard_and_an_expired_one_are_no_drift(build_wiki):
    past = history([("Hits", "select sum(n) from s.log_20250101")])
    project = build_wiki({"c.csv": export({"s.log_20250101": "n", "s.log_20250102": "n"}), "h.jsonl": past})
    project.build({"c.csv": export({"s.log_20250102": "n", "s.log_20250103": "n"})})
    assert project.wiki().review("drift") == []
    assert ids(project, "hits") == ["s.log_20250102"]


@pytest.mark.slow
def test_a_later_dbt_catalog_outdates_what_the_manifest_says(build_wiki):
    project = build_wiki({name: (DBT / name).read_bytes() for name in ("manifest.json", "catalog.json")})
    catalog = json.loads((DBT / "catalog.json").read_bytes())
    catalog["nodes"]["model.bakery.sales"]["columns"]["amount"]["type"] = "VARCHAR"
    project.build({"catalog.json": json.dumps(catalog)})
    (item,) = project.wiki().review("drift")
    answer(project, "approve", item)
    assert "with tax. (amount is now VARCHAR, no longer DOUBLE)" in project.wiki().page("bakery.main.sales").markdown


@pytest.mark.slow
def test_a_model_rewords_what_a_rule_could_only_delete(build_wiki):
    def reply(request):
        reworded = {"text": "Revenue is SUM(total).", "sql": ""}
        return reworded if request.schema_name == "RewrittenAnnotation" else nothing(request)

    with FakeModel(reply) as server:
        project = build_wiki(FILES, server.toml("compile"))
        (item,) = change(project, "id buyer_id total")
        answer(project, "approve", item)
    assert "Revenue is SUM(total). " in notes(project)


@pytest.mark.slow
def test_approving_a_patch_learns_no_weights_and_ranks_as_a_build_without_them_does(build_wiki):
    asked = [(f"takings {n}", f"{JOINED} and o.id = {n}") for n in range(16)]
    asked += [(f"buyer {n}", f"select name from s.buyers where buyer_id = {n}") for n in range(16)]
    project = build_wiki(FILES | {"h.jsonl": history(asked)})
    (item,) = change(project, "id buyer_id amount coupon:text")
    learned = {path: path.read_bytes() for path in project.home.rglob("ranking/*.json")}
    answer(project, "approve", item)
    assert "SUM(amount)" in project.wiki().discover("definition of revenue").assets[0].knowledge
    assert learned
    assert set(project.home.rglob("ranking/*.json")) == set(learned)

    for path in learned:
        path.unlink()
    project.build({"other.md": "# Other\n\nAn unrelated edit."})
    project.wiki().discover("definition of revenue")
    (again,) = project.home.rglob("ranking/*.json")
    assert again.read_bytes() == learned[again]
