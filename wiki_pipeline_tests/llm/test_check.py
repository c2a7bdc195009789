"""`wiki models check`."""

import json

import pytest
from click.testing import CliRunner

from wiki_pipeline.api import Wiki
from wiki_pipeline.cli import wiki
from wiki_pipeline.errors import WikiError
from wiki_pipeline_tests.fake_model import Reply, nothing
from wiki_pipeline_tests.index.fake_embeddings import FakeEmbeddings

FOUND = {
    "alias": [
        {"quote": "Ledger is also known as Books.", "name": "Ledger", "alias": "Books"},
        {"quote": "Ledger is also known as Books.", "name": "Ledger", "alias": "Vault"},
    ]
}


def capable(request):
    return FOUND if request.schema_name == "Extraction" else nothing(request)


@pytest.fixture
def check(server, tmp_path):
    server.answer = capable

    def run(**settings):
        settings.setdefault("timeout_seconds", 100_000)  # so that a busy machine is no fault
        (tmp_path / "wiki.toml").write_text(server.toml(**settings))
        (report,) = Wiki(tmp_path).check_models().models
        return report

    return run


def test_a_good_model_passes_and_is_really_asked_each_time(server, check):
    check()
    report = check()
    assert len(server.requests) == 6
    assert (report.faults, report.advice, report.json_schema) == ([], [], "enforced")
    assert (report.context_tokens, report.context_is_limit) == (5734, False)
    assert [claim.value for claim in report.accepted] == ["Books"]
    assert [(claim.value, bool(claim.reason)) for claim in report.rejected] == [("Vault", True)]
    assert report.output_tokens_per_second > 0


def test_a_relation_is_reported_with_its_type(server, check):
    relation = {"quote": "Ledger depends on Vault.", "name": "Ledger", "predicate": "depends_on", "object": "Vault"}
    server.answer = lambda request: {"relation": [relation]} if request.is_extraction else nothing(request)
    assert [claim.value for claim in check().accepted] == ["depends on Vault"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/props", {"default_generation_settings": {"n_ctx": 4096}, "total_slots": 4}),
        ("/api/ps", {"models": [{"name": "other", "context_length": 9}, {"name": "m:latest", "context_length": 4096}]}),
        ("/v1/models", {"data": [{"id": "m", "max_model_len": 4096}]}),
    ],
)
def test_a_server_that_states_its_context_is_sent_no_long_input(server, check, path, body):
    server.pages[path] = body
    (fault,) = check(name="m").faults
    assert "`models.extract.context_tokens` (8,192). Lower that to 4096" in fault
    assert len(server.requests) == 2
    assert check(name="m", context_tokens=4096).faults == []


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"word": "quartz"}, usage={"prompt_tokens": 4096, "completion_tokens": 5}),
        Reply("This model's maximum context length is 4096 tokens. However, you requested 8200.", status=400),
    ],
)
def test_a_context_that_is_not_stated_is_measured(server, check, reply):
    server.answer = lambda request: reply if len(request.user) > 4096 * 4 else capable(request)
    report = check()
    assert (report.context_tokens, report.context_is_limit) == (4096, True)
    assert "OLLAMA_CONTEXT_LENGTH" in report.faults[0]


@pytest.mark.parametrize("support", ["ignored", "refused"])
def test_a_server_that_does_not_enforce_schemas_still_passes(server, check, support):
    def answer(request):
        if request.schema and support == "refused":
            return Reply("response_format is not supported", status=400)
        return FOUND if "Ledger" in request.user else {"word": "hello"}

    server.answer = answer
    report = check()
    assert (report.json_schema, report.faults, len(report.advice)) == (support, [], 1)


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        (lambda _: Reply("no", status=401), "$WIKI_API_KEY"),
        (lambda _: Reply("<think>Hmm", finish_reason="length"), "reasoning_effort"),
        (nothing, "larger instruction model"),
    ],
)
def test_each_fault_comes_once_and_with_its_fix(server, check, answer, fix):
    server.answer = answer
    (fault,) = check().faults
    assert fix in fault


def test_a_model_too_slow_for_its_timeout_is_told_what_to_set(server, check):
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 8192}, "total_slots": 1}
    server.answer = lambda r: Reply(capable(r), usage={"prompt_tokens": 700, "completion_tokens": 100}, delay=0.05)
    report = check(max_output_tokens=1_000_000, timeout_seconds=300)
    assert "`models.extract.timeout_seconds` is 300. Set it to" in report.faults[0]
    assert "`models.extract.concurrency` to 1" in report.advice[0]


def test_a_model_that_crawls_is_not_kept_reading(server, check):
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 8192}}
    server.answer = lambda r: Reply(capable(r), usage={"prompt_tokens": 30, "completion_tokens": 1}, delay=0.25)
    report = check(timeout_seconds=60)
    assert "was not tried" in report.faults[0]
    assert (report.json_schema, report.context_tokens) == ("enforced", 8192)
    assert {request.schema_name for request in server.requests} == {"Word"}


def test_a_failed_reading_is_not_tried_again(server, check):
    server.answer = lambda r: Reply(status=504) if r.schema_name == "Extraction" else capable(r)
    assert "HTTP 504" in check().faults[0]
    assert len(server.requests) == 2


def test_the_command_reports_every_model_although_one_fails(server, tmp_path):
    server.answer = lambda r: Reply("model 'x' not found", status=404) if r.body["model"] == "x" else capable(r)
    with FakeEmbeddings() as embeddings:
        (tmp_path / "wiki.toml").write_text(server.toml(name="x") + server.toml("compile") + embeddings.toml())
        text, data = (CliRunner().invoke(wiki, ["models", "check", "--home", tmp_path, *f]) for f in ([], ["--json"]))
    assert text.exit_code == data.exit_code == 1
    assert "models.compile: fake-compile works" in text.stdout and "alias of Ledger: Books" in text.stdout
    models = json.loads(data.stdout)["models"]
    assert [(model["table"], len(model["faults"])) for model in models] == [
        ("models.extract", 1),
        ("models.compile", 0),
        ("embedding", 0),
    ]


def test_with_no_model_it_says_how_to_add_one(tmp_path):
    with pytest.raises(WikiError, match=r"\[models\.extract\]"):
        Wiki(tmp_path).check_models()
