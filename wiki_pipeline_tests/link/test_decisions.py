"""Decisions do just what they say, wherever the wiki is read."""

import json
import shutil

import pytest

from wiki_pipeline.errors import WikiError
from wiki_pipeline.query.versions.changed_words import around, changed_words
from wiki_pipeline_tests.wikis import SAMPLE, Project

TABLE = "| Parameter | Type | Default |\n|---|---|---|\n| timeout | integer | {} |\n| retries | integer | 2 |\n"
DEFAULTS = "SELECT default_value FROM config_params WHERE name = 'timeout' ORDER BY 1"


def service(name, timeout):
    return f"# {name}\n\n{name} is a service.\n\n{TABLE.format(timeout)}"


def test_settling_a_default_changes_that_field_alone_in_each_language_and_in_search_and_answers(sample, tmp_path):
    shutil.copytree(sample.home, tmp_path / "home", symlinks=True)
    project = Project(tmp_path, source=SAMPLE)
    wiki = project.wiki()
    (item,) = (item for item in wiki.review("conflict") if "token_ttl" in item.summary)
    wiki.decide("sam").approve(item.id, "1800")
    project.build()
    for language in ("en", "zh"):
        (row,) = (line for line in wiki.page("auth-service", language).markdown.split("\n") if "86400" in line)
        assert "token_ttl" in row and "integer" in row and "1800" in row and "900" not in row
    of_type = wiki.ask("What is the type of token_ttl?").answer
    assert "`integer`" in of_type and "in review" not in of_type
    quoted = wiki.ask("How long is an access token valid?").answer
    assert "| ~~900~~ |" in quoted and quoted.count("in review") == 1
    assert "86400" in wiki.ask("What is the range of token_ttl?").answer
    for question in ("How long is an access token valid?", "token_ttl 的默认值是多少？"):
        opening = wiki.ask(question).answer.partition("\n")[0]
        assert "1800" in opening and "900" not in opening
    losing = [found for found in wiki.search("token_ttl").results if "| 900 |" in found.text]
    assert len(losing) == 2 and all("1800" in found.review[0] for found in losing)
    assert "the default of token_ttl is 1800, not 900" in project.run("search", "token_ttl").stdout
    assert "review by sam" in project.run("log").stdout
    removed, added = (row for row in wiki.diff(1, 2).claims if row.paths == ("services/auth-service.md",))
    assert [removed.summary[slice(*span)] for span in removed.words] == ["= 900"] and added.cause == "decision"
    assert added.summary.endswith("token_ttl, with no default")

    wiki.rollback(1)
    assert "end the rollback" in project.json("build", "--dry-run")["notices"][0]
    assert project.build().version == 4 and project.run("log").stdout.count("review by sam") == 1


def test_marking_a_sentence_takes_nothing_else_from_its_paragraph_its_translation_or_an_answer(sample, tmp_path):
    shutil.copytree(sample.home, tmp_path / "home", symlinks=True)
    project = Project(tmp_path, source=SAMPLE)
    wiki = project.wiki()
    decide, path = wiki.decide("sam"), "services/auth-service.md"
    corrected = decide.mark_line(decide.line(path, "three regions"), "wrong", "It runs in four regions.")
    struck = decide.mark_line(decide.line(path, "password login"), "wrong")
    decide.mark_line(decide.line(path, "every replica"), "outdated")
    assert corrected.summary.endswith("(in zh too)") and "not found in zh" in struck.summary
    project.build()

    definition = wiki.ask("What is the Auth Service?").answer
    assert " ".join(definition.split()).endswith("every other service checks. [1]")  # and no warning in Chinese
    # The Chinese sentence is the definition too.
    chinese = wiki.page("auth-service", "zh").markdown
    assert "签发访问令牌的后端服务" in chinese and "推翻：It runs in four regions.)" in chinese
    assert "推翻：It runs in four regions.)" in wiki.ask("鉴权服务是什么？").answer

    answer = wiki.ask("Which regions does the auth service run in, and what does it read on a password login?").answer
    assert "It runs in four regions. (corrected in review)" in answer and "all three regions" not in answer
    assert "password login.~~ (marked wrong in review)" in answer
    notes = [note for found in wiki.search("runs in all three regions").results for note in found.review]
    assert any(note.startswith("corrected in review: “It runs in four regions.”, not") for note in notes)

    diff = wiki.diff(1, 2)
    assert {row.cause for row in (*diff.entities, *diff.relations, *diff.claims)} == {"decision"}
    assert any(row.summary.endswith("→ It runs in four regions.") for row in diff.claims)


MANUAL = {
    "en/ledger.md": """# Ledger

Ledger is a service that records payments. It answers on port 7001. It is written in Cobol.

## Settings

| Parameter | Default |
|---|---|
| timeout | 30 |
| retries | 2 |
| colour | blue |

## How to restart

1. Drain the queue.
2. Pull the plug.
3. Start it again.

## Notes

> **Warning:** Never skip the audit. The auditors come on Fridays.

```sh
ledger --legacy
```
""",
    "zh/ledger.md": """# Ledger

Ledger 是一个记录付款的服务。它在端口 7001 上应答。

## 设置

| 参数 | 默认值 |
|---|---|
| timeout | 30 |
| retries | 2 |

## 重启

请联系值班人员。

## 备注

每天都要审计。
""",
}


