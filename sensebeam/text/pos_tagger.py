"""The fast tagger of parts of speech and names: left to right, with one hidden layer.

The layer is a sum of one 8-bit row for each hashed feature. All its sums are of whole numbers.
"""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.simd import AHEAD, dot, load, maximum, prefetch, zeros
from sensebeam.text.tag_features import FEATURES, tag_features
from sensebeam.text.tags import NAME_KINDS, NO_TAG, NOT_NAME, TAG_POS, TAGS
from sensebeam.text.vocabulary import ONLY_TAG
from sensebeam.wordnet.lexicon import NO_POS

UNITS = 64  # a row fills one cache line
TAG_COUNT = len(TAGS)
OUTPUTS = TAG_COUNT + NAME_KINDS
ROW_SCALE, OUTPUT_SCALE = 64, 512  # what 1 is stored as
_NAT = ROW_SCALE * OUTPUT_SCALE
_STEPS = 16  # to a nat
_ODDS = np.append(np.exp(-np.arange(12 * _STEPS) / _STEPS), 0).astype(np.float32)
_TAGS_OF_POS = np.equal.outer(np.arange(NO_POS + 1), TAG_POS).astype(np.float32)
_ABREAST = 8  # sentences that take turns, so that one's rows arrive while the others are tagged


class PosModel(NamedTuple):
    tag_rows: Array  # int8 (rows, UNITS)
    tag_outputs: Array  # int16 (OUTPUTS, UNITS)


class Tagging(NamedTuple):
    """One value, or row, for each token."""

    tags: Array
    pos_chances: Array  # of NOUN to ADVERB, and of NO_POS
    name_chances: Array  # of each kind of name, and of none


@inlined
def _score(scores: Array, rows: Array, model: PosModel) -> None:
    layer = zeros(UNITS, np.int16)
    for at in range(FEATURES):
        layer += load(model.tag_rows, rows[at], UNITS)
    layer = maximum(layer, 0)
    for output in range(OUTPUTS):
        scores[output] = dot(layer, load(model.tag_outputs, output, UNITS))


@inlined
def _softmax(chances: Array, scores: Array, low: int, high: int) -> int:
    """Writes these outputs' probabilities from the start of `chances`, and gives the best."""
    best, top, total = low, scores[low], np.float32(0)
    for output in range(low, high):
        best, top = output if scores[output] > top else best, max(top, scores[output])
    for output in range(low, high):
        odds = _ODDS[min((top - scores[output]) // (_NAT // _STEPS), len(_ODDS) - 1)]
        chances[output - low] = odds
        total += odds
    for place in range(high - low):
        chances[place] *= np.float32(1) / total
    return best - low


@inlined
def _tag_abreast(
    tagging: Tagging,
    scratch: tuple[Array, Array, Array, Array, Array],
    words: Array,
    known: Array,
    sentence_tokens: Array,
    model: PosModel,
) -> None:
    """In its turn a sentence tags the token that waits, and asks for the rows of the next."""
    tags, pos_chances, name_chances = tagging
    names, waiting, rows, scores, chances = scratch
    for sentence in range(len(sentence_tokens) - 1):
        waiting[sentence] = sentence_tokens[sentence] - 1
    busy = True
    while busy:
        busy = False
        for sentence in range(len(sentence_tokens) - 1):
            first, stop = sentence_tokens[sentence], sentence_tokens[sentence + 1]
            token = waiting[sentence]
            if first <= token < stop:
                _score(scores, rows[sentence], model)
                tags[token] = _softmax(chances, scores, 0, TAG_COUNT)
                names[token] = _softmax(name_chances[token], scores, TAG_COUNT, OUTPUTS)
                of_tags = load(chances, 0, TAG_COUNT)
                for pos in range(NO_POS + 1):
                    pos_chances[token, pos] = dot(of_tags, load(_TAGS_OF_POS, pos, TAG_COUNT))
            token += 1
            while token < stop and known[token, ONLY_TAG] != NO_TAG:
                tags[token] = known[token, ONLY_TAG]
                pos_chances[token, TAG_POS[tags[token]]] = name_chances[token, NOT_NAME] = 1
                token += 1
            if token < stop:
                busy = True
                for later in range(token + AHEAD // 2, token + AHEAD):
                    prefetch(words, later, 1)
                prefetch(known, token + 2 * AHEAD, 1)
                tag_features(rows[sentence], words, known, tags, names, token, first, stop)
                for at in range(FEATURES):
                    prefetch(model.tag_rows, rows[sentence, at], UNITS)
            waiting[sentence] = token


@kernel
def tag_words(model: PosModel, words: Array, known: Array, sentence_tokens: Array) -> Tagging:
    size = len(words)
    tagging = Tagging(
        np.zeros(size, np.int8),
        np.zeros((size, NO_POS + 1), np.float32),
        np.zeros((size, NAME_KINDS), np.float32),
    )
    scratch = (
        np.zeros(size, np.int8),
        np.empty(_ABREAST, np.int64),
        np.empty((_ABREAST, FEATURES), np.int32),
        np.empty(OUTPUTS, np.int32),
        np.empty(TAG_COUNT, np.float32),
    )
    for first in range(0, len(sentence_tokens) - 1, _ABREAST):
        some = sentence_tokens[first : first + _ABREAST + 1]
        _tag_abreast(tagging, scratch, words, known, some, model)
    return tagging
