import pytest

from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.sources.storage import options_for


@pytest.mark.parametrize(
    ("uri", "key"),
    [
        ("s3://kb/a.md", "s3://kb"),
        ("s3://kb-hr/a.md", "s3://kb-hr/"),
        ("s3://kb/in/a.md", "s3://kb/in"),
        ("s3://kb/inner/a.md", "s3://kb"),
        ("s3://kbs/a.md", None),
    ],
)
def test_a_file_is_read_with_the_options_of_its_own_source(uri, key):
    sources = [SourceSettings(url=url, options={"key": url}) for url in ("s3://kb", "s3://kb-hr/", "s3://kb/in")]
    assert options_for(uri, sources).get("key") == key
