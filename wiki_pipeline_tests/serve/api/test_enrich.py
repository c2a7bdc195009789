import pytest

from wiki_pipeline_tests.serve.api.serving import caller, serving


def test_links_entities_and_claims_are_kept_with_their_author_and_can_be_undone(own):
    link = {"subject": "vault-service", "predicate": "calls", "object": "ledger-service"}
    claim = {"subject": "vault-service", "kind": "warning", "value": "Rotate them weekly.", "path": "vault.md"}
    with serving(own) as app:
        client = caller(app, "curators")

        def predicates():
            return {edge["predicate"] for edge in client.get("/api/neighbourhood/vault-service").json()["edges"]}

        assert caller(app).post("/api/links", json=link).status_code == 401
        assert caller(app, "support").post("/api/links", json=link).status_code == 403
        assert "not in vault.md" in client.post("/api/claims", json=claim | {"quote": "Never said."}).text
        client.post("/api/claims", json=claim | {"quote": claim["value"]}).raise_for_status()
        client.post("/api/entities", json={"name": "vault-service", "aliases": ["strongbox"]}).raise_for_status()
        made = client.post("/api/links?wait=true&note=Seen in traces.", json=link).json()["decision"]
        assert "calls" in predicates()
        assert client.get("/api/pages/strongbox").json()["title"] == "vault-service"

        kept = caller(app, "platform").get("/api/decisions").json()["decisions"]
        assert [(row["kind"], row["author"], row["note"]) for row in kept] == [
            ("claim", "curators", ""),
            ("entity", "curators", ""),
            ("link", "curators", "Seen in traces."),
        ]
        assert caller(app, "writers").delete(f"/api/decisions/{made['id']}").status_code == 404
        client.delete(f"/api/decisions/{made['id']}?wait=true").raise_for_status()
        assert "calls" not in predicates()


@pytest.mark.slow
def test_a_conflict_is_rejected_undone_and_settled_and_its_claim_corrected(own):
    with serving(own) as app:
        client = caller(app, "curators")

        def conflicts():
            return client.get("/api/review?kind=conflict").json()["items"]

        def answer():
            return client.get("/api/ask?q=What is the default timeout of the ledger-service?").json()

        (item,) = conflicts()
        client.post(f"/api/review/{item['id']}/reject").raise_for_status()
        assert not conflicts()
        client.delete(f"/api/decisions/{item['id']}?wait=true").raise_for_status()
        client.post(f"/api/review/{item['id']}/approve?wait=true", json={"keep": "30"}).raise_for_status()
        settled = answer()
        assert "30" in settled["answer"]
        assert "45" not in settled["answer"]

        claim = settled["citations"][0]["claim_id"]
        client.patch(f"/api/claims/{claim}?wait=true", json={"changes": {"default": "31"}}).raise_for_status()
        assert "31" in answer()["answer"]


def test_text_that_is_not_unicode_is_refused(app):
    headers = {"Content-Type": "application/json"}
    response = caller(app, "curators").post("/api/entities", content=r'{"name": "\ud800"}', headers=headers)
    assert response.status_code == 422
