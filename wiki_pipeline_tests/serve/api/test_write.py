from concurrent.futures import ThreadPoolExecutor

import pytest

from wiki_pipeline.serve import rebuilder
from wiki_pipeline.serve.app import create_app
from wiki_pipeline.serve.rebuilder import Outcome, Rebuilder
from wiki_pipeline_tests.serve.api.serving import FILES, LEDGER, SECRET, SETTINGS, caller, serving

PAGE = "# tally-service\n\nThe tally-service is a service that counts {}.\n"
ANY = {"If-Match": "*"}


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_page_is_created_replaced_and_deleted_and_each_version_is_served_with_no_restart(own):
    route = "/api/documents/服务/tally one.md?wait=true"
    with serving(own) as app:
        editor = caller(app, "writers")

        def answer():
            return caller(app, "support").get("/api/ask", params={"q": "What is the tally-service?"}).json()

        assert answer()["answer"] is None
        created = editor.put(route, content=PAGE.format("sheep"))
        assert created.status_code == 201
        assert created.json()["build"] == {"state": "published", "version": 3, "problem": None}
        assert "sheep" in answer()["answer"]

        read = editor.get(route)
        assert (read.text, read.headers["etag"]) == (PAGE.format("sheep"), created.headers["etag"])
        first = {"If-Match": read.headers["etag"]}
        assert editor.put(route, content="x").status_code == editor.delete(route).status_code == 428
        assert editor.put(route, content="x", headers={"If-None-Match": "*"}).status_code == 412
        replaced = editor.put(route, content=PAGE.format("goats"), headers=first)
        assert "goats" in answer()["answer"]
        assert editor.put(route, content="x", headers=first).status_code == 412
        assert editor.delete(route, headers=first).status_code == 412

        assert editor.delete(route, headers={"If-Match": replaced.headers["etag"]}).status_code == 200
        assert (answer()["answer"], answer()["version"]) == (None, 5)
        assert editor.get(route).status_code == 404


def test_of_writers_who_read_the_same_revision_one_wins(own):
    with serving(own, builds=False) as app:
        read = {"If-Match": caller(app, "writers").get("/api/documents/vault.md").headers["etag"]}
        for path, headers, won in (("vault.md", read, 200), ("new.md", {"If-None-Match": "*"}, 201)):

            def put(number, path=path, headers=headers):
                url = f"/api/documents/{path}"
                return caller(app, "writers").put(url, content=PAGE.format(number), headers=headers).status_code

            with ThreadPoolExecutor(8) as pool:
                statuses = list(pool.map(put, range(8)))
            assert sorted(statuses) == [won] + [412] * 7
            assert (own.source / path).read_text() == PAGE.format(statuses.index(won))


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("..%2Foutside.md", "x", "relative to its source"),
        ("%2Foutside.md", "x", "relative to its source"),
        ("a%5C..%5Cb.md", "x", "relative to its source"),
        ("a%00.md", "x", "relative to its source"),
        (".git/notes.md", "x", "hidden"),
        (".draft.png", "x", "hidden"),
        ("run.sh", "x", "not named as a document"),
        ("space.zip/page.md", "x", "export"),
        ("a" * 300 + ".md", "x", "255 bytes"),
        ("empty.md", "", "empty"),
        ("open.md", "---\nvisibility: restricted\n\n# Never closed\n", "front matter"),
    ],
)
def test_what_a_build_would_not_read_is_refused(app, shared, path, content, cause):
    before = files_under(shared.source)
    response = caller(app, "platform").put(f"/api/documents/{path}", content=content)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert files_under(shared.source) == before


def test_no_link_is_followed_and_a_home_inside_its_source_is_closed(own, tmp_path):
    (tmp_path / "outside.md").write_text("Outside.")
    (own.source / "folder").symlink_to(tmp_path)
    (own.source / "link.md").symlink_to(tmp_path / "outside.md")
    (own.source / "shortcut.md").symlink_to(own.source / "hr/pay.md")
    own.home = own.home.rename(own.source / "home")
    own.configure(f'[[sources]]\nurl = ".."\n{SETTINGS}')
    with serving(own, builds=False) as app:
        client = caller(app, "platform")
        for path in ("folder/outside.md", "folder/new.md", "link.md", "shortcut.md", "home/store/state.json"):
            url = f"/api/documents/{path}"
            assert client.get(url).status_code == client.delete(url, headers=ANY).status_code == 404
            assert client.put(url, content="{}").status_code == 403
            assert client.put(url, content="{}", headers=ANY).status_code == 412
    assert files_under(tmp_path) == {tmp_path / "outside.md": b"Outside."}


