import os
import random

import pytest

from wiki_pipeline.compiler.plan import make_plan
from wiki_pipeline.home import Home
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.wikis import Project

LEDGER = """# ledger

The ledger is a service that records payments.

## Configuration

| Name | Default | Description |
|---|---|---|
| timeout | 30 | Seconds to wait. |

## Operations

The ledger depends on the vault.
"""
FILES = {"ledger.md": LEDGER, "mailer.md": "# mailer\n\nThe mailer is a service that sends zeppelin mail.\n"}


def test_no_change_does_no_work_and_publishes_nothing(build_wiki):
    project = build_wiki(FILES)
    os.utime(project.source / "ledger.md", (1, 1))
    report = project.build()
    assert (report.version, report.published, report.documents.unchanged) == (1, False, 2)
    assert (report.sections_extracted, report.chunks_embedded, report.pages_written) == (0, 0, 0)


def test_an_edit_extracts_its_own_section_although_later_offsets_move(build_wiki):
    project = build_wiki(FILES)
    ids = project.column("SELECT claim_id FROM config_params")
    report = project.build({"ledger.md": LEDGER.replace("records payments", "records all of our payments")})
    assert (report.version, report.documents.changed, report.sections_extracted) == (2, 1, 1)
    assert project.column("SELECT claim_id FROM config_params") == ids
    assert project.column(
        "SELECT bool_and(text[char_start + 1 : char_end] = quote) FROM claims JOIN documents USING (doc_id)"
    ) == [True]


def test_an_edit_that_keeps_the_size_and_time_is_seen(build_wiki):
    project = build_wiki(FILES)
    before = (project.source / "ledger.md").stat()
    project.write({"ledger.md": LEDGER.replace("30", "45")})
    os.utime(project.source / "ledger.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    project.build()
    assert project.column("SELECT default_value FROM config_params") == ["45"]


def test_a_rename_extracts_nothing_and_keeps_ids(build_wiki):
    project = build_wiki(FILES)
    ids = "SELECT doc_id FROM documents UNION ALL SELECT entity_id FROM entities ORDER BY 1"
    before = project.column(ids)
    report = project.build({"ledger.md": None, "services/books.md": LEDGER})
    assert (report.published, report.sections_extracted) == (True, 0)
    assert project.column(ids) == before
    project.build({"ledger.md": "# vault\n\nThe vault is a store for keys.\n"})
    assert len(set(project.column("SELECT doc_id FROM documents"))) == 3


def test_a_deletion_leaves_nothing_behind(build_wiki):
    project = build_wiki(FILES)
    assert project.build({"mailer.md": None}).documents.removed == 1
    assert "mailer" not in str(corpora.content(project))
    assert project.wiki().search("zeppelin").results == []


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_any_sequence_of_edits_gives_what_a_first_build_gives(tmp_path, seed):
    chance = random.Random(seed)
    files = {f"doc{number}.md": corpora.document(chance) for number in range(6)}
    project = Project(tmp_path / "edited", files)
    project.build()
    for _ in range(4):
        for _ in range(chance.randint(1, 3)):
            path, other = (
                chance.choice(sorted(files)),
                f"{chance.choice(['', 'a/'])}doc{chance.randrange(9)}.md",
            )
            change = chance.choice(
                [
                    {path: files[path] + "\n" + corpora.section(chance)},
                    {path: corpora.document(chance)},
                    {other: corpora.document(chance)},
                    {other: files[path]},
                    {path: None, other: files[path]},
                    {path: None} if len(files) > 3 else {},
                ]
            )
            project.write(change)
            files = {name: text for name, text in (files | change).items() if text}
        project.build()
    clean = Project(tmp_path / "clean", source=project.source)
    clean.build()
    assert corpora.content(project) == corpora.content(clean)


MAILER = "# mailer\n\nThe mailer is a service that sends mail.\n\n## Notes\n\nIt tells ledger and archive.\n"
CALLER = "# {}\n\n{} calls ledger. {} depends on mailer.\n"
NEIGHBOURS = {"ledger.md": LEDGER, "mailer.md": MAILER, "till.md": CALLER.format(*["till-api"] * 3)}
TRANSLATED = {
    "a.md": "# Pantry\n\nPantry is a store that holds the food.\n",
    "b.md": "# 仓库\n\n仓库是一个存放食物的地方。\n",
}


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"mailer.md": MAILER + "It tells till-api too.\n"}, id="a mention is added"),
        pytest.param({"mailer.md": MAILER.replace("ledger", "nobody")}, id="a mention goes, and offsets stay"),
        pytest.param({"archive.md": "# archive\n\narchive is a store.\n"}, id="old text names a new entity"),
        pytest.param({"ledger.md": LEDGER + "\nledger is also known as archive.\n"}, id="old text has a new alias"),
        pytest.param({"till.md": CALLER.format(*["cash-api"] * 3)}, id="a neighbour is renamed"),
        pytest.param({"till.md": "# till-api\n\ntill-api is a service.\n"}, id="a community loses its edges"),
        pytest.param({"zh.md": LEDGER.replace("30", "45")}, id="another document disputes a default"),
        pytest.param({"mailer.md": MAILER + "mailer calls archive.\n"}, id="a relation names something new"),
        pytest.param({"mailer.md": MAILER.replace("a service", "a library")}, id="a category changes"),
        pytest.param(
            {path: f"---\ntranslationKey: one\n---\n{text}" for path, text in TRANSLATED.items()},
            id="front matter makes two documents one page",
        ),
    ],
)
def test_what_an_edit_changes_in_other_documents_rows_is_not_kept_from_the_last_build(tmp_path, change):
    project = Project(tmp_path / "edited", NEIGHBOURS | TRANSLATED)
    project.build()
    derived = ("entities", "mentions", "communities", "qa_pairs")
    before = corpora.content(project)
    project.build(change)
    clean = Project(tmp_path / "clean", source=project.source)
    clean.build()
    after = corpora.content(project)
    assert after == corpora.content(clean)
    assert any(before[table] != after[table] for table in derived)


