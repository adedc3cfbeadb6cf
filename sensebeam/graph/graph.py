"""The stored graph's edges as arrays of synset numbers."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, flat
from sensebeam.errors import NotBuiltError
from sensebeam.home import Home
from sensebeam.options import ENGLISH
from sensebeam.parts import Part

HYPERNYM, ANTONYM = "kind-of", "!"


@dataclass(frozen=True)
class Graph:
    """Directed edges, inverses included, sorted by start. A pair can have several labels."""

    offsets: Array  # int64: the edges that leave synset s are offsets[s]:offsets[s + 1]
    end: Array  # int32 synset
    label: Array  # int16, into `labels`
    source: Array  # int16, into `sources`
    labels: list[str]
    sources: list[str]

    @classmethod
    def open(cls, home: Home) -> "Graph":
        part = _open(home)
        return cls(
            **{name: part.array(name) for name in ("offsets", "end", "label", "source")},
            labels=part.table("labels")["name"].to_pylist(),
            sources=part.table("sources")["name"].to_pylist(),
        )

    def is_pointer(self, label: str) -> Array:
        """For each edge, whether it is one of WordNet's own of that kind."""
        named = np.array([name == label for name in self.labels], bool)[self.label]
        return named & (self.source == self.sources.index("wordnet"))


def _open(home: Home) -> Part:
    """Another language has WordNet 3.0's synsets, and so its graph."""
    return home.open("graph" if home.language == ENGLISH else "wn30/graph")


def synset_identifiers(home: Home, name: str) -> pa.Array:
    """Each synset's id in WordNet 3.1 (`wn31`) or the interlingual index (`ili`), or null."""
    table = _open(home).table("identifiers")
    if name not in table.column_names:
        fetch = "sensebeam fetch cili" if name == "ili" else "sensebeam fetch"
        raise NotBuiltError(
            f"The graph in {home.path} has no {name} ids. "
            f"Run `{fetch}`, then `sensebeam build-graph` and `sensebeam train-models`."
        )
    return flat(table[name])
