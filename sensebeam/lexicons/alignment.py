"""Finds another English wordnet's synsets and senses in WordNet 3.0."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array
from sensebeam.hashing import look_up
from sensebeam.wordnet.lexicon import Lexicon, pos_codes, positions

_ILI_ORDER = np.array([3, 2, 0, 1])  # by part of speech


def interlingual_ids(wn30: Lexicon) -> pa.Array:
    """The index began by numbering 3.0's adjectives, adverbs, verbs and nouns, each by offset."""
    order = np.argsort(_ILI_ORDER[wn30.synset_pos], kind="stable")
    return pc.binary_join_element_wise("i", pa.array(np.argsort(order) + 1).cast(pa.string()), "")


def align(synsets: pa.Table, senses: pa.Table, wn30: Lexicon) -> tuple[Array, Array]:
    """Each synset's and each sense's number in 3.0, or -1.

    The interlingual index decides, and then the sense key. A sense's counterpart has its lemma and
    part of speech, and no other sense has that counterpart.
    """
    synset = positions(synsets["ili"], interlingual_ids(wn30)).copy()
    own = positions(senses["synset"], synsets["synset"])
    entry = wn30.find_entries(senses["lemma"], pos_codes(senses["pos"]))
    pairs = wn30.sense_entry.astype(np.int64) << 32 | wn30.sense_synset
    order = np.argsort(pairs)
    found = look_up(pairs[order], entry.astype(np.int64) << 32 | synset[own])
    by_index = np.append(order, -1)[found]
    by_key = wn30.find_senses(senses["sense_key"])
    usable = (by_key >= 0) & (wn30.sense_entry[by_key] == entry) & ~np.isin(by_key, by_index)
    sense = np.where((by_index < 0) & usable, by_key, by_index)
    sense[np.setdiff1d(np.arange(len(sense)), np.unique(sense, return_index=True)[1])] = -1
    keyed = (synset[own] < 0) & (sense >= 0)
    synset[own[keyed]] = wn30.sense_synset[sense[keyed]]
    return synset, sense.astype(np.int32)
