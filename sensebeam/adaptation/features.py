"""What is known of a word's use, when it is corrected and when it is tagged.

A word's classes are all its senses, candidates or not, and then "none".
"""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, frozen, kernel, offsets_of, take
from sensebeam.batch import Batch
from sensebeam.hashing import hash_rows
from sensebeam.home import Home
from sensebeam.lexicons import new_senses
from sensebeam.methods.hybrid.vectors import WIDTH, entry_vectors
from sensebeam.simd import dot, load, prefetch, store, zeros
from sensebeam.wordnet.lexicon import Lexicon

NO_SENSE = -1
TOPIC_REACH = 30  # tokens on each side
NONE_CHANCE = 0.01
LEAST_CHANCE = 0.002  # so that a few corrections can raise a sense that the method rules out
# The variance of a weight before any correction is seen. Chosen on Senseval's training sets.
TOPIC_VARIANCE, CHANCE_VARIANCE = 4.0, 8.0
# For any use; for its case; and for the forms at each pair of places.
PAIRS = {(0, 0): 0.6, (-1, -1): 0.35, (1, 1): 0.9, (-2, -1): 0.3, (1, 2): 0.3, (-1, 1): 0.3}
NEAR_VARIANCE = np.array([0.4, 2.3, *PAIRS.values()])
_PLACES = np.arange(-2, 3)
_FIRST, _SECOND = np.array(list(PAIRS)).T - _PLACES[0]


class WordVectors(NamedTuple):
    """By entry. A domain model stores words, and so fits any home's."""

    vector: Array
    salience: Array

    @classmethod
    def open(cls, home: Home) -> Self:
        if home.has(new_senses.PART):  # a further English wordnet has no `hybrid` of its own
            new = new_senses.NewSenses.open(home)
            return cls(new.words, new.salience)
        return cls(*entry_vectors(home.open("hybrid")))


def windows(batch: Batch, tokens: Array) -> tuple[Array, Array]:
    """The first token that gives each its topic, and the one after the last."""
    document = batch.document_tokens.searchsorted(tokens, "right")
    first = np.maximum(tokens - TOPIC_REACH, batch.document_tokens[document - 1])
    return first, np.minimum(tokens + TOPIC_REACH + 1, batch.document_tokens[document])


def near_features(batch: Batch, tokens: Array, first: Array, end: Array) -> Array:
    """For each token, a hash for each of NEAR_VARIANCE."""
    at = tokens[:, None] + _PLACES
    form = batch.form.take(at, mode="clip") * ((at >= first[:, None]) & (at < end[:, None]))
    near = np.zeros((len(tokens), len(NEAR_VARIANCE)), np.int64)
    in_capitals = pc.utf8_is_upper(take(batch.text, pa.array(tokens)))  # as in a heading
    near[:, 1] = 1 + batch.capitalised[tokens] + np.asarray(in_capitals)
    near[:, 2:] = hash_rows(np.arange(1, len(PAIRS) + 1), form[:, _FIRST], form[:, _SECOND])
    return near


def topics(own: Array, entries: Array, first: Array, end: Array, vectors: WordVectors) -> Array:
    """For each of the `own` entries, the direction of the others in `entries[first:end]`."""
    return _topics(frozen(own, np.int32), frozen(entries, np.int32), first, end, vectors)


@kernel
def _topics(own: Array, entries: Array, first: Array, end: Array, vectors: WordVectors) -> Array:
    vector, salience = vectors
    found = np.empty((len(own), WIDTH), np.float32)
    for use in range(len(own)):
        later = min(use + 1, len(own) - 1)
        for at in range(first[later], end[later]):
            prefetch(vector, entries[at], WIDTH)
        total = zeros(WIDTH, np.float32)
        for at in range(first[use], end[use]):
            entry = entries[at]
            if entry >= 0 and entry != own[use]:
                total += salience[entry] * load(vector, entry, WIDTH)
        store(found, use, np.float32(1) / np.sqrt(dot(total, total) + np.float32(1e-9)) * total)
    return found


def class_offsets(entry: Array, lexicon: Lexicon) -> Array:
    return offsets_of(lexicon.entry_senses[entry + 1] - lexicon.entry_senses[entry] + 1)


def class_chances(batch: Batch, tokens: Array, scores: Array, lexicon: Lexicon) -> Array:
    """The method's probability of each class of each token, given its part of speech."""
    entry = batch.entry[tokens]
    places = tokens, lexicon.entry_senses[entry], class_offsets(entry, lexicon)
    return _class_chances(*places, batch.token_candidates, batch.candidates, scores)


@kernel
def _class_chances(
    tokens: Array,
    first_sense: Array,
    offsets: Array,
    token_candidates: Array,
    candidates: Array,
    scores: Array,
) -> Array:
    chance = np.zeros(offsets[-1], np.float32)
    for use, token in enumerate(tokens):
        total = 1e-30
        for at in range(token_candidates[token], token_candidates[token + 1]):
            total += scores[at]
        for at in range(token_candidates[token], token_candidates[token + 1]):
            chance[offsets[use] + candidates[at] - first_sense[use]] = scores[at] / total
        chance[offsets[use + 1] - 1] = NONE_CHANCE
    return chance
