"""Builds a further English lexicon's other parts from WordNet 3.0's."""

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, flat, run_ids
from sensebeam.graph.assembly import save_graph
from sensebeam.graph.graph import Graph
from sensebeam.graph.links import Links
from sensebeam.home import Home, Recipe
from sensebeam.lexicons import new_senses
from sensebeam.lexicons.embedding import embed_senses
from sensebeam.methods.hybrid.vectors import entry_vectors
from sensebeam.options import WN30, Options
from sensebeam.text import front_end
from sensebeam.text.training.dictionary import build_dictionary
from sensebeam.wordnet.counts import Frequencies, good_turing
from sensebeam.wordnet.lexicon import Lexicon, positions
from sensebeam.wordnet.versions import UNMAPPED


def build_graph(home: Home, lexicon: Lexicon) -> None:
    """Its own pointers, and the other sources of 3.0's graph. An extension takes all its base's."""
    part = home.open("lexicon")
    base = part.manifest["settings"]["extends"]
    recipe = Recipe("graph", ("lexicon", *dict.fromkeys([f"{base or WN30}/graph", "wn30/graph"])))
    if home.is_current(recipe):
        return
    pointers = part.table("pointers")
    start, end = (positions(pointers[name], lexicon.synset_id) for name in ("start", "end"))
    sources = {"wordnet": [_links(start, end, flat(pointers["label"]))]}
    graph = Graph.open(home.of_lexicon(base or WN30))
    if base:
        number = positions(Lexicon(home.of_lexicon(base)).synset_id, lexicon.synset_id)
    else:
        number = np.full(len(graph.offsets) - 1, -1, np.int32)
        known = np.flatnonzero(lexicon.synset_wn30 >= 0)
        number[lexicon.synset_wn30[known]] = known
    start, end = number[run_ids(graph.offsets)], number[graph.end]
    for source, name in enumerate(graph.sources):
        if base or name != "wordnet":
            kept = graph.source == source
            labels = pa.array(graph.labels).take(graph.label[kept])
            sources.setdefault(name, []).append(_links(start[kept], end[kept], labels))
    with home.build(recipe) as draft:
        save_graph(draft, lexicon, sources, (), _identifiers(home, lexicon))


def _links(start: Array, end: Array, label: pa.Array) -> Links:
    links = Links.read(pa.table({"start": start, "label": label, "end": end}), WN30, "")
    return links.without((start < 0) | (end < 0), UNMAPPED)


def _identifiers(home: Home, lexicon: Lexicon) -> dict[str, pa.Array]:
    numbers = pa.array(lexicon.synset_wn30, mask=lexicon.synset_wn30 < 0)
    known = home.open("wn30/graph").table("identifiers")
    found = {name: flat(known[name].take(numbers)) for name in known.column_names}
    return found | {"ili": flat(lexicon.synsets["ili"])}


def carry_frequencies(home: Home, lexicon: Lexicon) -> None:
    if home.is_current(recipe := Recipe("frequencies", ("lexicon", "wn30/frequencies"))):
        return
    count = np.append(Frequencies.open(home.root).sense_count, 0)[lexicon.sense_wn30]
    by_synset = np.bincount(lexicon.sense_synset, count, len(lexicon.synset_id)).astype(np.int64)
    with home.build(recipe) as draft:
        draft.save_arrays({"sense_count": count, "synset_probability": good_turing(by_synset)})


def carry_front_end(home: Home, lexicon: Lexicon, first_names: list[str]) -> None:
    """3.0's models, with a dictionary of this lexicon's words."""
    if home.is_current(recipe := Recipe(front_end.PART, ("lexicon", f"wn30/{front_end.PART}"))):
        return
    instances = np.flatnonzero(np.asarray(lexicon.synsets["instance"]))
    corpus = home.open("wn30/corpus").table("tokens")
    dictionary = build_dictionary(lexicon, corpus, instances, first_names)
    with home.build(recipe) as draft:
        draft.copy_content(home.root.folder(front_end.PART))
        draft.save_arrays(dictionary._asdict())
        draft.counts.update(forms=len(dictionary.forms), readings=len(dictionary.readings))


def train_new_senses(home: Home, lexicon: Lexicon) -> None:
    recipe = Recipe(new_senses.PART, ("graph", "frequencies", front_end.PART, "wn30/hybrid"))
    if home.is_current(recipe):
        return
    model = embed_senses(
        lexicon,
        Graph.open(home),
        front_end.load_front_end(home, lexicon, Options()),
        Lexicon(home.root).find_entries(lexicon.entry_lemma, lexicon.entry_pos),
        *entry_vectors(home.open("wn30/hybrid")),
        Frequencies.open(home).sense_count,
    )
    with home.build(recipe) as draft:
        draft.save_arrays(model._asdict())
        draft.counts.update(new_senses=int(np.count_nonzero(lexicon.sense_wn30 < 0)))
