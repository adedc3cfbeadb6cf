"""The graph, or a part of it, for networkx."""

import networkx as nx
import numpy as np

from sensebeam.arrays import take_runs
from sensebeam.errors import SensebeamError
from sensebeam.graph.graph import Graph
from sensebeam.home import Home
from sensebeam.wordnet.lexicon import Lexicon
from sensebeam.wordnet.versions import Mapper


def to_networkx(
    around: str | None = None, radius: int = 1, home: Home | str | None = None
) -> nx.MultiDiGraph:
    """The whole graph, or the synsets within `radius` edges of one and all edges among them.

    `around` is a synset's name or id, or a sense key. Nodes are names (`dog.n.01`), with `synset`
    and `definition`. Edges have `label` and `source`.
    """
    home = home if isinstance(home, Home) else Home(home)
    lexicon, graph = Lexicon(home), Graph.open(home)
    synsets = np.arange(len(lexicon.synset_id))
    if around is not None:
        mapped = Mapper(lexicon).map(around, nltk="3.10")
        if mapped.failure:
            raise SensebeamError(f"{around!r}: {mapped.failure}. Write it as dog.n.01 is written.")
        synsets = np.array(mapped.synsets)
        for _ in range(radius):
            synsets = np.union1d(synsets, graph.end[take_runs(graph.offsets, synsets)[0]])
    edges, row = take_runs(graph.offsets, synsets)
    inside = np.isin(graph.end[edges], synsets)
    edges, starts = edges[inside], synsets[row[inside]]

    names = lexicon.synset_name.to_pylist()
    network = nx.MultiDiGraph()
    described = lexicon.synsets.select(["name", "synset"])
    nodes = described.append_column("definition", lexicon.synset_gloss).take(synsets).to_pylist()
    network.add_nodes_from((node.pop("name"), node) for node in nodes)
    columns = (starts, graph.end[edges], graph.label[edges], graph.source[edges])
    network.add_edges_from(
        (names[start], names[end], {"label": graph.labels[label], "source": graph.sources[source]})
        for start, end, label, source in zip(*(column.tolist() for column in columns), strict=True)
    )
    return network
