import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import pytest

from wiki_pipeline import index
from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.index import passages
from wiki_pipeline.query.search import Filters, search
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.ledger import IndexedKey
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline_tests.index.fake_embeddings import FakeEmbeddings
from wiki_pipeline_tests.wikis import Project

OPEN = {
    "services/auth-service.md": """---
title: auth-service
aliases: [Gatekeeper]
tags: [Security]
date: 2024-03-01
---
The auth-service is a service that issues tokens. It keeps sessions in Larkspur.

## Settings

| Parameter | Default | Description |
|---|---|---|
| token_ttl | 900 | Seconds for which a token holds. |
""",
    "services/larkspur.md": "# Larkspur\n\nThis cluster stands in Dublin, under the platform team.\n",
    "services/heron.md": "# Heron\n\nThis cluster stands in Oslo, under the data team.\n",
    "services/checkout.md": "# Checkout\n\nBefore payment, checkout calls auth-service.\n",
    "notes/it's 50% [done].md": "---\ndate: 2020-01-01\n---\n# Laptops\n\nAsk IT for tokens and chargers.\n",
    "notes/printing.md": "# Printing\n\n## Queue\n\nRestart the spooler when jobs stall.\n",
    "old/printing.md": "---\nstatus: archived\n---\n# Spooler restart\n\nRestart the spooler or fax.\n",
    "zh/限流.md": "# 限流\n\n网关对每个用户的请求进行限速，超过配额的请求会被拒绝。\n",
}
HIDDEN = {
    "hr/secret.md": "---\nvisibility: restricted\nprincipals: [group:hr]\n---\n"
    "# Nightjar\n\nNightjar moves tokens and sessions from Larkspur to Heron. Tokens, tokens.\n"
}


def published(folder, files):
    project = Project(folder, files)
    project.build()
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return published(tmp_path_factory.mktemp("search"), OPEN | HIDDEN)


def paths(project, text, k=10, **filters):
    return [result.path for result in project.wiki().search(text, k, Filters(**filters)).results]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("tokenTtl", "services/auth-service.md"),
        ("Gatekeeper", "services/auth-service.md"),
        ("queue", "notes/printing.md"),
        ("IT", "notes/it's 50% [done].md"),
        ("超过配额会怎么样？", "zh/限流.md"),
        ("额", "zh/限流.md"),
        ("paymnet", "services/checkout.md"),
        ("charg", "notes/it's 50% [done].md"),
    ],
)
def test_identifiers_aliases_headings_chinese_typos_and_beginnings_are_found(project, text, path):
    assert paths(project, text)[0] == path


def test_an_alias_finds_text_that_uses_another_name(project):
    assert "services/checkout.md" in paths(project, "Gatekeeper", 4)


def test_an_identifier_is_unknown_unless_its_words_stand_together_somewhere(project):
    assert project.wiki().search("platform-team spooler-service").unknown == ["spooler-service"]


def test_a_result_is_an_exact_span(project):
    result = project.wiki().search("spooler jobs").results[0]
    assert OPEN[result.path][result.char_start : result.char_end] == result.text
    assert result.heading_path == ("Printing", "Queue")


def test_a_page_that_the_best_match_names_comes_before_its_look_alike(project):
    found = project.wiki(principals=["anyone"]).search("Which team's cluster keeps auth-service sessions?").results
    order = [result.title for result in found]
    assert order[:2] == ["auth-service", "Larkspur"]
    assert found[1].via == "auth-service"


def test_archived_documents_come_last_but_are_found(project):
    results = project.wiki().search("spooler restart").results
    assert [results[0].path, results[-1].path] == ["notes/printing.md", "old/printing.md"]
    assert results == sorted(results, key=lambda result: -result.score)
    assert paths(project, "spooler restart", 1) == ["notes/printing.md"]
    assert paths(project, "fax", 1) == ["old/printing.md"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"paths": ("notes",)}, "Laptops"),
        ({"paths": ("notes/it's 50% [done].md",)}, "Laptops"),
        ({"paths": ("**/*done*",)}, "Laptops"),
        ({"until": datetime(2021, 1, 1)}, "Laptops"),
        ({"since": datetime(2024, 3, 1), "until": datetime(2024, 3, 2)}, "auth-service"),
        ({"tags": ("security",)}, "auth-service"),
        ({"sections": ("settings",)}, "auth-service"),
        ({"modalities": ("table",)}, "auth-service"),
        ({"entities": ("Heron",)}, "Nightjar"),
        ({"languages": ("zh-CN",)}, None),
        ({"tags": ("x') OR true --",)}, None),
    ],
)
def test_filters_hold(project, filters, expected):
    results = project.wiki().search("tokens", 1, Filters(**filters)).results
    assert [result.title for result in results] == ([expected] if expected else [])


