import re

import pytest

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.wikis import Project

HANDBOOK = {
    "expenses.md": "# Claim your expenses\n\nWe use Tallyho to repay what staff spend. This is why it matters.\n\n"
    "Receipts are kept in Tallyho for every claim.\n\n1. Open the form in Tallyho and fill in each field.\n",
    "cards.md": "# Order a card\n\nA card takes a week. Tallyho is the system that tracks company spending.\n\n"
    "You must ask Finance before a card is linked to Tallyho.\n",
    "trips.md": "# Book a trip\n\nYou should travel by train. Receipts are kept in Tallyho for each claim.\n\n"
    "## Tallyho codes\n\nA code names the budget that pays.\n\nIt sends them to Tallyho every night.\n",
    "joining.md": "# Get access to Tallyho\n\nAccess takes two working days.\n\nYour manager adds you to Tallyho.\n",
    "leaving.md": "# Leave the company\n\nClose your claims (in Tallyho) and return the laptop.\n",
    "archive/paper.md": "# Claim on paper\n\nTallyho accepts a paper form from contractors.\n",
}
DESCRIBING = [
    "Request leave in X, the HR system.",
    "All trips are booked through X, our travel agency.",
    "Services are deployed with X, a controller that syncs the cluster.",
    "X (our secrets manager) runs on two hosts.",
    "We use Apache X as our event bus.",
    "Our standard database is X.",
    "The public website, X, takes bookings.",
]
NOT_DESCRIBING = [
    "In X, the report for each month is ready by noon.",
    "When someone leaves X, an admin closes the account.",
    "Learn to use X, the terminal, and the site.",
    "The website, X, and the shop are slow.",
    "Some teams may use X as a notebook.",
]
NAMES = [
    "Alder",
    "Birchen",
    "Corvid",
    "Dunlin",
    "Egret",
    "Fulmar",
    "Gannet",
    "Hoopoe",
    "Ibisco",
    "Jacana",
    "Kestrel",
    "Linnet",
]


def documents(*texts):
    return {f"{number}.md": f"# Do task {number}\n\n{text}\n" for number, text in enumerate(texts)}


def concepts(project):
    return set(project.column("SELECT name FROM entities WHERE kind = 'concept'"))


@pytest.fixture(scope="module")
def handbook(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("handbook"), HANDBOOK)
    project.build()
    return project


def test_a_name_that_no_document_is_about_is_a_concept_and_tasks_are_guides(handbook):
    assert concepts(handbook) == {"Tallyho"}
    assert len(handbook.column("SELECT name FROM entities WHERE kind = 'guide'")) == len(HANDBOOK)


def test_its_page_says_what_it_is_then_lists_guides_statements_and_the_rest(handbook):
    page = handbook.wiki().page("Tallyho").markdown
    in_order = [
        "named in 6 documents",
        "Tallyho is the system that tracks company spending.[^1]",
        "[Get access to Tallyho](Get-access-to-Tallyho.md): Access takes two working days.[^",
        "[Book a trip › Tallyho codes](Book-a-trip.md#tallyho-codes): A code names the budget that pays.[^",
        "We use Tallyho to repay what staff spend.[^",
        "Further mentions (",
        "[Leave the company](Leave-the-company.md)",
        "From archived documents",
        "Tallyho accepts a paper form from contractors.[^",
    ]
    assert sorted(in_order, key=page.index) == in_order


def test_only_sentences_that_stand_alone_are_gathered_and_near_copies_share_a_line(handbook):
    page = handbook.wiki().page("Tallyho").markdown
    said = " ".join(handbook.column("SELECT value FROM claims WHERE kind = 'statement'"))
    assert not any(words in said for words in ("Open the form", "It sends them", "Close your claims"))
    (line,) = [line for line in page.split("\n") if "Receipts are kept" in line]
    assert line.count("[^") == 2
    exact = "SELECT quote = text[char_start + 1:char_end] FROM claims JOIN documents USING (doc_id) WHERE gathered"
    assert set(handbook.column(exact)) == {True}


def test_guides_link_to_it_once_and_the_home_page_leads_with_it(handbook):
    assert handbook.wiki().page("Claim your expenses").markdown.count("](Tallyho.md)") == 1
    home = (handbook.home / "pages/README.md").read_text()
    assert "## Main concepts\n\n- [Tallyho](en/Tallyho.md) — Tallyho is the system" in home


