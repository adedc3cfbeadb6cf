"""Sense clusters: the senses that count as one coarse sense."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sensebeam.arrays import Array, offsets_of, ranges
from sensebeam.wordnet.lexicon import Lexicon

# The formats of these files are not the library's, so it names their reader, as a method its own.
_READER = "sensebeam.resources.wordnets.coarse_senses"


@dataclass(frozen=True)
class Clusters:
    """Every sense is in one cluster. One that the file does not list is alone in its own."""

    sense_cluster: Array  # numbered from 0
    cluster_senses: Array  # offsets into `senses`
    senses: Array  # each cluster's, in WordNet's order

    @classmethod
    def of(cls, senses: Array, group: Array, size: int) -> "Clusters":
        """`group` ascends. Groups may share a sense, where WordNet has merged two older ones."""
        from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

        leader = senses[np.searchsorted(group, group)]
        links = coo_array((np.ones(len(senses)), (leader, senses)), (size, size))
        cluster = csgraph.connected_components(links, directed=False)[1]
        order = np.argsort(cluster, kind="stable").astype(np.int32)
        return cls(cluster, offsets_of(np.bincount(cluster)), order)

    @classmethod
    def open(cls, name: str, lexicon: Lexicon) -> "Clusters":
        return pkgutil.resolve_name(_READER).read_clusters(Path(name), lexicon)

    def members(self, senses: Array) -> tuple[Array, Array]:
        """The senses that share a cluster with each of these: offsets, and what they point into."""
        cluster = self.sense_cluster[senses]
        first = self.cluster_senses[cluster]
        sizes = self.cluster_senses[cluster + 1] - first
        return offsets_of(sizes), self.senses[ranges(first, sizes)]
