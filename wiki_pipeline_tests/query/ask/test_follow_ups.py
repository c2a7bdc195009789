"""A follow-up keeps its subject, with no model."""

import pytest

from wiki_pipeline_tests.serve.api.test_mcp import create_server, talk
from wiki_pipeline_tests.serve.test_site import page, visitor

SETTINGS = ""
TABLE = "| Name | Type | Default |\n|---|---|---|\n| `max_age` | integer | {} |\n"
FILES = {
    "ledger.md": "# Ledger\n\nLedger is a service that keeps payments. Ledger is owned by Finance. "
    f"Ledger depends on Vault.\n\n## Parameters\n\n{TABLE.format(30)}",
    "vault.md": "# Vault\n\nVault is a store for secrets. Vault is owned by Security.\n\n"
    f"## Parameters\n\n{TABLE.format(90)}",
    "office.md": "# Office notes\n\nA parking pass costs $20. The front desk issues each parking pass.\n",
}
WHAT, DEFAULT, OWNER = "What is Ledger?", "What is the default of max_age in Ledger?", "and who owns it?"


@pytest.mark.parametrize(
    ("earlier", "question", "said"),
    [
        (WHAT, OWNER, "owned by Finance"),
        (WHAT, "Who is its owner?", "owned by Finance"),
        (WHAT, "and the owner?", "owned by Finance"),
        (WHAT, "What does that service depend on?", "Vault"),
        (WHAT, "Does it depend on Vault?", "Ledger depends on Vault"),
        (DEFAULT, OWNER, "owned by Finance"),
        (DEFAULT, "What type is it?", "integer"),
        (DEFAULT, "What about Vault?", "90"),
        ("How much is a parking pass?", "Who issues it?", "front desk"),
        ("Ledger 是什么？", "它的负责人是谁？", "Finance"),
        ("Ledger 的负责人是谁？", "Vault 呢？", "Security"),
    ],
)
def test_a_follow_up_is_about_what_was_asked_before(project, earlier, question, said):
    answer = project.wiki().ask(question, after=earlier)
    assert said in (answer.answer or ""), answer.question


@pytest.mark.parametrize(
    "question",
    [
        "Who owns Vault?",
        "And who owns Vault?",
        "What is Vault, and who owns it?",
        "I lost my parking pass. Who issues it?",
        "Is it possible to get a parking pass?",
        "How long does it take to get a pass?",
        "How do I reach IT?",
        "Is there a desk that issues passes?",
        "",
    ],
)
def test_a_question_that_stands_alone_is_left_as_it_is(project, question):
    assert project.wiki().ask(question, after=WHAT).question == question


def test_the_subject_lasts_through_a_conversation_on_the_site(project):
    client = visitor(project)
    shown = page(client, "/ask", q=WHAT)
    for question, said in (("What does it depend on?", "depends on Vault"), (OWNER, "owned by Finance")):
        (form,) = shown.xpath("//form[button='Follow up']")
        shown = page(client, form.action, **dict(form.form_values()) | {"q": question})
        assert said in shown.xpath("string(//*[@class='answer'])")


def test_the_command_line_the_api_and_mcp_take_the_earlier_question(project):
    assert "Finance" in project.json("ask", OWNER, "--after", WHAT)["answer"]
    assert "Finance" in visitor(project).get("/api/ask", params={"q": OWNER, "after": WHAT}).json()["answer"]

    async def conversation(call, _):
        assert (await call("ask", question=OWNER, after=WHAT)).startswith("Taken as: who owns Ledger?")

    talk(create_server(project.wiki()), conversation)