@pytest.mark.parametrize("question", ["What is Tallyho?", "tell me about Tallyho"])
def test_asking_what_it_is_gives_the_head_of_its_page(build_wiki, question):
    added = {
        "owner.md": "# Report a fault\n\nTallyho is maintained by the Finance team.\n",
        "a.md": "# Find an old claim\n\nTallyho keeps receipts for 30 days.\n",
        "b.md": "# Audit a claim\n\nTallyho keeps receipts for 90 days.\n",
    }
    answer = build_wiki(HANDBOOK | added).wiki().ask(question).answer
    assert answer.startswith("Tallyho is the system that tracks company spending. [1]")
    assert all(words in answer for words in ("Finance team", "Sources disagree", "30 days", "90 days"))


def test_with_no_definition_the_answer_says_so_and_gives_the_best_statements(build_wiki):
    answer = build_wiki(HANDBOOK | {"cards.md": "# Order a card\n"}).wiki().ask("What is Tallyho?").answer
    assert answer.startswith("The wiki has no definition of Tallyho. The documents say:\n\n- We use Tallyho")
    assert "paper form" not in answer


def test_with_no_definition_the_answer_leads_with_a_long_form(build_wiki):
    files = documents("The Change Advisory Board (CAB) meets on Mondays.", "Ask the CAB first.", "Tell the CAB after.")
    assert "Change Advisory Board" in build_wiki(files).wiki().ask("What is the CAB?").answer.partition("\n")[0]


def test_an_archived_definition_gives_way_to_a_current_one_and_is_marked_where_it_stands_alone(build_wiki):
    files = HANDBOOK | {"archive/trial.md": "# Join the trial\n\nTallyho is a tool that nobody relies on yet.\n"}
    project = build_wiki(files)
    assert "nobody relies" not in project.wiki().ask("What is Tallyho?").answer
    project.build({"cards.md": "# Order a card\n"})
    assert "— (archived) Tallyho is a tool" in (project.home / "pages/README.md").read_text()


def test_a_definition_in_passing_is_not_repeated_as_a_mention(build_wiki):
    files = documents(
        "You also need an account in Quillon, our sign-on service.", "Log in to Quillon.", "Open Quillon."
    )
    assert build_wiki(files).wiki().page("Quillon").markdown.partition("## Sources")[0].count("sign-on service") == 1


def test_a_team_is_a_concept_unless_it_is_only_the_team_of_one(build_wiki):
    files = documents(
        "Ask the Data team for a copy of the data. Refunds go to the Quillon team.",
        "The Data team reviews each query. Tell the Quillon team first.",
        "Exports are approved by the Data team. Orders are kept in Quillon, says the Quillon team.",
        "Refunds are read from Quillon. Your team may ask the other team.",
        "Prices are set in Quillon. Your team may ask.",
        "Stock is counted in Quillon. Your team may look.",
    )
    assert concepts(build_wiki(files)) == {"Data team", "Quillon"}


def test_the_reader_chooses_among_definitions(build_wiki):
    files = documents(
        "Quillon is a frequent topic at lunch.",
        "Quillon is a database service that stores customer orders.",
        "Orders are kept in Quillon.",
        "Refunds are read from Quillon.",
    )
    page = build_wiki(files, "[reader]\n").wiki().page("Quillon").markdown
    assert page.index("a database service") < page.index("a frequent topic")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["Run `shipctl deploy` now.", "We use shipctl daily. Try `shipctl undo`.", "Install shipctl first."],
            "shipctl",
        ),
        (["Look in `pay-api`, as pay-api logs it.", "We run `pay-api` and pay-api pages.", "Ask pay-api."], "pay-api"),
        (
            ["请在结算平台查看账单。", "退款由结算平台处理。", "结算平台每天生成报表。", "他们把发票交到结算平台。"],
            "结算平台",
        ),
        (["请先安装飞书。", "飞书是公司使用的通讯工具。", "告警会发送到飞书。"], "飞书"),
        (["We meet on Monday.", "It ends by Monday.", "Nothing ships on Monday."], None),
        (["Then click Save now.", "You can click Save again.", "Always press Save twice."], None),
        (["Bring a USB dock.", "Lend the USB cable.", "Wipe each USB stick."], None),
        (["Book a follow-up soon.", "The follow-up is short.", "Skip the follow-up if well."], None),
    ],
)
def test_what_makes_a_concept(build_wiki, texts, expected):
    assert concepts(build_wiki(documents(*texts))) == {expected} - {None}


