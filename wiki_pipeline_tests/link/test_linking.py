import pytest

from wiki_pipeline import link
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.link.conflicts.literals import agree
from wiki_pipeline.link.graph.links import resolve
from wiki_pipeline.link.review import decisions
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tables.knowledge import Community, Conflict, Entity, Mention, Relation
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline_tests.link.clustering import cluster

VOCABULARY = Vocabulary()


def document(path, subject, text="", language="en"):
    return Document(path, path, subject, subject, language, text)


def linked(pages, stated=(), previous=None, more=None):
    """`pages` maps a path to its subject; `stated` holds (path, kind or predicate, value)."""
    claims = []
    for number, (path, kind, value) in enumerate(stated):
        kind, fields = (kind, {}) if kind == "alias" else ("relation", {"predicate": kind})
        claims.append(Claim(f"c{number}", "", pages[path], kind, value, path, "s", 0, 1, value, fields))
    given = {Document: [document(*page) for page in pages.items()], Claim: claims} | (more or {})
    return link.relate(cluster(Tables(given), previous or Tables(), VOCABULARY), VOCABULARY)


def groups(tables):
    return sorted(sorted(entity.doc_ids) for entity in tables.rows(Entity))


@pytest.mark.parametrize(
    ("pages", "count"),
    [
        ({"a.md": "auth-service", "b.md": "Auth Service", "c.md": "AuthService"}, 1),
        ({"a.md": "C", "b.md": "C++", "c.md": "C#"}, 3),
        ({"a.md": "Python 3.1", "b.md": "Python 31"}, 2),
        ({"a/x.md": "Overview", "b/x.md": "Overview"}, 2),
        ({"en/x.md": "Certificate", "zh/x.md": "证书"}, 1),
        ({"x.md": "Certificate", "x_zh-CN.md": "证书", "x.ja.md": "証明書"}, 1),
        ({"it/policy.md": "Laptops", "hr/policy.md": "Leave", "policy.md": "Conduct"}, 3),
    ],
)
def test_variants_and_translations_merge_and_similar_names_stay_apart(pages, count):
    assert len(groups(linked(pages))) == count


def test_a_stated_alias_merges_but_an_acronym_that_two_things_claim_does_not():
    pages = {"a": "鉴权服务", "b": "auth-service", "c": "Access Control List", "d": "Agent Chat Language"}
    tables = linked(pages, [("a", "alias", "auth-service"), ("c", "alias", "ACL"), ("d", "alias", "ACL")])
    assert groups(tables) == [["a", "b"], ["c"], ["d"]]
    assert len(link.find(tables, "acl")) == 2


def test_an_id_outlasts_retitling_and_merging_and_returns_after_an_undo():
    first = linked({"a": "Ledger", "b": "Books"})
    ids = [entity.entity_id for entity in first.rows(Entity)]
    pages = {"a": "Ledger", "b": "Accounts"}
    retitled = linked(pages, previous=first)
    merged = linked(pages, previous=retitled, more={Decision: [Decision("d", "merge", ("Ledger", "Accounts"))]})
    assert [entity.name for entity in link.find(merged, ids[0])] == ["Ledger"]
    assert [entity.entity_id for entity in linked(pages, previous=merged).rows(Entity)] == ids


def test_no_chain_of_merges_joins_two_things_judged_separate():
    said = [("a", "b", "MERGE"), ("b", "c", "MERGE"), ("a", "c", "SEPARATE"), ("c", "d", "UNCERTAIN")]
    verdicts = [Verdict(one, one, other, other, word, "", "model:m", 0.9, ()) for one, other, word in said]
    assert groups(linked({name: name for name in "abcd"}, more={Verdict: verdicts})) == [
        ["a", "b"],
        ["c"],
        ["d"],
    ]


def test_dependencies_give_undefined_entities_inferred_edges_cycles_and_a_community():
    stated = [("a", "depends_on", "cart"), ("b", "depends_on", "Redis"), ("b", "depends_on", "shop")]
    tables = linked({"a": "shop", "b": "cart"}, stated)
    (inferred,) = tables.where(Relation, inferred=True)
    redis = tables.get(Entity, inferred.object_id)
    assert (redis.name, redis.defined) == ("Redis", False)
    assert [tables.get(Relation, edge).claim_id for edge in inferred.follows_from] == ["c0", "c1"]
    assert [conflict.claim_ids for conflict in tables.rows(Conflict)] == [("c0", "c2")]
    assert [community.name for community in tables.rows(Community)] == ["cart, Redis, shop"]


def test_mentions_are_whole_names_in_any_spelling():
    text = "Auth Service is in C++, so go and ask. 调用鉴权网关的接口"
    names = ["auth-service", "Service", "C", "C++", "Go", "鉴权网关"]
    more = {Document: [document(name, name, text) for name in names]}
    tables = linked({}, more=more | {Chunk: [Chunk("k", "s", "C", "text", 0, len(text))]})
    found = [tables.get(Entity, row.entity_id).name for row in tables.rows(Mention)]
    assert found == ["auth-service", "C++", "鉴权网关"]


@pytest.mark.parametrize(
    "target", ["../b/to.md", "../b/to#part", "/docs/en/b/to/", '{{< ref "to.md" >}}', "[[The Target|text]]"]
)
def test_a_link_leads_to_its_document_however_it_is_written(target):
    documents = [document(path, "The Target") for path in ("zh/b/to.md", "en/b/to.md")]
    origin = document("en/a/from.md", "Origin")
    assert resolve(Tables({Document: [*documents, origin]}), origin, target)[0].path == "en/b/to.md"


def test_defaults_are_compared_by_value():
    same = [
        ('"3"', "3.0"),
        ("60s", "1 minute"),
        ("`true`", "是"),
        ("[a, b]", '["a","b"]'),
        ("now", "当前时间"),
    ]
    assert all(agree(*pair) for pair in same)
    assert not any(agree(*pair) for pair in [("3", "1000"), ("3s", "3ms"), ("true", "否"), ("GET", "POST")])


def test_two_close_groups_with_one_edge_between_them_are_two_communities():
    edges = ["ab", "bc", "ca", "xy", "yz", "zx", "cx"]
    tables = linked({name: name for name in "abcxyz"}, [(one, "calls", other) for one, other in edges])
    assert [community.name for community in tables.rows(Community)] == ["c, a, b", "x, y, z"]


def test_a_split_outranks_a_stated_alias_and_an_older_merge():
    decisions = [Decision("d1", "merge", ("Ledger", "Books")), Decision("d2", "split", ("Ledger", "Books"))]
    tables = linked({"a": "Ledger", "b": "Books"}, [("a", "alias", "Books")], more={Decision: decisions})
    assert groups(tables) == [["a"], ["b"]]
    undone = cluster(tables.with_rows({Decision: []}), tables, VOCABULARY)
    assert groups(undone) == [["a", "b"]]


def test_a_damaged_decision_file_is_named(tmp_path):
    decisions.record(Home(tmp_path), "merge", subjects=("Ledger", "Books"), author="finance")
    assert [row.author for row in decisions.load(Home(tmp_path))] == ["finance"]
    (tmp_path / "decisions" / "edited.json").write_text("<<<<<<< HEAD")
    with pytest.raises(WikiError, match=r"edited\.json"):
        decisions.load(Home(tmp_path))
