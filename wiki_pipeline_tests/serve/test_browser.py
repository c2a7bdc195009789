import json
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from wiki_pipeline.serve.callers import digest

pytestmark = pytest.mark.browser

QUESTION = "what breaks if the auth service goes down?"
TOKEN = "the-token-of-sam"


@pytest.fixture(scope="module")
def address(sample, tmp_path_factory):
    home = shutil.copytree(sample.home, tmp_path_factory.mktemp("served") / "home", symlinks=True)
    with (home / "wiki.toml").open("a") as settings:
        settings.write(f'\n[[serve.tokens]]\nname = "sam"\nsha256 = "{digest(TOKEN)}"\n')
    command = [sys.executable, "-m", "wiki_pipeline", "serve", "--home", str(home), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))


@pytest.fixture
def visit(browser, address):
    """Opens a page. A script error, a broken policy or a request to elsewhere fails the test."""
    faults, pages = [], []

    def open_page(path, **options):
        page = browser.new_page(base_url=address, **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((address, "file:")) or faults.append(request.url))
        page.goto(path)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.mark.parametrize("scripts", [True, False])
def test_a_question_leads_to_the_highlighted_sentence(visit, scripts):
    page = visit("/", java_script_enabled=scripts)
    page.get_by_role("combobox").fill(QUESTION)
    page.keyboard.press("Enter")
    page.locator(".answer li", has_text="API Gateway depends").locator(".cite").first.click()
    expect(page.locator("mark").first).to_contain_text("depends on the Auth Service")
    expect(page.locator("mark").first).to_be_in_viewport()


def test_a_read_answer_opens_at_its_words_and_not_found_leads_to_the_nearest_page(visit):
    page = visit("/ask?q=Why+did+logins+fail+in+August%3F")
    page.locator(".answer p", has_text="ran out of memory").locator(".cite").first.click()
    expect(page.locator("mark", has_text="memory").first).to_be_in_viewport()
    page = visit("/ask?q=What+is+the+timeout+of+the+notification+service%3F")
    expect(page.get_by_role("heading", name="Nearest pages")).to_be_visible()
    page.locator(".results").get_by_role("link", name="Notification Service").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Notification Service")


def test_the_keyboard_alone_finds_a_page(visit):
    page = visit("/versions")
    page.keyboard.type("/order serv")
    expect(page.get_by_role("option").first).to_contain_text("Order Service")
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    page.keyboard.type("i")
    expect(page.get_by_role("option").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Order Service")


def test_results_follow_the_typing_and_the_filters(visit):
    page = visit("/search")
    page.get_by_role("searchbox").fill("token_ttl")
    expect(page.locator(".results li").first).to_contain_text("token_ttl")
    page.get_by_label("language").select_option("zh")
    expect(page).to_have_url(re.compile("language=zh"))
    expect(page.locator(".results li").first).to_contain_text("zh/services")
    page.get_by_role("searchbox").press("ArrowDown")
    expect(page.locator(".results .stop").first).to_be_focused()


def test_the_graph_can_be_walked(visit):
    page = visit("/graph?of=auth-service")
    page.locator(".box", has_text="API Gateway").first.click()
    expect(page.locator(".box.centre")).to_contain_text("API Gateway")


@pytest.mark.parametrize("width", [1280, 390])
def test_a_finding_of_the_health_report_leads_to_its_sentence(visit, width):
    page = visit("/health", viewport={"width": width, "height": 800})
    page.get_by_role("navigation", name="Kinds").get_by_role("link", name="Contradictions").click()
    expect(page.locator(".findings h2")).to_have_text(["Contradictions"])
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator(".findings li", has_text="token_ttl").locator(".meta a").first.click()
    expect(page.locator("mark").first).to_contain_text("token_ttl")
    expect(page.locator("mark").first).to_be_in_viewport()


def test_a_reviewer_decides_and_undoes(visit):
    page = visit("/review")
    page.get_by_role("button", name="Keep 900").first.click()
    expect(page.get_by_text("Version 2 is current.")).to_be_visible()
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_role("button", name="Keep 1800")).to_be_visible()


def test_signing_out_leaves_a_stranger_who_can_sign_in_again(visit):
    page = visit("/")
    header, review = page.get_by_role("banner"), page.get_by_role("link", name="Review", exact=True)
    expect(review).to_be_visible()
    for _ in range(2):
        header.get_by_role("link", name="Sign in").click()
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator(".who")).to_have_text("sam")
        expect(page.get_by_text("Most referred to")).to_be_visible()
        (cookie,) = page.context.cookies()
        assert TOKEN not in cookie["value"] and page.evaluate("document.cookie") == ""
        header.get_by_role("button", name="Sign out").click()
        expect(page.get_by_text("Only public documents are shown")).to_be_visible()
        expect(review).to_be_hidden()


def test_pages_fit_a_phone_in_the_dark(visit):
    page = visit("/", viewport={"width": 360, "height": 740}, color_scheme="dark", is_mobile=True)
    for path in ("/", "/entity/auth-service", "/graph", "/search?q=token", "/discover?q=spend", "/review", "/docs"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")
    page.get_by_label("Menu").click()
    expect(page.get_by_role("link", name="All pages")).to_be_visible()


def test_the_static_site_works_from_a_folder(visit, sample, tmp_path):
    sample.run("export", str(tmp_path), "--format", "site")
    page = visit((tmp_path / "site/index.html").as_uri())
    page.get_by_role("combobox").fill("auth serv")
    page.get_by_role("option", name="Auth Service").first.click()
    page.locator(".callout.warning .cite").first.click()
    expect(page.locator(".cited", has_text="Restarting every replica")).to_be_visible()