def test_a_split_lapses_when_a_rewording_takes_away_the_quote_that_it_follows(build_wiki):
    def gateway(line):
        return f"# Gateway\n\n{line}\n"

    project = build_wiki({"pay/g.md": gateway("It takes the cards in."), "web/g.md": gateway("It lets visitors in.")})
    project.json("split", "Gateway@pay", "Gateway@web/g.md", "--no-build")
    project.build({"web/g.md": None, "site/g.md": gateway("It lets visitors in.")})
    assert project.column("SELECT count(*) FROM entities") == [2]
    project.build({"site/g.md": gateway("It lets guests in.")})
    assert project.column("SELECT count(*) FROM entities") == [1]


def test_new_words_reach_the_questions_and_mentions_of_unchanged_documents(build_wiki):
    project = build_wiki(NEIGHBOURS)
    mentioned = "SELECT DISTINCT name FROM mentions JOIN entities USING (entity_id)"
    assert "ledger" in project.column(mentioned)
    (project.home / "vocabulary").mkdir()
    (project.home / "vocabulary/pages.toml").write_text('[en.questions]\ndefinition = "Define {entity}."\n')
    (project.home / "vocabulary/linking.toml").write_text('generic = ["ledger"]\n')
    project.build()
    assert "Define mailer." in project.column("SELECT question FROM qa_pairs")
    assert "ledger" not in project.column(mentioned)


def test_ids_follow_the_content_when_files_swap_names_and_stay_when_a_copy_is_left_behind(build_wiki):
    project = build_wiki(FILES)
    ids = "SELECT doc_id FROM documents ORDER BY title, path"
    before = project.column(ids)
    project.build({"ledger.md": FILES["mailer.md"], "mailer.md": LEDGER})
    assert project.column(ids) == before
    project.build({"old.md": LEDGER, "mailer.md": LEDGER + "\nMore.\n"})
    assert project.column(ids)[::2] == before


def test_a_picture_that_alone_is_added_changed_or_removed_reaches_its_page(build_wiki):
    project = build_wiki({"a.md": "# relay\n\nIt relays.\n\n![Flow](flow.png)\n"})

    def shown():
        return [path.read_bytes() for path in project.home.glob("pages/images/*")]

    for content in (b"first", b"second"):
        assert project.build({"flow.png": content}).published and shown() == [content]
    os.utime(project.source / "flow.png", (1, 1))
    assert make_plan(Home(project.home)).is_empty
    assert project.build({"flow.png": None}).published and shown() == []


def test_pictures_stay_in_a_build_for_decisions_while_the_source_is_away(build_wiki):
    project = build_wiki({"a.md": "# relay\n\nIt relays.\n\n![Flow](flow.png)\n", "flow.png": b"flow"})
    project.source.rename(project.source.with_name("away"))
    settings = project.home / "wiki.toml"
    settings.write_text(f'title = "Renamed"\n{settings.read_text()}')
    assert project.build(documents=False).published
    assert [path.read_bytes() for path in project.home.glob("pages/images/*")] == [b"flow"]