def test_a_misspelt_modality_is_refused(project):
    with pytest.raises(WikiError, match=r'no modality "tables"\. Give one of: text, table, code, image'):
        project.wiki().search("tokens", filters=Filters(modalities=("Tables",)))


def test_a_filter_applies_before_ranking(build_wiki):
    loud = "# Loud\n\n" + "".join(f"## Part {n}\n\nwidget gadget widget gadget\n\n" for n in range(150))
    quiet = "# Quiet\n\nSomewhere among many other words is a widget.\n"
    assert paths(build_wiki({"loud.md": loud, "quiet.md": quiet}), "widget", paths=("quiet.md",)) == ["quiet.md"]


def test_a_reader_gets_what_a_wiki_without_the_hidden_documents_would_give(project, tmp_path):
    def seen(wiki, text):
        found = wiki.search(text)
        results = [(result.path, result.text, result.score, result.via) for result in found.results]
        return results, found.relevant, found.unknown, found.corrected

    reader, clean = project.wiki(principals=["group:eng"]), published(tmp_path, OPEN).wiki()
    for text in ("tokens", "Nightjar", "nightj", "nightjor", "Larkspur sessions", "who moves Heron"):
        assert seen(reader, text) == seen(clean, text)
    assert project.wiki(principals=["group:hr"]).search("Nightjar").results[0].path == "hr/secret.md"
    with pytest.raises(NotFound):
        reader.search("tokens", filters=Filters(entities=("Nightjar",)))


def test_a_summary_leads_to_what_it_cites_for_those_who_may_read_it(project):
    view = project.wiki().view()
    claim = next(claim for claim in view.tables.rows(Claim) if "Oslo" in claim.quote)
    summary = Summary(claim.entity_id, "en", 1, "A Nordic site.", (claim.claim_id,), (claim.doc_id,), "model")
    tables = view.tables.with_rows({Summary: [summary]})
    keys = tables.derive([passages.document_keys, passages.summary_keys], passages.Indexing(None)).rows(IndexedKey)
    manifest, _ = versions.with_tables(view.home.store, Manifest(), {IndexedKey: keys})
    manifest = Manifest(index=index.update(view.home, manifest, None, lambda _: passages.passages(tables, None)).state)
    assert search(replace(view, manifest=manifest, tables=tables), "nordic").results[0].title == "Heron"
    without = tables.with_rows({Summary: []})
    assert search(replace(view, manifest=manifest, tables=without), "nordic").results == []


@pytest.mark.parametrize(
    ("text", "relevant"),
    [
        ("How do I restart the spooler?", True),
        ("Which team bakes sourdough bread?", False),
        ("红烧肉怎么做", False),
    ],
)
def test_search_says_whether_anything_relevant_was_found(project, text, relevant):
    assert project.wiki().search(text).relevant == relevant


@pytest.mark.parametrize("text", ["", "  ", "?!", "\"'(*:\\", "\udcff\x00", "zzz " * 20_000])
def test_a_question_with_nothing_to_find_gives_nothing(project, text):
    assert paths(project, text, 10**12) == []


def test_vectors_find_other_words_and_other_languages(build_wiki):
    files = {"garage.md": "We mend every car.\n", "zh.md": "食堂中午供应的汤怎么样都很好喝。\n"}
    with FakeEmbeddings() as server:
        project = build_wiki(files, server.toml())
        for text in ("automobile repair", "怎么样修理汽车"):
            found = project.wiki().search(text)
            assert (found.results[0].path, found.relevant) == ("garage.md", True)


def test_fifty_readers_at_once_get_the_same_results(project):
    def ask(number):
        return project.wiki(at=1, principals=["group:ops"]).search(("tokens", "Larkspur team")[number % 2])

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(ask, range(50))) == [ask(0), ask(1)] * 25


def test_the_command_prints_text_or_one_json_line_for_each_question(project, tmp_path):
    assert "1. auth-service > Settings" in project.run("search", "token_ttl", "--since", "2024-01-01").stdout
    assert project.run("search", "tokens", "--since", "yesterday").exit_code == 2
    batch = tmp_path / "questions.jsonl"
    batch.write_text('{"question": "Oslo"}\n{"question": "zzz"}\n{"question": "Dublin"}\n')
    lines = project.run("search", "--batch", str(batch), "-k", "1").stdout.splitlines()
    assert [[hit["title"] for hit in json.loads(line)["results"]] for line in lines] == [
        ["Heron"],
        [],
        ["Larkspur"],
    ]
