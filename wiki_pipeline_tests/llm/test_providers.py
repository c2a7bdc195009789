"""Replies in the shapes that providers send."""

import json
import time

import pytest

from wiki_pipeline import index
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.llm import BudgetExhausted, ModelFailed, TooLong
from wiki_pipeline_tests.fake_model import Reply
from wiki_pipeline_tests.index.fake_embeddings import FakeEmbeddings
from wiki_pipeline_tests.llm.test_faults import ask

RED = '{"colour": "red"}'
WORDS = [letter * 3 for letter in "abcdefghijklmnopqrstuvwxy"]


def completion(message, finish_reason="stop", **usage):
    choice = {"index": 0, "finish_reason": finish_reason} | ({"message": message} if message else {})
    return Reply(raw=json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage}).encode())


def gemini_error(code, status, message, **detail):
    return code, [{"error": {"code": code, "message": message, "status": status, "details": [detail]}}]


def gemini_limit(delay):
    return gemini_error(429, "RESOURCE_EXHAUSTED", "Over quota: check your plan and billing.", retryDelay=delay)


def refusal(status, body):
    return Reply(status=status, raw=json.dumps(body).encode())


ACCOUNT_FAULTS = {
    "gemini": (gemini_error(400, "INVALID_ARGUMENT", "API key not valid.", reason="API_KEY_INVALID"), "WIKI_API_KEY"),
    "xai": ((400, {"code": "invalid argument", "error": "Incorrect API key provided"}), "WIKI_API_KEY"),
    "dashscope": ((400, {"error": {"code": "Arrearage", "message": "Access denied"}}), "no credit.*Access denied"),
    "anthropic": ((400, {"type": "error", "error": {"message": "Your credit balance is too low"}}), "no credit"),
    "openai": ((429, {"error": {"code": "insufficient_quota", "message": "Over quota"}}), "no credit"),
    "deepseek": ((402, {"error": {"message": "Insufficient Balance"}}), "no credit"),
}
ALL_THOUGHT = {
    "openai": completion({"content": ""}, "length", completion_tokens_details={"reasoning_tokens": 2458}),
    "gemini": completion(None, "length", prompt_tokens=20, completion_tokens=0, total_tokens=2478),
    "gemini, just begun": completion({"content": '{"co'}, "length", completion_tokens=2, total_tokens=2478),
    "ollama": completion({"content": "", "reasoning": "Hmm. " * 500}, "length"),
    "llama.cpp, just begun": completion({"content": '{"co', "reasoning_content": "Hmm. " * 500}, "length"),
    "inline": completion({"content": "<think>Hmm, red or"}, "length"),
}


@pytest.fixture
def embeddings():
    with FakeEmbeddings() as fake:
        yield fake


@pytest.fixture
def embed(embeddings, tmp_path, monkeypatch):
    monkeypatch.delenv("WIKI_API_KEY", raising=False)
    (tmp_path / "wiki.toml").write_text(embeddings.toml())
    return index.embedder(Home(tmp_path)).embed


@pytest.mark.parametrize(
    "usage",
    [
        pytest.param({"completion_tokens": 8}, id="gemini"),
        pytest.param({"completion_tokens": 1980, "completion_tokens_details": {"reasoning_tokens": 1972}}, id="openai"),
    ],
)
def test_thought_counts_once_against_the_cap(server, models, usage):
    server.answer = lambda _: completion({"content": RED}, prompt_tokens=20, total_tokens=2000, **usage)
    opened = models(more="[budget]\nmax_tokens = 4200")
    assert [ask(opened, "one"), ask(opened, "two")] == ["red", "red"]
    assert [(line.input_tokens, line.output_tokens) for line in opened.usage()] == [(40, 3960)]
    with pytest.raises(BudgetExhausted):
        ask(opened, "three")


@pytest.mark.parametrize("provider", ALL_THOUGHT)
def test_a_reply_spent_on_thought_names_its_cure_and_is_not_halved(server, models, provider):
    server.answer = lambda _: ALL_THOUGHT[provider]
    with pytest.raises(ModelFailed, match=r"models\.extract\.max_output_tokens.*reasoning_effort") as caught:
        ask(models())
    assert not isinstance(caught.value, TooLong)
    assert len(server.requests) == 1


def test_a_model_that_only_ever_thinks_is_stopped_and_one_that_sometimes_does_is_not(server, models):
    opened = models(concurrency=1)
    server.script.extend([ALL_THOUGHT["ollama"], RED] * 4)
    assert opened.extract.map(lambda number: ask(opened, str(number)), range(8))[1::2] == ["red"] * 4
    server.answer = lambda _: ALL_THOUGHT["ollama"]
    with pytest.raises(WikiError, match="reasoning_effort"):
        opened.extract.map(lambda number: ask(opened, str(number)), range(8, 100))
    assert len(server.requests) == 8 + 3


def test_a_wait_in_the_body_is_obeyed(server, models):
    server.script.append(refusal(*gemini_limit("0.3s")))
    assert ask(models()) == "red"
    assert server.requests[1].time >= server.requests[0].time + 0.3
    server.script.append(refusal(*gemini_limit("3600s")))
    with pytest.raises(ModelFailed, match=r"3,600 s \(HTTP 429: Over quota"):
        ask(models(), "again")


@pytest.mark.parametrize("provider", ACCOUNT_FAULTS)
def test_a_bad_key_or_an_unpaid_account_stops_at_the_first_request(server, models, provider):
    fault, message = ACCOUNT_FAULTS[provider]
    server.answer = lambda _: refusal(*fault)
    with pytest.raises(WikiError, match=message) as caught:
        ask(models())
    assert not isinstance(caught.value, ModelFailed)
    assert len(server.requests) == 1


@pytest.mark.parametrize("provider", ACCOUNT_FAULTS)
def test_embedding_stops_at_the_same_faults(embeddings, embed, provider):
    fault, message = ACCOUNT_FAULTS[provider]
    faults = [fault]
    embeddings.dialect = lambda texts, data: faults.pop() if faults else (200, {"data": data})
    with pytest.raises(WikiError, match=message):
        embed(["car"])


def test_embedding_obeys_a_wait_in_the_body(embeddings, embed, monkeypatch):
    waits, faults = [], [gemini_limit("17s")]
    monkeypatch.setattr(time, "sleep", waits.append)
    embeddings.dialect = lambda texts, data: faults.pop() if faults else (200, {"data": data})
    assert len(embed(["car"])) == 1
    assert 17 in waits


def test_an_embedding_with_no_index_is_the_first(embeddings, embed):
    expected = embed(WORDS)
    embeddings.dialect = lambda texts, data: (200, {"data": [{"embedding": data[0]["embedding"]}, *data[1:]]})
    assert (embed(WORDS) == expected).all()


@pytest.mark.parametrize(
    ("message", "sizes"),
    [
        ("<400> InvalidParameter: batch size is invalid, it should not be larger than 10.", [25, 10, 10, 5]),
        ("Batch size is too large", [25, 12, 6, 6, 6, 6, 1]),
    ],
)
def test_batches_shrink_to_what_the_server_takes(embeddings, embed, message, sizes):
    expected, sent = embed(WORDS), []

    def at_most_ten(texts, data):
        sent.append(len(texts))
        return (400, {"error": {"message": message}}) if len(texts) > 10 else (200, {"data": data})

    embeddings.dialect = at_most_ten
    assert (embed(WORDS) == expected).all()
    assert sent == sizes
