"""`wiki ask`, its versions and its vocabulary."""

import json
import subprocess
import sys

PAGE = "# relay\n\n| Name | Default | Description |\n|---|---|---|\n| `port` | {} | Where it listens. |\n"
QUESTION = "What is the default port of relay?"


def test_a_new_version_is_answered_from_at_once_and_the_old_one_on_request(build_wiki):
    project = build_wiki({"relay.md": PAGE.format(8080)})
    wiki = project.wiki()
    assert "8080" in wiki.ask(QUESTION).answer
    project.build({"relay.md": PAGE.format(9090)})
    assert "9090" in wiki.ask(QUESTION).answer
    old = project.json("ask", QUESTION, "--at", "1")
    assert ("8080" in old["answer"], old["version"]) == (True, 1)


def test_archived_documents_come_last_and_a_home_can_add_wordings(build_wiki):
    old = "---\nstatus: archived\n---\n" + PAGE.format(80)
    project = build_wiki({"a.md": old, "b.md": PAGE.format(8080)})
    (project.home / "vocabulary").mkdir()
    (project.home / "vocabulary" / "ask.toml").write_text('[cues]\ndefault = ["vanilla"]\n')
    answer = project.json("ask", "relay port vanilla")
    assert [cited["path"] for cited in answer["citations"]] == ["b.md", "a.md"]
    assert "listens" not in answer["answer"]


def test_a_batch_gets_one_line_for_each_question_in_order(sample, tmp_path):
    asked = ["什么是库存服务", "What is the capital of France?", "default refresh_ttl"]
    (tmp_path / "q.jsonl").write_text("".join(json.dumps({"question": text}) + "\n" for text in asked))
    lines = map(json.loads, sample.run("ask", "--batch", str(tmp_path / "q.jsonl")).stdout.splitlines())
    assert [(line["question"], line["answer"] is None) for line in lines] == [
        *zip(asked, [False, True, False], strict=True)
    ]


def test_a_parameter_that_has_no_default_anywhere_is_an_exact_answer(sample):
    answer = sample.wiki().ask("What is the default of issuer in the auth service?")
    assert (answer.route, answer.confidence, "no default" in answer.answer) == ("entity", 1, True)


def test_a_structured_answer_lists_its_sources_and_loads_no_heavy_library(sample):
    script = (
        "import sys; from wiki_pipeline.cli import wiki; wiki(sys.argv[1:], standalone_mode=False);"
        "heavy = {'dagster', 'jinja2', 'lancedb', 'numpy', 'polars', 'pyarrow', 'pydantic'};"
        "print(heavy.intersection(sys.modules))"
    )
    command = [sys.executable, "-c", script, "ask", "auth-service refresh_ttl default", "--home", sample.home]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "[1] services/auth-service.md › Configuration, line 28 (Identity team, 2026-10-14)" in output
    assert output.endswith("set()\n")
