"""Opt in with `WIKI_TEST_MODEL=NAME pytest -m real_model -s`. WIKI_TEST_MODEL_URL says where."""

import os

import pytest

from wiki_pipeline_tests.wikis import SAMPLE, Project

DOCUMENTS = ("services/storefront.txt", "archive/legacy-sso.md")


@pytest.mark.real_model
@pytest.mark.skipif("WIKI_TEST_MODEL" not in os.environ, reason="WIKI_TEST_MODEL names no model")
def test_whatever_a_real_model_says_only_the_sources_words_get_in(tmp_path):
    settings = f"""[models.extract]
        base_url = "{os.environ.get("WIKI_TEST_MODEL_URL", "http://localhost:11434/v1")}"
        name = "{os.environ["WIKI_TEST_MODEL"]}"
        concurrency = 1
        timeout_seconds = 900
        max_output_tokens = {os.environ.get("WIKI_TEST_MODEL_OUTPUT", 900)}
        """
    project = Project(tmp_path, {name: (SAMPLE / name).read_text("utf-8") for name in DOCUMENTS}, settings)
    report = project.build()
    accepted = project.wiki().sql(
        "SELECT kind, subject, value, quote, text[char_start + 1 : char_end] AS source "
        "FROM claims JOIN documents USING (doc_id) WHERE extractor LIKE 'model:%'"
    )
    rejected = project.wiki().sql("SELECT kind, subject, value, reason FROM rejected_claims")
    print(report.model, report.failures, "Accepted:", *accepted, "Rejected:", *rejected, sep="\n")
    assert accepted or rejected
    assert all(claim["value"] in claim["quote"] == claim["source"] for claim in accepted)
