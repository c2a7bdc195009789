import re
from urllib.parse import urldefrag, urljoin

import pytest
from fastapi.testclient import TestClient
from lxml import html

from wiki_pipeline.serve import site
from wiki_pipeline.serve.app import create_app
from wiki_pipeline.serve.callers import digest
from wiki_pipeline_tests.wikis import Project

TABLE = "| Name | Type | Default |\n|---|---|---|\n| `retries` | integer | {} |\n"
FILES = {
    "mail/relay.md": "---\nauthor: Mail team\ndate: 2026-03-04\n---\n# mail-relay\n\nThe mail-relay is a service that "
    "sends mail 😀. The mail-relay depends on the spool-store.\n\n![Flow](flow.svg)\n\n"
    f"## Parameters\n\n{TABLE.format(3)}",
    "mail/flow.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "tuning.md": f"---\ntitle: mail-relay\n---\n## Parameters\n\n{TABLE.format(9)}",
    "zebra/vault.md": "---\nvisibility: confidential\nprincipals: [group:ops]\ntags: [zebra]\ncategory: zebra\n---\n"
    "# zebra-vault\n\nThe zebra-vault depends on the mail-relay.\n\n![Keys](keys.png)\n",
    "zebra/keys.png": b"\x89PNG\r\n\x1a\n",
}
SETTINGS = '[[sources]]\nurl = "../source"\nlink = "https://git.example.com/{path}"\n' + "".join(
    f'[[serve.tokens]]\nname = "{role}"\nsha256 = "{digest(role)}"\nrole = "{role}"\n'
    for role in ("reader", "reviewer")
)


def visitor(project, token=None):
    headers = {"Accept": "text/html"} | ({"Authorization": f"Bearer {token}"} if token else {})
    return TestClient(create_app(project.home, warm=False), "http://localhost", headers=headers, client=("::1", 1))


def page(client, address, **query):
    reply = client.get(address, params=query or None)
    assert reply.status_code == 200, address
    return html.fromstring(reply.text)


def site_routes():
    modules = (module for module in vars(site).values() if hasattr(module, "page_router") and hasattr(module, "router"))
    return [route for module in modules for route in module.router.routes]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    built = Project(tmp_path_factory.mktemp("site"), FILES, SETTINGS)
    built.build()
    edits = {"mail/relay.md": ("sends mail", "forwards mail"), "zebra/vault.md": ("depends on", "calls")}
    built.build({name: FILES[name].replace(*edit) for name, edit in edits.items()})
    return built


def test_a_citation_leads_to_its_sentence_with_author_date_and_original(project):
    client = visitor(project, "reader")
    answer = page(client, "/find", q="What does mail-relay depend on?")
    source = page(client, answer.xpath("//a[@class='cite']/@href")[0])
    assert source.xpath("//mark/text()") == ["The mail-relay depends on the spool-store."]
    assert source.xpath("//*[@class='file']/header//*[self::span or self::time]/text()") == ["Mail team", "4 Mar 2026"]
    assert source.xpath("//a[.='Edit the original']/@href") == ["https://git.example.com/mail/relay.md"]


def test_every_link_works_and_nothing_hidden_shows_anywhere(project):
    client = visitor(project, "reviewer")
    seen = {"/", "/?at=1", "/suggest?q=vault", "/search?q=vault", "/ask?q=what+depends+on+mail-relay"}
    waiting = list(seen)
    while waiting:
        reply = client.get(address := waiting.pop())
        assert reply.status_code == 200, address
        assert "zebra" not in reply.text.lower(), address
        if "html" in reply.headers["Content-Type"]:
            links = {
                urldefrag(urljoin(address, link)).url for link in html.fromstring(reply.text).xpath("//@href|//@src")
            }
            found = {
                link for link in links - seen if link.startswith("/") and not ("only=" in link or "depth=3" in link)
            }
            waiting += found
            seen |= found
    assert {"/review", "/changes?old=1&new=2", "/wiki/en/mail-relay?at=1"} <= seen
    assert "zebra" in visitor(project).get("/wiki/en/mail-relay").text


def test_a_hidden_thing_is_refused_exactly_like_an_absent_one(project):
    operator, reader = visitor(project), visitor(project, "reader")
    vault = page(operator, "/entity/zebra-vault")
    (source,), (image,) = vault.xpath("//a[.='View the source']/@href"), vault.xpath("//article//img/@src")
    assert operator.get(image).headers["Content-Security-Policy"].startswith("sandbox")
    for hidden in ("/entity/zebra-vault", "/wiki/en/zebra-vault", "/wiki/folders/zebra", source, image):
        refused = reader.get(hidden)
        assert (refused.status_code, refused.text) == (404, reader.get(f"{hidden}0").text)


