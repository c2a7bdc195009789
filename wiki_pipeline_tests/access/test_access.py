import random
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from unittest.mock import Mock

import msgspec
import pytest

from wiki_pipeline import NotFound, WikiError
from wiki_pipeline.access import open_view
from wiki_pipeline.home import Home
from wiki_pipeline.link import clusters
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.pages import Image
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.wikis import SAMPLE

RULES = """
[[access]]
paths = "hr/**"
visibility = "confidential"
principals = ["group:hr"]

[[access]]
paths = "open/**"
visibility = "public"
"""
PAY = "# payroll\n\nPayroll is a service that pays zeppelin pilots.\n"
OPEN = {"open/a.md": "# ledger\n\nThe ledger is a service that records payments.\n"}


def readable(project, *principals, at=None):
    return [row.path for row in project.wiki(principals=principals, at=at).view().tables.rows(Document)]


def pages_text(project):
    return "".join(f"{path.name}{path.read_text()}" for path in (project.home / "pages").rglob("*.md"))


def test_front_matter_can_narrow_what_a_path_allows_and_never_widen_it(build_wiki):
    project = build_wiki(
        OPEN
        | {
            "plain.md": PAY,
            "hr/wider.md": f"---\nvisibility: public\n---\n{PAY}",
            "hr/other.md": f"---\nvisibility: restricted\nprincipals: [user:1]\n---\n{PAY}",
            "open/listed.md": f"---\nprincipals: user:1, user:2\n---\n{PAY}",
            "open/misspelt.md": f"---\nVisibility: confidental\n---\n{PAY}",
        },
        RULES,
    )
    assert [notice[:46] for notice in project.report.notices] == ["open/misspelt.md: its visibility “confidental”"]
    assert readable(project) == ["open/a.md"]
    assert readable(project, "user:1") == ["open/a.md", "open/listed.md", "plain.md"]
    assert readable(project, "group:hr") == ["hr/wider.md", "open/a.md", "plain.md"]
    assert "hr/other.md" in readable(project, "group:hr", "user:1")
    with pytest.raises(WikiError, match="operator"):
        project.wiki(principals=["group:hr"]).sql("SELECT 1")


def test_while_one_audience_is_linked_others_read_and_its_own_readers_share_the_work(build_wiki, monkeypatch):
    project = build_wiki(OPEN | {"plain.md": PAY, "hr/pay.md": PAY}, RULES)
    feed, begun, may_end, linked = clusters.feed, Event(), Event(), []

    def slow_for_strangers(cache, tables, *others):
        linked.append(len(tables.rows(Document)))
        if linked[-1] == 1:
            begun.set()
            assert may_end.wait(120)
        return feed(cache, tables, *others)

    monkeypatch.setattr(clusters, "feed", slow_for_strangers)
    with ThreadPoolExecutor() as pool:
        strangers = [pool.submit(readable, project)]
        assert begun.wait(120)
        strangers.append(pool.submit(readable, project))
        assert readable(project, "user:1") == ["open/a.md", "plain.md"]
        assert len(readable(project, "group:hr")) == 3
        may_end.set()
        assert [one.result() for one in strangers] == [["open/a.md"]] * 2
    assert linked == [1, 2]


def test_audiences_share_the_rows_that_come_out_the_same(build_wiki):
    project = build_wiki(OPEN | {"plain.md": PAY, "hr/pay.md": PAY}, RULES)
    stranger, colleague = (project.wiki(principals=names).view().tables for names in ([], ["user:1"]))
    assert stranger is not colleague
    assert project.wiki(principals=["group:hr"]).view().tables is project.wiki().view().tables
    assert stranger.rows(Document)[0] is colleague.one(Document, path="open/a.md")


def test_a_reader_sees_the_visibility_that_a_new_rule_gives(build_wiki):
    project = build_wiki(OPEN | {"plain.md": PAY, "hr/pay.md": PAY})
    project.configure(RULES)
    documents = project.wiki(principals=["user:1"]).view().tables.select(Document, "path", "visibility")
    assert documents == [("open/a.md", "public"), ("plain.md", "internal")]


def test_a_page_shows_a_document_that_a_new_rule_has_opened_before_any_build(build_wiki):
    project = build_wiki({"a.md": "# payroll\n\nPayroll is a service.\n", "hr/pay.md": PAY}, RULES)
    project.configure("")
    for principals in (None, ["user:1"]):
        assert "zeppelin" in project.wiki(principals=principals).page("payroll").markdown


