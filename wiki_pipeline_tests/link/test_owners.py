"""Owners and contacts, from each place where sources give them to pages, answers and the health report."""

import pytest

from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline_tests.wikis import Project

OWNERS = "SELECT subject || ': ' || value FROM claims WHERE kind IN ('owner', 'contact') ORDER BY 1"
#: What a page on Ledger says after its title, and the owners and contacts of Ledger that this gives.
STATED = {
    "Owner: Finance": ["owner Finance"],
    "- **Maintainers:** Ada Byron, @bo\n- **Contact**: #books": ["owner Ada Byron", "owner @bo", "contact #books"],
    "Contact: write to [us](mailto:a@b.org) or to books@b.org any day": ["contact books@b.org"],
    "| Field | Value |\n|---|---|\n| Owner | [Finance](https://b.org) |": ["owner Finance"],
    "## Owner\n\nThe billing team": ["owner billing team"],
    "负责人：张三、李四": ["owner 张三", "owner 李四"],
    "Ledger is owned by Finance.": ["owner Finance"],
    "The Ledger service is built and maintained by the data\nplatform team.": ["owner data\nplatform team"],
    "Ledger is a small tool, run by the Books team.": ["owner Books team"],
    "Ledger keeps accounts. It is managed by @org/books.": ["owner @org/books"],
    "This service is owned by the Director of Finance.": ["owner Director of Finance"],
    "The Books team is responsible for Ledger.": ["owner Books team"],
    "Finance owns `Ledger`.": ["owner Finance"],
    "The owner of Ledger is Ada Byron.": ["owner Ada Byron"],
    "For questions about Ledger, contact the Books team at b@b.org.": ["contact Books team", "contact b@b.org"],
    "If you need help with Ledger, please ask in `#books`.": ["contact #books"],
    "Contact Ada Byron with any questions about Ledger.": ["contact Ada Byron"],
    "## Questions?\n\nIf you have questions, ask in the #books channel.": ["contact #books"],
    "Ledger 由财务团队负责。": ["owner 财务团队"],
    "Ledger 的负责人是张三。": ["owner 张三"],
    "财务团队负责维护 Ledger。": ["owner 财务团队"],
    "关于 Ledger 的问题，请联系李四。": ["contact 李四"],
    "Owner: TBD": [],
    "Owner: whoever is on call that week": [],
    "## Action items\n\nOwner: Ada": [],
    "Fill in the form with:\n\n- Owner: Ada\n- Size: small": [],
    "## Exporting\n\nUse Dumper. This tool is maintained by Acme.": [],
    "Owner: Ada\n\nOwner: Bo": [],
    "```\nowner: root\n```": [],
    "Ledger is managed by Terraform.": [],
    "Ledger is maintained by the billing job.": [],
    "Ledger is not owned by Finance. Ledger was owned by Finance.": [],
    "If Ledger is owned by Finance, stop. Is Ledger owned by Finance?": [],
    "The Ledger database is owned by Finance. Access to Ledger is managed by the Books team.": [],
    "Ledger is owned by your team. Ledger is maintained by the team. Ledger is owned by Acme volunteers.": [],
    "The Books team is responsible for Ledger backups. Scheduler is responsible for Ledger.": [],
    "Ledger writes to a queue. The queue is slow. It is owned by Finance.": [],
    "## Refunds\n\nIf you have questions, ask in #refunds.": [],
    "Ledger 由网关负责。Ledger 不由财务团队负责。Ledger 由用户维护。": [],
}


@pytest.fixture(scope="module")
def stated(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("owners"))
    project.build({f"{at}.md": f"# Ledger\n\n{text}\n" for at, text in enumerate(STATED)})
    return project.wiki()


@pytest.mark.parametrize(("at", "text"), list(enumerate(STATED)))
def test_an_owner_is_claimed_only_where_the_text_gives_one(stated, at, text):
    rows = stated.sql(
        f"SELECT kind, subject, value, quote FROM claims WHERE kind IN ('owner', 'contact') AND path = '{at}.md'"
    )
    assert sorted(f"{row['kind']} {row['value']}" for row in rows) == sorted(STATED[text])
    assert all(row["subject"] == "Ledger" and row["value"] in row["quote"] for row in rows)


