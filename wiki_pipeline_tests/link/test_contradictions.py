"""Two current documents that give another value for the same thing."""

import pytest

from wiki_pipeline.errors import WikiError
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline_tests.wikis import Project

OWN = "# Edgecast\n\nEdgecast is the CDN in front of every site.\n\nEdgecast caches pages for 5 minutes.\n"
GUIDE = "# Publish a post\n\nPress the button. Pages are cached by Edgecast for **one\nhour**, so be patient.\n"
FILES = {"edgecast.md": OWN, "hr/publish.md": GUIDE}
HIDDEN = '[[access]]\npaths = "hr/**"\nvisibility = "restricted"\nprincipals = ["group:hr"]\n'
CALLOUT = "“Edgecast caches pages for …”: **5 minutes**[^1] or **one hour**[^2]"

DISAGREE = {
    "words for numbers": (
        "Sable retries a failed webhook 3 times.",
        "Failed webhooks are retried by Sable five times.",
    ),
    "how often": ("Access reviews for Tern happen quarterly.", "We review Tern access once a year."),
    "a table": ("The Quill licence costs $30.", "| Item | Price |\n|---|---|\n| Quill licence | $45 |"),
    "a column's unit": ("Osprey keeps logs for 2 weeks.", "| Data | Kept (days) |\n|---|---|\n| Osprey logs | 90 |"),
    "a rate": ("The daily Marlin allowance is $60.", "You can spend up to $75 a day on Marlin."),
    "a date": ("The Juniper freeze begins on December 15.", "Juniper's freeze starts on 20 December."),
    "hours": ("The Heron desk is open from 8am to 6pm.", "The Heron desk opens 9am-5pm."),
    "a URL": ("The Nimbus status is at https://a.example/x.", "Check https://b.example for the status of Nimbus."),
    "an e-mail": ("Send Lumen invoices to ap@a.example.", "Invoices for Lumen go to billing@a.example."),
    "a channel": ("For help with Forge, ask in #forge.", "Questions about Forge go to #dev-tools."),
    "a person": ("Lena Fischer leads the Cobalt team.", "The Cobalt team is led by Kofi Mensah."),
    "Chinese": ("数据库备份保留 30 天。", "数据库的备份会保存七天，之后自动清理。"),
}
AGREE = {
    "equal units": ("Harbor sessions expire after 60 minutes.", "Harbor sessions expire after one hour."),
    "a range": ("Zephyr shipping takes 3-5 days.", "Zephyr shipping takes four days."),
    "working days": ("Granite delivery takes 5 business days.", "Granite delivery takes a week."),
    "another word": ("The Pylon read timeout is 5 seconds.", "The Pylon write timeout is 20 seconds."),
    "another name": ("Atlas snapshots are kept for 35 days.", "Borealis snapshots are kept for 14 days."),
    "another rate": ("The Kestrel API allows 60 calls per minute.", "The Kestrel API allows 3600 calls per hour."),
    "a special case": ("Ember exports hold 600 rows.", "Ember exports hold 60 rows for anonymous visitors."),
    "a condition": ("Falcon builds expire after 9 days.", "Falcon builds expire after 2 days if they fail."),
    "two bounds": ("The minimum Onyx batch has 2 items.", "The maximum Onyx batch has 64 items."),
    "the past": ("Argus stores metrics for 90 days.", "Argus used to store metrics for 30 days."),
    "a denial": ("Post Tidal alerts in #tidal.", "Do not post Tidal alerts in #general."),
    "a choice": ("Book Orchard rooms at a@a.example or b@a.example.", "Book Orchard rooms at b@a.example."),
    "a form": ("The canteen closes at 3pm.", "The canteen closes at 2pm."),
}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """The cases in which each conflict's claims lie. A case's two documents are in a folder of its name."""
    files = {
        f"{case}/{side}.md": f"# {'xy'[side]}{chr(ord('a') + number)}q\n\n{text}\n"
        for number, (case, texts) in enumerate((DISAGREE | AGREE).items())
        for side, text in enumerate(texts)
    }
    project = Project(tmp_path_factory.mktemp("cases"), files)
    project.build()
    tables, found = project.wiki().view().tables, []
    for conflict in tables.where(Conflict, kind="prose"):
        claims = [tables.get(Claim, claim_id) for claim_id in conflict.claim_ids]
        documents = [tables.get(Document, claim.doc_id) for claim in claims]
        for claim, document in zip(claims, documents, strict=True):
            assert claim.value in claim.quote == document.text[claim.char_start : claim.char_end]
        found.append({document.path.partition("/")[0] for document in documents})
    return found


@pytest.mark.parametrize(
    ("sentence", "conflicts"),
    [
        ("The meal allowance is ${}0.", 1),
        ("Staff get 2{} days of leave a year.", 1),
        ("Timesheets are due within {} days.", 1),
        ("You must acknowledge a page within {} minutes.", 1),
        ("The downtime is {} minutes.", 0),
        ("Downtime: {} minutes.", 0),
    ],
)
def test_one_wording_in_two_guides_disagrees_if_it_names_a_thing_of_its_own(build_wiki, sentence, conflicts):
    files = {f"{n}.md": f"# How to {verb}\n\n{sentence.format(n)}\n" for n, verb in ((5, "get help"), (8, "get paid"))}
    assert build_wiki(files).column("SELECT count(*) FROM conflicts") == [conflicts]


