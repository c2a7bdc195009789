"""What a reader meets on pages that are long, wide, much linked or in two languages."""

import json
import re

import pytest
from playwright.sync_api import expect

from wiki_pipeline_tests.browsers import firefox, served
from wiki_pipeline_tests.services import wait_until
from wiki_pipeline_tests.wikis import Project

pytestmark = pytest.mark.browser

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
EFFECT = "How long the relay waits for the other side to answer before it gives up and tries the next host."
RELAY = f"""# Mail Relay

The Mail Relay is a service that sends mail. The Mail Relay depends on the Queue Service.
The Mail Relay calls the Queue Service. The Mail Relay depends on the Disk Service.

It never sleeps.

![The flow](flow.svg)

## Configuration

| Name | Type | Required | Default | Valid values | Description |
|---|---|---|---|---|---|
| retry_count | integer | False | 3 | 1 to 10 | How often a message is tried again before it is returned. |
| upstream_connection_timeout_seconds | integer | False | 30 | 1 to 600 | {EFFECT} |

## Errors
""" + "".join(f"\n### Error {number}\n\nIt is fault {number}.\n" for number in range(45))
SQL = "SELECT day, -- in UTC\n  COUNT(*)\nFROM mail.sent\nWHERE status = 'bounced'\nGROUP BY 1"
FILES = {
    "relay.md": RELAY,
    "flow.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><script>alert(1)</script></svg>',
    "queue.md": "# Queue Service\n\nThe Queue Service depends on the Disk Service.\n",
    "disk.md": "# Disk Service\n\nThe Disk Service depends on the Power Service.\n",
    "power.md": "# Power Service\n\nThe Power Service depends on the Grid Service.\n",
    "zh/relay.md": "# 邮件中继（Mail Relay）\n\n邮件中继是发送邮件的后端服务，所有的通知都经过它。\n",
    "brotli.md": "---\ntitle: Brotli Compression (brotli)\n---\n\nThe `brotli` plugin shrinks replies.\n",
    **{
        f"tools/{number}.md": f"# tool-{number}\n\nThe tool-{number} calls the Mail Relay.\n"
        for number in range(10, 24)
    },
    "web.md": "# web-shop\n\nThe web-shop calls the tool-23.\n",
    "app.md": "# phone-app\n\nThe phone-app calls the web-shop.\n",
    "data/schema.sql": "-- One row for each message sent.\nCREATE TABLE mail.sent (day DATE, status TEXT);\n",
    "data/history.jsonl": json.dumps({"question": "How many messages bounced each day?", "sql": SQL}),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reading"), FILES)
    project.build()
    return project


@pytest.fixture(scope="module")
def address(project):
    with served(project.home) as address:
        yield address


@pytest.fixture(scope="module")
def site(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    project.run("export", str(folder), "--format", "site")
    return (folder / "site").as_uri()


@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.parametrize(("line", "words"), [("tr", "retry_count"), ("p", "It never sleeps.")])
def test_a_citation_lights_its_own_row_or_paragraph(visit, site, is_static, line, words):
    page = visit(f"{site}/wiki/en/Mail-Relay.html" if is_static else "/wiki/en/Mail-Relay")
    page.locator(f"article {line}", has_text=words).locator(".cite").first.click()
    expect(page.locator(".cited")).to_have_text([re.compile(words)])


def test_the_graph_draws_every_relation_between_its_boxes(visit):
    page = visit("/graph?of=Mail Relay")
    assert {
        "Mail Relay depends on Queue Service",
        "Mail Relay calls Queue Service",
        "Queue Service depends on Disk Service",
    } <= set(page.locator(".arrow").all_text_contents())
    queue = page.locator(".box", has_text="Queue Service")
    expect(queue).to_contain_text("Depends on, Calls")
    queue.focus()
    expect(page.locator(".arrow.lit", has_text="Queue Service depends on Disk Service")).to_have_count(1)


def test_of_many_neighbours_the_graph_draws_the_best_connected_and_lists_the_rest(visit):
    page = visit("/graph?of=Mail Relay&only=calls")
    drawn = [name for name in page.locator(".box title").all_text_contents() if name.startswith("tool")]
    assert drawn[0] == "tool-23"
    page.get_by_text("Its other relations").click()
    listed = page.locator(".statements[open]").get_by_role("link", name="tool-").all_text_contents()
    assert listed and sorted(drawn + listed) == [f"tool-{number}" for number in range(10, 24)]


@pytest.mark.parametrize(("path", "columns"), [("/wiki/en/Mail-Relay", 3), ("/graph?of=Mail Relay&depth=3", 7)])
def test_the_graph_fits_a_laptop_at_a_size_that_can_be_read(visit, path, columns):
    page = visit(path, viewport=LAPTOP)
    frame, drawing = page.locator(".graph").bounding_box(), page.locator(".graph svg")
    boxes = [box.bounding_box() for box in page.locator(".box").all()]
    assert len({round(box["x"]) for box in boxes}) == columns
    assert all(frame["x"] < box["x"] and box["x"] + box["width"] < frame["x"] + frame["width"] <= 1280 for box in boxes)
    assert drawing.bounding_box()["width"] > 0.95 * float(drawing.get_attribute("width"))


@pytest.mark.parametrize("screen", [LAPTOP, PHONE])
def test_a_description_has_its_tables_width_and_no_cell_is_out_of_sight(visit, screen):
    page = visit("/wiki/en/Mail-Relay", viewport=screen)
    table = page.locator(".table")
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
    assert page.get_by_role("cell", name=EFFECT).bounding_box()["width"] > 0.85 * table.bounding_box()["width"]
    if screen is PHONE:
        expect(page.get_by_role("cell", name="Default 30")).to_be_visible()


@pytest.mark.parametrize("screen", [LAPTOP, PHONE])
def test_the_contents_lead_to_the_subheadings_of_a_long_page(visit, screen):
    page = visit("/wiki/en/Mail-Relay", viewport=screen)
    if screen is PHONE:
        page.locator(".inline-contents summary").click()
    page.get_by_role("link", name="Error 20", exact=True).click()
    expect(page.get_by_role("heading", name="Error 20")).to_be_in_viewport()


def test_the_keyboard_reaches_the_text_before_the_tree_and_can_skip_to_either(visit):
    page = visit("/wiki/en/tool-12", viewport=LAPTOP)
    for _ in range(12):
        page.keyboard.press("Tab")
    assert page.evaluate("Boolean(document.activeElement.closest('article'))")
    page.get_by_role("link", name="Skip to the navigation").press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("navigation", name="Wiki").get_by_role("link", name="Home")).to_be_focused()


def test_the_tree_calls_a_page_by_its_title(visit):
    page = visit("/entity/brotli")
    expect(page.locator("h1")).to_have_text("brotli")
    expect(page.locator(".tree [aria-current]")).to_have_text("brotli")


def test_links_keep_what_was_searched_for(visit):
    page = visit("/search?at=1")
    page.get_by_role("searchbox").fill("mail & queue")
    expect(page).to_have_url(re.compile("queue"))
    page.get_by_role("link", name="Go to the current version").click()
    expect(page).to_have_url("/search?q=mail+%26+queue")
    page.get_by_role("navigation", name="Wiki").get_by_role("link", name="Ask").click()
    expect(page.get_by_role("searchbox", name="Question")).to_have_value("mail & queue")


@pytest.mark.parametrize(("path", "requests"), [("/", "**/suggest?*"), ("/search", "**/search?*")])
def test_a_failed_request_says_why_until_one_succeeds(visit, path, requests):
    page = visit(path, failures=True)
    box, notice = page.locator("[type=search]"), page.locator(".failure")
    page.route(requests, lambda route: route.abort())
    box.fill("mail")
    expect(notice).to_contain_text("cannot be reached")
    page.route(requests, lambda route: route.fulfill(status=429, json={"detail": "Try again in <b>3</b> s."}))
    box.fill("queue")
    expect(notice).to_contain_text("Try again in <b>3</b> s.")
    page.unroute(requests)
    box.fill("disk")
    expect(notice).to_be_empty()


@pytest.mark.parametrize(
    ("path", "has_clipboard"), [("/discover?q=sql+for+messages+bounced+each+day", True), ("/entity/mail.sent", False)]
)
def test_sql_is_copied_as_it_was_written(visit, path, has_clipboard):
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    page.evaluate("window.clipboard = navigator.clipboard")
    if not has_clipboard:  # as on plain HTTP
        page.evaluate("delete Navigator.prototype.clipboard")
    for sql in (SQL, "status = 'bounced'"):
        page.locator("code", has_text=re.compile(f"^{sql[:10]}")).first.locator("+ button").click()
        wait_until(lambda sql=sql: page.evaluate("clipboard.readText()").strip() == sql, 60)


def test_the_static_site_shows_an_svg_picture_that_cannot_be_opened_as_a_page(visit, site):
    picture = visit(f"{site}/wiki/en/Mail-Relay.html").get_by_alt_text("The flow")
    expect(picture).to_have_js_property("naturalWidth", 40)
    expect(picture).to_have_attribute("src", re.compile("^data:"))


def test_the_static_finder_offers_a_page_once_in_the_language_typed_or_being_read(visit, site):
    for path, typed, title in [
        ("index", "mail relay", "Mail Relay"),
        ("index", "中继", "邮件中继"),
        ("wiki/zh/邮件中继", "sends mail", "邮件中继"),
    ]:
        page = visit(f"{site}/{path}.html")
        page.get_by_role("combobox").fill(typed)
        expect(page.get_by_role("option", name=re.compile("Relay|中继"))).to_have_text([title])


def test_enter_in_the_static_finder_opens_what_was_typed_last(visit, site):
    page = visit(f"{site}/index.html")
    page.get_by_role("combobox").fill("tool-1")
    expect(page.get_by_role("option").first).to_have_text("tool-10")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("7\n")
    expect(page.locator("h1")).to_have_text("tool-17")


def test_the_static_site_works_from_a_folder_in_firefox(site, tmp_path):
    with firefox(tmp_path) as tab:

        def text_of(selector):
            return tab.evaluate(f"[...document.querySelectorAll('{selector}')].map(one => one.textContent).join('\\n')")

        tab.goto(f"{site}/index.html")
        tab.type("/mail rel\n")
        wait_until(lambda: text_of("h1") == "Mail Relay" and tab.evaluate("document.readyState") == "complete")
        wait_until(lambda: tab.evaluate("document.querySelector('article img').naturalWidth") == 40)
        assert (
            tab.evaluate("document.querySelector('td.long').offsetWidth / document.querySelector('.table').offsetWidth")
            > 0.85
        )
        tab.goto(tab.evaluate("document.querySelector('td .cite').href"))
        assert text_of(".cited") == next(line for line in RELAY.splitlines() if "retry_count" in line)
