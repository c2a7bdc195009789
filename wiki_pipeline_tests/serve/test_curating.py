"""Flags, marks, concepts, votes and rollbacks on the site."""

import json
import shutil
import socket
from threading import Thread

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from wiki_pipeline.query.curating import feedback
from wiki_pipeline.query.curating.sides import line_with
from wiki_pipeline.serve.app import create_app
from wiki_pipeline_tests.serve.api.serving import FILES, SETTINGS, caller, serving
from wiki_pipeline_tests.wikis import Project

MORE = {
    "mail.md": "# Mailer\n\nMailer is a service that sends letters. It runs on steam.\n\n"
    "Ask for a golden path first.\n\n| Name | Default |\n|---|---|\n| port | 25 |\n| tries | 4 |\n",
    "mail2.md": "# Mailer 2.1\n\nMailer 2.1 is a service that sends parcels.\n",
    "post.md": "# Postbox\n\nPostbox is a tool.\n\n## Use\n\nRun it so:\n\n```sh\npostbox send --all\n```\n",
    "sort.md": "# Sorter\n\nSorter is a tool. It is slow.\n\n- Parcels go left.\n  - Tubes go right.\n\n"
    "| Name | Default |\n|---|---|\n| belts | 2 |\n| speed | 9 |\n\n"
    "```\nsort --bins 10\n```\n\n```\nsort --bins 20\n```\n",
    "hr/vault.md": "# Safe\n\nSafe is a service that keeps quokka food.\n",
}
SOURCE = '[[sources]]\nurl = "../source"\nlink = "https://git.example.com/edit/{path}"\n'
SCRIPT = "<img src=x onerror=alert(1)> [a](javascript:b)"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("curated"), FILES | MORE, SETTINGS + SOURCE)
    project.build()
    return project


@pytest.fixture
def project(built, tmp_path):
    shutil.copytree(built.home.parent, tmp_path, symlinks=True, dirs_exist_ok=True)
    return Project(tmp_path, settings=SETTINGS + SOURCE)


def line_form(client, project, path, text):
    line = line_with(project.wiki().view().tables, path, text)
    page = client.get(f"/lines/{line.doc_id}", params={"start": line.char_start, "end": line.char_end}).text
    return f"/lines/{line.doc_id}", {"line": page.partition('name="line" value="')[2].partition('"')[0]}


