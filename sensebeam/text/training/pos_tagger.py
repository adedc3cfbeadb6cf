"""Fits the fast tagger to labelled text: cross-entropy, by AdaGrad with a rate for each row."""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, frozen, inlined, kernel
from sensebeam.simd import dot, load, maximum, minimum, prefetch, store, zeros
from sensebeam.text import pos_tagger as p
from sensebeam.text.dictionary import Dictionary
from sensebeam.text.pos_tagger import OUTPUTS, TAG_COUNT, UNITS, PosModel
from sensebeam.text.tag_features import FEATURES, ROWS, tag_features
from sensebeam.text.tags import NO_TAG
from sensebeam.text.training.labelled import Labelled, clipped, recased, short_sentences
from sensebeam.text.training.substitution import substitute
from sensebeam.text.vocabulary import ONLY_TAG, Vocabulary, look_up_words
from sensebeam.text.words import RESPELT, WRITTEN, describe_words

_EPOCHS = 7
_ROW_RATE, _OUTPUT_RATE = 0.12, 0.003
_DROPOUT = 0.3
# The features of the word itself, which are all hidden at once so that context must decide.
_OWN_WORD = (1, 2, 3, 5, 6, 8, 28, 29, 30, 31, 32, 33)
_HIDDEN_WORDS = 0.1
_LEAST_ERROR = 0.005
_HUGE = 1e30


class _Network(NamedTuple):
    rows: Array
    squares: Array  # of each row's gradients
    outputs: Array


class _Lessons(NamedTuple):
    words: Array
    known: Array
    tags: Array
    names: Array
    sentence_tokens: Array


@inlined
def _errors(scores: Array, low: int, high: int, gold: int) -> int:
    """Turns scores into their gradients, and gives the output that was best."""
    best, top, total = low, scores[low], np.float32(0)
    for output in range(low, high):
        best, top = output if scores[output] > top else best, max(top, scores[output])
    for output in range(low, high):
        scores[output] = np.exp(scores[output] - top) if scores[output] > top - 8 else 0
        total += scores[output]
    for output in range(low, high):
        scores[output] /= total
    scores[low + gold] -= 1
    return best - low


@kernel
def _epoch(
    network: _Network, text: _Lessons, order: Array, scales: Array, rates: tuple[float, float]
) -> None:
    """`scales` has rows of what each feature is multiplied by, which is 0 if it is dropped."""
    weights, squares, outputs = network
    # These become the model's own, so that it learns to recover from its mistakes.
    tags, names = np.zeros(len(text.tags), np.int8), np.zeros(len(text.tags), np.int8)
    rows, scores = np.empty(FEATURES, np.int32), np.empty(OUTPUTS, np.float32)
    draw = 0
    for sentence in order:
        first, stop = text.sentence_tokens[sentence], text.sentence_tokens[sentence + 1]
        for token in range(first, stop):
            if text.known[token, ONLY_TAG] != NO_TAG:
                tags[token] = text.known[token, ONLY_TAG]
                continue
            tag_features(rows, text.words, text.known, tags, names, token, first, stop)
            draw = draw + 1 if draw + 1 < len(scales) else 0
            layer = zeros(UNITS, np.float32)
            for at in range(FEATURES):
                prefetch(squares, rows[at], 1)
                layer += scales[draw, at] * load(weights, rows[at], UNITS)
            layer = maximum(layer, 0)
            for output in range(OUTPUTS):
                scores[output] = dot(layer, load(outputs, output, UNITS))
            tag, name = text.tags[token], text.names[token]
            tags[token] = _errors(scores, 0, TAG_COUNT, max(tag, 0))
            names[token] = _errors(scores, TAG_COUNT, OUTPUTS, name)
            if tag == NO_TAG or -scores[tag] - scores[TAG_COUNT + name] < _LEAST_ERROR:
                continue
            back = zeros(UNITS, np.float32)
            for output in range(OUTPUTS):
                error = scores[output]
                if error != 0:
                    own = load(outputs, output, UNITS)
                    back += error * own
                    store(outputs, output, own - rates[1] * error * layer)
            back *= minimum(layer * _HUGE, 1)  # nothing passes a unit that is off
            size = dot(back, back)
            for at in range(FEATURES):
                if scales[draw, at] > 0:
                    row = rows[at]
                    squares[row] += size
                    step = np.float32(rates[0]) / np.sqrt(np.float32(1) + squares[row])
                    store(weights, row, load(weights, row, UNITS) - step * back)


def _lessons(
    text: Labelled, dictionary: Dictionary, vocabulary: Vocabulary, random: np.random.Generator
) -> _Lessons:
    """The text, varied anew."""
    texts = [
        clipped(recased(each, random), random) for each in (text, short_sentences(text, random))
    ]
    words = np.concatenate([describe_words(text.tokens, dictionary) for text in texts])
    tags = np.concatenate([text.tags for text in texts])
    tags[words[:, WRITTEN] & RESPELT != 0] = NO_TAG  # the teacher tagged another word
    lengths = np.concatenate([[0], *(np.diff(text.tokens.sentence_tokens) for text in texts)])
    names = np.concatenate([text.names for text in texts])
    substitute(words, tags, names, np.cumsum(lengths), random)
    return _Lessons(words, look_up_words(words, vocabulary), tags, names, np.cumsum(lengths))


def fit_pos_tagger(text: Labelled, dictionary: Dictionary, vocabulary: Vocabulary) -> PosModel:
    random = np.random.default_rng(0)
    network = _Network(
        np.zeros((ROWS, UNITS), np.float32),
        np.zeros(ROWS, np.float32),
        random.normal(0, 0.2, (OUTPUTS, UNITS)).astype(np.float32),
    )
    network.rows[:] = 0.002  # so that every unit starts switched on
    for epoch in range(_EPOCHS):
        shown = _lessons(text, dictionary, vocabulary, random)
        kept = random.random((50_021, FEATURES)) > _DROPOUT
        kept[:, _OWN_WORD] &= random.random((len(kept), 1)) >= _HIDDEN_WORDS
        order = random.permutation(len(shown.sentence_tokens) - 1)
        scales = (kept / (1 - _DROPOUT)).astype(np.float32)
        left = 1 - epoch / _EPOCHS
        _epoch(network, shown, order, scales, (left * _ROW_RATE, left * _OUTPUT_RATE))
    rows = np.rint(network.rows * p.ROW_SCALE, out=network.rows).clip(-127, 127).astype(np.int8)
    outputs = np.rint(network.outputs * p.OUTPUT_SCALE).clip(-4000, 4000).astype(np.int16)
    return PosModel(frozen(rows), frozen(outputs))
