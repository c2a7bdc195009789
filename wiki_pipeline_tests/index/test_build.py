import errno
import os
import shutil
import sys
import threading

import lancedb
import pytest

from wiki_pipeline import Wiki, index
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.index import names, snapshot
from wiki_pipeline.parse.structure import from_markdown

GARAGE = "# Garage\n\n## Cars\n\nWe mend every car.\n\n## Bikes\n\nBikes wait outside.\n"
FILES = {"garage.md": GARAGE, "untitled.md": "Soup comes at noon.\n"}


def found(wiki, text):
    return [(result.path, result.char_start, result.text, result.score) for result in wiki.search(text).results]


def lance_table(project):
    return lancedb.connect(project.home / "lance").open_table(project.wiki().view().manifest.index["table"])


def test_the_table_has_a_full_text_and_a_vector_index(build_wiki, server):
    project = build_wiki(FILES, server.toml())
    assert {entry.columns[0] for entry in lance_table(project).list_indices()} == {"terms", "vector"}
    assert project.report.chunks_embedded == 3


def test_an_edit_embeds_only_its_chunk_and_a_rename_nothing(build_wiki, server):
    project = build_wiki(FILES, server.toml())
    server.take()
    edited = GARAGE.replace("every car", "every car and van")
    assert project.build({"garage.md": edited}).chunks_embedded == 1
    project.build({"untitled.md": None, "canteen.md": FILES["untitled.md"]})
    passages = [text for text in server.take() if " " in text]  # linking embeds entities' names as well
    assert passages == ["Garage: Cars: We mend every car and van."]

    clean = build_wiki({"garage.md": edited, "canteen.md": FILES["untitled.md"]}, server.toml())
    for text in ("bikes", "canteen", "automobile repair soup"):
        assert found(project.wiki(), text) == found(clean.wiki(), text) != []


def test_a_deletion_leaves_nothing_behind_but_in_older_versions(build_wiki, server):
    project = build_wiki(FILES, server.toml())
    project.build({"untitled.md": None})
    assert "soup" not in str(lance_table(project).to_arrow()["terms"].to_pylist())
    assert found(project.wiki(), "soup") == []
    assert found(project.wiki(at=1), "soup")[0][0] == "untitled.md"


def test_changing_the_model_only_embeds_and_old_versions_keep_theirs(build_wiki, server):
    project = build_wiki(FILES, server.toml(query_prefix="old: "))
    project.configure(server.toml(name="other"))
    report = project.build()
    assert (report.chunks_embedded, report.sections_extracted, report.pages_written) == (3, 0, 0)
    project.wiki(at=1).search("car")
    assert server.take()[-1] == "old: car"
    project.configure(server.toml())
    assert project.build().chunks_embedded == 0


@pytest.mark.parametrize("trusted", [False, True])
def test_confidential_text_goes_only_to_a_trusted_endpoint(build_wiki, server, trusted):
    secret = "---\nvisibility: confidential\n---\n# Payroll\n\nPayroll is a ledger of zebra wages.\n"
    project = build_wiki(FILES | {"pay.md": secret}, server.toml(trusted=trusted))
    assert any("zebra" in text for text in server.take()) == trusted
    assert found(project.wiki(), "zebra")[0][0] == "pay.md"


def test_long_code_is_searched_by_word_and_not_embedded(build_wiki, server):
    project = build_wiki({"a.md": "# Script\n\n```sh\n" + "frobnicate --all\n" * 30 + "```\n"}, server.toml())
    assert server.take() == []
    assert project.wiki().search("frobnicate").results[0].modality == "code"


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["missing", "stale", "emptied"])
def test_a_copied_home_rebuilds_its_lance_folder_without_embedding(build_wiki, server, tmp_path, damage):
    project = build_wiki(FILES, server.toml())
    shutil.copytree(project.home / "lance", tmp_path / "stale")
    project.build({"new.md": "# Depot\n\nThe automobile sleeps here.\n"})
    expected = found(project.wiki(), "car")
    copy = shutil.copytree(project.home, tmp_path / "copy")
    if damage == "emptied":
        for path in (copy / "lance").glob("*/data/*"):
            path.write_bytes(b"")
    else:
        shutil.rmtree(copy / "lance")
    if damage == "stale":
        shutil.copytree(tmp_path / "stale", copy / "lance")
    server.take()
    assert found(Wiki(copy), "car") == expected
    assert server.take() == ["car"]


@pytest.mark.slow
def test_search_goes_on_when_the_lance_folder_is_deleted_under_it(build_wiki, server):
    project = build_wiki(FILES, server.toml())
    project.build({"new.md": "The automobile sleeps here.\n"})
    expected = found(project.wiki(), "car")
    shutil.rmtree(project.home / "lance")
    assert found(project.wiki(), "car") == expected