def test_flags_and_votes_show_only_to_those_who_may_read_what_they_are_about(project):
    with serving(project, builds=False) as app:
        people, curators, support, platform = (caller(app, n) for n in ("people", "curators", "support", "platform"))
        address, form = line_form(people, project, "hr/pay.md", "pays salaries")
        assert people.post(f"{address}/flag", data=form | {"note": "wombat"}).status_code == 200
        people.post("/feedback", data={"q": "What is the timeout of ledger-service?", "vote": "wrong", "note": "emu"})
        for seen in ("/health", "/review", "/api/review"):
            assert "wombat" in people.get(seen).text
            assert not any(word in curators.get(seen).text for word in ("wombat", "emu"))
        assert "Expected: emu" in platform.get("/health").text and "Expected: emu" not in people.get("/health").text
        hidden, absent = (curators.post(f"{at}/flag", data=form) for at in (address, "/lines/doc_0"))
        assert (hidden.status_code, hidden.text) == (404, absent.text) == (404, curators.get(address).text)

        address, form = line_form(support, project, "mail.md", "steam")
        for refused in (f"{address}/mark", "/concepts", "/defaults", "/versions/rollback", "/versions/resume"):
            assert support.post(refused, data=form).status_code == 403
        assert curators.post("/versions/rollback", data={"version": 1}).status_code == 403
        for written in (f"{address}/flag", f"{address}/mark", "/feedback", "/concepts", "/versions/rollback"):
            assert platform.post(written, data=form, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        away = support.post(f"{address}/flag", data=form | {"then": "//example.com/x"}, follow_redirects=False)
        assert away.headers["location"] == "/example.com/x?said=flag"


def test_feedback_is_bounded_and_rate_limited(project, monkeypatch):
    monkeypatch.setattr(feedback, "MOST_KEPT", 3)
    with serving(project, builds=False) as app:
        support = caller(app, "support")
        address, form = line_form(support, project, "mail.md", "steam")

        def flag(client=support, **fields):
            return client.post(f"{address}/flag", data=form | fields, follow_redirects=False)

        assert "1,000 characters" in flag(note="x" * 1001).text
        assert "has changed" in flag(line="0@0").text
        assert [flag(note=str(number)).status_code for number in range(19)] == [303] * 18 + [429]
        assert flag(caller(app, "curators")).status_code == 303
    assert len(project.wiki().review("flag")) == 3 + 1


def test_an_old_address_and_an_author_show_only_to_readers_who_have_the_decision(project):
    decide = project.wiki().decide("people")
    decide.merge("Safe", "vault-service")
    decide.rename_concept("quokka-service", "Payroll")
    project.build()
    with serving(project, builds=False) as app:
        people, support = caller(app, "people"), caller(app, "support")
        assert people.get("/wiki/en/quokka-service").url.path == "/wiki/en/Payroll"
        assert people.get("/wiki/en/vault-service").url.path == "/wiki/en/Safe"
        assert support.get("/wiki/en/vault-service").url.path == "/wiki/en/vault-service"
        hidden, absent = (support.get(f"/wiki/en/{name}") for name in ("quokka-service", "absent"))
        assert (hidden.status_code, hidden.text) == (404, absent.text)
        assert "review by people" in people.get("/versions").text
        assert "people" not in support.get("/versions").text + support.get("/changes?old=1&new=2").text


@pytest.mark.parametrize("role", ["reader", "reviewer"])
def test_the_build_process_starts_with_the_server_if_anyone_may_review(project, role):
    token = f'[[serve.tokens]]\nname = "sam"\nsha256 = "{"0" * 64}"\nrole = "{role}"\n'
    Project(project.home.parent, settings=f"[serve]\nlocal_operator = false\n{token}")
    with TestClient(app := create_app(project.home)):
        pass
    assert (app.state.rebuilder._process is not None) == (role == "reviewer")


def test_commands_flag_and_vote_and_what_they_export_is_scored(project, tmp_path):
    flagged = project.json("line", "flag", "mail.md", "steam", "--note", "coal", "--author", "ann")
    (finding,) = project.json("health", "--kind", "flagged")["findings"]
    assert "flagged by ann" in finding["summary"] and finding["places"][0]["line"] == 3
    dismissed = project.json("review", "reject", flagged["id"], "--no-build")
    assert project.json("health", "--kind", "flagged")["findings"] == []
    project.json("review", "undo", dismissed["id"], "--no-build")
    assert [item["id"] for item in project.json("review", "list", "--kind", "flag")] == [flagged["id"]]
    assert project.json("line", "edit", "mail.md") == {"url": "https://git.example.com/edit/mail.md"}

    project.json("feedback", "helped", "What is the default of port in Mailer?")
    project.json("feedback", "wrong", "What is the default of tries in Mailer?", "--expected", "seven")
    project.json("feedback", "wrong", "What is Mailer?")
    assert len(project.json("health", "--kind", "wrong_answer")["findings"]) == 2
    (tmp_path / "cases.jsonl").write_text(exported := project.run("feedback", "export").stdout)
    assert json.loads(exported.splitlines()[1])["answers"] == ["seven"]
    scores = project.json("eval", str(tmp_path / "cases.jsonl"))["answers"]
    assert (scores["questions"], scores["right"]) == (2, 0.5)


@pytest.fixture
def visit(browser, project):
    """Opens a page as the holder of a token. A script's error or a broken policy fails the test."""
    faults, pages = [], []
    with serving(project) as app, socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="error"))
        (thread := Thread(target=server.run, args=([listener],))).start()

        def open_page(path, token="curators", refusals=False, **options):
            def is_fault(message):
                return message.type == "error" and not (refusals and message.text.startswith("Failed to load"))

            address, headers = f"http://127.0.0.1:{listener.getsockname()[1]}", {"Authorization": f"Bearer {token}"}
            pages.append(page := browser.new_page(base_url=address, extra_http_headers=headers, **options))
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: is_fault(message) and faults.append(message.text))
            page.goto(path)
            return page

        yield open_page
        for page in pages:
            page.close()
        server.should_exit = True
        thread.join()
    assert faults == []


def forms_of(page, line):
    line.hover()
    page.get_by_role("button", name="Flag or correct this line").click()
    return page.get_by_role("dialog")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


