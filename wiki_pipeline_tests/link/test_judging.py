import re

import numpy as np
import pytest

from wiki_pipeline import link
from wiki_pipeline.home import Home
from wiki_pipeline.link.review import decisions
from wiki_pipeline.llm import Models
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.review import Decision, ReviewItem
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline_tests.fake_model import FakeModel, Reply, fill, nothing
from wiki_pipeline_tests.link.clustering import cluster

RELEASES = {"a.md": "Ledger", "b.md": "Ledger 2", "c.md": "Ledger 3"}


def linked(folder, pages, settings="", text="It is in use.", restricted=(), embedder=None):
    """`pages` maps a path to its subject. Gives the entities' names and the pairs in the queue."""
    (folder / "wiki.toml").write_text(settings)
    home = Home(folder)
    documents = [
        Document(
            *(path, path, name, name, "en", text),
            source=path.partition("/")[0],
            visibility="restricted" if path in restricted else "internal",
        )
        for path, name in pages.items()
    ]
    claims = [Claim(path, "", name, "passage", "", path, "s", 0, len(text), text, {}) for path, name in pages.items()]
    tables = Tables({Document: documents, Claim: claims, Decision: decisions.load(home)})
    judging = link.Judging(home, Models(home).compile, embedder, embedder and embedder.embed)
    tables = link.relate(cluster(tables, Tables(), home.vocabulary, judging), home.vocabulary)
    return [row.name for row in tables.rows(Entity)], [set(row.subjects) for row in tables.rows(ReviewItem)]


def judging(verdict_of):
    def reply(request):
        if request.schema_name != "Judgements":
            return nothing(request)
        items = re.findall(r'<item id="(\d+)">(.*?)</item>', request.user, re.S)
        pairs = [(int(number), set(re.findall(r"Name: (.*)", text))) for number, text in items]
        return {"judgements": [{"id": n, "reason": "so", "verdict": verdict_of(names)} for n, names in pairs]}

    return reply


@pytest.mark.parametrize(
    ("of_the_ends", "entities", "queued"), [("MERGE", 1, 0), ("SEPARATE", 2, 0), ("UNCERTAIN", 2, 1)]
)
def test_a_chain_of_merges_joins_its_ends_only_if_the_model_would(tmp_path, of_the_ends, entities, queued):
    with FakeModel(judging(lambda names: "MERGE" if "Ledger" in names else of_the_ends)) as server:
        names, queue = linked(tmp_path, RELEASES, server.toml("compile"))
    assert (len(names), len(queue)) == (entities, queued)


def test_a_model_that_loses_count_is_asked_one_pair_at_a_time_and_only_once(tmp_path):
    def one_answer(request):
        ruling = {"verdict": "MERGE" if "Mailer" in request.user else "SEPARATE"}
        filled = fill(request.schema, "so")
        return {"judgements": [filled["judgements"][0] | ruling]} if "judgements" in filled else filled | ruling

    pages = {f"{name}.md": name for name in ("Ledger", "Ledger 2", "Mailer", "Mailer 2")}
    with FakeModel(one_answer) as server:
        for _ in range(2):
            assert linked(tmp_path, pages, server.toml("compile")) == (["Ledger", "Ledger 2", "Mailer"], [])
    assert len(server.requests) == 3


def test_a_restricted_excerpt_shares_no_call_with_pairs_that_others_may_read(tmp_path):
    pages = {f"{name}.md": name for name in ("Ledger", "Ledger 2", "Mailer", "Mailer 2")}
    with FakeModel(judging(lambda _: "UNCERTAIN")) as server:
        linked(tmp_path, pages, server.toml("compile"), restricted={"Mailer 2.md"})
    assert sorted(("Ledger" in r.user, "Mailer" in r.user) for r in server.requests) == [(False, True), (True, False)]


def test_a_pair_whose_call_failed_waits_in_review_and_the_next_build_asks_again(build_wiki):
    files = {"a.md": "# Ledger\n\nIt is in use.\n", "b.md": "# Ledger 2\n\nIt is in use.\n"}
    with FakeModel(lambda r: Reply(status=500) if r.schema_name == "Judgements" else nothing(r)) as server:
        project = build_wiki(files, server.toml("compile", retries=0))
        assert "HTTP 500" in " ".join(project.report.notices)
        (item,) = project.wiki().review("merge")
        server.answer = judging(lambda _: "MERGE")
        assert project.build().published
    assert [project.wiki().page(old_id).entity_id for old_id in item.entity_ids] == [item.entity_ids[0]] * 2


def test_a_dry_run_counts_the_pairs_that_a_new_model_would_judge(build_wiki):
    project = build_wiki({"a.md": "# Ledger\n\nIt is in use.\n", "b.md": "# Ledger 2\n\nIt is in use.\n"})
    with FakeModel() as server:
        project.configure("[models]\nsummaries = false\n" + server.toml("compile"))
        assert project.wiki().build(dry_run=True).model.calls == project.build().model.calls == 1


def test_names_that_only_their_vectors_bring_together_are_queued_and_not_merged(tmp_path):
    class Embedder:
        understands = may_read = staticmethod(lambda _: True)

        def embed(self, names):
            return np.array([[0.0, 1.0] if name == "Mailer" else [1.0, 0.0] for name in names])

    names, queue = linked(tmp_path, {"a.md": "Billing", "b.md": "Invoicing", "c.md": "Mailer"}, embedder=Embedder())
    assert (len(names), queue) == (3, [{"Billing", "Invoicing"}])


@pytest.mark.parametrize(
    ("setting", "entities"), [("", 1), ("separate_sources = true", 2), ('separate_folders = ["*/*"]', 3)]
)
def test_settings_keep_one_name_apart_by_source_or_by_folder(tmp_path, setting, entities):
    pages = dict.fromkeys(["pay/eu/a.md", "pay/eu/b.md", "pay/us/a.md", "web/eu/a.md"], "Gateway")
    assert linked(tmp_path, pages, f"[linking]\n{setting}") == (["Gateway"] * entities, [])
