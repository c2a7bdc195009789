import socket
import subprocess
import sys
from email.utils import formatdate
from time import time

import pytest
from pydantic import BaseModel

from wiki_pipeline.errors import WikiError
from wiki_pipeline.llm import ModelFailed, TooLong
from wiki_pipeline_tests.fake_model import Reply


class Colour(BaseModel):
    colour: str


def ask(models, text="Which?", **options):
    return models.extract.ask("test", "Name a colour.", text, Colour, **options).colour


def test_the_schema_is_sent_as_strict_json_schema(server, models):
    assert ask(models()) == "red"
    wanted = server.requests[0].body["response_format"]
    assert (wanted["type"], wanted["json_schema"]["strict"]) == ("json_schema", True)


def test_template_syntax_in_a_document_is_sent_as_it_is(server, models):
    ask(models(), "{{ 7 * 7 }} {% raw %}")
    assert server.requests[0].user == "{{ 7 * 7 }} {% raw %}"


def test_a_question_is_paid_for_once_even_after_trying_another_model(server, models):
    for name in ("old", "old", "new", "old"):
        ask(models(name=name))
    assert [request.body["model"] for request in server.requests] == ["old", "new"]
    ask(models(name="old", revision="2"))
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "content",
    [
        '```json\n{"colour": "red"}\n```',
        'Here you are:\n```\n{"colour": "red"}\n```\nAnything else?',
        '<think>Perhaps {"colour": "blue"}? No.</think>\n{"colour": "red"}',
        'Perhaps {blue}.</think>```json\n{"colour": "red"}```',
    ],
)
def test_fences_and_reasoning_around_the_json_cost_no_second_call(server, models, content):
    server.script.append(content)
    assert ask(models()) == "red"
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=500),
        Reply(status=503),
        Reply(status=429),
        Reply(delay=1),
        Reply(raw=b'{"choices": [{"mess'),
        Reply(raw=b'{"choices": []}'),
        Reply({"shade": "red"}),
    ],
)
def test_a_passing_fault_is_retried(server, models, fault):
    server.script.append(fault)
    assert ask(models(timeout_seconds=0.7)) == "red"
    assert len(server.requests) == 2


@pytest.mark.parametrize("as_date", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_retry_after_is_obeyed(server, models, as_date):
    until = int(time()) + 2
    wait = formatdate(until, usegmt=True) if as_date else "0.4"
    server.script.append(Reply(status=429, headers={"Retry-After": wait}))
    ask(models())
    first, second = server.requests
    assert second.time >= (until if as_date else first.time + 0.4)


@pytest.mark.parametrize(
    ("fault", "error", "reason", "requests"),
    [
        (Reply("overloaded", status=500), ModelFailed, "HTTP 500: overloaded", 4),
        (Reply(status=429, headers={"Retry-After": "86400"}), ModelFailed, "86,400 s", 1),
        (Reply(refusal="I will not."), ModelFailed, "refused: I will not", 1),
        (Reply("I cannot help with that."), ModelFailed, "does not fit the schema", 2),
        (Reply('<think>It is {"colour": "blue"} or'), ModelFailed, "does not fit the schema", 2),
        (Reply('{"colour": "r', finish_reason="length"), TooLong, "max_output_tokens", 1),
        (Reply("This model's maximum context length is 4096", status=400), TooLong, "context_tokens", 1),
    ],
)
def test_a_lasting_fault_is_named_bounded_and_never_cached(server, models, fault, error, reason, requests):
    answer, server.answer = server.answer, lambda request: fault
    with pytest.raises(error, match=reason):
        ask(models())
    assert len(server.requests) == requests
    server.answer = answer
    assert ask(models()) == "red"


def test_input_that_the_server_cut_silently_is_noticed(server, models):
    server.script.append(Reply({"colour": "red"}, usage={"prompt_tokens": 4096, "completion_tokens": 5}))
    with pytest.raises(TooLong, match="read only 4,096"):
        ask(models(), "word " * 5000)


def test_a_server_that_is_down_is_not_asked_about_every_item(server, models):
    server.answer = lambda request: Reply(status=502)
    opened = models(retries=0, concurrency=1)
    results = opened.extract.map(lambda number: ask(opened, str(number)), range(100))
    assert all(isinstance(result, ModelFailed) for result in results)
    assert len(server.requests) == 8


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "response_format is not supported"),
        (400, "Bad request"),
        (500, "The model produced output that does not match the expected peg-native format"),
    ],
)
def test_a_server_without_json_schema_gets_the_schema_in_the_prompt(server, models, status, message):
    server.answer = lambda r: Reply(message, status=status) if r.schema else '```json\n{"colour": "red"}\n```'
    opened = models()
    assert [ask(opened, "one"), ask(opened, "two")] == ["red", "red"]
    assert [bool(request.schema) for request in server.requests] == [True, False, False]
    assert '"colour"' in server.requests[1].system


def test_a_reasoning_model_that_refuses_the_usual_fields_works(server, models):
    server.script.append(Reply("Use 'max_completion_tokens' instead.", status=400))
    server.script.append(Reply("'temperature' does not support 0", status=400))
    assert ask(models()) == "red"
    assert set(server.requests[-1].body) == {"model", "messages", "response_format", "max_completion_tokens"}


def test_a_wrong_key_names_its_variable_and_is_not_repeated(server, models, monkeypatch):
    monkeypatch.setenv("WIKI_API_KEY", "sesame")
    server.script.append(Reply("Incorrect key sesame", status=401))
    with pytest.raises(WikiError, match=r"models\.extract.*refused the key in \$WIKI_API_KEY") as caught:
        ask(models())
    assert not isinstance(caught.value, ModelFailed)
    assert "sesame" not in str(caught.value)
    assert len(server.requests) == 1


def test_a_key_for_openai_goes_to_another_host_only_when_a_setting_says_so(server, models, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    ask(models(), "one")
    ask(models(api_key_env="OPENAI_API_KEY"), "two")
    assert ["for-openai" in str(request.headers) for request in server.requests] == [False, True]


def test_wrong_settings_are_named(server, models):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        for url in (closed, server.url.removesuffix("/v1"), "just words"):
            with pytest.raises(WikiError, match=r"models\.extract\.base_url") as caught:
                ask(models(base_url=url))
            assert not isinstance(caught.value, ModelFailed)
    server.script.append(Reply(raw=b"<html>Sign in</html>", headers={"Content-Type": "text/html"}))
    with pytest.raises(WikiError, match=r"models\.extract\.base_url"):
        ask(models())
    server.script.append(Reply("model 'x' not found", status=404))
    with pytest.raises(WikiError, match=r"models\.extract\.name"):
        ask(models())
    with pytest.raises(WikiError, match=r"api_key_env` names \$NOT_THERE"):
        ask(models(api_key_env="NOT_THERE"))
    with pytest.raises(WikiError, match="not the key"):
        ask(models(api_key_env="sk-123"))


def test_confidential_text_goes_only_to_a_trusted_model(server, models):
    with pytest.raises(ModelFailed, match="trusted"):
        ask(models(), confidential=True)
    assert not server.requests
    assert ask(models(trusted=True), confidential=True) == "red"


def test_importing_the_package_loads_no_sdk():
    code = "import sys, wiki_pipeline.llm; print({'openai', 'instructor', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
