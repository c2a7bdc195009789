"""What a page calls things, and which it names first."""

import pytest

from wiki_pipeline_tests.wikis import Project

FILES = {
    "zh/stock.md": "# 库存服务（stock-service）\n\n库存服务是记录可售数量的后端服务。\n\n库存服务依赖 ledger-db。\n",
    "zh/price.md": "# 价格服务（price-service）\n\n价格服务是计算价格的后端服务。\n",
    "en/shop.md": "# web-shop\n\nThe web-shop depends on the stock-service. "
    "The web-shop depends on the zip-service.\n\n"
    "## price-service\n\nThe price-service is a service that adds up the basket.\n",
    "en/notes.md": "# Notes\n\nRemember this. The web-shop depends on the zip-service.\n",
    "en/ledger.md": "# ledger-db\n\nThe ledger-db is a database that holds the accounts.\n",
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("names"), FILES)
    project.build()
    return {path.stem: path.read_text() for path in (project.home / "pages/en").iterdir()}


def test_an_english_page_calls_a_thing_by_its_english_name(pages):
    assert "[stock-service](../zh/库存服务.md)" in pages["ledger-db"]
    assert "inferred through stock-service" in pages["ledger-db"]
    assert all(text.partition("\n")[0].isascii() for text in pages.values())


def test_the_relation_that_more_documents_state_comes_first(pages):
    relations = pages["web-shop"].partition("**Depends on**")[2]
    assert relations.index("zip-service") < relations.index("stock-service")
