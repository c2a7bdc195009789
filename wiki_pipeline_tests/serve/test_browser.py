import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from wiki_pipeline_tests.browsers import TOKEN

pytestmark = pytest.mark.browser

QUESTION = "what breaks if the auth service goes down?"
KINDS_OF_PAGE = [
    *(
        "/",
        "/wiki/en/Auth-Service",
        "/wiki/zh/鉴权服务",
        "/entity/shop.orders",
        "/wiki/index",
        "/wiki/sources",
        "/graph",
    ),
    *("/search?q=token", f"/ask?q={QUESTION}", "/ask?q=zebra", "/discover?q=sql+for+spend", "/review", "/health"),
    *("/versions", "/changes?old=1&new=1", "/docs", "/status", "/sign-in", "/wiki/nowhere"),
]


def test_every_kind_of_page_passes_axe_in_both_themes(visit):
    page, axe, violations = visit("/wiki/en/Auth-Service", failures=True), Axe(), []

    def check():
        page.evaluate(axe.axe_script)
        for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
            page.emulate_media(color_scheme=scheme)
            for rule in page.evaluate("async rules => (await axe.run(rules)).violations", rules):
                violations.append(f"{page.url} {scheme} {rule['id']}: {rule['nodes'][0]['html'][:200]}")

    page.locator("td .cite").first.click()
    page.get_by_role("combobox").fill("token")
    expect(page.get_by_role("listbox")).to_be_visible()
    check()
    for width, paths in ((1280, KINDS_OF_PAGE), (390, ["/wiki/en/Auth-Service", "/graph"])):
        page.set_viewport_size({"width": width, "height": 800})
        for path in paths:
            page.goto(path)
            check()
    assert not violations, "\n".join(violations)


def test_signing_in_leads_back_to_the_search(visit):
    page = visit("/search?q=token+ttl")
    page.get_by_role("banner").get_by_role("link", name="Sign in").click()
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("searchbox")).to_have_value("token ttl")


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
