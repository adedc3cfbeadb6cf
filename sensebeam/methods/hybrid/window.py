"""The window network: one hidden layer that reads the words around a word, and scores its senses.

The layer is a sum of one term for each word, so the terms are stored and tagging only adds them.
"""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, kernel
from sensebeam.hashing import ABSENT, find_row
from sensebeam.methods.hybrid.context import Text
from sensebeam.methods.hybrid.neighbours import NEIGHBOURS
from sensebeam.methods.hybrid.vectors import STEP, direction
from sensebeam.simd import AHEAD, dot, load, maximum, prefetch, store, zeros
from sensebeam.wordnet.lexicon import NO_POS

UNITS = 96
WIDTH = 112  # the leading coordinates of the word vectors, which teach it as much as all do
BEFORE, PLACES = 2, 6  # forms are read from two tokens before the word to three after it
# Content words are read too: two on the left, two on the right, and the next noun.
ROLES = 3
NEIGHBOUR_ROLE = (0, 0, 1, 1, 2)
NEIGHBOUR_WEIGHT = (1.0, 0.5, 1.0, 0.5, 1.0)
TOPICS = 2  # the sentence and the passage
# Row 0 of the forms is for a place outside the sentence. A rare form stands as its part of speech
# and its case, in one of the next rows.
RARE_FORMS = 2 * (NO_POS + 1)


class WindowNetwork(NamedTuple):
    form_table: Array  # a key table of the frequent forms
    form: Array  # int8 (forms, PLACES, UNITS)
    neighbour: Array  # int8 (frequent entries, ROLES, UNITS)
    synset: Array  # int8 (ambiguous synsets, UNITS)
    steps: Array  # what 1 stands for in each of those three
    topic: Array  # (TOPICS, WIDTH, UNITS)
    entry_row: Array  # into `neighbour`. A rare entry has that of a frequent one like it


class Window(NamedTuple):
    """What the network reads, in a row for each word."""

    forms: Array  # PLACES rows of the forms
    neighbours: Array  # NEIGHBOURS entries, or -1
    topics: Array  # its sentence's and its passage's row of `Meanings.topic`


@kernel
def window_of(
    text: Text, passages: Array, tokens: Array, neighbours: Array, form_table: Array
) -> Window:
    """Of some tokens of these passages, which come passage by passage."""
    first, end = text.sentence_tokens[passages[0]], text.sentence_tokens[passages[-1]]
    rows = np.empty(end - first, np.int32)
    for token in range(first, end):
        row = find_row(form_table, text.form[token])
        rare = 1 + 2 * text.pos[token] + text.capitalised[token]
        rows[token - first] = rare if row == ABSENT else RARE_FORMS + row
    forms, entries = np.empty((len(tokens), PLACES), np.int32), np.empty(neighbours.shape, np.int32)
    topics, passage = np.empty((len(tokens), TOPICS), np.int32), 0
    for word in range(len(tokens)):
        sentence = text.token_sentence[tokens[word]]
        while passages[passage + 1] <= sentence:
            passage += 1
        topics[word, 0] = sentence - passages[0]
        topics[word, 1] = passages[-1] - passages[0] + passage
        for place in range(PLACES):
            at = tokens[word] - BEFORE + place
            inside = text.sentence_tokens[sentence] <= at < text.sentence_tokens[sentence + 1]
            forms[word, place] = rows[at - first] if inside else 0
        for at in range(NEIGHBOURS):
            entries[word, at] = -1 if neighbours[word, at] < 0 else text.entry[neighbours[word, at]]
    return Window(forms, entries, topics)


@kernel
def topic_vectors(topics: Array) -> Array:
    """The direction of each row of `Meanings.topic`, in the coordinates that the network reads."""
    vectors = np.empty((len(topics), WIDTH), np.int8)
    for row in range(len(topics)):
        store(vectors, row, direction(load(topics, row, WIDTH)))
    return vectors


@kernel
def topic_terms(topics: Array, sentences: int, weights: Array) -> Array:
    """What each of the topic vectors adds to the layer. The first are those of sentences."""
    terms = np.empty((len(topics), UNITS), np.float32)
    for row in range(len(topics)):
        total = zeros(UNITS, np.float32)
        for index in range(WIDTH):
            total += topics[row, index] * load(weights, (row >= sentences, index), UNITS)
        store(terms, row, STEP * total)
    return terms


@kernel
def fill_window(
    word_rows: Array,
    synsets: Array,
    window: Window,
    terms: Array,
    network: WindowNetwork,
    inputs: Array,
    column: int,
) -> None:
    """Writes the network's score, which leaves out how frequent the sense is."""
    forms, neighbours, topics = window
    form_step, neighbour_step, synset_step = network.steps[0], network.steps[1], network.steps[2]
    for word in range(len(forms)):
        later, of_forms = min(word + 2, len(forms) - 1), zeros(UNITS, np.int16)
        for place in range(PLACES):
            prefetch(network.form, (forms[later, place], place), UNITS)
            of_forms += load(network.form, (forms[word, place], place), UNITS)
        layer = load(terms, topics[word, 0], UNITS) + load(terms, topics[word, 1], UNITS)
        layer += form_step * of_forms
        for at in range(NEIGHBOURS):
            entry, role = neighbours[word, at], NEIGHBOUR_ROLE[at]
            prefetch(network.neighbour, (network.entry_row[neighbours[later, at]], role), UNITS)
            weight = NEIGHBOUR_WEIGHT[at] * neighbour_step * (entry >= 0)
            layer += weight * load(network.neighbour, (network.entry_row[entry], role), UNITS)
        layer = maximum(layer, 0)
        for row in range(word_rows[word], word_rows[word + 1]):
            prefetch(network.synset, synsets[min(row + AHEAD, len(synsets) - 1)], UNITS)
            inputs[row, column] = (
                dot(layer, load(network.synset, synsets[row], UNITS)) * synset_step
            )
