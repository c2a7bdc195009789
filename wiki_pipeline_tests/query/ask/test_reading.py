"""Answers read from prose: their shape, their citations, and what is refused."""

import json
import subprocess
import sys

import pytest

from wiki_pipeline_tests.index.test_embedding import write_model
from wiki_pipeline_tests.wikis import SAMPLE, Project

FILLER = "The canteen serves soup at noon. Plants are watered weekly. Coats hang by the stairs. " * 3
BIKES = "Staff may leave bicycles in the basement overnight for up to {} nights."
SETTINGS = '[[access]]\npaths = "hr/**"\nvisibility = "restricted"\nprincipals = ["group:hr"]\n'
FILES = {
    "leave.md": (
        f"# Holidays\n\n{FILLER}Up to five unused holiday days carry over into the next year. {FILLER}\n\n"
        "## Public holidays\n\nThe office closes on these public holidays:\n\n"
        "- New Year's Day\n- Spring Monday\n- Midsummer\n- Harvest Friday\n- Winter Solstice\n"
    ),
    "kiln.md": (
        "# Pottery studio\n\n## Relighting\n\nIf the pilot flame of the kiln goes out, relight it as follows:\n\n"
        "1. Close the gas valve.\n2. Wait ten minutes.\n\n   ```sh\n   kilnctl purge --all\n   ```\n\n"
        "3. Hold the igniter until the pilot flame is steady.\n"
    ),
    "press.md": (
        "# Printing press\n\nTo ink the rollers of the press, follow the steps below.\n\n"
        "## Step 1: Clean\n\nWipe with spirit.\n\n## Step 2: Spread\n\nUse the palette knife.\n"
    ),
    "restore.md": "# Ledger recovery\n\n"
    + "".join(
        f"## {number}. {step}\n\n{how}\n\n"
        for number, (step, how) in enumerate(
            [("Stop the writers", "Halt them."), ("Fetch the dump", "Copy last night's dump."), ("Load", "Import.")], 1
        )
    ),
    "loom.md": "# Loom\n\n## Threading the loom\n\nFirst borrow a hook.\n\n1. Wind the warp.\n2. Tie it on.\n",
    "badges/a.md": "# Badges\n\nA lost badge must be reported to the security desk within 2 days.\n",
    "badges/b.md": "# Badges\n\nA lost badge must be reported to the security desk within 2 hours.\n",
    "links.md": (
        '# Mail\n\nParcels are booked in <a href="https://example.com/a">the portal</a> or by [the form].\n\n'
        "## <%= page.title %> addresses\n\nNone yet.\n\n[the form]: https://example.com/b\n"
    ),
    "relay.md": (
        "# Relay API\n\nThe Relay API listens on port 9180 by default.\n\n"
        "By default, it logs each `host`.\n\n## Settings\n\n"
        "| Name | Type | Description |\n|---|---|---|\n| `port` | integer | Is free. |\n| `host` | string | Any. |\n"
    ),
    "zh.md": "# 员工手册\n\n公司上班时间为上午九点至下午六点。食堂位于三楼。\n",
    "rooms.md": (
        "# Meeting rooms\n\n| Room | Seats | Floor |\n|---|---|---|\n"
        "| Heron | 12 | second |\n| Plover | 4 | third |\n| Wren | 30 | ground |\n"
    ),
    "north/bikes.md": f"# North site\n\n{BIKES.format(3)}\n",
    "south/bikes.md": f"# South site\n\n{BIKES.format(3).replace('Staff', 'All staff')}\n",
    "west/bikes.md": f"# West site\n\n{BIKES.format(7)}\n",
    "tools.md": '# Sketchpad\n\nFor a Sketchpad licence, ask in {% chat_room "tool-requests" %} with a cost code.\n',
    "hr/pay.md": "# Bonus scheme\n\nThe yearly bonus is paid in March, and is eight percent of salary.\n",
    "vpn.md": (
        "# VPN client\n\n## Disconnects\n\nThe VPN client disconnects after sleep when its device certificate has "
        "expired.\n\n## Known faults\n\nFault NET-4410 was caused by a full log disk.\n"
    ),
    "minutes/kickoff_notes_0412.md": (
        "# Warehouse move\n\nThe team agreed to move the stock to Tarn Road. Forklifts will be hired for three days.\n"
    ),
}


def test_the_sentence_that_answers_comes_first_and_its_citation_spans_what_is_shown(ask):
    answer = ask("How many unused holiday days carry over?")
    assert answer.answer.startswith("Up to five unused holiday days carry over into the next year.")
    assert answer.answer.startswith(answer.citations[0].quote + " [1]")
    assert len(answer.answer.split()) <= 50
    assert answer.confidence >= 0.5
    assert answer.nearest[0].path == "leave.md"


