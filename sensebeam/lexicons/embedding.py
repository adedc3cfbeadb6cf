"""Makes the vectors and priors of new senses, from their glosses and relations."""

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from sensebeam.arrays import Array, flat, unit
from sensebeam.graph.graph import Graph
from sensebeam.graph.relations import edge_matrix
from sensebeam.lexicons.new_senses import STEP, NewSenses
from sensebeam.text.front_end import FrontEnd
from sensebeam.wordnet.lexicon import Lexicon

# Against a word of the definition. Chosen on held-out documents of SemCor.
EXAMPLE_WEIGHT, NEIGHBOUR_WEIGHT = 0.7, 1.5
# A new sense's log odds against all its word's old senses, which fall as SemCor uses the word more.
# Chosen on those documents and on Open English WordNet's own examples. A user adds a term because
# their text has it, so its odds fall less.
ODDS, FALL, ADDED_FALL = 0.8, 0.6, 0.3


def embed_senses(
    lexicon: Lexicon,
    graph: Graph,
    front_end: FrontEnd,
    entry_wn30: Array,
    vectors: Array,
    salience: Array,
    count: Array,
) -> NewSenses:
    """`vectors` and `salience` are those of 3.0's entries. `count` is each sense's in SemCor."""
    is_new, starts = lexicon.sense_wn30 < 0, lexicon.entry_senses[:-1]
    known = entry_wn30 >= 0
    words = unit(vectors[entry_wn30].astype(np.float32)) * known[:, None]
    salience = np.where(known, salience[entry_wn30], 1).astype(np.float32)
    senses = np.flatnonzero(np.logical_or.reduceat(is_new, starts)[lexicon.sense_entry])
    synsets = lexicon.sense_synset[senses]
    links = edge_matrix(graph, graph.source == graph.sources.index("wordnet"))
    damping = np.maximum(np.diff(links.indptr), 1).astype(np.float32) ** -0.25  # of hubs
    links = links[synsets]
    read = np.union1d(synsets, links.indices)
    bags, neighbours = _bags(lexicon, front_end, read, salience), (links * damping).tocsr()[:, read]
    # A new word stands for its glosses, which may use other new words.
    unknown = ~known[lexicon.sense_entry[senses]]
    for _ in range(2):
        own = unit(bags @ words)
        glosses = unit(own[read.searchsorted(synsets)] + NEIGHBOUR_WEIGHT * unit(neighbours @ own))
        words[~known] = 0
        np.add.at(words, lexicon.sense_entry[senses[unknown]], glosses[unknown])
        words[~known] = unit(words[~known])
    rivals = lexicon.sense_polysemy[senses] > 1
    gloss_row = np.full(len(is_new), -1, np.int32)
    gloss_row[senses[rivals]] = np.arange(np.count_nonzero(rivals))
    fall = np.where(lexicon.sense_added, ADDED_FALL, FALL)
    prior = ODDS - fall * np.log1p(np.add.reduceat(count, starts))[lexicon.sense_entry]
    return NewSenses(
        np.append(entry_wn30, np.int32(-1)),
        _in_bytes(words),
        salience,
        _in_bytes(glosses[rivals]),
        gloss_row,
        np.where(is_new, prior, np.nan).astype(np.float32),
    )


def _bags(
    lexicon: Lexicon, front_end: FrontEnd, synsets: Array, salience: Array
) -> sparse.csr_array:
    """For each of these synsets, the weight of each entry in its words and its gloss."""
    members = np.flatnonzero(np.isin(lexicon.sense_synset, synsets))
    rows, entries = (
        [synsets.searchsorted(lexicon.sense_synset[members])],
        [lexicon.sense_entry[members]],
    )
    weights = [lexicon.sense_polysemy[members] ** -0.5]
    examples = flat(lexicon.synsets["examples"]).take(synsets)
    for texts, owners, weight in (
        (lexicon.synset_definition.take(synsets), np.arange(len(synsets)), 1.0),
        (examples.flatten(), pc.list_parent_indices(examples).to_numpy(), EXAMPLE_WEIGHT),
    ):
        batch = front_end.analyse(texts.to_pylist())
        found = batch.entry >= 0
        rows.append(owners[batch.token_document[found]])
        entries.append(batch.entry[found])
        weights.append(np.full(len(entries[-1]), weight))
    row, entry, share = map(np.concatenate, (rows, entries, weights))
    values = (share * salience[entry]).astype(np.float32)
    return sparse.csr_array((values, (row, entry)), (len(synsets), len(salience)))


def _in_bytes(vectors: Array) -> Array:
    return np.clip(np.rint(vectors / STEP), -127, 127).astype(np.int8)
