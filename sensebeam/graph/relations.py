"""Relations as sparse matrices."""

import numpy as np
from scipy import sparse

from sensebeam.arrays import Array, run_ids
from sensebeam.graph.graph import Graph


def incidence(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """True at each pair of a row and a column."""
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def edge_matrix(graph: Graph, weight: Array) -> sparse.csr_array:
    """Synset by synset: the sums of the edges' weights, which may be booleans."""
    size, kept = len(graph.offsets) - 1, weight != 0
    ends = run_ids(graph.offsets)[kept], graph.end[kept]
    return sparse.csr_array((weight[kept], ends), (size, size))


def relation(graph: Graph, label: str) -> sparse.csr_array:
    """WordNet's own pointers of one kind."""
    return edge_matrix(graph, graph.is_pointer(label))


def closure(links: sparse.csr_array) -> sparse.csr_array:
    """Row s holds s and all that the links lead to from s."""
    reached = frontier = sparse.eye_array(links.shape[0], dtype=bool, format="csr")
    while frontier.nnz:
        frontier = (frontier @ links) > reached
        reached = reached + frontier
    return reached