@pytest.mark.parametrize(
    ("ways", "level", "outweighed"),
    [
        (["QuillOps", "QuilloPs"], {"QuillOps"}, {"QuilloPs"}),
        (["harbour desk", "harbour desk", "Harbour Desk"], set(), {"Harbour Desk"}),
    ],
)
def test_one_document_does_not_turn_a_name_whose_counts_a_template_keeps_level(build_wiki, ways, level, outweighed):
    files = documents(*(f"Bay {bay} is handed to the {way} today." for way in ways for bay in range(24)))
    project = build_wiki(files)
    assert concepts(project) == level
    project.build({"0.md": None})
    assert concepts(project) == level
    project.build(dict.fromkeys(["1.md", "2.md", "3.md"]))
    assert concepts(project) == outweighed


@pytest.mark.parametrize(
    ("texts", "forms"),
    [
        (["Ask the Change Board (CB) first.", "Write to the CB today.", "Meet with the CB."], ["CB", "Change Board"]),
        (
            [
                "We run Apache Kafka. Events go to Kafka.",
                "Orders sit in Kafka.",
                "Read from Kafka or use Apache Kafka.",
            ],
            ["Kafka", "Apache Kafka"],
        ),
    ],
)
def test_forms_that_the_text_joins_are_one_concept(build_wiki, texts, forms):
    wiki = build_wiki(documents(*texts, texts[0].replace("We run", "They use"))).wiki()
    assert len({wiki.page(form).entity_id for form in forms}) == 1


@pytest.mark.parametrize(("other", "things"), [("Oracle", 3), ("AWS", 1)])
def test_two_makers_products_of_one_name_are_two_things(build_wiki, other, things):
    forms = ["Quillon", "Amazon Quillon", f"{other} Quillon"]
    texts = [f"{what} are kept in {form}." for form in forms for what in ("Maps", "Keys", "Bills")]
    wiki = build_wiki(documents(*texts)).wiki()
    assert len({wiki.page(form).entity_id for form in forms}) == things


def test_the_plural_of_one_acronym_is_not_another_acronym(build_wiki):
    glossary = "# Glossary\n\n- **PAA** - Partner access agreement.\n- **PaaS** - Platform as a service.\n"
    named = documents("We sign Partner Access Agreements (PAAs) yearly.", "Keep PAAs on file.", "We run on PaaS.")
    wiki = build_wiki(named | {"glossary.md": glossary}).wiki()
    assert "Keep PAAs" not in wiki.page("PaaS").markdown and wiki.page("PAA").entity_id != wiki.page("PaaS").entity_id


def test_an_ordinary_word_is_linked_only_where_it_is_the_name(build_wiki):
    named = ["Post the news in Slack.", "Ask for help on Slack.", "Alerts go to Slack.", "We talk in Slack."]
    wiki = build_wiki(documents(*named, "Leave some slack. Then say so in Slack.", "The rope has slack.")).wiki()
    assert "some slack. Then say so in [Slack](Slack.md)" in wiki.page("Do task 4").markdown
    assert "Do task 5" not in wiki.page("Slack").markdown


def test_a_link_to_a_site_does_not_name_its_owner(build_wiki):
    files = HANDBOOK | {"help.md": "# Find help\n\nRead [the manual](https://docs.tallyho.example/start).\n"}
    assert "named in 6 documents" in build_wiki(files).wiki().page("Tallyho").markdown


def test_a_row_of_a_table_of_codes_and_a_remark_under_a_component_define_nothing(build_wiki):
    codes = "# Code an expense\n\n| Code | Description |\n|---|---|\n| Travel | Trains and hotels |\n"
    parts = "# Components\n\n## relay\n\nChart version should match the cluster.\n\n## spool\n\nA queue for mail.\n"
    project = build_wiki({"codes.md": codes, "parts.md": parts})
    assert project.column("SELECT subject FROM claims WHERE kind = 'definition'") == ["spool"]


def test_sentences_that_disagree_never_share_a_line_and_answers_say_that_they_do(build_wiki):
    added = documents("The Tallyho board meets on Tuesdays at 10:00.", "The Tallyho board meets on Thursdays at 10:00.")
    wiki = build_wiki(HANDBOOK | added).wiki()
    assert not re.search(r"10:00\.\[\^\d+\]\[", wiki.page("Tallyho").markdown)
    answer = wiki.ask("When does the Tallyho board meet?").answer
    assert all(words in answer for words in ("Sources disagree", "Tuesdays", "Thursdays"))