def test_a_marked_line_and_a_correction_reach_pages_translations_search_and_answers_until_the_source_changes(
    build_wiki,
):
    project = build_wiki(MANUAL)
    wiki = project.wiki()

    def mark(how, text, *more):
        return project.json("line", how, "en/ledger.md", text, *more, "--no-build")["id"]

    port = mark("wrong", "port 7001")
    for how, text in (("wrong", "plug"), ("wrong", "colour"), ("wrong", "legacy"), ("outdated", "retries")):
        mark(how, text)
    mark("outdated", "on Fridays")
    mark("wrong", "Cobol", "--instead", "It is written in <b>Go</b>.")
    (timeout,) = project.column("SELECT claim_id FROM claims WHERE value = 'timeout' AND path = 'en/ledger.md'")
    wiki.decide().correct_claim(timeout, {"default": "45"})
    for text, message in (("It ", "2 lines"), ("nowhere", "No sentence")):
        with pytest.raises(WikiError, match=message):
            mark("wrong", text)
    project.build()

    english, chinese = (wiki.page("Ledger", language).markdown for language in ("en", "zh"))
    assert not any(gone in english + chinese for gone in ("7001", "colour", "--legacy", "Cobol"))
    assert "records payments" in english and "Never skip the audit." in english and "记录付款" in chinese
    assert "~~Pull the plug.~~ (marked wrong in review)" in english
    assert "Fridays. (marked outdated in review)" in english and "2 (marked outdated in review)" in english
    assert "(corrected in review)" in english and "<b>Go" not in english
    assert project.column(DEFAULTS) == ["45", "45"] and wiki.review("conflict") == []
    assert "wrong in review" in wiki.ask("How do I restart Ledger?").answer
    assert "marked wrong in review: “It answers on port 7001.”" in wiki.search("answers on port").results[0].review

    project.build({path: text.replace("7001", "70015") for path, text in MANUAL.items()})
    assert "port 70015." in wiki.page("Ledger", "en").markdown
    assert [row["id"] for row in project.json("review", "decisions") if row["idle"]] == [port]


def test_a_mark_follows_a_translation_line_by_line_and_leaves_each_language_its_own_correction(build_wiki):
    project = build_wiki(
        {
            "en/oven.md": "# Oven\n\nOven is a **tool** that bakes. It holds 4 trays. Oven depends on Grid.\n\n"
            "> [!WARNING]\n> Never lick it. Let it cool for\n> an hour.\n",
            "zh/oven.md": "# Oven\n\nOven 用来烘焙。它能放 4 个烤盘。Oven 依赖 Grid。\n\n"
            "> [!WARNING]\n> 不要舔它。让它冷却一小时。\n",
        }
    )
    wiki = project.wiki()

    def mark(path, text, instead=""):
        decide = wiki.decide()
        return decide.mark_line(decide.line(path, text), "wrong", instead).summary

    assert mark("en/oven.md", "depends").endswith("(in zh too)")
    assert "“Oven is a tool that bakes.”" in mark("en/oven.md", "bakes", "Oven is a tool that roasts.")
    mark("en/oven.md", "cool", "Let it cool for a day.")
    mark("en/oven.md", "trays", "It holds 5 trays.")
    assert mark("zh/oven.md", "烤盘", "它能放 5 个烤盘。").endswith("(en keeps its own correction)")
    with pytest.raises(WikiError, match="says that already"):
        mark("en/oven.md", "lick", "Never lick it.")
    project.build()

    english, chinese = (wiki.page("Oven", language).markdown for language in ("en", "zh"))
    assert "It holds 5 trays." in english and "它能放 5 个烤盘。" in chinese and "Grid" not in english + chinese
    assert "Category: [tool]" in english and "an hour" not in english
    assert "Never lick it. Let it cool for a day." in wiki.ask("What is Oven?").answer


def test_a_correction_reaches_a_definition_a_concepts_page_and_a_tables_only_default(build_wiki):
    project = build_wiki(
        {
            "oven.md": "# Oven\n\nOven is a tool that bakes. It is red.\n\n"
            "| Name | Default |\n|---|---|\n| heat | 200 |\n",
            "faq.md": "# FAQ\n\n## Where are my shifts?\n\n"
            "Rota Board is the tool that shows shifts. Rota Board is updated on Mondays.\n",
            "leave.md": "# Leave\n\nLeave is booked in Rota Board.\n",
        },
        '[concepts]\nadd = ["Rota Board"]',
    )
    wiki = project.wiki()
    decide = wiki.decide()
    decide.mark_line(decide.line("oven.md", "bakes"), "wrong", "Oven is a tool that roasts.")
    decide.mark_line(decide.line("oven.md", "red"), "wrong")
    decide.mark_line(decide.line("faq.md", "shows"), "wrong", "Rota Board is the tool that shows holidays.")
    decide.mark_line(decide.line("leave.md", "booked"), "wrong", "Leave is approved in Rota Board.")
    decide.correct_claim(*project.column("SELECT claim_id FROM claims WHERE value = 'heat'"), {"default": "180"})
    project.build()
    assert wiki.ask("What is Oven?").answer == "Oven is a tool that roasts. [1] (corrected in review)"
    assert "200" not in wiki.page("Oven").markdown.partition("## Sources")[0]
    page = wiki.page("Rota Board").markdown
    assert all(words in page for words in ("shows holidays", "is approved", "on Mondays"))
    assert "shows shifts" not in page and "booked" not in page


