"""Seeded histories, built step by step through Dagster, end where a first build does. SEQUENCES says how many."""

import os
import random
import shutil
from contextlib import suppress

import pytest
from msgspec.structs import replace

from wiki_pipeline import WikiError
from wiki_pipeline.compiler.driver import run_build
from wiki_pipeline.hashing import make_id
from wiki_pipeline.home import Home
from wiki_pipeline.link.review import decisions
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.access.worlds import CONCEPTS, _document
from wiki_pipeline_tests.index.fake_embeddings import FakeEmbeddings
from wiki_pipeline_tests.wikis import Project, call_the_assets_functions

SEQUENCES = int(os.environ.get("SEQUENCES", 2))
DECISION_OUTLIVES_ITS_DOCUMENT = 203
AS_IF_LARGE = {
    "compiler.caches._DOCUMENTS_WORTH_DEFERRING": 1,
    "render.listings.LONGEST": 4,
    "render.listings._USUAL_PART": 3,
    "render.long_listings.LONGEST": 4,
}
READER = ["group:sales"]
RESTRICTED = "---\nvisibility: restricted\nprincipals: [group:hr]\n---\n"
#: A name is a concept from its third document on, which comes and goes at each step.
TWO_OF_THREE = {
    "orders.md": "# Find an order\n\nOrders are kept in Quillon.\n",
    "refunds.md": "# Pay a refund\n\nRefunds are read from Quillon.\n",
}
THIRD = "# Close the month\n\nWe use Quillon to total the sales.\n"


class History:
    def __init__(self, folder, seed, embeddings):
        self.chance, self.embeddings = random.Random(seed), embeddings
        self.files = {self.any_path(): self.any_text() for _ in range(9)}
        self.project = Project(folder, self.files | TWO_OF_THREE)
        self.change_the_rules()

    def any_path(self):
        return f"{self.chance.choice(['', 'a/', 'hr/'])}doc{self.chance.randrange(6)}.md"

    def any_text(self):
        text = _document(self.chance, self.chance.choice(["travel", "audit", "fleet"]), CONCEPTS)
        return RESTRICTED * (self.chance.random() < 0.15) + text

    def change_the_rules(self):
        paths, level = (
            self.chance.choice(["hr/**", "a/**", "doc1.md"]),
            self.chance.choice(["restricted", "confidential"]),
        )
        rule = f'[[access]]\npaths = "{paths}"\nvisibility = "{level}"\nprincipals = ["group:hr"]\n'
        self.project.configure(rule + self.embeddings.toml())

    def edit(self):
        path, other = self.chance.choice(sorted(self.files)), self.any_path()
        text = self.files[path]
        change = self.chance.choice(
            [
                {path: text + "\n" + corpora.section(self.chance)},
                {path: text.replace(*self.chance.sample(CONCEPTS, 2))},
                {path: text.removeprefix(RESTRICTED) if RESTRICTED in text else RESTRICTED + text},
                {path: self.any_text()},
                {other: self.any_text()},
                {other: text},
                {path: None, other: text},
                {path: None} if len(self.files) > 3 else {},
            ]
        )
        self.project.write(change)
        self.files = {name: text for name, text in (self.files | change).items() if text}

    def decide(self):
        wiki, choose = self.project.wiki(), self.chance.choice
        decide, tables, items = wiki.decide("Ada"), wiki.view().tables, wiki.review()
        kept = {entity.name for entity in tables.rows(Entity)} - {"Quillon"}
        one, other = self.chance.sample(sorted(kept), 2)
        claims = sorted((claim for claim in tables.rows(Claim) if "Quillon" not in claim.quote), key=lambda c: c.quote)
        acts = [
            lambda: decide.merge(one, other),
            lambda: decide.split(one, other),
            lambda: decide.add_link(one, "calls", other),
            lambda: decide.reject_claim(choose(claims).claim_id),
            lambda: decide.hide_concept(choose(CONCEPTS)),
            lambda: decide.rename_concept(choose(CONCEPTS), "Renamed"),
            *[lambda: choose([decide.approve, decide.reject])(choose(items).id)] * bool(items),
        ]
        for act in self.chance.sample(acts, len(acts)):
            with suppress(WikiError):  # it does not apply to this wiki
                return act()
        raise AssertionError("No decision applies.")


def as_read(project, principals):
    """The pages and search results that someone gets."""
    wiki = project.wiki(principals=principals)
    pages = wiki.view().tables.memo(Catalogue).pages
    hits = wiki.search("ledger receipts staff service", k=100).results
    return {
        "pages": sorted(wiki.page(entity_id).markdown for entity_id in pages),
        "hits": sorted((hit.path, hit.char_start, hit.text, round(hit.nearness or 0, 2)) for hit in hits),
    }


def knowing_what_went(project):
    """A first build that is told who could read the deleted documents, since a decision may rest on one."""
    tables = versions.tables_of(store := Home(project.home).store, versions.last_build(store))
    gone = (row for row in tables.rows(Restriction) if not tables.has(Document, doc_id=row.doc_id))
    known = {Restriction: [replace(row, doc_id=make_id("doc", "gone", row.doc_id)) for row in gone]}

    def materialize(build, plan):
        build.last = build.last.with_rows(known)
        call_the_assets_functions(build, plan)

    return materialize


@pytest.mark.parametrize("seed", sorted({*range(SEQUENCES), DECISION_OUTLIVES_ITS_DOCUMENT}))
def test_any_sequence_of_edits_decisions_and_rules_gives_what_a_first_build_gives(tmp_path, monkeypatch, seed):
    for name, value in AS_IF_LARGE.items() if seed % 2 else ():
        monkeypatch.setattr(f"wiki_pipeline.{name}", value)
    with FakeEmbeddings() as embeddings:
        history = History(tmp_path / "edited", seed, embeddings)
        project, chance = history.project, history.chance
        assert project.build(dagster=True).chunks_embedded
        for step in range(chance.randint(2, 3)):
            for act in [history.decide, history.edit, *chance.choices([history.edit, history.change_the_rules], k=2)]:
                act()
            has_third = step % 2 == 0
            project.build({"month.md": THIRD if has_third else None}, dagster=True)
            assert project.column("SELECT kind FROM entities WHERE name = 'Quillon'") == ["concept"] * has_third

        clean = Project(tmp_path / "clean", source=project.source)
        shutil.copy(project.home / "wiki.toml", clean.home)
        shutil.copytree(project.home / decisions.FOLDER, clean.home / decisions.FOLDER)
        run_build(Home(clean.home), knowing_what_went(project), str(project.source))
        assert corpora.content(project) == corpora.content(clean)
        assert as_read(project, READER) == as_read(clean, READER)
