import random
from contextlib import contextmanager

import pytest

from wiki_pipeline import WikiError
from wiki_pipeline.store import keyed
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.keyed import StepCache, database
from wiki_pipeline.store.shard_reader import ShardReader
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline_tests.store.keyed_steps import Phrase, Report, Text, holders, reports, texts, totals, words


@contextmanager
def cache_of(folder, given, setting="a", version="1"):
    with database.opened(folder / "steps.sqlite", version) as connection:
        cache = StepCache(connection, [reports, totals], [texts])
        cache.use(setting, setting)
        cache.sync(texts, {name: f"={text}" for name, text in given.items()}, lambda name: [Text(name, given[name])])
        yield cache


def from_nothing(given, setting="a"):
    rows = [Text(*one) for one in sorted(given.items())]
    return Tables({Text: rows}).derive([reports, totals], setting).rows(Report)


@pytest.mark.parametrize("seed", range(8))
def test_any_changes_give_the_rows_and_the_shards_that_running_every_key_gives(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("wiki_pipeline.store.shards._SHARD_BYTES", 400)
    monkeypatch.setattr("wiki_pipeline.store.keyed.cache._KEYS_IN_A_COMMIT", 3)
    chance, store, given = random.Random(seed), Store(tmp_path / "store"), {}
    for turn in range(25):
        for name in (
            chance.choice("n\U0010ffff") + str(chance.randrange(10)) for _ in range(chance.choice([1, 1, 2, 12]))
        ):
            given[name] = " ".join("".join(chance.choices("abcdefghz", k=chance.randint(1, 2))) for _ in range(3))
            if chance.random() < 0.3:
                del given[name]
        setting = chance.choice("aaaab")
        with cache_of(tmp_path, given, setting) as cache:
            if chance.random() < 0.2:  # a build that dies
                cache.refresh(words.makes[0])
                continue
            stored = keyed.save(cache, store, Report)
        assert list(ShardReader(store, {"reports": stored}).rows(Report)) == from_nothing(given, setting)
        with cache_of(tmp_path / str(turn), given, setting) as fresh:
            assert keyed.save(fresh, store, Report) == stored


def test_only_the_keys_that_read_a_difference_run_again(tmp_path):
    given = {f"n{number}": f"w{number}x w{number}y" for number in range(50)} | {"one": "red fox", "two": "infrared"}

    def ran(**change):
        given.update(change)
        with cache_of(tmp_path, given) as cache:
            assert cache.tables.rows(Report) == from_nothing(given)
            return cache.ran[words], cache.ran[reports]

    assert ran() == (52, 52)
    assert ran() == (0, 0)
    assert ran(n7="w7x  w7y") == (1, 1)
    assert ran(new="red") == (1, 3)  # "red" becomes a phrase, which two other texts hold


def test_a_new_phrase_makes_dirty_just_the_keys_whose_text_holds_it():
    def dirty(phrase):
        cache.put(Phrase, [Phrase(phrase)])
        found = cache.dirty(holders)
        cache.put(Phrase, [])
        cache.refresh(Report)
        return found

    text = ' Rotate  the 证书 of\nthe "ingress-controller" AND café_c++ \0 now'
    cache = StepCache(database.scratch(None, "1"), [holders], [texts])
    for name, one in {"holder": text, "other": "\t"}.items():
        cache.give(texts, name, [Text(name, one)], "1")
    cache.refresh(Report)
    assert {tuple(dirty(text[start:end])) for end in range(len(text) + 1) for start in range(end)} == {("holder",)}
    assert dirty(" of the ") == dirty(" rotate ") == []


@pytest.mark.parametrize("damage", [b"", b"not a database" * 500])
def test_a_cache_that_is_damaged_or_of_other_code_is_made_again(tmp_path, damage):
    given = {"one": "a b", "two": "b c"}
    (tmp_path / "steps.sqlite").write_bytes(damage)
    for version, keys in [("1", 2), ("1", 0), ("2", 2)]:
        with cache_of(tmp_path, given, version=version) as cache:
            assert cache.tables.rows(Report) == from_nothing(given)
            assert cache.ran[reports] == keys


def test_damage_that_shows_only_in_use_is_named_and_the_next_build_works(tmp_path):
    given, file = {f"n{number}": f"w{number} x" for number in range(300)}, tmp_path / "steps.sqlite"
    with cache_of(tmp_path, given) as cache:
        cache.tables.rows(Report)
    data = file.read_bytes()
    file.write_bytes(data[: len(data) // 2].ljust(len(data), b"?"))
    with pytest.raises(WikiError, match="only a cache"), cache_of(tmp_path, given) as cache:
        cache.tables.rows(Report)
    with cache_of(tmp_path, given) as cache:
        assert cache.tables.rows(Report) == from_nothing(given)