@pytest.mark.browser
def test_a_reader_flags_a_line_and_a_reviewer_answers_once(visit):
    page = visit("/entity/Mailer", "support")
    forms = forms_of(page, page.locator("article p", has_text="golden path"))
    expect(forms.locator(".line")).to_have_count(1)
    expect(forms.get_by_role("button", name="Mark wrong")).to_have_count(0)
    page.keyboard.type(SCRIPT)
    page.keyboard.press("Enter")
    expect(page.get_by_text("The line is flagged")).to_be_visible()
    expect(forms_of(page, page.locator("article p", has_text="golden path"))).to_contain_text("Flagged by support")

    first, second = visit("/review?kind=flag"), visit("/review?kind=flag", "writers")
    expect(first.locator(".item")).to_contain_text(SCRIPT)
    press(first, "It is outdated")
    expect(first.get_by_text("Version 2 is current.")).to_be_visible()
    press(second, "No, it is right")
    expect(second.get_by_text("curators has answered that already")).to_be_visible()
    page.reload()
    expect(page.locator("article")).to_contain_text("path first. (marked outdated in review)")
    expect(page.locator("article .reviewed")).to_have_text("(marked outdated in review)")
    page.goto("/search?q=golden+path")
    expect(page.locator(".results .review-note")).to_contain_text("Marked outdated in review")

    first.locator(".rows summary", has_text="Undo").click()
    press(first, "Yes, undo")
    expect(first.get_by_text("Undone: mail.md")).to_be_visible()
    expect(first.locator(".item")).to_contain_text(SCRIPT)


@pytest.mark.browser
def test_a_reviewer_corrects_lines_where_they_stand_and_the_operator_rolls_back(visit):
    page = visit("/entity/Mailer", "platform")
    forms = forms_of(page, page.locator("article tr", has_text="tries"))
    expect(forms.get_by_role("link", name="Edit the original")).to_have_attribute(
        "href", "https://git.example.com/edit/mail.md"
    )
    forms.get_by_label("The default of tries should be").fill("7")
    press(forms, "Correct")
    expect(page.locator("article tr", has_text="tries")).to_contain_text("7 (corrected in review)")

    page.goto("/versions")
    expect(page.locator(".results li").first).to_contain_text("review by platform")
    page.get_by_role("link", name="What changed").click()
    expect(page.locator(".rows mark")).to_have_text(["4", "7"])
    page.go_back()
    page.get_by_text("Roll back to this").click()
    press(page, "Yes, roll back")
    expect(page.locator(".results li").first).to_contain_text("rollback to 1 by platform")

    page = visit("/entity/Mailer", "platform", java_script_enabled=False)
    page.locator("article p", has_text="steam").locator(".cite").click()
    page.get_by_role("link", name="Flag or correct the marked lines").click()
    page.locator(".line summary", has_text="steam").click()
    press(page.locator(".line[open]"), "Mark wrong")
    expect(page.get_by_text("The rollback to 1 stands")).to_be_visible()
    page = visit(page.url, "platform")
    press(page, "End the rollback")
    expect(page.locator(".results li").first).to_contain_text("Version 4")
    page.goto("/entity/Mailer")
    expect(page.locator("article")).to_contain_text("sends letters")
    expect(page.locator("article")).not_to_contain_text("steam")


@pytest.mark.browser
def test_a_reviewer_merges_renames_adds_and_hides_concepts(visit):
    page = visit("/review?kind=merge", "platform")
    item = page.locator(".item", has_text="Mailer 2.1")
    item.get_by_label("Mailer 2.1").check()
    press(item, "Yes, one thing")
    expect(page.get_by_text("Version 2 is current.")).to_be_visible()
    page.goto("/wiki/en/Mailer")
    title = page.get_by_role("heading", level=1)
    expect(title).to_have_text("Mailer 2.1")

    def curate(button, label=None, name=""):
        page.locator(".curate > summary").click()
        if label:
            page.get_by_label(label).fill(name)
        press(page, button)

    curate("Rename", "New name", "Post <room>")
    expect(title).to_have_text("Post <room>")
    press(page, "Undo")
    expect(title).to_have_text("Mailer 2.1")
    curate("Add", "A concept that has no page", "golden path")
    expect(title).to_have_text("golden path")
    curate("Hide")
    expect(page.get_by_text("golden path is no concept")).to_be_visible()
    assert page.request.get("/wiki/en/golden-path").status == 404
    again = page.request.post("/concepts", form={"action": "add", "name": "Golden Path"})
    assert "was hidden by platform" in again.json()["detail"]


