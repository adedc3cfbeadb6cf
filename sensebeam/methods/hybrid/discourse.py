"""Turns scores into probabilities, leaning to one sense per discourse (Gale, Church, Yarowsky)."""

import numpy as np

from sensebeam.arrays import Array, kernel, softmax
from sensebeam.methods.hybrid.context import Text, Words
from sensebeam.wordnet.lexicon import VERB

AGREEMENT = 0.5  # the most weight that a word's other uses in the passage can have
VERB_AGREEMENT = 0.2
HALF_WEIGHT_USES = 2
RULED_OUT = -4.0  # the log probability of a sense that another use does not have


@kernel
def probabilities(text: Text, words: Words, scores: Array) -> Array:
    """Each row's probability among its word's rows."""
    chances, logs = np.empty(len(scores), np.float32), np.empty(len(scores), np.float32)
    support = np.empty(len(text.sense_synset), np.float32)  # by sense
    for group in range(len(words.group_words) - 1):
        first_word, end_word = words.group_words[group], words.group_words[group + 1]
        others = end_word - first_word - 1
        for word in range(first_word, end_word):
            first, end = words.word_rows[word], words.word_rows[word + 1]
            shift = softmax(chances, scores, first, end)
            for row in range(first, end if others else first):
                logs[row] = scores[row] - shift
        if others == 0:
            continue
        most = VERB_AGREEMENT if text.pos[words.token[first_word]] == VERB else AGREEMENT
        weight = most / (others + HALF_WEIGHT_USES)
        rows = range(words.word_rows[first_word], words.word_rows[end_word])
        for row in rows:
            support[words.sense[row]] = RULED_OUT * (others + 1)
        for row in rows:
            support[words.sense[row]] += logs[row] - RULED_OUT
        for row in rows:
            theirs = support[words.sense[row]] - logs[row]
            logs[row] = (1 - weight * others) * logs[row] + weight * theirs
        for word in range(first_word, end_word):
            softmax(chances, logs, words.word_rows[word], words.word_rows[word + 1])
    return chances