@pytest.mark.parametrize("case", DISAGREE)
def test_another_value_for_the_same_thing_is_reported(reported, case):
    assert reported.count({case}) == 1


@pytest.mark.parametrize("case", AGREE)
def test_what_only_looks_like_a_contradiction_is_not(reported, case):
    assert not any(case in cases for cases in reported)


def conflicts(wiki):
    return [item for item in wiki.review() if item.kind == "conflict"]


def test_both_sides_are_on_the_concepts_page_in_review_and_in_health(build_wiki):
    project = build_wiki(FILES)
    assert CALLOUT in project.wiki().page("Edgecast").markdown
    (item,) = conflicts(project.wiki())
    assert item.summary == "Edgecast: 5 minutes or one hour in “Edgecast caches pages for …”?"
    (finding,) = project.wiki().health(kind="contradiction").findings
    assert finding.paths == ("edgecast.md", "hr/publish.md")


def test_with_no_concept_each_documents_page_shows_both_sides_and_follows_the_other(build_wiki):
    expenses, trips = "# Expenses\n\nThe mileage allowance is 45p per mile.", "# Trips\n\nOur mileage allowance is {}."
    project = build_wiki({"expenses.md": expenses, "trips.md": trips.format("40p a mile")})
    for name in ("Expenses", "Trips"):
        assert "**45p**[^1] or **40p**[^2]" in project.wiki().page(name).markdown
    project.build({"trips.md": trips.format("30p a mile")})
    assert "**30p**" in (project.home / "pages" / project.wiki().page("Expenses").path).read_text()
    project.build({"trips.md": trips.format("£0.45 a mile")})
    assert "Sources disagree" not in project.wiki().page("Expenses").markdown


def test_each_system_may_have_a_value_of_its_own(build_wiki):
    page = "# {0}\n\n{0} is a service that stores files.\n\n## Limits\n\nThe API accepts uploads of {1} MB."
    assert conflicts(build_wiki({"a.md": page.format("Anchor", 5), "b.md": page.format("Bridge", 9)}).wiki()) == []


def test_a_retired_document_disagrees_with_none(build_wiki):
    assert conflicts(build_wiki({"edgecast.md": OWN, "archive/publish.md": GUIDE}).wiki()) == []


def test_keeping_a_value_withdraws_the_other_until_its_source_gives_a_third(build_wiki):
    project = build_wiki(FILES)
    (item,) = conflicts(project.wiki())
    with pytest.raises(WikiError, match="Keep one of: 5 minutes, one hour"):
        project.run("review", "approve", item.id, "--keep", "2 days")
    project.run("review", "approve", item.id, "--keep", "300s")
    assert conflicts(project.wiki()) == []
    for name in ("Edgecast", "Publish a post"):
        assert "hour" not in project.wiki().page(name).markdown
    project.build({"hr/publish.md": GUIDE.replace("one\nhour", "two hours")})
    assert len(conflicts(project.wiki())) == 1


def test_a_dismissed_contradiction_stays_dismissed_when_it_is_reworded(build_wiki):
    project = build_wiki(FILES)
    project.run("review", "reject", conflicts(project.wiki())[0].id)
    project.build({"edgecast.md": OWN.replace("caches pages", "always caches our pages")})
    assert conflicts(project.wiki()) == []
    assert "Sources disagree" not in project.wiki().page("Edgecast").markdown


def test_a_hidden_side_leaves_no_trace_even_when_it_was_kept(build_wiki):
    project = build_wiki(FILES, HIDDEN)
    alone = build_wiki({"edgecast.md": OWN}).wiki().page("Edgecast").markdown

    def page(principal):
        return project.wiki(principals=[principal]).page("Edgecast").markdown

    outsider = project.wiki(principals=["user:1"])
    assert CALLOUT in page("group:hr")
    assert page("user:1") == alone
    assert conflicts(outsider) == outsider.health(kind="contradiction").findings == []
    assert not outsider.view().tables.where(Claim, kind="disputed")
    project.run("review", "approve", conflicts(project.wiki())[0].id, "--keep", "one hour")
    assert "5 minutes" not in page("group:hr")
    assert page("user:1") == alone


def test_a_settlement_holds_for_a_reader_who_sees_both_sides_but_not_everything(build_wiki):
    project = build_wiki({"edgecast.md": OWN, "publish.md": GUIDE, "hr/pay.md": "# Pay\n\nWe pay Edgecast."}, HIDDEN)
    project.run("review", "approve", conflicts(project.wiki())[0].id, "--keep", "5 minutes")
    assert "hour" not in project.wiki(principals=["user:1"]).page("Edgecast").markdown


def test_an_overruled_person_is_no_longer_the_owner(build_wiki):
    owned = "# Edgecast\n\nEdgecast is our CDN. Edgecast is owned by {}.\n"
    project = build_wiki({"a.md": owned.format("Lena Fischer"), "b.md": owned.format("Kofi Mensah")})
    project.run("review", "approve", conflicts(project.wiki())[0].id, "--keep", "Kofi Mensah")
    assert project.column("SELECT value FROM claims WHERE kind = 'owner'") == ["Kofi Mensah"]
    assert "Lena" not in project.wiki().page("Edgecast").markdown
