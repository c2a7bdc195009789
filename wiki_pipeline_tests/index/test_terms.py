import pytest

from wiki_pipeline.index.terms import name_terms, terms, words


@pytest.mark.parametrize("written", ["maxRetries", "max_retries", "max-retries", "MAX_RETRIES", "Max Retries"])
def test_every_spelling_of_an_identifier_gives_its_parts_and_one_whole(written):
    assert terms(written) == ["max", "retri", "maxretri"]


@pytest.mark.parametrize(("one", "other"), [("Café", "cafe"), ("ＡＰＩ", "api"), ("restarting", "restarts")])
def test_accents_width_and_endings_do_not_matter(one, other):
    assert terms(one) == terms(other)


def test_chinese_gives_pairs_of_characters_apart_from_the_latin_beside_it():
    assert words("启用JWT鉴权服务") == ["启用", "jwt", "鉴权", "权服", "服务"]


def test_names_are_capitalised_words_identifiers_and_code():
    found = set(name_terms("then ask Vault about `lease` and token_ttl"))
    assert found == {"vault", "leas", "token", "ttl", "tokenttl"}