def test_a_row_comes_under_its_header_and_alone(ask):
    answer = ask("What floor is the Plover room on?")
    assert answer.answer.startswith("| Room | Seats | Floor |\n| --- | --- | --- |\n| Plover | 4 | third |\n\n[1]")
    assert answer.citations[0].quote == "| Plover | 4 | third |"


def test_a_procedure_comes_whole_and_in_order_with_its_code(ask):
    text = ask("The pilot flame went out. How do I get it going again?").answer
    places = [text.index(part) for part in ("1. Close the gas", "```sh\n   kilnctl purge", "3. Hold the igniter")]
    assert places == sorted(places)


def test_steps_that_are_headings_follow_their_introduction(ask):
    text = ask("How do I ink the rollers?").answer
    assert text.index("Wipe with spirit") < text.index("palette knife")


def test_no_step_is_lost_whichever_one_matches_and_nor_is_what_comes_before_them(ask):
    text = ask("How do I fetch last night's dump?").answer
    assert text.index("Stop the writers") < text.index("Copy last") < text.index("Import.")
    assert "First borrow a hook.\n\n1. Wind the warp.\n2. Tie it on." in ask("How do I thread the loom?").answer


def test_copies_that_differ_in_one_word_are_both_shown(ask):
    text = ask("How soon must a lost badge be reported?").answer
    assert "2 days" in text and "2 hours" in text


def test_links_of_every_kind_stay_links_and_template_tags_are_no_text(ask, project):
    text = ask("Where are parcels booked?").answer
    assert "[the portal](https://example.com/a) or by [the form](https://example.com/b)" in text
    assert project.wiki().search("none yet").results[0].heading_path == ("Mail", "addresses")


def test_chinese_is_answered_by_its_characters_where_the_reader_knows_none(ask):
    assert ask("食堂在几楼？").answer.startswith("食堂位于三楼。")
    assert ask("公司有健身房吗？").answer is None


def test_a_list_comes_whole(ask):
    text = ask("On which public holidays does the office close?").answer
    assert "- New Year's Day\n- Spring Monday\n- Midsummer\n- Harvest Friday\n- Winter Solstice" in text


def test_near_copies_are_one_answer_and_another_number_is_another(ask):
    answer = ask("For how many nights may staff leave bicycles in the basement?")
    assert (answer.answer.count("3 nights"), answer.answer.count("7 nights")) == (1, 1)
    assert {cited.path for cited in answer.citations} == {"north/bikes.md", "south/bikes.md", "west/bikes.md"}


def test_a_site_generators_tag_is_read_as_its_word(ask):
    assert "ask in tool-requests with" in ask("Where do I ask for a Sketchpad licence?").answer


@pytest.mark.parametrize(
    "question", ["Where do I ask for a Paintbox licence?", "Is there a swimming pool in the basement?"]
)
def test_not_found_offers_the_nearest_pages(ask, project, question):
    answer = ask(question)
    assert (answer.answer, answer.citations) == (None, ())
    assert answer.confidence < 0.5
    assert (
        f"Nearest pages:\n- {answer.nearest[0].title} ({answer.nearest[0].path})" in project.run("ask", question).stdout
    )


def test_neither_an_answer_nor_its_nearest_pages_use_what_the_caller_may_not_see(ask):
    question = "When is the yearly bonus paid?"
    assert "March" in ask(question, principals=["group:hr"]).answer
    hidden = ask(question, principals=["user:someone"])
    assert hidden.answer is None
    assert "hr/pay.md" not in {page.path for page in hidden.nearest}


@pytest.mark.parametrize(
    "wording",
    [
        "INC0092817: {}?",
        "{}? See ticket INC0092817.",
        "{} (OPS-7731)?",
        "[HELP-22] {}?",
        "Re case #48213, {}?",
        "INC0092817 {}?",
    ],
)
def test_a_ticket_number_that_no_document_has_changes_nothing(ask, wording):
    plain = "why does the VPN client disconnect after sleep"
    answer = ask(wording.format(plain))
    assert "device certificate" in answer.answer
    assert answer.answer == ask(f"{plain}?").answer


