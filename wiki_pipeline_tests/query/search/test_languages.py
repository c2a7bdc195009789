"""Languages other than English and Chinese."""

import pytest

from wiki_pipeline.compiler.languages import unread_languages
from wiki_pipeline.settings import Settings
from wiki_pipeline.settings.search import EmbeddingSettings, ReaderSettings
from wiki_pipeline_tests.wikis import Project

FILES = {
    "einkauf.md": "# Einkauf\n\nJeder Vertrag wird von der Leitung geprüft. Ein Antrag ist schriftlich zu stellen.\n",
    "buero.md": "# Büro\n\nDie Türen öffnen um acht Uhr, und die Gäste melden sich am Empfang.\n",
    "otpusk.md": "# Правила\n\nЗаявление на отпуск подаётся заранее. Командировка оформляется приказом.\n",
    "ofis.md": "# Офис\n\nГлавный вход открывается в восемь часов утра.\n",
    "achats.md": "# Achats\n\nLes journaux sont payés par la direction, et une facture est envoyée au siège.\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("languages"), FILES)
    project.build()
    return project


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("командировками", "otpusk.md"),
        ("заявлениях об отпусках", "otpusk.md"),
        ("главного", "ofis.md"),
        ("Verträgen", "einkauf.md"),
        ("schriftlichen Anträgen", "einkauf.md"),
        ("journal", "achats.md"),
    ],
)
def test_a_word_is_found_under_another_ending(project, words, path):
    found = project.wiki().search(words, 1)
    assert [result.path for result in found.results] == [path]
    assert not found.corrected


def test_a_build_names_the_settings_that_would_read_its_languages(project):
    documents = project.wiki().view().tables
    (notice,) = unread_languages(Settings(), documents)
    assert "`embedding.name`" in notice and "`reader.name`" in notice
    assert not unread_languages(
        Settings(embedding=EmbeddingSettings(name="none"), reader=ReaderSettings("any/other")), documents
    )
    project.configure("[reader]\n")
    try:
        (notice,) = project.build({"mehr.md": FILES["buero.md"]}).notices
    finally:
        project.configure("")
    assert "`reader.name`" in notice and "embedding" not in notice
