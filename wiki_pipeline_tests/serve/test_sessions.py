import subprocess
import sys
import time

import pytest
from fastapi.testclient import TestClient

from wiki_pipeline.serve.app import create_app
from wiki_pipeline.serve.callers import COOKIE, digest, who_is_operator
from wiki_pipeline.serve.dependencies import AnyCaller
from wiki_pipeline_tests.serve.api.serving import caller, serving


def token(name, role="reader", secret=None):
    return f'[[serve.tokens]]\nname = "{name}"\nsha256 = "{digest(secret or f"{name}-secret")}"\nrole = "{role}"\n'


TOKENS = token("sam") + token("kim", "operator")
FILES = {"a.md": "# Ledger\n\nLedger is a service.\n", "b.md": "# Shop\n\nShop is a service.\n"}


@pytest.fixture
def project(build_wiki):
    return build_wiki(FILES, TOKENS)


def browser(project, cookie=None):
    """On the server's own machine. Each has a server of its own, as after a restart."""
    app = create_app(project.home, warm=False)

    @app.get("/who")
    def who(caller: AnyCaller):
        return caller.name or ("stranger" if caller.is_anonymous else "local operator")

    headers = {"Cookie": f"{COOKIE}={cookie}"} if cookie else {}
    return TestClient(app, "http://localhost", headers=headers, client=("127.0.0.1", 1))


def who(client):
    return client.get("/who").json()


def signed_in(project):
    client = browser(project)
    client.post("/sign-in", data={"token": "sam-secret"})
    assert who(client) == "sam"
    return client


def test_a_session_outlives_a_restart_and_nothing_kept_is_the_token(project):
    cookie = signed_in(project).cookies[COOKIE]
    assert who(browser(project, cookie)) == "sam"
    (kept,) = (project.home / "sessions").glob("*.json")
    assert "sam-secret" not in cookie
    assert not any(secret in kept.name + kept.read_text() for secret in (cookie, "sam-secret", digest("sam-secret")))
    assert browser(project).get("/who", headers={"Authorization": f"Bearer {cookie}"}).status_code == 401


@pytest.mark.parametrize(("route", "after"), [("/sign-out", "stranger"), ("/sign-in", "kim")])
def test_signing_out_or_in_again_ends_every_copy_of_the_cookie_and_no_other_session(project, route, after):
    client, other = signed_in(project), signed_in(project)
    copy = browser(project, client.cookies[COOKIE])
    client.post(route, data={"token": "kim-secret"})
    assert [who(client), who(copy), who(other)] == [after, "stranger", "sam"]


def test_an_expired_session_leaves_a_stranger_who_is_offered_sign_in(project):
    project.configure(f"[serve]\nsession_days = {1 / 86_400}\n{TOKENS}")
    client = browser(project)
    client.post("/sign-in", data={"token": "sam-secret"}, follow_redirects=False)
    assert who(client) == "sam"
    time.sleep(1.1)
    assert who(client) == "stranger"
    assert ">Sign in<" in client.get("/").text
    project.configure(TOKENS)
    signed_in(project)
    assert len(list((project.home / "sessions").glob("*.json"))) == 1


@pytest.mark.parametrize("left", [token("kim"), token("sam", secret="another"), ""], ids=["removed", "changed", "last"])
def test_a_session_ends_with_its_token(project, left):
    client = signed_in(project)
    project.configure(left)
    assert who(client) == "stranger"


def test_having_signed_out_binds_only_that_browser_and_only_while_there_are_tokens(project):
    client = signed_in(project)
    client.post("/sign-out")
    assert [who(client), who(browser(project))] == ["stranger", "local operator"]
    project.configure("")
    assert who(client) == "local operator"


def test_a_cookie_that_holds_the_token_itself_is_still_accepted(project):
    assert who(browser(project, "sam-secret")) == "sam"


def test_a_home_that_cannot_keep_sessions_still_signs_people_in_and_out(project):
    (project.home / "sessions").write_text("in the way")
    client = signed_in(project)
    cookie = client.cookies[COOKIE]
    client.post("/sign-out")
    assert client.get("/who", headers={"Cookie": f"{COOKIE}={cookie}"}).json() == "stranger"


def test_serve_says_at_start_who_the_operator_is(project):
    command = [sys.executable, "-m", "wiki_pipeline", "serve", "--home", str(project.home), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            _, said = server.stdout.readline(), server.stdout.readline()
        finally:
            server.kill()
    assert "the token kim or any caller on this machine with no token, unless they signed out" in said


@pytest.mark.parametrize(
    ("settings", "host", "ending"),
    [
        ("", "127.0.0.1", "is any caller on this machine with no token."),
        ("[serve]\nlocal_operator = false", "127.0.0.1", "No caller is the operator."),
        (TOKENS, "0.0.0.0", "is the holder of the token kim."),
        ('[serve.proxy]\naddresses = ["::1"]\nroles = {"group:it" = "operator"}', "::1", "is group:it at the proxy."),
    ],
)
def test_who_the_operator_is_follows_the_settings(project, settings, host, ending):
    project.configure(settings)
    assert who_is_operator(project.wiki().home.settings.serve, host).endswith(ending)


@pytest.mark.parametrize("on_the_site", [True, False])
def test_a_reviewer_undoes_only_their_own_decisions_and_a_higher_role_any(build_wiki, on_the_site):
    roles = {"ann": "reviewer", "bob": "reviewer", "eve": "editor", "kim": "operator"}
    project = build_wiki(FILES, "".join(token(*holder) for holder in roles.items()))
    with serving(project, builds=False) as app:

        def undo(name):
            made, client = project.wiki().decide("ann").merge("Ledger", "Shop"), caller(app, f"{name}-secret")
            if on_the_site:
                return client.post("/review", data={"item": made.item_id, "answer": "undo"}).status_code
            return client.delete(f"/api/decisions/{made.decision_id}").status_code

        assert [undo(name) for name in ("ann", "eve", "kim", "bob")] == [200, 200, 200, 404]
    assert len(project.json("review", "decisions")) == 1
