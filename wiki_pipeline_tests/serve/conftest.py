"""For the browser tests. A module that needs another wiki than the sample defines its own `address`."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from wiki_pipeline.serve.callers import digest
from wiki_pipeline_tests.browsers import TOKEN, served


@pytest.fixture(scope="module")
def address(sample, tmp_path_factory):
    home = shutil.copytree(sample.home, tmp_path_factory.mktemp("served") / "home", symlinks=True)
    with (home / "wiki.toml").open("a") as settings:
        settings.write(f'\n[[serve.tokens]]\nname = "sam"\nsha256 = "{digest(TOKEN)}"\n')
    with served(home) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))


@pytest.fixture
def visit(browser, address):
    """Opens a page. A script error, a broken policy or a request to elsewhere fails the test.

    So does a request that fails, unless the test expects `failures`.
    """
    faults, pages = [], []

    def open_page(path, failures=False, **options):
        def is_fault(message):
            return message.type == "error" and not (failures and message.text.startswith("Failed to load"))

        page = browser.new_page(base_url=address, **options)
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: is_fault(message) and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((address, "file:")) or faults.append(request.url))
        page.goto(path)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
