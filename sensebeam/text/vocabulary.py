"""What training showed of each word, whatever its context."""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, kernel
from sensebeam.hashing import ABSENT, find_rows
from sensebeam.simd import AHEAD, prefetch
from sensebeam.text import words as w
from sensebeam.text.tags import NO_TAG, PRP, RP
from sensebeam.wordnet.lexicon import VERB
from sensebeam.wordnet.morphology import PAST, S_FORM

# Columns of `known`. USUAL hashes the tags that a frequent word takes, and ONLY_TAG is its tag if
# it has just one. FINITE is how often it is a clause's verb, from 0 to 3. The clusters are those of
# its word vectors, without a capital and with one. FOREIGN is in tenths of log odds.
USUAL, ONLY_TAG, FINITE, CLUSTER, CAPITAL_CLUSTER, FOREIGN = range(6)
_FINITE_FORMS = (1 << S_FORM | 1 << PAST) << 6 * VERB  # in a SUMMARY


class Vocabulary(NamedTuple):
    known_table: Array  # from a word's KEY to a row of `known`
    known: Array  # int16


def look_up_words(words: Array, vocabulary: Vocabulary) -> Array:
    """A row for each token, in which USUAL, ONLY_TAG and CLUSTER suit its spelling."""
    rows = find_rows(vocabulary.known_table, words[:, w.KEY].astype(np.int64))
    return _suit(words, rows, vocabulary.known)


@kernel
def _suit(words: Array, rows: Array, known: Array) -> Array:
    found = np.empty((len(words), FOREIGN + 1), np.int32)
    for token in range(len(words)):
        prefetch(known, rows[min(token + 2 * AHEAD, len(rows) - 1)], 1)
        for column in range(FOREIGN + 1):
            found[token, column] = known[rows[token], column]
        if not found[token, USUAL]:
            found[token, USUAL] = words[token, w.SUMMARY]
            if words[token, w.SUMMARY] & _FINITE_FORMS:
                found[token, FINITE] = 1 + (words[token, w.SHARES] >> 3 * VERB & 7 > 2)
        found[token, CLUSTER] = found[token, CLUSTER] or found[token, CAPITAL_CLUSTER]
        if rows[token] == ABSENT and words[token, w.SUMMARY]:  # a rare word of WordNet's
            found[token, FOREIGN] *= -1
        written = words[token, w.WRITTEN]
        case, only = written & w.CASE_BITS, found[token, ONLY_TAG]
        # A capital may make a name, but hardly of "The" at the start of a sentence, or of "I".
        usual = case == w.OPENING_CAPITAL or (only == PRP and written & w.ONE_CHARACTER)
        if case > w.SMALL and not (only >= RP and usual) and not written & w.RESPELT:
            found[token, ONLY_TAG] = NO_TAG
    return found
