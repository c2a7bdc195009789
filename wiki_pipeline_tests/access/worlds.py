"""Seeded pairs of wikis with one history: one has hidden documents and decisions about them, the other never had."""

import random
import re
from contextlib import suppress

from wiki_pipeline import WikiError
from wiki_pipeline.query.curating import feedback
from wiki_pipeline.serve.callers import digest
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.wikis import Project

#: Only hidden documents and their decisions hold such a word.
SECRET = re.compile(r"xyzzy[a-z]*", re.IGNORECASE)
CONCEPTS = ["Tallyho", "Brightdesk", "Edgecast", "Pagewell"]
SETTINGS = """
[serve]
local_operator = false
requests_per_minute = 1000000
[[access]]
paths = "hr/**"
visibility = "confidential"
principals = ["group:hr"]
[[access]]
paths = "open/**"
visibility = "public"
""" + "".join(
    f'[[serve.tokens]]\nname = "{name}"\nsha256 = "{digest(name)}"\nrole = "reviewer"\nprincipals = ["group:{name}"]\n'
    for name in ("hr", "sales")
)
_RESTRICTED = "---\nvisibility: restricted\nprincipals: [group:hr]\n---\n"
_SENTENCES = [
    "We use {one} to repay what {word} staff spend.",
    "{one} is the system that tracks {word} spending.",
    "Receipts are kept in {one} for {number} days.",
    "Sessions in {one} expire after {number} minutes.",
    "You must ask Finance before a {word} card is linked to {one}.",
    "{one} is owned by the {Word} team.",
    "Each night, {one} sends its {word} totals to {other}.",
    "In practice {one} depends on {other}.",
    "Since March, {other} has replaced {one}.",
    "Staff sign in to {one} (also called {Word}hub) with a badge.",
    "Read [the plan](../hr/plan.md) before you change {one}.",
]


def _guide(chance, word, names):
    def sentence(pattern):
        one, other = chance.sample(names, 2)
        return pattern.format(one=one, other=other, word=word, Word=word.title(), number=chance.choice([7, 30, 90]))

    title = chance.choice([f"Order a {word} card", f"Get access to {chance.choice(names)}", "Book a trip"])
    return f"# {title}\n\n" + "\n\n".join(map(sentence, chance.sample(_SENTENCES, 4))) + "\n"


def _document(chance, word, names):
    return _guide(chance, word, names) if chance.random() < 0.6 else corpora.document(chance, word)


def _ledger(wait):
    return (
        f"# ledger\n\nIt keeps books. It is slow.\n\n| Name | Default |\n|---|---|\n| port | 25 |\n| wait | {wait} |\n"
    )


class World:
    """Its reader is anonymous for an odd seed, and otherwise a reviewer in another group."""

    def __init__(self, folder, seed):
        self.chance = chance = random.Random(seed)
        self.token = None if seed % 2 else "sales"
        self.principals = ("user:sales", "group:sales") if self.token else ()
        open_paths = [f"{chance.choice(['open/', ''] if self.token else ['open/'])}doc{n}.md" for n in range(10)]
        closed = ["hr/", "open/", *[""] * (not self.token)]
        hidden_paths = ["hr/plan.md", *(f"{chance.choice(closed)}xyzzy{letter}.md" for letter in "abcdefgh")]

        def visible(paths):
            return {path: _document(chance, chance.choice(["travel", "audit", "fleet"]), CONCEPTS) for path in paths}

        def hidden(paths):
            names = [*CONCEPTS, "Xyzzyware", "Xyzzydesk"]
            return {
                path: _RESTRICTED * path.startswith("open/") + _document(chance, f"xyzzy{chance.choice('qrs')}", names)
                for path in paths
            }

        first = visible(open_paths[:9]) | {"open/ledger.md": _ledger(30), "open/books.md": _ledger(45)}
        self.both = Project(folder / "both", first | hidden(hidden_paths[:8]), SETTINGS)
        self.alone = Project(folder / "alone", first, SETTINGS)
        self.both.build({"hr/xyzzyledger.md": _ledger("xyzzywait")})
        self.alone.build()
        for project in (self.both, self.alone):
            self._decide_openly(project, random.Random(seed))
        self._decide_in_secret()
        second = visible(open_paths[8:]) | {open_paths[0]: None}
        self.both.build(second | hidden(hidden_paths[7:]) | {hidden_paths[1]: None})
        self.alone.build(second)

    def reader(self, project, at=None):
        return project.wiki(principals=self.principals, at=at)

    def _decide_openly(self, project, chance):
        """The reader's own decisions, which are the same in both."""
        wiki = self.reader(project)
        decide, tables = wiki.decide("sales"), wiki.view().tables
        claims = [claim for claim in tables.rows(Claim) if claim.kind != "parameter"]
        decide.reject_claim(chance.choice(claims).claim_id)
        decide.mark_line(decide.line("open/books.md", "It is slow."), "outdated")
        decide.add_entity("Fleetline")
        one, other, third = chance.sample(sorted(entity.name for entity in tables.rows(Entity)), 3)
        decide.add_link(one, "calls", other)
        with suppress(WikiError):  # namesakes
            decide.merge(other, third)

    def _decide_in_secret(self):
        """Each rests on a hidden document. Many are about things that the reader knows."""
        wiki, chance = self.both.wiki(), self.chance
        decide, tables = wiki.decide("xyzzyauthor"), wiki.view().tables
        hidden = self.reader(self.both).view().hidden
        secret = [claim for claim in tables.rows(Claim) if claim.doc_id in hidden]
        (kept,) = (claim.claim_id for claim in secret if claim.qualifiers.get("default") == "xyzzywait")
        (conflict,) = (item for item in wiki.review("conflict") if kept in (row.claim_id for row in item.evidence))
        decide.approve(conflict.id, keep=kept)
        for claim in secret:
            if claim.kind == "parameter" and claim.claim_id != kept:
                decide.correct_claim(claim.claim_id, {"default": "xyzzyvalue"})
        for claim in chance.sample([claim for claim in secret if claim.kind != "parameter"], 4):
            decide.reject_claim(claim.claim_id)
        decide.add_claim("ledger", "warning", "It keeps books.", "hr/xyzzyledger.md", "It keeps books.")
        # These lines stand in open documents too.
        ledger = "hr/xyzzyledger.md"
        decide.mark_line(decide.line(ledger, "It is slow."), "wrong", "It is xyzzyfast.")
        decide.mark_line(decide.line(ledger, "| port |"), "outdated")
        feedback.flag(wiki.view(), decide.line(ledger, "It keeps books."), "xyzzyauthor", "xyzzynote")
        names = [entity.name for entity in tables.rows(Entity) if SECRET.search(entity.name)]
        acts = [
            lambda name: decide.add_link(name, "calls", "ledger"),
            lambda name: decide.merge(*chance.sample([name, chance.choice([*CONCEPTS, "ledger"])], 2)),
            lambda name: decide.rename_concept(name, "Xyzzyrenamed"),
            decide.hide_concept,
        ]
        for act, name in zip(acts, chance.sample(names, len(names)), strict=False):
            with suppress(WikiError):  # this world may lack the concept
                act(name)

    def everything(self, table):
        """The operator's rows in both versions."""
        return [row for at in (1, 2) for row in self.both.wiki(at=at).view().tables.rows(table)]

    def texts(self, at):
        return {document.path: document.text for document in self.alone.wiki(at=at).view().tables.rows(Document)}