def test_a_number_that_is_asked_about_still_counts(ask):
    assert "full log disk" in ask("NET-4410: what caused the fault?").answer
    assert ask("What caused fault NET-9999?").answer is None
    assert "Plover" in ask("What floor is the Plover room on? See ticket NET-4410").answer


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("Summarize kickoff_notes_0412.md", "Tarn Road"),
        ("What is in minutes/kickoff_notes_0412.md?", "Tarn Road"),
        ("What does kickoff_notes_0412 say about forklifts?", "three days"),
    ],
)
def test_a_document_can_be_named_by_its_file(ask, project, question, fact):
    assert fact in ask(question).answer
    found = project.wiki().search(question, 1)
    assert (found.results[0].path, found.relevant) == ("minutes/kickoff_notes_0412.md", True)


def test_a_search_result_has_its_best_window_as_a_snippet(project):
    result = project.wiki().search("what floor is the Plover room on").results[0]
    assert result.snippet == "| Plover | 4 | third |" == FILES["rooms.md"][result.snippet_start : result.snippet_end]
    assert "Heron" in result.text


@pytest.mark.parametrize("name", ["none", "./no such folder"])
def test_with_no_reader_a_process_answers_and_says_once_that_it_is_weaker(build_wiki, tmp_path, name):
    project = build_wiki({"vpn.md": FILES["vpn.md"]}, f'[reader]\nname = "{name}"\n')
    questions = ["Why does the VPN client disconnect?", "What caused the full log disk fault?"]
    (tmp_path / "q.jsonl").write_text("".join(json.dumps({"question": text}) + "\n" for text in questions))
    command = [sys.executable, "-m", "wiki_pipeline", "ask", "--batch", tmp_path / "q.jsonl", "--home", project.home]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [json.loads(line)["route"] for line in done.stdout.splitlines() if json.loads(line)["answer"]] == [
        "search"
    ] * 2
    assert done.stderr.count("weaker") == 1
    assert name in done.stderr


def test_with_the_embedding_model_gone_too_words_still_answer(build_wiki, tmp_path):
    write_model(tmp_path / "model")
    project = build_wiki({"vpn.md": FILES["vpn.md"]}, f'[embedding]\nname = "{tmp_path / "model"}"\n')
    (tmp_path / "model" / "model.onnx").unlink()
    command = [sys.executable, "-m", "wiki_pipeline", "ask", "Why does the VPN disconnect?", "--home", project.home]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "device certificate" in done.stdout
    assert done.stderr.count("weaker with no embedding model") == 1


def test_a_stricter_setting_refuses_more(build_wiki):
    project = build_wiki({"vpn.md": FILES["vpn.md"]}, '[reader]\nname = "none"\nmin_confidence = 1.0\n')
    answer = project.wiki().ask("Why does the VPN client disconnect?")
    assert (answer.answer, answer.nearest[0].path) == (None, "vpn.md")


@pytest.mark.parametrize("question", ["What is the default Relay API port?", "What is the Relay API port?"])
def test_a_sentence_that_states_a_default_beats_a_table_that_has_none(ask, question):
    assert ask(question).answer.startswith("The Relay API listens on port 9180 by default.")


def test_a_sentence_that_gives_no_value_does_not(ask):
    assert ask("What is the default host of the Relay API?").answer.startswith("The sources give no default")


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["[reader]\n", "[reader]\n[embedding]\n"], ids=["no vectors", "vectors"])
def test_the_default_reader_answers_the_sample_and_refuses_what_it_does_not_hold(tmp_path, settings):
    project = Project(tmp_path, settings=settings, source=SAMPLE)
    project.build()
    wiki = project.wiki()
    assert "ran out of memory" in wiki.ask("Why did logins fail in August?").answer
    assert "payments-oncall" in wiki.ask("Which chat channel covers ledger-db?").answer
    assert "shipctl rollback" in wiki.ask("how do I revert a release").answer
    absent = [
        "How do I create a new service?",
        "What is the SLO of the auth service?",
        "What is the default token_ttl of the billing service?",
        "What is the timeout of the notification service?",
        "What is the capital of France?",
    ]
    assert [question for question in absent if wiki.ask(question).answer] == []


@pytest.mark.slow
def test_multilingual_models_answer_across_chinese_and_english(build_wiki):
    files = {name: FILES[name] for name in ("vpn.md", "leave.md", "tools.md")}
    files["zh/parking.md"] = "# 停车场\n\n访客可以在地下二层免费停车，每次最多四个小时。\n"
    settings = (
        '[embedding]\nname = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"\n'
        '[reader]\nname = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"\n'
    )
    project = build_wiki(files, settings)
    wiki = project.wiki()
    assert not project.report.notices
    assert "device certificate" in wiki.ask("VPN 为什么在休眠之后断开？").answer
    assert "四个小时" in wiki.ask("How long can visitors park for free?").answer
    assert wiki.ask("如何申请 Paintbox 的许可证？").answer is None