def test_a_dispute_opens_again_when_the_value_that_was_kept_changes(build_wiki):
    def kept_for(days):
        return f"# Find an old claim\n\nTallyho keeps receipts for {days} days.\n"

    other = "# Audit a claim\n\nTallyho keeps receipts for 90 days.\n"
    project = build_wiki(HANDBOOK | {"a.md": kept_for(30), "b.md": other})
    project.json("review", "approve", project.wiki().review("conflict")[0].id, "--keep", "30 days")
    assert "90 days" not in project.wiki().page("Tallyho").markdown
    project.build({"a.md": kept_for(45)})
    assert len(project.wiki().review("conflict")) == 1
    project.build({"a.md": None})
    assert "90 days" in project.wiki().page("Tallyho").markdown


def test_a_relation_that_only_the_archive_states_is_marked_and_implies_nothing(build_wiki):
    files = {
        "archive/old.md": "# Move hosts\n\nTallyho runs on Skiff.\n",
        "new.md": "# Check the hosts\n\nTallyho runs on Brindle. Quillon depends on Tallyho.\n",
    }
    project = build_wiki(HANDBOOK | files)
    assert "[Skiff](Skiff.md) *(archived)*" in project.wiki().page("Tallyho").markdown
    assert "Skiff" not in project.wiki().page("Quillon").markdown
    assert not project.column("SELECT answer FROM qa_pairs WHERE answer LIKE '%Skiff%'")
    assert "depends on Brindle" in project.wiki().ask("What does Tallyho run on?").answer


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    """Each sentence is about a concept of its own, so that no definition outranks another."""
    texts = [text.replace("X", name) for text, name in zip([*DESCRIBING, *NOT_DESCRIBING], NAMES, strict=False)]
    used = [" ".join(f"{things} are kept in {name}." for name in NAMES) for things in ("Maps", "Keys", "Bills")]
    project = Project(tmp_path_factory.mktemp("described"), documents(*texts, *used))
    project.build()
    return project


def test_a_sentence_that_describes_a_name_in_passing_defines_it(described):
    found = described.column("SELECT value FROM claims WHERE kind = 'definition'")
    assert sorted(found) == sorted(text.replace("X", name) for text, name in zip(DESCRIBING, NAMES, strict=False))


def test_a_page_with_no_definition_opens_with_what_the_thing_is_for(build_wiki):
    table = "# Components\n\n## quillon\n\n| Image | Version |\n|---|---|\n| db | 7.1 |\n"
    files = documents(
        "Quillon runs on two hosts. If it stops, Quillon will send a mail.",
        "We use Quillon to keep orders. The file is kept in Quillon.",
        "Both are copied to Quillon. It sits beside Quillon.",
        "1. Copy `a[0]` and [the maps] to Quillon.",
        "> Be quick. Refunds are kept\n> in Quillon.",
    )
    decision = "# Move to Quillon\n\nDate: today\n\n## Context\n\nOrders sit in an old file today.\n"
    page = build_wiki(files | {"parts.md": table, "a.md": decision}).wiki().page("Quillon").markdown
    in_order = ["We use Quillon to keep", "runs on two hosts", "## Guides", "## From [Components]", "| db |"]
    assert sorted(in_order, key=page.index) == in_order
    assert re.search(r"Where it comes up\W+\[Do task 3\]\S+: Copy `a\[0\]` and the maps to Quillon", page)
    assert re.search(r"Refunds are kept\s+in Quillon", page)
    assert not any(words in page for words in ("If it stops", "The file is", "Both are", "It sits", "old file"))


def test_what_a_thing_is_for_leads_its_page_once_and_its_history_comes_last(build_wiki):
    files = documents(
        "In 2019, Quillon was moved to Leeds.",
        "Quillon runs on two hosts.",
        "Copy all maps to Quillon.",
        "Then the line for Quillon would change to",
    )
    guide = "# Tools of the trade\n\n## Working with Quillon\n\nQuillon is used to view your orders.\n"
    page = build_wiki(files | {"a.md": guide}).wiki().page("Quillon").markdown
    in_order = ["is used to view", "runs on two hosts", "In 2019", "## Guides"]
    assert sorted(in_order, key=page.index) == in_order
    assert page.count("is used to view") == 1 and "would change" not in page