@pytest.mark.parametrize("wider", ['audience = "everything"', 'principals = ["group:hr"]'])
def test_pages_that_were_stored_for_fewer_readers_are_nobody_elses_once_the_audience_is_wider(build_wiki, wider):
    project = build_wiki({"a.md": "# payroll\n\nPayroll is a service.\n", "hr/pay.md": PAY}, RULES)
    project.configure(f"{RULES}\n[pages]\n{wider}\n")
    assert "zeppelin" in project.wiki().page("payroll").markdown
    project.build()
    assert "zeppelin" in project.wiki(principals=["group:hr"], at=1).page("payroll").markdown
    project.wiki().rollback(1)
    assert "zeppelin" in "".join(path.read_text() for path in (project.home / "pages").rglob("*.md"))


def test_a_reader_from_whom_nothing_is_hidden_gets_the_stored_page(build_wiki, monkeypatch):
    project = build_wiki({"pay.md": PAY})
    monkeypatch.setattr("wiki_pipeline.query.page._rendered", lambda *_: pytest.fail("rendered again"))
    assert "zeppelin" in project.wiki(principals=["user:1"]).page("payroll").markdown


def test_the_readers_of_the_pages_folder_link_nothing_again_and_others_take_nothing_from_them(build_wiki, monkeypatch):
    project = build_wiki(OPEN | {"plain.md": "# shop\n\nThe shop is a service.\n", "hr/pay.md": PAY}, RULES)
    project.build({"hr/more.md": PAY})
    link_entities, relinked = clusters.link_entities, []

    def counted(cache, *others, **named):
        link_entities(cache, *others, **named)
        relinked.append(any(cache.ran.values()))

    monkeypatch.setattr(clusters, "link_entities", counted)
    assert readable(project, "user:1") == ["open/a.md", "plain.md"]
    assert readable(project) == ["open/a.md"]
    assert relinked == [False, True]


def test_a_readers_old_version_takes_nothing_from_the_cache_of_a_newer_one(build_wiki):
    project = build_wiki(OPEN | {"hr/pay.md": PAY}, RULES)
    project.build({"open/b.md": PAY})
    assert readable(project, at=1) == ["open/a.md"]


def test_a_merge_that_only_hidden_text_supports_does_not_exist_for_a_reader(build_wiki):
    files = {
        "books.md": "# bookkeeper\n\nThe bookkeeper is a service that closes each month.\n",
        "hr/names.md": "# ledger\n\nThe ledger is also known as bookkeeper.\n",
    }
    project = build_wiki(OPEN | files, RULES)
    assert len(project.wiki().view().tables.rows(Entity)) == 1
    entities = project.wiki(principals=["user:1"]).view().tables.rows(Entity)
    assert [(entity.name, entity.aliases) for entity in entities] == [("bookkeeper", ()), ("ledger", ())]


def test_a_new_rule_holds_at_once_and_for_old_versions_and_rollbacks(build_wiki):
    project = build_wiki(OPEN | {"hr/pay.md": PAY})
    reader = project.wiki(principals=["user:1"])
    assert "zeppelin" in reader.page("payroll").markdown
    project.configure(RULES)
    with pytest.raises(NotFound):
        reader.page("payroll")
    project.build()
    project.wiki().rollback(1)
    assert readable(project, "user:1") == readable(project, "user:1", at=1) == ["open/a.md"]
    assert "zeppelin" not in pages_text(project)
    assert reader.search("zeppelin").results == []


@pytest.mark.parametrize(
    "change",
    [
        {"pay.md": f"---\nvisibility: confidential\n---\n{PAY}"},
        {"pay.md": None, "hr/pay.md": PAY},
        {"pay.md": None, "hr/wages.md": PAY.replace("pilots", "crews")},
    ],
    ids=["front matter", "move", "move and edit"],
)
def test_a_later_restriction_governs_earlier_versions_even_after_a_deletion(build_wiki, change):
    project = build_wiki(OPEN | {"pay.md": PAY}, RULES)
    ids = project.column("SELECT doc_id FROM documents ORDER BY 1")
    project.build(change)
    assert project.column("SELECT doc_id FROM documents ORDER BY 1") == ids
    project.build({path: None for path, text in change.items() if text})
    project.wiki().rollback(1)
    assert readable(project, "user:1") == readable(project, "user:1", at=1) == ["open/a.md"]
    assert "zeppelin" not in pages_text(project)


