"""Relations that running prose states between concepts, read by a real build."""

import pytest

from wiki_pipeline_tests.wikis import Project

USES, WRITES, MANAGES = "depends_on", "writes", "manages"
STATED = {
    "Tallyho currently runs on Skiff.": [("Tallyho", USES, "Skiff")],
    "Tallyho pipelines run on a shared Skiff cluster.": [("Tallyho", USES, "Skiff")],
    "Tallyho and Quillon are both hosted in Skiff.": [("Tallyho", USES, "Skiff"), ("Quillon", USES, "Skiff")],
    "Tallyho uses Skiff, Quillon and Brindle.": [("Tallyho", USES, name) for name in ("Skiff", "Quillon", "Brindle")],
    "Tallyho, our billing engine, is running on Skiff.": [("Tallyho", USES, "Skiff")],
    "The billing engine, Tallyho, runs on Skiff.": [("Tallyho", USES, "Skiff")],
    "Tallyho 每晚将日志推送到 Brindle。": [("Tallyho", WRITES, "Brindle")],
    "Tallyho uses Quillon, which runs on Skiff.": [("Tallyho", USES, "Quillon"), ("Quillon", USES, "Skiff")],
    "Tallyho uses a Quillon instance hosted in Skiff.": [("Tallyho", USES, "Quillon"), ("Quillon", USES, "Skiff")],
    "Tallyho is a small tool that integrates with Brindle.": [("Tallyho", "integrates_with", "Brindle")],
    "Tallyho logs are shipped to Brindle.": [("Tallyho", WRITES, "Brindle")],
    "Tallyho is configured to send its metrics to Brindle.": [("Tallyho", WRITES, "Brindle")],
    "Tallyho gathers invoices via Quillon, then pushes them to Brindle.": [
        ("Tallyho", USES, "Quillon"),
        ("Tallyho", WRITES, "Brindle"),
    ],
    "Skiff resources are managed with Quillon.": [("Quillon", MANAGES, "Skiff")],
    "Quillon has been replaced by Brindle.": [("Brindle", "replaces", "Quillon")],
    "Tallyho keeps the books. It runs on Skiff.": [("Tallyho", USES, "Skiff")],
    "Tallyho is written in Go and deployed to Skiff.": [("Tallyho", USES, "Skiff")],
    "Tallyho caches its rates in Brindle for an hour.": [("Tallyho", WRITES, "Brindle")],
    "Tallyho is monitored by Brindle.": [("Brindle", "monitors", "Tallyho")],
    "Brindle is not ready, but Tallyho uses Skiff.": [("Tallyho", USES, "Skiff")],
    "We use Quillon to deploy Tallyho.": [("Harbourside", USES, "Quillon"), ("Quillon", MANAGES, "Tallyho")],
    "We use Quillon as the proxy for Tallyho.": [("Tallyho", USES, "Quillon")],
    "We store Tallyho in Skiff.": [("Tallyho", "stored_in", "Skiff")],
    "## Decision\n\nWe will use Brindle for alerts.": [("Harbourside", USES, "Brindle")],
    "Tallyho integrates with Marlin Pay.": [("Tallyho", "integrates_with", "Marlin Pay")],
    "Tallyho 目前运行在 Skiff 集群上。": [("Tallyho", USES, "Skiff")],
    "Tallyho 将日志推送到 Brindle。": [("Tallyho", WRITES, "Brindle")],
    "🧾 Tallyho 目前运行在 Skiff 上。": [("Tallyho", USES, "Skiff")],
    "👉 Tallyho logs are shipped to Brindle.": [("Tallyho", WRITES, "Brindle")],
    "Tallyho 与 Quillon 集成。": [("Tallyho", "integrates_with", "Quillon")],
    "我们使用 Brindle 进行告警。": [("Harbourside", USES, "Brindle")],
}
NOT_STATED = [
    "Tallyho does not run on Skiff.",
    "Tallyho no longer uses Skiff.",
    "Tallyho used to run on Skiff.",
    "Tallyho was hosted in Skiff.",
    "Tallyho can send its metrics to Brindle.",
    "If Tallyho runs on Skiff, restart it.",
    "Tallyho uses Skiff if there is room.",
    "Make sure that Tallyho is hosted in Skiff.",
    "Use Quillon to deploy Tallyho.",
    "Does Tallyho run on Skiff?",
    "We will use Brindle for alerts.",
    "Tallyho, Quillon and Skiff are on the list.",
    "Tallyho uses the Skiff logo.",
    "Tallyho is deployed on Fridays.",
    "Consumers read from Skiff.",
    "Tallyho runs on Skiff or Quillon.",
    "The old engine, Tallyho, no longer runs on Skiff.",
    "The shop, Tallyho, and the rest run on Skiff.",
    "A fork of Tallyho runs on Skiff.",
    "Tallyho is managed by the Harbourside team.",
    "Tallyho is fast and Quillon is slow and the rest runs on Skiff.",
    "## Alternatives\n\nTallyho runs on Skiff.",
    "Tallyho 不使用 Skiff。",
    "你可以使用 Quillon 部署 Tallyho。",
]
FOOTER = "Written at Harbourside."
NAMING = "Ask the Harbourside team {}, about Tallyho, about Skiff, about Quillon or about Brindle."
RELATIONS = """
    SELECT path, subject, qualifiers['predicate'], value FROM claims WHERE kind = 'relation'
"""


def handbook(folder, texts, naming=NAMING):
    files = {f"{number}.md": f"# How to do chore {number}\n\n{text}\n\n{FOOTER}\n" for number, text in enumerate(texts)}
    files |= {f"{day}.md": f"# How to start on {day}\n\n{naming.format(day)}\n" for day in ("now", "later", "today")}
    project = Project(folder, files)
    project.build()
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return handbook(tmp_path_factory.mktemp("prose"), [*STATED, *NOT_STATED])


@pytest.fixture(scope="module")
def found(project):
    rows = [tuple(row.values()) for row in project.wiki().sql(RELATIONS)]
    texts = enumerate([*STATED, *NOT_STATED])
    return {text: {row[1:] for row in rows if row[0] == f"{number}.md"} for number, text in texts}


@pytest.mark.parametrize("text", STATED)
def test_a_stated_relation_has_its_ends_and_direction(found, text):
    assert found[text] == set(STATED[text])


@pytest.mark.parametrize("text", NOT_STATED)
def test_what_is_denied_supposed_asked_for_or_only_named_together_is_no_relation(found, text):
    assert found[text] == set()


def test_we_is_nobody_where_the_documents_name_no_team(tmp_path):
    project = handbook(tmp_path, ["We use Quillon for invoices."], NAMING.replace("team", "desk"))
    assert not list(project.wiki().sql(RELATIONS))


@pytest.mark.parametrize(
    ("question", "statement"),
    [("What does Quillon depend on?", "depends on"), ("What monitors Tallyho?", "monitors")],
)
def test_questions_are_answered_from_them(project, question, statement):
    answer = project.wiki().ask(question)
    assert answer.route == "relation"
    assert statement in answer.answer