def test_an_incidents_line_is_shown_only_while_a_page_has_few_sources(build_wiki):
    incident = {"a.md": "# Incident on 2024-03-01\n\nThe team restarted all hosts of Quillon at noon.\n"}
    steps = [f"Copy the {things} of each shop to Quillon" for things in ("maps", "keys", "bills")]
    assert "at noon" in build_wiki(incident | documents(*steps[:2])).wiki().page("Quillon").markdown
    assert "at noon" not in build_wiki(incident | documents(*steps)).wiki().page("Quillon").markdown


def test_a_page_leads_to_the_concepts_that_bear_its_name(build_wiki):
    texts = [
        f"{things} come from Zephyr. Send {things.lower()} by Zephyr Mail." for things in ("Maps", "Keys", "Bills")
    ]
    page = build_wiki(documents(*texts)).wiki().page("Zephyr").markdown
    assert re.search(r"Under the same name\W+\[Zephyr Mail\]", page)


def test_an_acronym_that_is_also_a_small_word_is_meant_only_in_capitals(build_wiki):
    files = documents(
        "Sign the Task Order (TO) first.", "To begin, read the TO.", "To pay, quote the TO. To stop, ask."
    )
    project = build_wiki(files | {"a.md": "# How To Book\n\nTo book, see [To](0.md).\n"})
    assert "To" not in concepts(project) and "How To Book" not in project.wiki().page("TO").markdown


def test_a_hidden_concept_that_a_relation_names_loses_its_page_and_its_edges(build_wiki):
    project = build_wiki(HANDBOOK | documents("Everybody depends on Tallyho."))
    assert "Everybody" in project.wiki().page("Tallyho").markdown
    project.json("concept", "hide", "Everybody")
    assert "[Everybody]" not in project.wiki().page("Tallyho").markdown
    assert not project.column("SELECT predicate FROM relations WHERE predicate = 'depends_on'")
    with pytest.raises(NotFound):
        project.wiki().page("Everybody")


def test_an_opinion_is_no_definition(build_wiki):
    files = documents("Quillon is a mess for the Sales team.", "Orders are kept in Quillon.", "We read from Quillon.")
    assert build_wiki(files).column("SELECT value FROM claims WHERE kind = 'definition'") == []


def test_a_team_is_asked_what_it_owns_and_a_step_shows_where_a_tool_is_needed(build_wiki):
    files = documents(
        "Tallyho is owned by the Money Team.",
        "The Money Team pays on Fridays.",
        "1. Send the form to the Money Team.\n2. Wait a day.",
    )
    wiki = build_wiki(HANDBOOK | files).wiki()
    assert wiki.ask("What does the Money Team own?").answer.startswith("Tallyho is owned by Money Team")
    assert "[Do task 2](Do-task-2.md): Send the form to the Money Team.[^" in wiki.page("Money Team").markdown
    assert re.search(r"Owns\W+\[Tallyho\]\(Tallyho.md\)\[\^", wiki.page("Money Team").markdown)


def test_a_sentence_that_only_passes_through_a_name_is_no_statement_but_leads_to_its_guide(build_wiki):
    project = build_wiki(
        documents("We use Quillon for every order.", "Ask for a Quillon account today.", "Orders are kept in Quillon.")
    )
    statements = project.column("SELECT value FROM claims WHERE kind = 'statement'")
    assert sorted(statements) == ["Orders are kept in Quillon.", "We use Quillon for every order."]
    assert "[Do task 1](Do-task-1.md): Ask for a Quillon account today." in project.wiki().page("Quillon").markdown


@pytest.mark.parametrize(
    ("other", "disputes"),
    [
        ("The Risk Team owns Tallyho.", 1),
        ("The Money Operations team owns Tallyho.", 0),
        ("Tallyho is owned by Dana Okafor.", 0),
    ],
)
def test_two_documents_that_give_a_thing_to_different_teams_disagree(build_wiki, other, disputes):
    project = build_wiki(HANDBOOK | documents("Tallyho is owned by the Money Team.", other))
    assert len(project.column("SELECT conflict_id FROM conflicts")) == disputes
    assert ("“Tallyho is owned by …”: **Money Team**" in project.wiki().page("Tallyho").markdown) == bool(disputes)