def test_search_obeys_its_filters(project):
    client = visitor(project)
    assert "tuning.md" in page(client, "/search", q="retries").xpath("//ol//p[@class='meta']/span/text()")
    found = page(client, "/search", q="retries", folder="mail", kind="table", since="")
    assert found.xpath("//ol//p[@class='meta']/span[1]/text()") == ["mail/relay.md"]
    assert found.xpath("//ol//mark/text()") == ["retries"]


def test_an_old_version_can_be_read_and_compared(project):
    client = visitor(project)
    assert "sends mail" in page(client, "/entity/mail-relay", at=1).text_content()
    assert "sends mail" not in page(client, "/entity/mail-relay").text_content()
    assert "forwards mail" in page(client, "/changes", old=1, new=2).xpath("string(//div[@class='added'])")


@pytest.mark.parametrize("address", ["/?at=99", "/?at=x", "/graph?depth=9", "/search?since=soon", "/changes?old=1"])
def test_a_bad_address_gets_a_page_that_says_so(project, address):
    reply = visitor(project).get(address)
    assert reply.status_code in (400, 404)
    assert html.fromstring(reply.text).xpath("//main/h1")


def test_a_browser_signs_in_and_is_never_sent_to_another_site(project):
    client = visitor(project)
    assert client.post("/sign-in", data={"token": "wrong"}).status_code == 401
    reply = client.post("/sign-in", data={"token": "reader", "then": "//example.com"}, follow_redirects=False)
    assert (reply.headers["Location"], "HttpOnly" in reply.headers["Set-Cookie"]) == ("/", True)
    assert client.get("/review").status_code == client.post("/review", data={"item": "x"}).status_code == 403
    assert (client.post("/sign-out").status_code, client.get("/review").status_code) == (200, 401)


@pytest.mark.parametrize(
    ("tokens", "token"), [("", None), (SETTINGS, None), (SETTINGS, "reviewer")], ids=["no tokens", "stranger", "known"]
)
def test_every_route_answers_a_caller_who_may_see_nothing(build_wiki, tokens, token):
    closed = (
        '[serve]\nlocal_operator = false\n[[access]]\npaths = "**"\nvisibility = "restricted"\nprincipals = ["x"]\n'
    )
    client = visitor(build_wiki(FILES, closed + tokens), token)
    assert page(client, "/").xpath("//main//a[.='sign in']/@href") == ["/sign-in"]
    addresses = {re.sub(r"{.*?}", "absent", route.path) for route in site_routes() if "GET" in route.methods}
    addresses |= {
        re.sub(r"{.*?}", "absent", path) for path, ways in client.app.openapi()["paths"].items() if "get" in ways
    }
    assert {"/", "/graph", "/sign-in", "/api/ask"} <= addresses
    for address in addresses:
        for query in ({}, {"q": "What does relay depend on?"}, {"q": "retries", "at": 1}):
            reply = client.get(address, params=query | {"old": 1, "new": 1})
            refusals = (400, 401, 403, 404, 422) if re.search("absent|^/api/|^/review|^/status", address) else ()
            assert reply.status_code in (200, *refusals), (address, query)
            assert not re.search("zebra|mail-relay|spool", reply.text), (address, query)


def test_discover_ranks_tables_and_says_why(sample):
    found = page(visitor(sample), "/discover", q="daily spend by campaign")
    assert found.xpath("//ol/li[1]/header/a/text()") == ["marketing.campaign_spend_daily"]
    assert "campaign" in found.xpath("string(//*[@class='why'])")


@pytest.mark.slow
def test_a_decision_is_published_with_no_restart_and_can_be_undone(build_wiki):
    project = build_wiki(FILES, SETTINGS)
    with visitor(project, "reviewer") as client:
        (form,) = page(client, "/review").xpath("//form[contains(@class, 'item')]")
        answer = {"item": form.fields["item"], "keep": form.xpath(".//button[.='Keep 3']/@value")[0]}
        assert "Sources disagree" in client.get("/entity/mail-relay").text
        decided = html.fromstring(client.post("/review", data=answer).text)
        builds = client.app.state.rebuilder
        first, second = builds.request(documents=False), builds.request(documents=False)
        assert first is second
        assert second.result().version == 2
        assert "Sources disagree" not in client.get("/entity/mail-relay").text
        client.post("/review", data={"item": decided.xpath("//input[@name='item']/@value")[0], "answer": "undo"})
    assert "Sources disagree" in visitor(project).get("/entity/mail-relay").text
