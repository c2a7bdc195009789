"""Short names, synonyms, owners and deprecations, and the near misses that must not be answered."""

import pytest

from wiki_pipeline.query.ask import ask
from wiki_pipeline_tests.index.fake_embeddings import FakeEmbeddings

PAGES = {
    "kiln.md": (
        "---\nauthor: Docs guild\nowner: Firing team\ndate: 2025-04-02\ncategory: Service\n---\n# Kiln Service\n\n"
        "The Kiln Service depends on `clay-db`.\n\n"
        "| Name | Default | Description |\n|---|---|---|\n| `peak_heat` | 1200 | Degrees. |\n"
        "| `soak` | 20 | Minutes at the top. |\n\nThe `cone` setting is deprecated.\n"
    ),
    "glaze.md": "# Glazer\n\n> Glazer calls the Kiln Service. It is maintained\n> by Studio B.\n",
    "wheel.md": "---\nauthor: Tools team\ncategory: Service\n---\n# Wheelhouse\n\nWheelhouse is deprecated.\n",
    "shelf.md": "# Shelver\n\nShelver stacks pots.\n\n| Name | Default |\n|---|---|\n| `name` | top |\n",
    "teams.md": "# Teams\n\n| System | Owner |\n|---|---|\n| `clay-db` | Storage team |\n| Wedger | Prep team |\n",
    "secret.md": (
        "---\nvisibility: restricted\nprincipals: [group:lab]\n---\n# Lustre Service\n\n"
        "The Lustre Service is deprecated. The Lustre Service depends on `clay-db`. Shelver is owned by Lab Nine.\n\n"
        "| Name | Default |\n|---|---|\n| `gold_share` | 3 |\n"
    ),
}


def test_owners_authors_deprecations_and_short_names_are_answered_from_what_the_reader_may_see(build_wiki):
    project = build_wiki(PAGES)
    operator, reader = project.wiki().view(), project.wiki(principals=["user:someone"]).view()
    for question, present, absent in [
        ("Who owns the kiln service?", "owned by Firing team", "Docs guild"),
        ("who maintains Glazer", "owned by Studio B", "Kiln"),
        ("clay-db 的负责人是谁？", "Storage team", "Prep team"),
        ("Who owns Wheelhouse?", "no owner of Wheelhouse", "owned by"),
        ("Who wrote the Kiln Service page?", "by Docs guild", "Firing"),
        ("When was the kiln page last updated?", "2025-04-02", "Firing"),
        ("Which services are deprecated?", "Wheelhouse", "cone"),
        ("What is deprecated?", "`cone`", "Lustre"),
        ("What is the default name of Shelver?", "is `top`", "Parameters"),
        ("who calls the kiln", "Glazer calls Kiln Service", "clay-db"),
        ("what are peak_heat and soak in the kiln service", "`20`", "Glazer"),
    ]:
        answer = ask(reader, question)
        assert answer.route != "search", question
        assert present in answer.answer, question
        assert absent not in answer.answer, question
    assert ask(reader, "Who owns the kiln service?").citations[0].quote == "owner: Firing team"

    for question in ("Who owns Shelver?", "what does lustre depend on"):
        assert ask(operator, question).answer, question
        assert ask(reader, question).answer is None, question
    assert ask(operator, "default of gold_shar").suggestions == ("gold_share",)
    assert ask(reader, "default of gold_shar").suggestions == ()


@pytest.mark.parametrize(
    ("question", "route", "present"),
    [
        ("what's the token ttl in auth?", "entity", "`1800`"),
        ("what breaks if the gateway is down", "relation", "Storefront"),
        ("鉴权挂了会怎样", "relation", "API Gateway"),
        ("how do I revert a release", "entity", "#deploys"),
        ("怎么回滚 shipctl 发布", "entity", "#deploys"),
        ("is it ok to ship on fridays", "entity", "until 15:00"),
        ("what is the maximum token_ttl?", "entity", "86400"),
        ("What is an access token in the auth service?", "entity", "short-lived"),
        ("有哪些后端服务", "browse", "Notification Service"),
        ("Which backend services are there?", "browse", "inventory-service"),
        ("Why did logins fail in August?", "search", "ran out of memory"),
        ("Why does the auth service need session-store?", "search", "for refresh tokens"),
        ("What does not depend on the auth service?", "search", "does not depend"),
    ],
)
def test_loose_wording_gets_the_answer_that_the_exact_wording_does(sample, question, route, present):
    answer = ask(sample.wiki().view(), question)
    assert answer.route == route
    assert present in answer.answer


@pytest.mark.parametrize("question", ["What depends on the auth database?", "What is an order?", "What are payments?"])
def test_an_everyday_word_is_not_taken_for_a_service(sample, question):
    assert ask(sample.wiki().view(), question).route == "search"


@pytest.mark.parametrize(
    "question",
    [
        "What is the default type of the auth service?",
        "What is the default path of the auth service?",
        "What is the default name of the notification service?",
        "What is the default SLO for auth-service?",
        "What port does the auth service listen on?",
        "What is the timeout of the notification service?",
        "How do I delete the auth service?",
        "what does billing depend on",
        "what breaks if kafka goes down",
    ],
)
def test_a_missing_property_action_or_system_is_not_found_though_the_other_words_are(sample, question):
    assert ask(sample.wiki().view(), question).answer is None


def test_with_vectors_a_passage_in_other_words_answers_and_a_distant_one_does_not(build_wiki):
    with FakeEmbeddings() as server:
        wiki = build_wiki({"garage.md": "We mend every car on Mondays.\n"}, server.toml()).wiki()
        assert "mend every car" in wiki.ask("automobile repair mondays").answer
        assert wiki.ask("choir practice mondays").answer is None


def test_a_procedure_names_its_source_once_with_the_line_of_each_step(build_wiki):
    project = build_wiki({"mill.md": "# Mill\n\n## How to start the mill\n\n1. Open the sluice.\n2. Lift the brake.\n"})
    output = project.run("ask", "How do I start the mill?").stdout
    assert output.count("mill.md") == 1
    assert "[1][2] mill.md › How to start the mill, lines 5, 6" in output
