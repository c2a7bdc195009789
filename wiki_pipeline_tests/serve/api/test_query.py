import re

import msgspec
import pytest

from wiki_pipeline_tests.serve.api.serving import FILES, SECRET, caller


def get(client, route, **parameters):
    response = client.get(f"/api/{route}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def test_an_answer_cites_exact_spans_whose_nodes_can_be_read(app):
    client = caller(app, "support")
    answer = get(client, "ask", q="What does the ledger-service depend on?")
    cited = answer["citations"][0]
    assert "vault-service" in answer["answer"]
    assert FILES[cited["path"]][cited["char_start"] : cited["char_end"]] == cited["quote"]
    assert get(client, f"nodes/{cited['claim_id']}")["type"] == "claim"
    assert "keeps keys" in get(client, "pages/vault-service")["markdown"]


def test_search_graph_and_discovery_obey_their_filters(app):
    client = caller(app, "support")
    found = get(client, "search", q="payments", path=["old/", "vault.md"])["results"]
    assert found[0]["path"] == "old/ledger.md"
    assert "ledger.md" not in [result["path"] for result in found]
    assert not get(client, "search", q="payments", until="2001-01-01")["results"]

    def names(**parameters):
        return [node["name"] for node in get(client, "neighbourhood/vault-service", **parameters)["nodes"]]

    assert names(direction="in", depth=2) == ["vault-service", "ledger-service"]
    assert names(direction="out") == names(predicate="calls") == ["vault-service"]

    def assets(**parameters):
        return [asset["id"] for asset in get(client, "discover", q="orders", **parameters)["assets"]]

    assert assets(domain="shop.stock") == ["shop.stock.orders_shipped"]
    assert assets(among="shop.sales.orders") == ["shop.sales.orders"]


def test_kept_versions_can_be_listed_read_and_compared(app):
    client = caller(app, "support")
    assert [row["version"] for row in get(client, "versions")["versions"]] == [2, 1]
    assert get(client, "pages/till-app")["version"] == 2
    assert client.get("/api/pages/till-app?at=1").status_code == 404
    assert [row["summary"] for row in get(client, "diff", old=1, new=2)["entities"]] == ["till-app"]


@pytest.mark.parametrize(
    ("route", "status", "cause"),
    [
        ("search?q=a&k=0", 422, "query.k"),
        ("ask", 422, "query.q"),
        ("ask?q=a&at=9", 404, "no version 9"),
        ("ask?q=a&at=candidate", 403, "reviewer"),
        ("pages/vault-servise", 404, "Did you mean “vault-service”"),
        ("review", 403, "role reviewer"),
        ("documents/vault.md", 403, "role editor"),
    ],
)
def test_an_error_names_its_cause(app, route, status, cause):
    response = caller(app, "support").get(f"/api/{route}")
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_the_description_types_every_reply_and_parameter(app):
    response = caller(app).get("/openapi.json")
    described = response.json()
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', response.text))
    assert referred <= set(described["components"]["schemas"])
    for operation in (one for methods in described["paths"].values() for one in methods.values()):
        assert operation["description"]
        assert all(parameter["description"] for parameter in operation.get("parameters", ()))
        assert {"200", "400", "401", "404", "422", "429"} <= set(operation["responses"])
        assert all(body["schema"] for one in operation["responses"].values() for body in one["content"].values())


def test_the_python_api_gives_what_http_gives(app, shared, tmp_path):
    wiki, client = shared.wiki(principals="user:support"), caller(app, "support")
    graph = wiki.neighbourhood("ledger-service", predicates="depends_on")
    over_http = get(client, "neighbourhood/ledger-service", predicate="depends_on")
    assert msgspec.json.decode(msgspec.json.encode(graph)) == over_http
    assert wiki.node(graph.nodes[1].entity_id).title == "vault-service"
    assert "nodes.jsonl" in wiki.export(tmp_path, "nodes").files
    assert SECRET not in (tmp_path / "nodes.jsonl").read_text().lower()


@pytest.mark.parametrize(
    "route",
    [
        "search?q=keys&since=0001-01-01T00:00:00%2B14:00",
        "search?q=keys&until=9999-12-31T23:59:59-14:00",
        *(
            f"search?q=keys&{name}={odd}"
            for name in ("path", "section", "entity")
            for odd in ("!", "a%5C", "[z-a]", "")
        ),
        *(f"{route}?q={odd}" for route in ("ask", "search", "discover") for odd in ("%00", "%20", "%27%22", "%FF")),
        "discover?q=orders&domain=&among=",
        "pages/",
        "neighbourhood/%00",
        "nodes/%27%00",
    ],
)
def test_odd_input_gets_a_result_or_a_clear_refusal(app, route):
    response = caller(app, "platform").get(f"/api/{route}")
    assert response.status_code == 200 or (response.status_code < 500 and response.json()["detail"])
