"""Neighbourhoods, paths and suggested names."""

import pytest

from wiki_pipeline.link.names import key
from wiki_pipeline.query import graph
from wiki_pipeline.query.suggest import suggest
from wiki_pipeline.store.tables.knowledge import Entity, Name, Relation
from wiki_pipeline.store.tableset import Tables

NAMES = {"w": "web-shop", "g": "gateway", "a": "Auth Service", "d": "auth-db", "x": "oauth-proxy"}
STATED = [
    ("w", "calls", "g"),
    ("g", "depends_on", "a"),
    ("g", "depends_on", "a"),
    ("a", "reads", "d"),
    ("a", "calls", "g"),
]
TABLES = Tables(
    {
        Entity: [Entity(entity_id, name) for entity_id, name in NAMES.items()],
        Name: [Name(key(name), entity_id, name) for entity_id, name in [*NAMES.items(), ("a", "鉴权服务")]],
        Relation: [
            *(Relation(f"r{number}", f"c{number}", *ends) for number, ends in enumerate(STATED)),
            Relation("inferred", None, "w", "depends_on", "d", inferred=True),
        ],
    }
)


def test_a_neighbourhood_holds_the_edges_among_its_entities_each_once():
    found = graph.neighbourhood(TABLES, "g")
    assert [(node.name, node.depth) for node in found.nodes] == [
        ("gateway", 0),
        ("Auth Service", 1),
        ("web-shop", 1),
    ]
    assert [edge.claim_ids for edge in found.edges] == [("c1", "c2"), ("c4",), ("c0",)]
    assert not found.truncated


def test_a_neighbourhood_says_when_it_was_cut():
    found = graph.neighbourhood(TABLES, "g", depth=2, limit=2)
    assert (len(found.nodes), found.truncated) == (2, True)


def test_a_neighbourhood_that_is_cut_keeps_the_most_often_stated_and_best_connected():
    stated = [("x", "see_also", "g"), ("d", "calls", "g"), ("w", "calls", "g"), ("w", "calls", "x")]
    rows = [Relation(f"r{n}", f"c{n}", *ends) for n, ends in enumerate([*stated, *[("a", "calls", "g")] * 2])]
    found = graph.neighbourhood(Tables({Entity: TABLES.rows(Entity), Relation: rows}), "g", limit=3)
    assert [node.entity_id for node in found.nodes] == ["g", "a", "w"]


def test_a_path_is_made_of_stated_edges_and_survives_cycles():
    assert [edge.predicate for edge in graph.path(TABLES, "w", "d")] == ["calls", "depends_on", "reads"]
    assert graph.path(TABLES, "d", "w", direction="out") is None
    assert graph.path(TABLES, "w", "x") is None


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Auth", ["auth-db", "Auth Service", "oauth-proxy"]),
        ("auth s", ["Auth Service"]),
        ("鉴权", ["Auth Service"]),
        ("gatewya", ["gateway"]),
        (" ", []),
    ],
)
def test_names_are_suggested_by_beginning_then_content_then_likeness(typed, names):
    assert [found.name for found in suggest(TABLES, typed)] == names