def test_a_short_form_means_what_far_more_documents_say_it_does(build_wiki):
    usual = [f"Send the {thing} to the Change Advisory Board (CAB) first." for thing in ("plan", "fix", "form")]
    wiki = build_wiki(documents(*usual, "Pay from the Central Asset Budget (CAB).", "Ask the CAB for a slot.")).wiki()
    assert wiki.page("CAB").entity_id == wiki.page("Change Advisory Board").entity_id
    assert "named in 4 documents" in wiki.page("CAB").markdown
    assert wiki.page("Central Asset Budget").entity_id != wiki.page("CAB").entity_id


def test_a_rejected_statement_leaves_the_page(build_wiki):
    project = build_wiki(HANDBOOK)
    (claim_id,) = project.column("SELECT claim_id FROM claims WHERE kind = 'statement' AND value LIKE 'We use%'")
    project.json("claim", "reject", claim_id)
    assert "We use Tallyho" not in project.wiki().page("Tallyho").markdown


def test_adding_a_concept_that_no_document_uses_says_so(build_wiki):
    project = build_wiki(HANDBOOK)
    assert "No document uses “wroking days”" in project.run("concept", "add", "wroking days").stderr
    assert "No document" not in project.run("concept", "add", "weekdays", "--alias", "working days").stderr


def test_concepts_are_added_hidden_and_renamed_in_review(build_wiki):
    project = build_wiki(HANDBOOK)
    project.json("concept", "add", "working days")
    assert "Access takes two working days." in project.wiki().page("working days").markdown
    project.json("concept", "rename", "Tallyho", "Spend Desk")
    assert project.wiki().page("Tallyho").markdown.startswith("# Spend Desk\n")
    with pytest.raises(WikiError, match="already has that name"):
        project.json("concept", "rename", "Spend Desk", "Book a trip")
    hidden = project.json("concept", "hide", "Spend Desk")
    assert concepts(project) == {"working days"}
    project.json("review", "undo", hidden["id"])
    assert concepts(project) == {"working days", "Spend Desk"}


def test_and_in_settings(build_wiki):
    project = build_wiki(HANDBOOK, '[concepts]\nadd = ["laptop"]\nrename = { Tallyho = "Spend Desk" }\n')
    assert concepts(project) == {"laptop", "Spend Desk"}
    project.configure('[concepts]\nhide = ["Tallyho", "Talyho"]\n')
    (notice,) = project.build().notices
    assert "“Talyho”, which no document names" in notice
    assert concepts(project) == set()
    assert "Tallyho.md" not in project.wiki().page("Claim your expenses").markdown


def test_a_concept_that_only_hidden_documents_establish_does_not_exist_for_the_reader(build_wiki):
    secret = {f"hr/{name}": text for name, text in HANDBOOK.items() if name != "expenses.md"}
    rule = '[[access]]\npaths = "hr/**"\nvisibility = "restricted"\nprincipals = ["group:hr"]\n'
    project = build_wiki({"expenses.md": HANDBOOK["expenses.md"]} | secret, rule)
    project.json("concept", "rename", "Tallyho", "Spend Desk")
    assert project.wiki(principals=["group:hr"]).page("Spend Desk")
    reader = project.wiki(principals=["group:sales"])
    with pytest.raises(NotFound):
        reader.page("Tallyho")
    assert "](Spend" not in reader.page("Claim your expenses").markdown
    tables = reader.view().tables
    assert not tables.where(Claim, gathered=True) and not tables.rows(Decision)


@pytest.mark.parametrize(
    "change",
    [
        {"joining.md": HANDBOOK["joining.md"].replace("two working", "nine working")},
        {"leaving.md": None},
        {name: None for name in HANDBOOK if name != "expenses.md"} | {f"{n}.md": f"# Task {n}\n" for n in range(9)},
    ],
)
def test_an_edit_elsewhere_gives_the_page_that_a_clean_build_does(tmp_path, change):
    project = Project(tmp_path / "edited", HANDBOOK)
    project.build()
    project.build(change, allow_removal=True)
    clean = Project(tmp_path / "clean", source=project.source)
    clean.build()
    assert corpora.content(project) == corpora.content(clean)


def test_claims_that_a_new_document_brings_out_of_the_others_are_put_down_to_that_edit(build_wiki):
    project = build_wiki({"leaving.md": "# Leave the company\n\nTallyho sends a statement to each person.\n"})
    project.build({path: text for path, text in HANDBOOK.items() if path != "leaving.md"})
    assert {row.cause for row in project.wiki().diff(1, 2).claims if row.paths == ("leaving.md",)} == {"source edit"}
