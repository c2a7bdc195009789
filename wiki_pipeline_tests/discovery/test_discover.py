import json

import pytest

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.llm import tokens
from wiki_pipeline_tests.discovery.warehouses import export, history, ids, words_file
from wiki_pipeline_tests.fake_model import FakeModel, nothing
from wiki_pipeline_tests.index.fake_embeddings import FakeEmbeddings
from wiki_pipeline_tests.wikis import SAMPLE, Project


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop"), source=SAMPLE / "warehouse")
    project.build()
    return project


def test_discover_names_the_table_says_why_and_cites_its_knowledge(shop):
    best = shop.json("discover", "daily spend by campaign", "-k", "3")["assets"][0]
    assert best["id"] == "marketing.campaign_spend_daily"
    assert any(reason.startswith("words: daily, spend, campaign") for reason in best["why"])
    assert sum(best["signals"].values()) == pytest.approx(best["score"], abs=0.02)
    assert "campaign_spend_daily.campaign_id = campaigns.campaign_id" in best["knowledge"]
    paths = {source["path"] for source in best["citations"]}
    assert paths == {"columns.csv", "history.jsonl", "assets/campaign-spend-daily.md"}


def test_a_past_question_leads_to_a_table_with_none_of_its_words(shop):
    assert ids(shop, "why do people ask for money back")[0] == "shop.refunds"


def test_a_question_gets_the_table_that_joins_those_it_names(shop):
    assert "shop.order_items" in ids(shop, "product categories of paid orders", k=3)


def test_a_dont_use_scenario_sends_its_question_elsewhere_and_no_other(shop):
    assert ids(shop, "today's spend by campaign")[0] == "marketing.campaign_spend_hourly"
    assert ids(shop, "invoiced spend by campaign")[0] == "marketing.campaign_spend_daily"


def test_a_dashboard_comes_first_only_when_it_fits_and_no_sql_is_wanted(shop):
    assert ids(shop, "weekly revenue trend")[0] == "Weekly trading"
    assert ids(shop, "page views by url")[0] == "web.page_views_202601"
    assert ids(shop, "write SQL for the weekly revenue trend")[0] != "Weekly trading"


def test_shards_take_one_place(shop):
    assert [each for each in ids(shop, "page views in 2026") if "page_views" in each] == ["web.page_views_202601"]


@pytest.mark.parametrize(
    ("question", "intent", "has", "lacks"),
    [
        ("write SQL for daily ad spend", "write_sql", "spend_cents bigint", "budget reviews"),
        ("how is click-through rate calculated?", "definition", "SUM(clicks) / SUM(impressions)", "Columns"),
        ("where can I see the weekly revenue trend", "data_fetch_bi", "Choose a country", "Net revenue"),
        ("why is daily ad spend wrong", "diagnose", "holds estimates", "SQL patterns"),
        ("what drove daily ad spend up", "attribute", "Click-through rate", "budget reviews"),
        ("how do I interpret daily ad spend", "interpret", "Without tax", "SQL patterns"),
        ("daily ad spend", "discovery", "budget reviews", "Click-through rate"),
    ],
)
def test_the_intent_picks_the_sections_that_are_handed_over(shop, question, intent, has, lacks):
    found = shop.wiki().discover(question)
    assert found.intent == intent
    assert has in found.assets[0].knowledge
    assert lacks not in found.assets[0].knowledge


def test_an_agent_can_ask_again_within_a_domain_or_among_assets(shop):
    assert all(each.startswith("shop.") for each in ids(shop, "spend by campaign", domain="SHOP"))
    assert ids(shop, "spend", among=["products", "marketing.campaigns"]) == [
        "marketing.campaigns",
        "shop.products",
    ]
    with pytest.raises(NotFound, match="nowhere"):
        ids(shop, "spend", domain="nowhere")


@pytest.mark.parametrize("question", ["", "?!", "zxqv wrbl", "the of"])
def test_a_question_about_nothing_here_finds_nothing(shop, question):
    assert ids(shop, question) == []


def test_a_page_has_eight_sections_with_a_persons_words_first(shop):
    page = shop.wiki().page("campaign_spend_daily").markdown
    assert [line[3] for line in page.split("\n") if line.startswith("## ")][:8] == list("12345678")
    assert page.index("budget reviews") < page.index("What did each campaign cost")
    assert "Only that one has" not in page
    assert "Only that one has day, impressions" in shop.wiki().page("marketing.campaign_spend_hourly").markdown