def test_a_hidden_document_is_refused_as_an_absent_one_is_even_before_a_build(own):
    own.write({"unbuilt.md": FILES["plans.md"], "broken.md": "---\nvisibility: restricted\n\nquokka\n"})
    before = files_under(own.source)
    with serving(own, builds=False) as app:

        def reply(method, path, headers=None):
            sent = caller(app, "writers").request(method, f"/api/documents/{path}", content="x", headers=headers)
            return sent.status_code, sent.text.replace(path, "PATH")

        for path in ("hr/pay.md", "plans.md", "unbuilt.md", "broken.md"):
            absent = "hr/none.md" if path.startswith("hr/") else "none.md"
            for method, headers in (("GET", None), ("DELETE", None), ("DELETE", ANY), ("PUT", ANY)):
                assert reply(method, path, headers) == reply(method, absent, headers)
            assert reply("PUT", path) == reply("PUT", "hr/none.md")
        assert SECRET in caller(app, "people").get("/api/documents/plans.md").text
    assert files_under(own.source) == before


def test_an_attachment_keeps_its_bytes_in_the_named_source_and_is_never_shown_as_a_page(build_wiki):
    sources = '[[sources]]\nurl = "../source/a"\nexclude = ["drafts/"]\n[[sources]]\nurl = "../source/b"\n'
    project = build_wiki({"a/ledger.md": LEDGER, "b/vault.md": FILES["vault.md"]}, SETTINGS + sources)
    picture = b"<svg><script>alert(1)</script></svg>\r\n"
    with serving(project, builds=False) as app:
        client = caller(app, "writers")
        assert "several sources" in client.put("/api/documents/map.svg", content=picture).text
        assert "leave out" in client.put("/api/documents/drafts/x.md?source=a", content="x").text
        assert client.put("/api/documents/x.md?source=a", files={"file": b"x"}).status_code == 400
        elsewhere = {"Origin": "https://elsewhere.example"}
        assert client.put("/api/documents/x.md?source=a", content="x", headers=elsewhere).status_code == 403
        assert client.put("/api/documents/map.svg?source=b", content=picture).status_code == 201
        read = client.get("/api/documents/map.svg?source=b")
    assert read.content == (project.source / "b/map.svg").read_bytes() == picture
    assert read.headers["content-disposition"] == "attachment"


def test_only_an_operator_hears_why_a_build_failed(own, monkeypatch):
    monkeypatch.setattr(Rebuilder, "_run", lambda _: Outcome(1, problem="It loses the quokka-service."))
    app = create_app(own.home, warm=False)
    for token, is_told in (("writers", False), ("platform", True)):
        build = caller(app, token).put(f"/api/documents/{token}.md?wait=true", content="x").json()["build"]
        assert (build["state"], SECRET in build["problem"]) == ("failed", is_told)


def test_a_reviewer_hears_that_a_rollback_holds_a_decision_back(own, monkeypatch):
    monkeypatch.setattr(Rebuilder, "_run", lambda _: rebuilder._build(str(own.home), "decisions"))
    own.build({"new.md": "# New\n\nIt is new.\n"})
    own.run("rollback", "1")
    reply = caller(create_app(own.home, warm=False), "curators").post(
        "/api/entities?wait=true", json={"name": "Abacus"}
    )
    assert reply.json()["build"]["problem"].startswith("The rollback to 1 stands")


@pytest.mark.slow
def test_a_real_build_follows_an_attachment(own):
    client = caller(create_app(own.home, warm=False), "writers")
    page = "<h1>tally-service</h1><p>The tally-service is a service that counts sheep.</p>"
    assert client.put("/api/documents/tally.html?wait=true", content=page).json()["build"]["version"] == 3
    assert "counts sheep" in client.get("/api/pages/tally-service").json()["markdown"]
    refused = client.put("/api/documents/report.pdf", content="Not a PDF.")
    assert (refused.status_code, "not a PDF file" in refused.text) == (400, True)