@pytest.mark.parametrize(
    "broken", [{"hr/pilots.md": f"---\nvisibility: [restricted\n---\n{PAY}"}, {"hr/pay.md": bytes(range(256))}]
)
def test_a_file_that_cannot_be_read_when_it_is_moved_takes_its_id_and_its_old_versions_along(build_wiki, broken):
    project = build_wiki(OPEN | {"open/pay.md": PAY}, RULES)
    ids = set(project.column("SELECT doc_id FROM documents"))
    assert project.build({"open/pay.md": None} | broken).exit_status == 3
    assert readable(project, at=1) == ["open/a.md"]
    project.build(dict.fromkeys(broken, PAY + "\nIt runs monthly.\n"))
    assert set(project.column("SELECT doc_id FROM documents")) == ids
    assert readable(project, at=1) == ["open/a.md"]
    assert readable(project, "group:hr", at=1) == ["open/a.md", "open/pay.md"]


def test_a_new_file_at_the_first_path_of_a_moved_and_deleted_document_opens_none_of_its_versions(build_wiki):
    project = build_wiki(OPEN | {"open/pay.md": PAY}, RULES)
    project.build({"open/pay.md": None, "hr/pay.md": PAY})
    project.build({"hr/pay.md": None})
    project.build({"open/pay.md": "# Pay\n\nAsk the people team.\n"})
    assert readable(project) == ["open/a.md", "open/pay.md"]
    assert readable(project, at=1) == ["open/a.md"]


def test_a_new_file_at_the_path_of_a_deleted_document_lifts_none_of_its_restrictions(build_wiki):
    restricted = f"---\nprincipals: [group:hr]\n---\n{PAY}"
    project = build_wiki(OPEN | {"pay.md": PAY})
    project.build({"pay.md": restricted})
    decide = project.wiki().decide("ann")
    decide.mark_line(decide.line("pay.md", "zeppelin"), "wrong")
    ids = set(project.column("SELECT doc_id FROM documents"))
    project.build({"pay.md": None})
    project.build({"pay.md": restricted})
    assert set(project.column("SELECT doc_id FROM documents")) == ids
    project.build({"pay.md": None})
    project.build({"pay.md": "# Pay\n\nAsk the people team.\n"})
    assert readable(project, "user:1") == ["open/a.md", "pay.md"]
    assert readable(project, "user:1", at=1) == ["open/a.md"]
    assert readable(project, "group:hr", at=1) == ["open/a.md", "pay.md"]
    views = [open_view(Home(project.home), None, frozenset([one])) for one in ("user:1", "group:hr")]
    assert [len(view.tables.rows(Decision)) for view in views] == [0, 1]


def test_the_last_good_content_of_a_failed_file_obeys_new_rules(build_wiki):
    project = build_wiki(OPEN | {"hr/plan.pdf": next(SAMPLE.rglob("*.pdf")).read_bytes()})
    project.configure(RULES)
    project.build({"hr/plan.pdf": b"%PDF-broken"})
    assert readable(project, "user:1") == ["open/a.md"]
    assert readable(project, "group:hr") == ["hr/plan.pdf", "open/a.md"]


def everything_shown(wiki):
    """What a reader gets from every reading call, less the ids."""
    shown = [wiki.diff(1, 2), wiki.log()[0].counts]
    for name in [*corpora.SERVICES, "timeout", "night job"]:
        shown += [[result.text for result in wiki.search(name, 50).results]]
        for question in (f"What is {name}?", f"What depends on {name}?", f"What is the timeout of {name}?"):
            answer = wiki.ask(question)
            shown += [answer.answer, answer.suggestions, answer.nearest]
        try:
            shown.append(wiki.page(name).markdown)
        except NotFound as error:
            shown.append(str(error))
    return re.sub(r"\b[a-z]{1,8}_[0-9a-f]{16}\b", "id", msgspec.json.encode(shown).decode())


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_a_reader_gets_nothing_that_only_hidden_documents_say(build_wiki, seed):
    chance = random.Random(seed)
    restricted = "---\nvisibility: restricted\nprincipals: [group:hr]\n---\n"
    visible = [{f"doc{n}.md": corpora.document(chance) for n in numbers} for numbers in (range(4), range(3, 5))]
    hidden = [
        {
            "hr/xyzzy.md": corpora.document(chance, "xyzzy"),
            "doc5.md": corpora.document(chance, "xyzzy", restricted),
        }
        for _ in range(2)
    ]
    both, alone = build_wiki(visible[0] | hidden[0], RULES), build_wiki(visible[0], RULES)
    both.build(visible[1] | hidden[1])
    alone.build(visible[1])
    assert "xyzzy" in everything_shown(both.wiki(principals=["group:hr"]))
    assert "xyzzy" not in everything_shown(both.wiki(principals=["user:1"])) + pages_text(both)
    assert sorted(pages_text(both)) == sorted(pages_text(alone))


