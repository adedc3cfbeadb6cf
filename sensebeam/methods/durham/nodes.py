"""The nodes of the contextual matrix: the high, often seen part of WordNet (Hawkins 4.3.2)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sensebeam.arrays import Array
from sensebeam.graph.graph import ANTONYM, HYPERNYM, Graph
from sensebeam.graph.relations import closure, incidence, relation
from sensebeam.wordnet.lexicon import ADJECTIVE, POS_LETTERS, Lexicon


@dataclass(frozen=True)
class Nodes:
    """A forest. Nodes 0 to 3 are roots for the parts of speech."""

    synset_node: Array  # int32: the nearest node at or above each synset
    parent: Array  # int32, or -1 for a root

    def __len__(self) -> int:
        return len(self.parent)

    def lineage(self, decay: float) -> sparse.csr_array:
        """Row n holds `decay ** generations` at n and at each of its ancestors."""
        children = np.flatnonzero(self.parent >= 0)
        step = incidence(children, self.parent[children], (len(self), len(self)))
        total = generation = sparse.eye_array(len(self), dtype=np.float32, format="csr")
        while generation.nnz:
            generation = decay * generation @ step
            total = total + generation
        return total.astype(np.float32)


def choose_nodes(graph: Graph, lexicon: Lexicon, synset_counts: Array, cutoff: int = 20) -> Nodes:
    """Nouns and verbs seen over `cutoff` times, counting their hyponyms; adjectives and adverbs
    seen over half as often, and their antonyms. All else falls to the node above it."""
    hypernyms = relation(graph, HYPERNYM)
    ancestors = closure(hypernyms)
    totals = ancestors.T @ synset_counts.astype(np.int64)
    modifier = lexicon.synset_pos >= ADJECTIVE
    chosen = totals > np.where(modifier, cutoff // 2, cutoff)
    chosen |= modifier & (relation(graph, ANTONYM).T @ (chosen & modifier))

    # Of several hypernyms, follow the one most seen. A hypernym has fewer ancestors than its
    # hyponym unless the two are in a cycle, which must not be followed.
    start, end = hypernyms.nonzero()
    depth = np.diff(ancestors.indptr)
    upward = np.flatnonzero(depth[end] < depth[start])
    upward = upward[np.lexsort((end[upward], -totals[end[upward]], start[upward]))]
    lower, first = np.unique(start[upward], return_index=True)
    above = np.full(len(chosen), -1)
    above[lower] = end[upward[first]]

    number = len(POS_LETTERS) + np.cumsum(chosen) - 1
    synset_node = np.zeros(len(chosen), np.int32)
    over = lexicon.synset_pos.astype(np.int32)  # the node strictly above each synset
    for level in np.unique(depth):
        synsets = np.flatnonzero(depth == level)
        inner = synsets[above[synsets] >= 0]
        over[inner] = synset_node[above[inner]]
        synset_node[synsets] = np.where(chosen[synsets], number[synsets], over[synsets])
    return Nodes(synset_node, np.append([-1] * len(POS_LETTERS), over[chosen]).astype(np.int32))
