"""The graph of assets and the concepts that label them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import networkx as nx

from wiki_pipeline.discovery.assets.inventory import Entry
from wiki_pipeline.discovery.terms import words
from wiki_pipeline.store.tables.warehouse import Annotation, AssetEdge, PastQuery

_MOST_TABLES_WITH_KEY = 12
_MOST_TABLES_IN_QUERY = 20
_MODEL_CONFIDENCE = 0.7
_EDGE_KINDS = {"join": "joins", "lineage": "built_from"}


def stated(annotations: Iterable[Annotation]) -> Iterator[AssetEdge]:
    edges: Counter[tuple[str, str, str]] = Counter()
    guessed = set()
    for note in annotations:
        if note.kind in _EDGE_KINDS and note.other_id != note.asset_id:
            edges[note.asset_id, _EDGE_KINDS[note.kind], note.other_id] += note.uses
        elif note.kind == "entity":
            edges[edge := (note.text.casefold(), "labels", note.asset_id)] += 1
            if note.origin == "model":
                guessed.add(edge)
    for edge, count in edges.items():
        yield AssetEdge(*edge, float(count), _MODEL_CONFIDENCE if edge in guessed else 1.0)


def likely_joins(entries: Iterable[Entry], key_words: tuple[str, ...]) -> Iterator[AssetEdge]:
    """Tables of one schema that share a key column, or whose key column names the other table."""
    sharing, owners = defaultdict(list), {}
    for entry in entries:
        owners[entry.namespace, words.stems(entry.name)] = entry.id
        for column in entry.columns.values():
            if thing := words.identified(column.name, key_words):
                sharing[entry.namespace, words.stems(thing)].append(entry.id)
    weights: dict[tuple[str, str], float] = {}
    for key, tables in sharing.items():
        pairs = [(pair, 1 / (len(tables) - 1)) for pair in combinations(tables[: _MOST_TABLES_WITH_KEY + 1], 2)]
        pairs = pairs if len(tables) <= _MOST_TABLES_WITH_KEY else []
        pairs += [((table, owners[key]), 1.0) for table in tables if key in owners]
        for (one, other), weight in pairs:
            if one != other:
                weights[one, other] = weights[other, one] = max(weight, weights.get((one, other), 0))
    for (one, other), weight in weights.items():
        yield AssetEdge(one, "may_join", other, round(weight, 3), 0.6)


def communities(asset_ids: Sequence[str], edges: Iterable[AssetEdge], queries: Iterable[PastQuery]) -> dict[str, str]:
    """Each asset's Louvain community, named after its best-connected member."""
    # Numbers for nodes: sets of strings are in another order in each process, and Louvain follows it.
    place = {asset_id: number for number, asset_id in enumerate(asset_ids)}
    weights: dict[tuple[int, ...], float] = defaultdict(float)
    for edge in edges:
        if edge.kind in ("joins", "may_join", "built_from"):
            weights[tuple(sorted((place[edge.source], place[edge.asset_id])))] += edge.weight * edge.confidence
    for query in queries:
        for pair in combinations(sorted(place[each] for each in query.asset_ids[:_MOST_TABLES_IN_QUERY]), 2):
            weights[pair] += 1
    graph = nx.Graph()
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in sorted(weights.items()))
    found = {asset_id: asset_id for asset_id in asset_ids}
    for members in nx.community.louvain_communities(graph, seed=0) if weights else ():
        centre = max(sorted(members), key=lambda member: graph.degree(member, "weight"))
        found |= {asset_ids[member]: asset_ids[centre] for member in members}
    return found
