"""The Louvain method, with a bounded number of sweeps.

NetworkX sweeps until no node moves, which takes longer than all the rest of linking on a large graph.
"""

import random
from collections import defaultdict

#: Each node's neighbours and the weights to them. Every edge is listed from both ends.
Graph = dict[int, dict[int, int]]

_MOST_SWEEPS = 4
_MOST_LEVELS = 6


def louvain(graph: Graph, seed: int) -> list[list[int]]:
    members = {node: [node] for node in graph}
    for _ in range(_MOST_LEVELS):
        community = _move_nodes(graph, seed)
        if len(set(community.values())) == len(graph):
            break
        coarser: Graph = defaultdict(lambda: defaultdict(int))
        joined: dict[int, list[int]] = defaultdict(list)
        for node, edges in graph.items():
            joined[community[node]] += members[node]
            for neighbour, weight in edges.items():
                coarser[community[node]][community[neighbour]] += weight
        graph, members = coarser, joined
    return list(members.values())


def _move_nodes(graph: Graph, seed: int) -> dict[int, int]:
    """Moves each node to the neighbouring community in which it adds most to modularity."""
    degree = {node: sum(edges.values()) for node, edges in graph.items()}
    volume, total = dict(degree), sum(degree.values())
    community = {node: node for node in graph}
    order = random.Random(seed).sample(list(graph), len(graph))
    for _ in range(_MOST_SWEEPS):
        moved = False
        for node in order:
            own = community[node]
            volume[own] -= degree[node]
            ties = {own: 0}
            for neighbour, weight in graph[node].items():
                if neighbour != node:
                    ties[community[neighbour]] = ties.get(community[neighbour], 0) + weight
            gains = {label: tie * total - volume[label] * degree[node] for label, tie in ties.items()}
            community[node] = best = max(gains, key=gains.__getitem__)
            volume[best] += degree[node]
            moved |= best != own
        if not moved:
            break
    return community
