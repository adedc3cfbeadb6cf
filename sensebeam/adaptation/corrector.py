"""Changes the scores of the words that corrections have taught, and of no others."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sensebeam.adaptation import features as f
from sensebeam.adaptation.examples import Examples
from sensebeam.arrays import Array, kernel, offsets_of
from sensebeam.batch import Batch
from sensebeam.hashing import find_row, hash_rows, key_table
from sensebeam.methods.hybrid.vectors import WIDTH
from sensebeam.simd import dot, load


class _Weights(NamedTuple):
    """Each feature has a weight for each class of its word."""

    start: Array  # by entry and for -1: its place in `dense`, or -1
    dense: Array  # for each class: the topic's coordinates, then the root of each class's chance
    table: Array  # a key table of entries' near features
    offsets: Array  # into `near`, by that table's row
    near: Array


class Corrector:
    def __init__(self, examples: Examples, vectors: f.WordVectors) -> None:
        self._lexicon, self._vectors = examples.lexicon, vectors
        start, size = np.full(len(self._lexicon.entry_pos) + 1, -1, np.int32), 0
        dense, keys, near, lengths = [], [], [], [0]
        for word in examples.words(vectors):
            weight, root = examples.weight[word.cells], np.sqrt(examples.chance[word.cells])
            values = np.hstack([f.TOPIC_VARIANCE * word.topic, f.CHANCE_VARIANCE * root])
            dense.append(np.einsum("ec,ef->cf", weight, values).ravel())
            start[word.entry], size = size, size + len(dense[-1])
            own, row = np.unique(examples.near[word.rows].ravel(), return_inverse=True)
            sums = np.zeros((len(own), weight.shape[1]), np.float32)
            np.add.at(
                sums, row.reshape(len(weight), -1), f.NEAR_VARIANCE[:, None] * weight[:, None]
            )
            keys.append(hash_rows(word.entry, own))
            near.append(sums.ravel())
            lengths += [weight.shape[1]] * len(own)
        table, offsets = key_table(np.concatenate(keys)), offsets_of(np.array(lengths))
        self._weights = _Weights(start, np.concatenate(dense), table, offsets, np.concatenate(near))
        self._taught = start >= 0

    def correct(self, batch: Batch, scores: Array) -> tuple[Batch, Array]:
        """Changes `scores`. All of a word's become -inf if it more likely has no sense than any.

        A best sense that is no candidate takes the place of the word's last.
        """
        tokens = np.flatnonzero(self._taught.take(batch.entry))
        tokens = tokens[batch.is_open(tokens) & (batch.polysemy[tokens] > 0)]
        if not len(tokens):
            return batch, scores
        lexicon, entry, (first, end) = self._lexicon, batch.entry[tokens], f.windows(batch, tokens)
        offsets = f.class_offsets(entry, lexicon)
        odds = _odds(
            self._weights,
            entry,
            offsets,
            f.class_chances(batch, tokens, scores, lexicon),
            f.topics(entry, batch.entry, first, end, self._vectors),
            hash_rows(entry[:, None], f.near_features(batch, tokens, first, end)),
        )
        places = tokens, lexicon.entry_senses[entry], offsets, batch.token_candidates
        raised = _rescore(*places, batch.candidates, odds, scores)
        if (raised >= 0).any():
            candidates = batch.candidates.copy()
            candidates[batch.token_candidates[tokens[raised >= 0] + 1] - 1] = raised[raised >= 0]
            batch = replace(batch, candidates=candidates)
        return batch, scores


@kernel
def _odds(
    weights: _Weights, entry: Array, offsets: Array, chance: Array, topic: Array, keys: Array
) -> Array:
    """The log odds of each class of each use."""
    odds, root = np.log(chance + np.float32(f.LEAST_CHANCE)), np.sqrt(chance)
    for use in range(len(entry)):
        first, classes = offsets[use], offsets[use + 1] - offsets[use]
        for place in range(classes):
            at = weights.start[entry[use]] + place * (WIDTH + classes)
            total = dot(load(weights.dense, at, WIDTH), load(topic, use, WIDTH))
            for index in range(classes):
                total += weights.dense[at + WIDTH + index] * root[first + index]
            odds[first + place] += total
        for column in range(keys.shape[1]):
            row = find_row(weights.table, keys[use, column])
            at = weights.offsets[row]
            for place in range(min(classes, weights.offsets[row + 1] - at)):
                odds[first + place] += weights.near[at + place]
    return odds


@kernel
def _rescore(
    tokens: Array,
    first_sense: Array,
    offsets: Array,
    token_candidates: Array,
    candidates: Array,
    odds: Array,
    scores: Array,
) -> Array:
    """Writes the tokens' scores. Gives each one's best sense if that is no candidate, else -1."""
    raised = np.full(len(tokens), -1, np.int32)
    for use, token in enumerate(tokens):
        first, end = token_candidates[token], token_candidates[token + 1]
        best, shift = offsets[use], offsets[use] - first_sense[use]
        for at in range(offsets[use], offsets[use + 1]):
            best = at if odds[at] > odds[best] else best
        if best == offsets[use + 1] - 1:
            scores[first:end] = -np.inf
            continue
        top, total, whole = odds[best], np.float32(0), np.float32(0)
        for at in range(offsets[use], offsets[use + 1]):
            odds[at] = np.exp(odds[at] - top)
            total += odds[at]
        for at in range(first, end):
            whole += scores[at]
        # neural's scores add up to the chance of the part of speech, and still must.
        scale, is_offered = min(whole, np.float32(1)) / total, False
        for at in range(first, end):
            scores[at] = odds[shift + candidates[at]] * scale
            is_offered |= shift + candidates[at] == best
        if not is_offered:
            raised[use], scores[end - 1] = best - shift, scale
    return raised
