from itertools import product

import pytest
from msgspec.structs import replace

from wiki_pipeline import link
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import CONCEPT, GUIDE, Entity
from wiki_pipeline.store.tables.review import Decision, ReviewItem
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline_tests.link.clustering import cluster

VOCABULARY = Vocabulary()
AT_LENGTH = "It is in use. " * 50


def queue(*names, texts=None, calls=(), aliases=(), decisions=(), kind=CONCEPT, pair=set):
    """The pairs in the queue, best first, of a wiki with a page for each name."""
    pages = dict.fromkeys(names, "It is in use.") | (texts or {})
    documents = [Document(name, name, name, name, "en", text) for name, text in pages.items()]
    claims = [Claim(name, "", name, "passage", "", name, "s", 0, len(text), text, {}) for name, text in pages.items()]
    claims += [Claim(a + b, "", a, "relation", b, a, "s", 0, 1, b, {"predicate": "calls"}) for a, b in calls]
    claims += [Claim(a + b, "", a, "alias", b, a, "s", 0, 1, b, {}) for a, b in aliases]
    tables = cluster(Tables({Document: documents, Claim: claims, Decision: decisions}), Tables(), VOCABULARY)
    tables = tables.with_rows({Entity: [replace(row, kind=kind) for row in tables.rows(Entity)]})
    return [pair(item.subjects) for item in link.relate(tables, VOCABULARY).rows(ReviewItem)]


@pytest.mark.parametrize(
    "names",
    [
        ("Ledger", "Ledger 2.1 Enterprise Edition"),
        ("Ledger", "Acme Ledger"),
        ("Statement of Work", "Statements of Work"),
        ("auth-service", "auth-svc"),
        ("Scheduler", "Schedular"),
        ("Mail Room", "Mailroom 7"),
        ("鉴权网关", "统一鉴权网关"),
    ],
)
def test_two_ways_to_write_a_name_are_proposed(names):
    assert queue(*names) == [set(names)]


@pytest.mark.parametrize(
    "names",
    [
        ("Ledger 2", "Ledger 3"),
        ("Ledger", "Ledger tuning"),
        ("Acme Ledger", "Acme Mailer"),
        ("Route", "Router"),
        ("worker-1", "worker-2"),
        ("IAA", "IaaS"),
        ("AT", "Working at home"),
        ("Acme IT", "Acme internal tools"),
        ("?", "!"),
    ],
)
def test_siblings_and_parts_are_not_proposed(names):
    assert queue(*names) == []


def test_variants_are_joined_to_the_fuller_name_by_one_question_each():
    pairs = queue("Acme Ledger", "Ledger", "Ledger 2", "Ledger 3")
    assert sorted(map(sorted, pairs)) == [["Acme Ledger", "Ledger"], ["Ledger", "Ledger 2"], ["Ledger", "Ledger 3"]]


def test_initials_are_proposed_only_with_a_shared_context():
    names = "PMO", "Project Management Office"
    assert queue(*names) == []
    assert queue(*names, texts={names[1]: "Write to the PMO."}) == [set(names)]
    assert queue(*names, calls=[(name, "Finance") for name in names]) == [set(names)]


def test_initials_may_count_the_small_words():
    assert queue("SOW", texts={"Statement of Work": "Sign the SOW."}) == [{"SOW", "Statement of Work"}]


def test_initials_elsewhere_in_a_document_that_names_the_long_form_are_chance():
    calls = [("Hiring", "Performance Management")]
    assert queue("PM", texts={"Hiring": "See Performance Management.\n\nAsk your PM."}, calls=calls) == []
    assert queue("PM", texts={"Hiring": "Performance Management, or PM, is yearly."}, calls=calls) != []


def test_initials_that_the_documents_spell_out_are_not_proposed_with_another_long_form():
    assert queue("PM", texts={"Performance Management": "Ask your PM."}, aliases=[("PM", "Product Lead")]) == []


def test_names_that_each_have_their_own_acronym_are_two_things():
    names = "Chief Data Officer", "Deputy Chief Data Officer"
    assert queue(*names) == [set(names)]
    assert queue(*names, aliases=zip(names, ("CDO", "DCDO"), strict=True)) == []


def test_two_long_pages_are_proposed_only_when_more_than_their_names_agree():
    names = "Pulsar", "Apache Pulsar"
    long = dict.fromkeys(names, AT_LENGTH)
    assert queue(texts=long) == []
    assert queue(texts=long | {"Pulsar": f"Apache Pulsar is a broker. {AT_LENGTH}"}) == [set(names)]
    assert queue(texts=long, calls=[(name, "ZooKeeper") for name in names]) == [set(names)]


def test_guides_are_proposed_only_when_their_titles_are_nearly_the_same():
    titles = "Taking leave", "Before taking leave", "Taking leave in 2024", "Booking a room", "Booking rooms"
    assert queue(texts=dict.fromkeys(titles, "It is in use. " * 10), kind=GUIDE) == [
        {"Booking a room", "Booking rooms"}
    ]


def test_the_merge_that_would_change_most_comes_first():
    calls = [(name, f"{name} peer {n}") for name in ("Mailer", "Mailer 2") for n in range(3)]
    assert queue("Ledger", "Ledger 2", "Mailer", "Mailer 2", calls=calls)[0] == {"Mailer", "Mailer 2"}


def test_a_merge_with_a_release_keeps_the_name_that_has_no_number():
    assert queue("Ledger 2019", "Ledger Standard Edition", pair=tuple) == [("Ledger Standard Edition", "Ledger 2019")]


def test_the_queue_is_short_and_an_answer_makes_room_for_the_next_pair():
    names = ["".join(letters) + version for letters in product("bcdf", repeat=3) for version in ("", " 2")]
    first = queue(*names)
    after = queue(*names, decisions=[Decision("d", "split", tuple(first[0]))])
    assert len(first) == len(after) == 50 and first[0] not in after


def test_a_clipped_name_is_proposed_only_if_both_are_related_to_one_thing():
    names = ("Postgres", "PostgreSQL")
    assert queue(*names, "Shop") == []
    assert queue(*names, "Shop", calls=[("Shop", name) for name in names]) == [set(names)]


@pytest.mark.parametrize(
    ("names", "is_proposed"),
    [(("Watch Lead", "Duty Commander"), True), (("Alder", "Birchen", "Corvid"), False), (("Rack 1", "Rack 2"), False)],
)
def test_two_things_with_one_definition_are_proposed_unless_it_is_a_template(build_wiki, names, is_proposed):
    files = {f"{name}.md": f"# {name}\n\n{name} is a role that leads the response to an outage.\n" for name in names}
    found = build_wiki(files).column("SELECT reason FROM review_items WHERE kind = 'merge'")
    assert found == ["both are defined in the same words"] * is_proposed