def test_front_matter_owns_the_pages_subject_and_a_row_owns_the_thing_that_it_names(build_wiki):
    project = build_wiki(
        {
            "kiln.md": "---\nmaintainers:\n  - name: Ada\n  - Bo\nOwner-Slack: '#kiln'\nteam: TBD\n"
            "questions: [why, k@b.org]\n---\n# Kiln\n\nKiln depends on `clay-db`.\n\n## Glaze Service\n\nIt shines.\n",
            "mill.md": '+++\nowner = "Prep"\n+++\n# Mill\n\nMill grinds.\n',
            "all.md": "# Systems\n\n| Tier | System | Team | Contact |\n|--|--|--|--|\n"
            "| 1 | `clay-db` | Storage | #db |\n| 2 | Unheard of | Prep | |\n\n"
            "| Task | Owner |\n|--|--|\n| Mill | Cy |\n",
        }
    )
    assert project.column(OWNERS) == [
        *("Kiln: #kiln", "Kiln: Ada", "Kiln: Bo", "Kiln: k@b.org", "Mill: Prep", "clay-db: #db", "clay-db: Storage")
    ]
    wiki = project.wiki()
    assert "Owner" in project.run("page", "Mill").stdout
    for question in ("Who do I contact about clay-db?", "Who should I ask about clay-db?", "clay-db 有问题找谁？"):
        answer = wiki.ask(question)
        assert "#db" in answer.answer and "Storage" in answer.answer, question
        assert answer.citations[0].quote == "| 1 | `clay-db` | Storage | #db |"
    assert "owned by Prep" in wiki.ask("Who do I contact about Mill?").answer
    for question in ("Who owns the Glaze Service?", "What is owned by Mill?", "Who do I contact about Glaze Service?"):
        assert wiki.ask(question).route == "search", question


def test_codeowners_gives_each_page_its_last_matching_rule_and_a_hidden_one_leaves_no_trace(tmp_path):
    rules = "# Owners\n* @org/all\n/ops/* @org/ops a@b.org # on call\nops/free.md\n! @bad\n"
    pages = {
        "kiln.md": "# Kiln\n\nKiln fires pots.\n",
        "ops/mill.md": "# Mill\n\nMill grinds.\n",
        "ops/free.md": "# Wheel\n\nWheel spins.\n",
        "ops/own.md": "---\nowner: Ada\n---\n# Glazer\n\nGlazer dips.\n",
        "ops/deep/zh.md": "# 窑炉\n\n窑炉是用来烧制陶器的设备。\n",
    }
    project = Project(tmp_path, pages | {".github/CODEOWNERS": rules, ".github/notes.md": "# Notes\n\nUnread.\n"})
    project.build()
    expected = ["Glazer: Ada", "Kiln: @org/all", "Mill: @org/ops", "Mill: a@b.org", "窑炉: @org/all"]
    assert project.column(OWNERS) == expected
    assert project.column("SELECT path FROM documents WHERE path LIKE '.%'") == [".github/CODEOWNERS"]
    assert project.wiki().ask("Who owns Mill?").citations[0].quote == "/ops/* @org/ops a@b.org"
    assert [finding.paths for finding in project.wiki().health("ownerless").findings] == [("ops/free.md",)]

    project.build({".github/CODEOWNERS": rules.replace("@org/all", "@org/new")})
    assert "@org/new" in project.run("page", "Kiln").stdout

    restricted = '[[access]]\npaths = ["{}"]\nvisibility = "restricted"\nprincipals = ["group:ops"]\n'
    project.configure(restricted.format("kiln.md"))
    reader = project.wiki(principals=["user:someone"])
    assert "kiln" not in repr([reader.view().tables.rows(Claim), reader.page("CODEOWNERS")]).lower()

    project.configure(restricted.format("CODEOWNERS"))
    reader = project.wiki(principals=["user:someone"])
    assert reader.ask("Who owns Mill?").answer is None
    seen = repr([reader.page("Mill"), reader.health(), reader.search("org ops owners")])
    assert "@org" not in seen and "CODEOWNERS" not in seen
    assert "@org/ops" in project.wiki(principals=["group:ops"]).ask("Who owns Mill?").answer