def test_eval_scores_discovery_search_and_coverage(shop, tmp_path):
    cases = [
        {"question": "daily spend by campaign", "tables": ["campaign_spend_daily", "no.such"]},
        {"question": "page views by url", "gold": [["web.page_views_202602"]], "seen": False},
        {
            "question": "weekly revenue trend",
            "documents": "assets/weekly-trading.md",
            "must_read": ["weekly-trading", "x.md"],
        },
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, cases)))
    result = shop.json("eval", str(tmp_path / "q.jsonl"))
    assert (result["discovery"]["hit_at_1"], result["discovery"]["all_at_10"]) == (1, 0.5)
    assert (result["search"]["hit_at_1"], result["coverage"]["share"]) == (1, 0.5)
    assert result["unknown"] == ["no.such", "x.md"]
    assert "Hit@10" in shop.run("eval", str(tmp_path / "q.jsonl")).stdout
    (tmp_path / "q.jsonl").write_text('{"question": "a"}')
    with pytest.raises(WikiError, match="line 1"):
        shop.run("eval", str(tmp_path / "q.jsonl"))


def test_a_slice_of_a_huge_table_keeps_to_its_budget_and_has_the_columns_asked_for(build_wiki):
    wide = " ".join(f"measure_{n}" for n in range(900))
    page = f"---\nasset: s.wide\n---\n{'Long. ' * 900}\n\n## SQL patterns\n\n```sql\nSELECT {'a, ' * 900} 1\n```"
    project = build_wiki({"c.csv": export({"s.wide": f"{wide} rainfall"}), "wide.md": page})
    (found,) = project.wiki().discover("write sql for rainfall").assets
    assert tokens.generous(found.knowledge) <= 480
    assert "- rainfall int" in found.knowledge
    assert "SELECT a, a" in found.knowledge


def test_a_users_synonyms_entities_and_routes_count(build_wiki):
    project = build_wiki({"c.csv": export({"s.outlay": "amount", "s.deals": "client_name", "s.misc": "x"})})
    words_file(
        project,
        '[synonyms]\noutlay = ["消耗"]\n[entities]\nadvertiser = ["client"]\n[routes]\ngmv = ["misc"]',
    )
    project.build()
    assert ids(project, "广告消耗")[0] == "s.outlay"
    assert project.wiki().discover("by advertiser").assets[0].signals["entity"] == pytest.approx(
        8 * (1 - 0.8 / 3), 0.01
    )
    assert ids(project, "GMV amount")[0] == "s.misc"


@pytest.mark.slow
def test_a_history_alone_is_enough(build_wiki):
    project = build_wiki(
        {"q.sql": "-- Rain by month\nSELECT month, SUM(mm) FROM met.obs GROUP BY 1;\nSELECT 1 FROM b;"}
    )
    assert ids(project, "rain")[0] == "met.obs"


def test_an_ambiguous_name_in_a_past_query_is_given_to_no_table(build_wiki):
    past = history([("Guess", "select * from t")]) + history([("Known", "select * from T")], schema="b")
    project = build_wiki({"c.csv": export({"a.t": "x", "b.t": "x"}), "h.jsonl": past})
    assert project.column("select asset_id || text from annotations where kind = 'use'") == ["b.tKnown"]


@pytest.mark.slow
def test_a_new_past_query_rewrites_only_the_pages_of_its_tables(build_wiki):
    first = history([("Sum of x", "select sum(x) from s.one")])
    project = build_wiki({"c.csv": export({"s.one": "x", "s.two": "y"}), "h.jsonl": first})
    report = project.build({"h.jsonl": history([("Most y", "select max(y) from s.two")]) + first})
    assert report.sections_extracted == 1
    assert "Most y" in project.column("select markdown from store.pages where title = 's.two'")[0]