def decide_about_hidden_documents(project, chance):
    """Decisions of every kind that linking obeys. Each rests on what only a hidden document says."""
    wiki = project.wiki()
    decide, claims = wiki.decide(), wiki.view().tables.rows(Claim)
    hidden = project.wiki(principals=["user:1"]).view().hidden
    secret = [claim for claim in claims if claim.doc_id in hidden]
    (kept,) = (claim.claim_id for claim in secret if claim.qualifiers.get("default") == "77")
    (conflict,) = (item for item in wiki.review("conflict") if kept in (row.claim_id for row in item.evidence))
    decide.approve(conflict.id, keep=kept)
    parameters = [claim for claim in secret if claim.kind == "parameter" and claim.claim_id != kept]
    for claim in parameters:
        decide.correct_claim(claim.claim_id, {"default": "xyzzy"})
    for claim in chance.sample([claim for claim in secret if claim.kind != "parameter"], 3):
        decide.reject_claim(claim.claim_id)
    decide.add_claim("ledger", "warning", "It keeps books.", "hr/ledger.md", "It keeps books.")
    decide.add_link("xyzzy-vault", "calls", "ledger")
    decide.merge("xyzzy-vault", "ledger")
    decide.split("ledger@hr/ledger.md", "books")


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
def test_a_reader_gets_nothing_from_decisions_that_rest_on_hidden_documents(build_wiki, seed):
    chance = random.Random(seed)
    ledger = "# ledger\n\nThe ledger is also known as books. It keeps books.\n\n| Name | Default |\n|---|---|\n"
    ledger += "| port | 25 |\n| wait | {} |\n"
    visible = {f"doc{n}.md": corpora.document(chance) for n in range(4)} | {"ledger.md": ledger.format(30)}
    hidden = {f"hr/{n}.md": corpora.document(chance, "xyzzy") for n in range(2)}
    hidden |= {"hr/ledger.md": ledger.format(77), "hr/vault.md": "# xyzzy-vault\n\nIt is a service.\n"}
    both, alone = build_wiki(visible | hidden, RULES), build_wiki(visible, RULES)
    decide_about_hidden_documents(both, chance)
    edit = {"doc3.md": corpora.document(chance), "ledger.md": f"---\ncategory: finance\n---\n{ledger.format(30)}"}
    both.build(edit)
    alone.build(edit)

    def shown(project):
        wiki = project.wiki(principals=["user:1"])
        pages = [wiki.page(row.entity_id).markdown for row in wiki.view().tables.rows(Entity) if row.defined]
        told = [wiki.diff(1, 2), wiki.review(), wiki.ask("What is the default wait of ledger?").answer, pages]
        return re.sub(r"\b[a-z]{1,8}_[0-9a-f]{16}\b", "id", msgspec.json.encode(told).decode())

    assert len(both.wiki(principals=["group:hr"]).view().tables.rows(Decision)) >= 9
    assert not both.wiki(principals=["user:1"]).view().tables.rows(Decision)
    assert shown(both) == shown(alone)
    assert "xyzzy" not in everything_shown(both.wiki(principals=["user:1"]))
    assert sorted(pages_text(both)) == sorted(pages_text(alone))


def test_a_rule_holds_however_a_path_spells_its_case_and_accents(build_wiki):
    project = build_wiki(OPEN | {"CAFE\u0301/pay.md": PAY}, RULES.replace("hr/**", "caf\u00e9/**"))
    assert readable(project, "user:1") == ["open/a.md"]


