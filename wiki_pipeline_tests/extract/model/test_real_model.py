"""What a real model made of two documents of ours, replayed.

To ask a model of your own, set WIKI_TEST_MODEL and WIKI_TEST_MODEL_URL and run `pytest -m real_model -s`. With
WIKI_TEST_RECORD=1, its replies take the place of the recorded ones.
"""

import json
import os
from pathlib import Path

import httpx
import pytest

from wiki_pipeline_tests.fake_model import FakeModel, Reply
from wiki_pipeline_tests.wikis import Project

RECORDED = Path(__file__).with_name("recorded.json")
DOCUMENTS = {
    "closing.md": """# Closing the month

Start on the first working day. A *posting run* is a batch of entries that the ledger books together. Closing
the books is a stressful job. In Dublin, Argus monitors Postbox. Postbox has long been run by the Treasury Team.
""",
    "reaper.md": """# Reaper

Left alone, the reaper wakes every 90 seconds, a pace that `reap_interval` governs. The old hands know
Reaper as Night Broom. 对账单是一种按日汇总的账目。
""",
}


def claims(folder, server, **settings):
    project = Project(folder, DOCUMENTS, server.toml(**settings))
    assert project.build().exit_status == 0
    accepted = project.wiki().sql(
        "SELECT claims.kind, claims.subject, value, quote, text[char_start + 1 : char_end] AS source "
        "FROM claims JOIN documents USING (doc_id) WHERE extractor LIKE 'model:%' ORDER BY 1, 2"
    )
    assert all(claim["value"] in claim["quote"] == claim["source"] for claim in accepted)
    return accepted, project.wiki().sql("SELECT kind, subject, value, reason FROM rejected_claims ORDER BY 1, 2")


def test_the_recorded_replies_of_a_3b_model_add_facts_that_the_rules_miss(tmp_path):
    replies = json.loads(RECORDED.read_text("utf-8"))["replies"]
    with FakeModel(lambda request: replies[request.user]) as server:
        accepted, rejected = claims(tmp_path, server, retries=0)
    assert [(claim["kind"], claim["subject"]) for claim in accepted] == [
        ("alias", "Reaper"),
        ("definition", "posting run"),
        ("definition", "对账单"),
        ("owner", "Postbox"),
        ("relation", "Argus"),
    ]
    assert [claim["reason"] for claim in rejected] == ["it says nothing about the parameter"]


@pytest.mark.real_model
@pytest.mark.skipif("WIKI_TEST_MODEL" not in os.environ, reason="WIKI_TEST_MODEL names no model")
def test_whatever_a_real_model_says_only_the_sources_words_get_in(tmp_path):
    url, name = os.environ.get("WIKI_TEST_MODEL_URL", "http://localhost:11434/v1"), os.environ["WIKI_TEST_MODEL"]
    replies = {}

    def forward(request):
        response = httpx.post(f"{url}/chat/completions", json=request.body, timeout=900).raise_for_status()
        replies[request.user] = response.json()["choices"][0]["message"]["content"]
        return Reply(raw=response.content)

    with FakeModel(forward) as server:
        accepted, rejected = claims(tmp_path, server, name=name, concurrency=1, timeout_seconds=900)
    print("Accepted:", *accepted, "Rejected:", *rejected, sep="\n")
    assert accepted or rejected
    if "WIKI_TEST_RECORD" in os.environ:
        recording = json.dumps({"model": name, "replies": replies}, indent=1, ensure_ascii=False)
        RECORDED.write_text(f"{recording}\n", "utf-8")