def test_what_a_reader_may_not_see_leaves_no_trace(build_wiki):
    names = [f"s.{word}" for word in ("orders", "people", "plants", "trucks")]
    asked = [(f"{name} question {n}", f"select id from {name} where id = {n}") for name in names for n in range(9)]
    public = {"c.csv": export(dict.fromkeys(names, "id size")), "h.jsonl": history(asked)}
    secret = {
        "hr/c.csv": export({"s.layoffs": "id size people_id"}),
        "hr/h.jsonl": history(
            [(f"people to dismiss {n}", f"select id from s.people where size = {n}") for n in range(9)]
        ),
        "hr/people.md": "---\nasset: s.people\n---\n## When not to use\n\n- size of people",
    }
    rule = '[[access]]\npaths = "hr/**"\nvisibility = "restricted"\nprincipals = ["group:hr"]\n'
    whole, clean = build_wiki(public | secret, rule), build_wiki(public, rule)
    for question in ("size of people", "people to dismiss", "layoffs"):
        answers = whole.json("discover", question, "--as", "user:a"), clean.json("discover", question)
        ours, theirs = ([asset | {"entity_id": ""} for asset in answer["assets"]] for answer in answers)
        assert ours == theirs
    assert whole.wiki(principals=["user:a"]).page("s.people").markdown == clean.wiki().page("s.people").markdown
    assert whole.json("discover", "layoffs", "--as", "group:hr")["assets"][0]["id"] == "s.layoffs"
    with pytest.raises(NotFound):
        whole.wiki(principals=["user:a"]).discover("size", among=["s.layoffs"])


@pytest.mark.slow
def test_a_models_drafts_count_only_with_a_true_quote_and_it_picks_an_unclear_intent(build_wiki):
    drafts = [
        {"kind": "use", "text": "drought risk from rainfall", "source": 1, "quote": "rainfall"},
        {"kind": "use", "text": "invented tides", "source": 1, "quote": "tides"},
        {"kind": "alias", "text": "weather mart", "source": 1, "quote": "rainfall"},
    ]
    replies = {"DraftedAnnotations": {"annotations": drafts}, "Intent": {"intent": "interpret"}}
    with FakeModel(lambda request: replies.get(request.schema_name) or nothing(request)) as server:
        project = build_wiki({"c.csv": export({"s.obs": "rainfall", "s.other": "x"})}, server.toml("compile"))
        found = project.wiki().discover("drought risk")
    assert project.column("select text from annotations where origin = 'model'") == ["drought risk from rainfall"]
    assert (found.assets[0].id, found.intent) == ("s.obs", "interpret")


@pytest.mark.slow
def test_vectors_find_other_words_and_propose_synonyms_that_count_once_approved(build_wiki):
    with FakeEmbeddings() as server:
        project = build_wiki({"c.csv": export({"s.car": "colour", "s.boat": "colour"})}, server.toml())
        assert ids(project, "colour of each automobile")[0] == "s.car"
        project = Project(project.home.parent / "again", source=project.source, settings=server.toml())
        words_file(project, '[synonyms]\nautomobile = ["ride"]')
        project.build()
        (item,) = project.wiki().review("synonym")
        assert item.summary == 'Does "car" mean the same as "automobile"?'
        assert "words: car" not in str(project.wiki().discover("ride").assets[0].why)
        assert project.json("review", "approve", item.id)["published"]
        assert "words: car" in str(project.wiki().discover("ride").assets[0].why)


def test_eval_takes_a_wildcard_for_a_family_of_shards(shop, tmp_path):
    (tmp_path / "q.jsonl").write_text('{"question": "page views by url", "tables": ["web.page_views_*"]}')
    result = shop.json("eval", str(tmp_path / "q.jsonl"))
    assert (result["discovery"]["all_at_10"], result["unknown"]) == (1, [])


def test_the_bridge_between_two_tables_comes_before_their_unused_copies(build_wiki):
    tables = {"s.pupils": "pupil_id surname", "s.courses": "course_id title", "s.seats": "pupil_id course_id"}
    tables |= {f"{name}_old_backup": tables[name] for name in ("s.pupils", "s.courses")}
    asked = [
        ("Who attends what", "select 1 from s.pupils join s.seats using (pupil_id) join s.courses using (course_id)")
    ]
    project = build_wiki({"c.csv": export(tables), "h.jsonl": history(asked)})
    found = project.wiki().discover("pupils of each course", k=3).assets
    assert {asset.id for asset in found} == {"s.pupils", "s.courses", "s.seats"}
    assert [asset.score for asset in found] == sorted((asset.score for asset in found), reverse=True)
    assert [sum(asset.signals.values()) for asset in found] == pytest.approx([each.score for each in found], abs=0.02)
