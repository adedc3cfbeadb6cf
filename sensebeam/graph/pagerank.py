"""Sparse personalised PageRank by local push (Andersen, Chung and Lang 2006)."""

import numpy as np

from sensebeam.arrays import Array, inlined, kernel

RESTART = 0.25


@inlined
def _insert(nodes: Array, values: Array, node: int, value: float) -> None:
    """Into a list that is in falling order, if it is high enough. numba's sorts compile slowly."""
    place = len(values)
    while place > 0 and values[place - 1] < value:
        place -= 1
        if place + 1 < len(values):
            nodes[place + 1], values[place + 1] = nodes[place], values[place]
    if place < len(values):
        nodes[place], values[place] = node, value


@kernel
def top_pagerank(
    offsets: Array, neighbours: Array, seeds: Array, tolerance: float, keep: int
) -> tuple[Array, Array]:
    """For each seed, the `keep` nodes with the most rank / sqrt(degree), highest first.

    Gives (nodes, values), a row for each seed, padded with 0. A node's rank is within
    `tolerance * degree` of the exact one.
    """
    size = len(offsets) - 1
    rank, residual = np.zeros(size, np.float32), np.zeros(size, np.float32)
    degree = np.empty(size, np.float32)
    for node in range(size):
        degree[node] = max(offsets[node + 1] - offsets[node], 1)
    queue, touched = np.empty(size + 1, np.int32), np.empty(size, np.int32)
    nodes, values = np.zeros((len(seeds), keep), np.int32), np.zeros((len(seeds), keep), np.float32)
    for index, seed in enumerate(seeds):
        residual[seed], touched[0], queue[0] = 1, seed, seed
        reached, head, tail = 1, 0, 1
        while head != tail:
            node = queue[head]
            head = (head + 1) % len(queue)
            share = residual[node] * (1 - RESTART) / degree[node]
            rank[node] += RESTART * residual[node]
            residual[node] = 0
            for other in neighbours[offsets[node] : offsets[node + 1]]:
                before = residual[other]
                if before == 0 and rank[other] == 0:
                    touched[reached] = other
                    reached += 1
                residual[other] = before + share
                if before < tolerance * degree[other] <= residual[other]:
                    queue[tail] = other
                    tail = (tail + 1) % len(queue)
        for node in touched[:reached]:
            # What still waits at a node would restart there at its next push.
            strength = (rank[node] + RESTART * residual[node]) / np.sqrt(degree[node])
            _insert(nodes[index], values[index], node, strength)
            rank[node] = residual[node] = 0
    return nodes, values