def test_a_settled_dispute_leaves_no_guide_or_translation_with_the_losing_value(build_wiki):
    step = (
        "# Rotate a key\n\nKeys wear out.\n\n1. Open a ticket.\n2. Set the session timeout in Tallyho to {} minutes.\n"
    )
    project = build_wiki(
        {
            "en/rotate.md": step.format(30),
            "zh/rotate.md": "# 轮换密钥\n\n密钥会老化。请把会话超时设为 30 分钟。\n",
            "en/issue.md": step.format(45).replace("Rotate a key", "Issue a badge").replace("Keys", "Badges"),
            "en/expenses.md": "# Expenses\n\nFile each receipt in Tallyho. Managers approve them in Tallyho.\n",
        },
        '[concepts]\nadd = ["Tallyho"]',
    )
    wiki = project.wiki()
    assert "timeout in Tallyho to 30 minutes" in wiki.page("Tallyho").markdown
    (item,) = wiki.review("conflict")
    wiki.decide().approve(item.id, "45 minutes")
    project.build()
    concept = wiki.page("Tallyho").markdown
    assert "30 minutes" not in concept and "45 minutes" in concept
    assert "30 minutes. (overruled in review)" in wiki.page("Rotate a key", "en").markdown
    assert "30 分钟" not in wiki.page("Rotate a key", "zh").markdown


def test_a_merge_keeps_the_chosen_name_and_undoing_it_leaves_its_settlement_nothing_to_act_on(build_wiki):
    project = build_wiki({"a.md": service("Ledger", 3), "b.md": service("Ledger 2.1", 9)})
    wiki = project.wiki()
    (item,) = wiki.review()
    with pytest.raises(WikiError, match=r"Keep one of: Ledger, Ledger 2\.1"):
        wiki.decide().approve(item.id, "Books")
    merge = wiki.decide("ann").approve(item.id, "Ledger 2.1")
    project.build()
    assert project.column("SELECT name FROM entities") == ["Ledger 2.1"]
    with pytest.raises(WikiError, match="decided already"):
        wiki.decide().reject(item.id)
    wiki.decide("ann").approve(wiki.review()[0].id, "3")
    project.build()
    assert project.column(DEFAULTS) == ["3", None]
    wiki.decide("bob").undo(merge.decision_id)
    project.build()
    assert project.column(DEFAULTS) == ["3", "9"]
    assert "Kept: 3  (nothing to act on)" in project.run("review", "decisions").stdout
    assert [one.authors for one in wiki.log()] == [("bob",), ("ann",), ("ann",), ()]


def test_a_rollback_stands_when_an_item_is_answered_and_a_diff_names_it_and_shows_the_changed_words(build_wiki):
    long = "It keeps the books of every shop, in every town, through every season and in all weathers. " * 3
    notes = f"\n## Notes\n\n{long}They close at {{}} sharp.\n"
    project = build_wiki({"a.md": service("Ledger", 3) + notes.format("noon"), "b.md": service("Ledger", 9)})
    project.build({"a.md": service("Ledger", 3) + notes.format("dusk")})
    wiki = project.wiki()
    assert [row.summary[slice(*row.words[0])] for row in wiki.diff(1, 2).claims] == ["noon", "dusk"]
    project.run("rollback", "1", "--author", "kim")
    answered = project.run("review", "approve", wiki.review()[0].id, "--keep", "3", "--json")
    assert "The rollback to 1 stands" in answered.stderr and not json.loads(answered.stdout)["published"]
    assert "noon" in wiki.page("Ledger").markdown and wiki.log()[0].story == "rollback to 1 by kim"
    assert {row.cause for row in wiki.diff(2, 3).claims} == {"rollback"}
    project.build()
    assert "dusk" in wiki.page("Ledger").markdown and project.column(DEFAULTS) == ["3", None]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("wait 30 s", "wait 45 s", ["45"]),
        ("超时是三十秒", "超时是六十秒", ["六"]),
        ("a b", "a b c", ["c"]),
        ("a b c", "a b", []),
        ("", "a", ["a"]),
        ("one " + "x " * 200 + "two", "uno " + "x " * 200 + "dos", ["uno", "dos"]),
    ],
)
def test_changed_words_are_never_cut_away(old, new, shown):
    text, spans = around(new, changed_words(old, new)[1], lead=20)
    assert [text[start:end] for start, end in spans] == shown and len(text) < 120
