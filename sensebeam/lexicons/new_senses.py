"""Weighs senses that no corpus shows, by how near their glosses are to the words around them."""

from typing import NamedTuple, Self

import numpy as np

from sensebeam.arrays import Array, frozen, kernel
from sensebeam.batch import Batch
from sensebeam.home import Home

PART = "new-senses"
# Chosen on held-out documents of SemCor, with glosses alone.
REACH = 40  # tokens on each side
NEARNESS = 0.2 + 0.85 ** np.arange(REACH + 1)  # a word's weight, by its distance
SHARPNESS = 6.0  # log odds for a unit of similarity
QUIET = 0.3  # so that a word or two of context counts for little
STEP = 1 / 250  # a unit vector's coordinates are stored as int8 multiples of this


class NewSenses(NamedTuple):
    entry_wn30: Array  # each entry's number in 3.0, or -1; and last, -1 for no entry
    words: Array  # int8: a vector for each entry
    salience: Array  # per entry: its weight as context
    glosses: Array  # int8: a vector for each sense of a word that has several, and a new one
    gloss_row: Array  # per sense, or -1
    prior: Array  # per sense: its log odds against its word's old senses; NaN if it is old

    @classmethod
    def open(cls, home: Home) -> Self:
        return cls(*map(home.open(PART).array, cls._fields))


def share_out(batch: Batch, old: Array, new: NewSenses) -> Array:
    """The candidates' probabilities, given those of the old senses alone, with 0 for a new one."""
    columns = batch.document_tokens, batch.token_candidates, batch.candidates, batch.entry
    return _share_out(*map(frozen, columns), old, new)


@kernel
def _context(entry: Array, token: int, first: int, end: int, new: NewSenses) -> Array:
    """The weighted sum of the other words' vectors, scaled so that its noise is the same."""
    context, square = np.zeros(new.words.shape[1], np.float32), QUIET
    for at in range(max(first, token - REACH), min(end, token + REACH + 1)):
        if entry[at] >= 0 and entry[at] != entry[token]:
            weight = np.float32(new.salience[entry[at]] * NEARNESS[abs(at - token)])
            square += np.float64(weight) ** 2
            for index in range(len(context)):
                context[index] += weight * np.float32(new.words[entry[at], index])
    for index in range(len(context)):
        context[index] *= SHARPNESS * STEP * STEP / np.sqrt(square)
    return context


@kernel
def _share_out(
    document_tokens: Array, offsets: Array, senses: Array, entry: Array, old: Array, new: NewSenses
) -> Array:
    shares = old.copy()
    for document in range(len(document_tokens) - 1):
        first, end = document_tokens[document], document_tokens[document + 1]
        for token in range(first, end):
            rows = range(offsets[token], offsets[token + 1])
            if len(rows) == 1 and not np.isnan(new.prior[senses[rows.start]]):
                shares[rows.start] = 1
            if len(rows) < 2 or new.gloss_row[senses[rows.start]] < 0:
                continue
            context = _context(entry, token, first, end, new)
            known = 0.0  # under 1 if the method doubts the part of speech
            for row in rows:
                known += old[row]
            odds, for_old, total = np.empty(len(rows)), 0.0, 0.0
            for place, row in enumerate(rows):
                fit, prior = 0.0, new.prior[senses[row]]
                for index in range(len(context)):
                    fit += context[index] * new.glosses[new.gloss_row[senses[row]], index]
                if np.isnan(prior):
                    odds[place] = np.exp(fit) * old[row] / max(known, 1e-30)
                    for_old += odds[place]
                else:
                    odds[place] = np.exp(fit + prior)
                total += odds[place]
            for place, row in enumerate(rows):
                if np.isnan(new.prior[senses[row]]):
                    shares[row] = old[row] * (for_old / total) if for_old else 0
                else:
                    shares[row] = odds[place] / total * (known or 1.0)
    return shares
