import json
from urllib.parse import quote

import pytest

from wiki_pipeline_tests.serve.api.serving import SECRET, caller, serving

QUESTIONS = [
    "What is the ledger-service?",
    "What depends on the ledger-service?",
    "What is the default timeout of the ledger-service?",
    "Which services are there?",
    "pays salaries",
    "quoka-service",
    "quok",
    "orders total",
]


def hidden_ids(project):
    hidden = f"(select doc_id from documents where lower(text) like '%{SECRET}%')"
    ids = project.column(f"select entity_id from entities where lower(name) like '%{SECRET}%'")
    for table in ("claim", "chunk", "section"):
        ids += project.column(
            f"select {table}_id from {table}s where doc_id in {hidden} order by char_end desc limit 2"
        )
    return ids + project.column(f"select * from {hidden}") + [item.id for item in project.wiki().review()]


def requests_for(project):
    """Of every operation. None holds the secret itself, so that no reply can merely repeat it."""
    ids = hidden_ids(project)
    names = ["ledger-service", "quoka-service", "shop.sales.orders", *ids[:3]]
    ids += project.column(f"select entity_id from entities where lower(name) not like '%{SECRET}%'")
    yield from (
        ("GET", f"/api/{route}", None) for route in ("versions", "health", "review", "decisions", "diff?old=1&new=3")
    )
    for at, asked in ((1, QUESTIONS[:2]), (3, QUESTIONS)):
        for route in ("ask", "search", "discover"):
            yield from (("GET", f"/api/{route}?at={at}&q={quote(text)}", None) for text in asked)
        for route in ("pages", "neighbourhood"):
            yield from (("GET", f"/api/{route}/{name}?at={at}&depth=3", None) for name in names)
    for one in ids:
        yield "GET", f"/api/nodes/{one}", None
        yield "PATCH", f"/api/claims/{one}", {"changes": {"default": "1"}}
        yield from (("DELETE", f"/api/{route}/{one}", None) for route in ("claims", "decisions"))
        yield from (("POST", f"/api/review/{one}/{verdict}", None) for verdict in ("approve", "reject"))
    for name in names:
        yield "POST", "/api/links", {"subject": name, "predicate": "calls", "object": "vault-service"}
        yield "POST", "/api/entities", {"name": name}
        for route in ("merge", "split"):
            yield "POST", f"/api/entities/{route}", {"one": name, "other": "vault-service"}
    for path in ("hr/pay.md", "plans.md"):
        yield "POST", "/api/claims", {"subject": "x", "kind": "passage", "value": "The", "path": path, "quote": "The"}
        yield from ((method, f"/api/documents/{path}", "x") for method in ("GET", "PUT", "DELETE"))


@pytest.mark.parametrize("token", [pytest.param(None, marks=pytest.mark.slow), "writers"])
def test_hidden_text_shows_in_no_reply_of_any_route(own, token):
    own.wiki().decide("people").add_link("quokka-service", "calls", "vault-service")
    own.build()
    requests, reached = list(requests_for(own)), set()
    with serving(own, builds=False) as app:

        async def noting_routes(scope, receive, send):
            await app(scope, receive, send)
            reached.add(getattr(scope.get("route"), "name", None))

        with caller(noting_routes, token) as client:
            for method, url, body in requests:
                reply = client.request(method, url, json=body)
                told = (reply.text + json.dumps(dict(reply.headers))).lower()
                assert SECRET not in told, (method, url)
                assert "salaries." not in told, (method, url)
                assert "hr/pay.md" not in told or "hr/pay.md" in f"{url}{body}", (method, url)
        assert reached >= {one["operationId"] for path in app.openapi()["paths"].values() for one in path.values()}
        assert SECRET in caller(app, "people").get("/api/pages/ledger-service").text
