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
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "wiki.toml").write_text(text)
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


def test_a_user_adds_to_and_takes_from_the_vocabulary(tmp_path):
    built_in = Vocabulary().load("relations")["predicates"]["calls"]["forward"]
    own = f'[predicates]\nreads = false\n[predicates.calls]\nforward = ["pings", "!{built_in[0]}"]\n'
    (tmp_path / "relations.toml").write_text(own)
    predicates = Vocabulary(tmp_path).load("relations")["predicates"]
    assert predicates["calls"]["forward"] == [*built_in[1:], "pings"]
    assert "reads" not in predicates
