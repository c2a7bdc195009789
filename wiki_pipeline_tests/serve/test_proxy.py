"""`wiki serve` behind a real nginx that signs people in, with review items that a model proposed."""

import shutil
import sys
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from lxml import html

from wiki_pipeline_tests.fake_model import FakeModel
from wiki_pipeline_tests.link.test_judging import judging
from wiki_pipeline_tests.services import free_port, running, wait_until
from wiki_pipeline_tests.wikis import Project

pytestmark = pytest.mark.slow

FILES = {
    "a.md": "# Ledger\n\nIt records payments.\n",
    "b.md": "# Ledger 2\n\nIt records refunds.\n",
    "hr/pay.md": "# Payroll\n\nPayroll is a service that pays zeppelin pilots.\n",
}
SETTINGS = """
[[sources]]
url = "../source"
[[access]]
paths = "hr/**"
visibility = "confidential"
principals = ["group:hr"]
[serve.proxy]
addresses = ["127.0.0.2"]
user_header = "X-Forwarded-User"
groups_header = "X-Forwarded-Groups"
roles = { "group:docs" = "reviewer", "user:platform" = "operator" }
"""
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    map $remote_user $groups { people hr; curator docs; }
    server {
        listen 127.0.0.1:PORT;
        auth_basic wiki;
        auth_basic_user_file users;
        location / {
            proxy_pass WIKI;
            proxy_bind 127.0.0.2;
            proxy_set_header Host $http_host;
            proxy_set_header Authorization "";
            proxy_set_header X-Forwarded-For $remote_addr;
            proxy_set_header X-Forwarded-User $remote_user;
            proxy_set_header X-Forwarded-Groups $groups;
        }
    }
}
"""


@contextmanager
def nginx(folder, wiki):
    program, port = shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), free_port()
    assert program, "Install nginx to run this test."
    names = "people", "curator", "guest", "platform"
    (folder / "users").write_text("".join(f"{name}:{{PLAIN}}{name}\n" for name in names))
    (folder / "nginx.conf").write_text(NGINX.replace("PORT", str(port)).replace("WIKI", wiki))
    with running(program, "-p", folder, "-c", "nginx.conf", "-e", "stderr", log=folder / "nginx.log", port=port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """`visit(name)` is a client that signs in at the proxy. `direct` goes round it."""
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    with ExitStack() as stack:
        model = stack.enter_context(FakeModel(judging(lambda _: "UNCERTAIN")))
        project = Project(folder, FILES, SETTINGS + model.toml("compile"))
        project.build()
        serve = sys.executable, "-m", "wiki_pipeline", "serve", "--home", project.home, "--port", port
        stack.enter_context(running(*serve, log=folder / "serve.log", port=port))
        wiki = f"http://127.0.0.1:{port}"
        proxy = stack.enter_context(nginx(folder, wiki))

        def client(name=None, *, direct=False):
            options = {"timeout": 120, "trust_env": False, "follow_redirects": True}
            url = wiki if direct else proxy
            return stack.enter_context(httpx.Client(base_url=url, auth=name and (name, name), **options))

        yield client


def test_people_read_what_their_groups_at_the_proxy_allow_whatever_headers_they_send(visit):
    claimed = {"X-Forwarded-User": "people", "X-Forwarded-Groups": "hr"}
    assert "zeppelin" in visit("people").get("/entity/Payroll").text
    assert "records payments" in visit("guest").get("/entity/Ledger").text
    assert visit().get("/entity/Ledger", headers=claimed).status_code == 401
    assert visit("guest").get("/entity/Payroll", headers=claimed).status_code == 404
    for name in ("Payroll", "Ledger"):  # nobody vouches for this caller, who is not the operator either
        assert visit(direct=True).get(f"/api/pages/{name}", headers=claimed).status_code == 404


def test_a_reviewer_at_the_proxy_settles_a_pair_that_the_model_was_unsure_of(visit):
    curator = visit("curator")
    (item,) = curator.get("/api/review").json()["items"]
    assert item["reason"] == "so"  # the model's own
    assert visit("guest").post(f"/api/review/{item['id']}/approve").status_code == 403
    page = html.fromstring(curator.get("/review").text)
    assert item["id"] in page.xpath("//form[@action='/review']//input[@name='item']/@value")
    origin = {"Origin": str(curator.base_url)}
    curator.post("/review", data={"item": item["id"], "answer": "yes"}, headers=origin).raise_for_status()
    wait_until(lambda: "records refunds" in visit("guest").get("/entity/Ledger").text)
    assert [one["author"] for one in visit("platform").get("/api/decisions").json()["decisions"]] == ["curator"]
