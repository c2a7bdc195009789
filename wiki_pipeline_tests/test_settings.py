import pytest

from wiki_pipeline import WikiError
from wiki_pipeline.settings import load_settings
from wiki_pipeline.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[budget]\nmax_token = 5", "`budget.max_token`. Did you mean `budget.max_tokens`"),
        ("[embeddings]\nname = 'none'", "Did you mean `embedding`"),
        ("[Budget]\nmax_tokens = 5", "Did you mean `budget`"),
        ("max_tokens = 5", "Did you mean `budget.max_tokens`"),
        ("[[access]]\npath = 'hr/**'", "Did you mean `access.paths`"),
        (
            "[[access]]\npaths = 'hr/**'\nvisibility = 'secret'",
            "access.visibility: Invalid enum value 'secret'",
        ),
        ("[budget]\nmax_tokens = 'many'", "budget.max_tokens: Expected `int"),
        ("[budget\n", "not valid TOML"),
        ("[limits]\nFile-Megabytes = 5", "Did you mean `limits.file_megabytes`"),
        ("[models.extract]\nbaseurl = 'x'", "Did you mean `models.extract.base_url`"),
        ("[pages]\naudience = 'Public'", "Use one of 'everything', 'internal', 'public'"),
        ("[access]\npaths = 'hr/**'", "under the line [[access]]"),
        ("[[budget]]", "under the line [budget]"),
        ("[pages]\nprincipals = 'group:hr'", "square brackets"),
        ("[limits]\nfile_megabytes = '5 MB'", "without quotation marks or a unit"),
        ('[[sources]]\nurl = "C:\\Users\\docs"\n', "single quotation marks"),
        ("title = “Handbook”", "straight quotation marks"),
        ("title = Handbook\n", "Put text in quotation marks"),
        ("[models]\nsummaries = False\n", "in lower case"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "wiki.toml").write_text(text, "utf-8")
    with pytest.raises(WikiError) as raised:
        load_settings(tmp_path / "wiki.toml")
    assert message in str(raised.value)


def test_settings_saved_on_windows_are_read_or_the_cause_is_named(tmp_path):
    file = tmp_path / "wiki.toml"
    file.write_bytes("\ufefftitle = '手册'\r\n".encode())
    assert load_settings(file).title == "手册"
    file.write_bytes("title = '手册'\r\n".encode("utf-16"))
    with pytest.raises(WikiError, match="Save it as UTF-8"):
        load_settings(file)


def test_settings_under_the_name_that_notepad_gives_are_not_passed_over(tmp_path):
    (tmp_path / "Wiki.toml.txt").write_text("")
    with pytest.raises(WikiError, match=r"Rename it to wiki\.toml"):
        load_settings(tmp_path / "wiki.toml")


def test_a_word_in_place_of_a_list_of_words_is_named(tmp_path):
    (tmp_path / "relations.toml").write_text('[predicates.calls]\nforward = "pings"')
    with pytest.raises(WikiError, match="`calls`, `forward`: expected a list"):
        Vocabulary(tmp_path).load("relations")


def test_a_user_adds_to_and_takes_from_the_vocabulary(tmp_path):
    built_in = Vocabulary().load("relations")["predicates"]["calls"]["forward"]
    own = f'[predicates]\nreads = false\n[predicates.calls]\nforward = ["pings", "!{built_in[0]}"]\n'
    (tmp_path / "relations.toml").write_text(own)
    predicates = Vocabulary(tmp_path).load("relations")["predicates"]
    assert predicates["calls"]["forward"] == [*built_in[1:], "pings"]
    assert "reads" not in predicates