def test_a_restriction_with_a_slip_in_it_hides_the_last_good_content(build_wiki):
    project = build_wiki(OPEN | {"pay.md": PAY})
    assert project.build({"pay.md": f"---\nvisibility: restricted\nprincipals: [a\n---\n{PAY}"}).exit_status == 3
    assert readable(project, "user:1") == readable(project, "user:1", at=1) == ["open/a.md"]
    project.build({"pay.md": PAY})
    assert "zeppelin" in pages_text(project)


@pytest.mark.parametrize(
    ("start", "is_hidden"),
    [
        ("---\nvisibility: confidential\n---\n", True),
        ("\ufeff---\r\ntitle: Pay\r\n\r\nprincipals: [group:hr]\r\n---\r\n", True),
        ("---\ntitle: Pay\n---\nvisibility: poor in fog\n", False),
    ],
)
def test_a_restriction_holds_although_the_rest_of_its_file_cannot_be_read(build_wiki, start, is_hidden):
    project = build_wiki(OPEN | {"pay.md": PAY})
    report = project.build({"pay.md": f"{start}{PAY}Café, naïve “quote”. ".encode() + b"It\x92s final."})
    assert [failure.path for failure in report.failures] == ["pay.md"]
    assert ("pay.md" in readable(project, "user:1")) == ("zeppelin" in pages_text(project)) == (not is_hidden)


@pytest.mark.parametrize("change", ["a rule", "a move"])
def test_a_picture_that_is_restricted_later_leaves_every_version_and_a_rollback(build_wiki, change):
    page = "# ledger\n\nIt records.\n\n![Plan](plan.png)\n\n![Logo](logo.png)\n"
    project = build_wiki({"a.md": page, "img/plan.png": b"secret", "logo.png": b"open"}, RULES)

    def shown(at=None):
        return [row.target for row in project.wiki(principals=["user:1"], at=at).view().tables.rows(Image)]

    assert shown() == ["plan.png", "logo.png"]
    if change == "a rule":
        project.configure(RULES.replace("hr/**", "img/**"))
        assert shown() == ["logo.png"]
    project.build({"img/plan.png": None, "hr/plan.png": b"secret"} if change == "a move" else {})
    assert shown() == shown(at=1) == ["logo.png"]
    project.wiki().rollback(1)
    assert shown() == ["logo.png"]
    assert [path.read_bytes() for path in project.home.glob("pages/images/*")] == [b"open"]


def test_pages_whose_writing_was_cut_short_leave_nothing_behind_after_a_deferred_build(build_wiki, monkeypatch):
    project = build_wiki(OPEN | {"hr/pay.md": PAY}, RULES)
    project.configure("")
    with monkeypatch.context() as patch:
        patch.setattr("wiki_pipeline.compiler.pages_repository._commit", Mock(side_effect=OSError("No space left")))
        project.build()
    assert "zeppelin" in pages_text(project)
    project.configure(RULES)
    project.build(defer_copies=True)
    assert not project.build().notices
    assert "zeppelin" not in pages_text(project)


@pytest.mark.parametrize(
    ("audience", "shown"), [("everything", ["Oven", "Pay"]), ("internal", ["Oven"]), ("public", [])]
)
def test_the_pages_folder_holds_what_its_audience_may_read(build_wiki, audience, shown):
    files = {"oven.md": "# Oven\n\nIt bakes.\n", "pay.md": "---\nprincipals: [group:hr]\n---\n# Pay\n\nIt rises.\n"}
    pages = build_wiki(files, f'[pages]\naudience = "{audience}"').home / "pages"
    assert sorted(path.stem for path in pages.rglob("*.md") if path.stem in ("Oven", "Pay")) == shown


def test_a_decision_stays_hidden_when_an_open_file_takes_its_documents_path(build_wiki):
    secret = (
        "---\nvisibility: restricted\nprincipals: [group:hr]\n---\n# Cuts\n\nCuts is a plan that ends forty jobs.\n"
    )
    project = build_wiki({"a.md": PAY, "b.md": secret})
    claim = next(
        row for row in project.wiki().view().tables.rows(Claim) if row.kind == "definition" and "forty" in row.quote
    )
    project.wiki().decide("Ada").reject_claim(claim.claim_id)
    project.build({"a.md": secret, "b.md": PAY})
    seen = [project.wiki(principals=[who]).view().tables.rows(Decision) for who in ("user:1", "group:hr")]
    assert list(map(len, seen)) == [0, 1]