def test_a_read_only_home_without_its_lance_folder_says_so(build_wiki, tmp_path, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system", str(path))

    copy = shutil.copytree(build_wiki(FILES).home, tmp_path / "copy", ignore=shutil.ignore_patterns("lance"))
    monkeypatch.setattr("pathlib.Path.mkdir", refuse)  # permissions do not bind root
    with pytest.raises(WikiError, match=r"search index is missing from .*lance.*Read-only"):
        Wiki(copy).search("car")


def test_a_reader_works_out_only_the_terms_and_names_that_came_after_the_table(build_wiki, monkeypatch):
    project = build_wiki(FILES)
    project.build({"untitled.md": None, "zoo.md": "Alpacas graze.\n"})
    counted, named, count_terms, words = [], [], snapshot.count_terms, names.words
    monkeypatch.setattr(snapshot, "count_terms", lambda rows: counted.append(len(rows)) or count_terms(rows))
    monkeypatch.setattr(names, "words", lambda name: named.append(name) or words(name))
    assert {path for path, *_ in found(project.wiki(), "alpacas soup bikes")} == {"garage.md", "zoo.md"}
    assert counted == [1]
    assert {name.lower() for name in named} == {"zoo", "zoo.md"}


@pytest.mark.parametrize("kept_bytes", [None, 0, 500])
def test_search_is_the_same_without_the_prepared_file_and_a_build_makes_it_again(build_wiki, tmp_path, kept_bytes):
    project = build_wiki(FILES)
    project.build({"garage.md": GARAGE.replace("every car", "every soup van")})
    copy = shutil.copytree(project.home, tmp_path / "copy")
    (path,) = copy.glob("lance/*/prepared.arrow")
    path.unlink() if kept_bytes is None else path.write_bytes(path.read_bytes()[:kept_bytes])
    for text in ("soup", "car bikes", "garage.md"):
        assert found(Wiki(copy), text) == found(project.wiki(), text) != []
    (project.source / "zoo.md").write_text("Alpacas graze.\n")
    Wiki(copy).build()
    assert path.stat().st_size > 500


def test_results_do_not_depend_on_which_vectors_are_kept_in_memory(build_wiki, server, monkeypatch):
    project = build_wiki(FILES, server.toml())
    project.build({"new.md": "The automobile sleeps here.\n"})
    expected = project.wiki().search("car").results
    assert any("automobile" in result.text for result in expected)
    monkeypatch.setattr("wiki_pipeline.index.snapshot._MOST_VECTORS_KEPT", 0)
    assert project.wiki().search("car").results == expected


@pytest.mark.slow
def test_a_wiki_of_headings_alone_can_be_searched_and_filled(build_wiki, server):
    project = build_wiki({"garage.md": "# Garage\n"}, server.toml())
    assert found(project.wiki(), "car") == []
    project.build({"garage.md": GARAGE})
    assert found(project.wiki(), "automobile repair")[0][2] == "We mend every car."


def test_a_build_after_a_killed_one_or_a_rollback_starts_from_the_published_rows(build_wiki):
    project = build_wiki(FILES)
    lance_table(project).delete("true")  # as far as a killed build got
    project.build({"a.md": "Alpacas graze.\n"})
    project.wiki().rollback(1)
    assert found(project.wiki(), "alpacas") == []
    project.build({"a.md": None, "b.md": "Beavers dig.\n"})
    assert {path for path, *_ in found(project.wiki(), "alpacas beavers soup")} == {"b.md", "untitled.md"}
    assert found(project.wiki(at=2), "alpacas")[0][0] == "a.md"


@pytest.mark.slow
def test_collecting_garbage_keeps_just_what_kept_versions_need(build_wiki, server, monkeypatch):
    monkeypatch.setattr("wiki_pipeline.index.build._MOST_CHANGES", 0)
    project = build_wiki(FILES, server.toml())
    project.build({"untitled.md": "Stew comes at one.\n"})
    assert len(list(project.home.glob("lance/*.lance"))) == 2
    index.collect_garbage(Home(project.home), [project.wiki().view().manifest.index])
    assert len(list(project.home.glob("lance/*.lance"))) == 1
    assert found(project.wiki(), "automobile repair")[0][2] == "We mend every car."
    assert project.build({"untitled.md": FILES["untitled.md"]}).chunks_embedded == 1


@pytest.mark.slow
def test_a_head_start_makes_the_vectors_that_the_index_needs(build_wiki, server):
    project = build_wiki({"untitled.md": FILES["untitled.md"]}, server.toml())
    with index.HeadStart(Home(project.home)) as early:
        early.add(from_markdown(GARAGE), confidential=False)
        early.add(from_markdown("Zebra wages."), confidential=True)
        assert early.finish() == 2
    assert project.build({"garage.md": GARAGE}).chunks_embedded == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only there has a thread its own priority")
def test_a_head_start_runs_below_the_priority_of_the_build(build_wiki, server):
    project, usual = build_wiki(FILES, server.toml()), os.nice(0)
    with index.HeadStart(Home(project.home)) as early:
        early.add(from_markdown(GARAGE), confidential=False)
        early.finish()
        (worker,) = (thread for thread in threading.enumerate() if thread.name.startswith("embedding"))
        assert os.getpriority(os.PRIO_PROCESS, worker.native_id) == min(usual + 5, 19)
    assert os.nice(0) == usual
