"""Fits the chance that a chosen reading is right: logistic regression, by AdaGrad.

It judges the choices of models that never saw the document, as the choices on new text are.
"""

from collections.abc import Sequence

import numpy as np

from sensebeam.arrays import Array, kernel
from sensebeam.hashing import WEIGHT_ROWS
from sensebeam.text.dictionary import Dictionary
from sensebeam.text.reading_features import (
    LEANINGS,
    leaning_doubt_row,
)
from sensebeam.text.reading_options import Tagged
from sensebeam.text.readings import FIRST, choose_readings, doubt_rows
from sensebeam.text.training.gold import Gold
from sensebeam.text.training.readings import Questions, fit_readings

_FOLDS = 4
_EPOCHS = 3
_RATE = 0.12
# In log odds. Some of SemCor's disagreements are its own slips, and passed-over words.
_NOISE = 0.4


@kernel
def _epoch(features: Array, right: Array, order: Array, weights: Array, squares: Array) -> None:
    for word in order:
        score = 0.0
        for row in features[word]:
            score += weights[row]
        gradient = 1 / (1 + np.exp(-score)) - right[word]
        for row in features[word]:
            squares[row] += gradient * gradient
            weights[row] -= _RATE * gradient / np.sqrt(1 + squares[row])


def fit_certainty(
    texts: Sequence[Tagged], asked: Questions, gold: Gold, dictionary: Dictionary
) -> Array:
    pieces, fold_of = [], gold.document % _FOLDS
    for fold in range(_FOLDS):
        weights = fit_readings(asked, fold_of[asked.token] != fold)
        weights.flags.writeable = False  # as a stored model is, so that the kernel compiles once
        text = texts[fold == 0]
        choices, chance, _, _ = choose_readings(text, dictionary, weights)
        judged, right = gold.judge_choices(choices)
        kept = judged & (fold_of[choices[:, FIRST]] == fold)
        pieces.append(
            (doubt_rows(choices[kept], chance[kept], text, dictionary.readings), right[kept])
        )
    features, right = map(np.concatenate, zip(*pieces, strict=True))
    weights, squares = np.zeros((2, WEIGHT_ROWS), np.float32)
    random = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        _epoch(features, right, random.permutation(len(right)), weights, squares)
    weights[list(map(leaning_doubt_row, range(LEANINGS)))] += _NOISE
    return weights
