import pytest
from fastapi.testclient import TestClient

from wiki_pipeline.errors import WikiError
from wiki_pipeline.serve.app import create_app
from wiki_pipeline.serve.callers import digest
from wiki_pipeline.serve.dependencies import AnyCaller
from wiki_pipeline_tests.wikis import Project

SECRET = "a-token-that-is-long-enough"
TOKEN = f'[[serve.tokens]]\nname = "ops"\nsha256 = "{digest(SECRET)}"\nprincipals = ["group:ops"]\nrole = "editor"\n'
BEARER = {"Authorization": f"Bearer {SECRET}"}
PROXY = (
    '[serve.proxy]\naddresses = ["192.0.2.0/28"]\ngroups_header = "X-Groups"\nroles = { "group:ops" = "reviewer" }\n'
)
OPERATOR, ANONYMOUS = [None, None, "operator"], [None, [], "reader"]


@pytest.fixture
def client(tmp_path):
    """Nothing is bound or dialled: `host` and `peer` are only what the application is told."""

    def make(settings="", host="127.0.0.1", peer="127.0.0.1"):
        app = create_app(Project(tmp_path, settings=settings).home, host, warm=False)

        @app.api_route("/who", methods=["GET", "POST"])
        def who(caller: AnyCaller):
            return [caller.name, caller.principals, caller.role]

        return TestClient(app, "http://localhost:8000", client=(peer, 1))

    return make


def test_on_loopback_a_caller_with_no_token_is_the_operator(client):
    local = client(TOKEN)
    assert local.get("/who").json() == OPERATOR
    assert local.get("/who", headers={"Host": "[::1]:8000"}).json() == OPERATOR
    assert local.get("/who", headers=BEARER).json() == ["ops", ["user:ops", "group:ops"], "editor"]


def test_another_host_name_a_relay_or_a_wrong_token_never_makes_the_operator(client):
    local = client(TOKEN)
    assert local.get("/who", headers={"Host": "localhost.example.com"}).status_code == 421
    assert local.get("/who", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert local.get("/who", headers={"Cookie": "wiki_token=wrong"}).json() == ANONYMOUS
    assert local.get("/who", headers={"X-Forwarded-For": "192.0.2.9"}).json() == ANONYMOUS
    assert client("[serve]\nlocal_operator = false").get("/who").json() == ANONYMOUS


def test_any_other_address_needs_tokens_and_has_no_local_operator(client):
    with pytest.raises(WikiError, match="wiki token"):
        client(host="0.0.0.0")
    assert client(TOKEN, host="0.0.0.0").get("/who").json() == ANONYMOUS


def test_a_token_comes_from_a_hash_or_the_environment_and_never_in_clear(client, monkeypatch):
    from_environment = '[[serve.tokens]]\nname = "ci"\nenv = "CI_WIKI_TOKEN"'
    with pytest.raises(WikiError, match="CI_WIKI_TOKEN"):
        client(from_environment)
    monkeypatch.setenv("CI_WIKI_TOKEN", SECRET)
    assert client(from_environment).get("/who", headers=BEARER).json() == ["ci", ["user:ci"], "reader"]
    with pytest.raises(WikiError, match="never the token"):
        client(f'[[serve.tokens]]\nname = "ci"\nsha256 = "{SECRET}"')


def test_a_made_token_works_until_it_is_removed_with_no_restart(client, tmp_path):
    running, project = client(), Project(tmp_path)
    made = project.json("token", "数据", "--role", "reviewer")
    header = {"Authorization": f"Bearer {made['token']}"}
    project.configure(made["settings"])
    assert running.get("/who", headers=header).json() == ["数据", ["user:数据"], "reviewer"]
    project.configure("")
    assert running.get("/who", headers=header).status_code == 401


def test_a_proxy_is_believed_only_at_its_listed_addresses(client):
    named = {"X-Forwarded-User": "sam", "X-Groups": "ops, hr"}
    vouched = client(PROXY, "0.0.0.0", "192.0.2.3").get("/who", headers=named).json()
    assert vouched == ["sam", ["user:sam", "group:ops", "group:hr"], "reviewer"]
    assert client(PROXY, "0.0.0.0", "192.0.2.99").get("/who", headers=named).json() == ANONYMOUS
    assert client(PROXY).get("/who", headers=named).json() == ANONYMOUS


def test_only_the_site_itself_may_write_from_a_browser(client):
    local = client()
    for elsewhere in ({"Origin": "http://localhost:9000"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert local.post("/who", headers=elsewhere).status_code == 403
    for here in ({}, {"Origin": "http://localhost:8000"}, {"Sec-Fetch-Site": "same-origin"}):
        assert local.post("/who", headers=here).status_code == 200


def test_a_large_request_is_refused_whether_or_not_it_states_its_size(client):
    local = client("[serve]\nrequest_megabytes = 0.001")
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for content in (b"x" * 2000, iter([b"token=", b"x" * 2000])):
        refused = local.post("/sign-in", content=content, headers=form)
        assert (refused.status_code, refused.json()) == (413, {"detail": "A request may hold 0.001 MB."})


def test_one_caller_past_the_rate_does_not_stop_another(client):
    local = client(f"[serve]\nrequests_per_minute = 2\n{TOKEN}")
    replies = [local.get("/who") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 61
    assert local.get("/who", headers=BEARER).status_code == 200


def test_even_a_refusal_forbids_scripts_from_elsewhere_and_caching(client):
    headers = client().get("/nothing").headers
    assert "default-src 'none'; script-src 'self'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"
