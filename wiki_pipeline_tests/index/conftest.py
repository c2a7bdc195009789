import pytest

from wiki_pipeline_tests.index.fake_embeddings import FakeEmbeddings


@pytest.fixture
def server():
    with FakeEmbeddings() as fake:
        yield fake