@pytest.mark.browser
def test_the_forms_are_of_the_line_as_the_page_has_it_and_a_correction_can_be_flagged(project, visit):
    decide = project.wiki().decide("sam")
    decide.mark_line(decide.line("sort.md", "slow"), "wrong", "Nothing runs faster.")
    for text in ("belts", "bins 10"):
        decide.mark_line(decide.line("sort.md", text), "outdated")
    project.build()
    page = visit("/entity/Sorter", refusals=True)
    expect(page.locator("article .reviewed")).to_have_count(3)
    for line, text in (("li li", "Tubes go right"), ("tr", "belts"), ("pre", "bins 20")):
        expect(forms_of(page, page.locator(f"article {line}", has_text=text)).locator("summary")).to_contain_text(text)
        page.keyboard.press("Escape")

    answer = visit("/ask?q=Where+do+tubes+go")
    expect(forms_of(answer, answer.locator(".prose li li")).locator("summary")).to_have_text("Tubes go right.")
    answer.goto("/ask?q=Is+Sorter+slow")
    expect(answer.locator(".numbered li", has_text="It is slow.").first).to_contain_text("overruled in part")

    forms = forms_of(page, page.locator("article p", has_text="faster"))
    forms.locator("summary", has_text="corrected by sam").click()
    line = forms.locator(".line[open]")
    expect(line.get_by_label("It should say")).to_have_value("Nothing runs faster.")
    line.get_by_label("It should say").fill(" ")
    press(line, "Correct")
    expect(line.get_by_role("alert")).to_contain_text("Write the correction")
    press(line, "Flag")
    expect(page.get_by_text("The line is flagged")).to_be_visible()
    page.goto("/review?kind=flag")
    expect(page.locator(".item h2")).to_contain_text("Nothing runs faster.")
    page.get_by_role("link", name="sort.md").click()
    expect(page.locator(".cited .review-note")).to_contain_text("Corrected in review: “Nothing runs faster.”")


@pytest.mark.browser
def test_code_is_flagged_where_it_stands_and_the_queue_leads_to_its_forms(visit):
    page = visit("/entity/Postbox")
    forms = forms_of(page, page.locator("article pre"))
    expect(forms.locator(".line summary")).to_have_text("postbox send --all")
    press(forms, "Flag")
    expect(page.get_by_text("The line is flagged")).to_be_visible()
    page.goto("/review")
    page.get_by_role("link", name="Correct it").click()
    press(page, "Mark wrong")
    expect(page.get_by_text("Version 2 is current.")).to_be_visible()
    page.goto("/entity/Postbox")
    expect(page.locator("article pre")).to_have_count(0)


@pytest.mark.browser
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_a_mistyped_name_is_refused_in_its_form_and_the_open_controls_pass_axe(visit, scheme, width):
    screen = {"color_scheme": scheme, "viewport": {"width": width, "height": 800}}
    page = visit("/entity/Mailer", "platform", refusals=True, **screen)

    def faults():
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return [(found["id"], found["nodes"][0]["html"]) for found in Axe().run(page).response["violations"]]

    page.locator(".curate > summary").click()
    page.get_by_label("The same thing as").fill("Postbx")
    press(page, "Merge")
    expect(page.locator(".refused:not(:empty)")).to_have_text('Nothing is called "Postbx". Did you mean "Postbox"?')
    expect(page.get_by_label("The same thing as")).to_have_value("Postbx")
    assert faults() == []
    page.keyboard.press("Escape")
    expect(forms_of(page, page.locator("article tr", has_text="tries")).get_by_role("heading")).to_be_visible()
    assert faults() == []


@pytest.mark.browser
@pytest.mark.parametrize("scripts", [True, False])
def test_an_answer_that_is_called_wrong_reaches_the_health_report(visit, scripts):
    page = visit("/ask?q=What+is+the+default+of+port+in+Mailer", "support", java_script_enabled=scripts)
    expect(page.get_by_role("button", name="This helped")).to_be_visible()
    page.get_by_text("This is wrong").click()
    page.get_by_label("a right answer holds").fill(SCRIPT)
    press(page, "Send")
    expect(page.get_by_text("That is noted")).to_be_visible()
    expect(visit("/health?kind=wrong_answer", "platform").locator(".findings")).to_contain_text(SCRIPT)
