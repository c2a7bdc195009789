from wiki_pipeline_tests.serve.test_site import SETTINGS, page, visitor

FILES = {f"{name}.md": f"# {name}\n\n{name} is a service.\n" for name in ("Till", "Vault")}


def test_operators_alone_are_told_of_failed_documents_and_a_held_build(build_wiki):
    project = build_wiki(FILES, f"{SETTINGS}[gate]\nmax_lost = 0")
    operator, reviewer = visitor(project), visitor(project, "reviewer")
    assert not page(operator, "/").xpath("//a[@href='/status']")
    assert "Every document was read" in page(operator, "/status").text_content()

    report = project.build({"Vault.md": None, "<b>plan.pdf": b"%PDF-1.4 cut"})
    assert page(operator, "/").xpath("//a[@href='/status']")
    status = page(operator, "/status")
    for told in ("<b>plan.pdf", report.failures[0].reason, "loses or merges 1 of 2 entities"):
        assert told in status.text_content()
    assert "Vault" in page(operator, status.xpath("//main//a/@href")[0]).text_content()
    assert not page(reviewer, "/").xpath("//a[@href='/status']")
    assert reviewer.get("/status").status_code == 403
