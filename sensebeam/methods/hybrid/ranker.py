"""A network with one hidden layer that ranks a word's candidates, and its training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, frozen, kernel, offsets_of, ranges, softmax_in_runs
from sensebeam.simd import dot, load, maximum

UNITS = 48
EPOCHS = 10
WORDS_A_STEP = 256
RATE = 0.005
DECAY = 0.02


class Ranker(NamedTuple):
    hidden: Array  # (inputs, UNITS)
    bias: Array
    output: Array
    direct: Array  # weights that skip the layer. Training leaves them at 0


@kernel
def rank(ranker: Ranker, inputs: Array) -> Array:
    """A score for each row. Not BLAS, whose rounding depends on how many rows there are."""
    scores = np.empty(len(inputs), np.float32)
    bias, output = load(ranker.bias, 0, UNITS), load(ranker.output, 0, UNITS)
    for row in range(0, len(inputs), 2):  # two at a time, since each sum waits for its last term
        other = min(row + 1, len(inputs) - 1)
        layer = other_layer = bias
        direct = other_direct = np.float32(0)
        for at in range(inputs.shape[1]):
            weights = load(ranker.hidden, at, UNITS)
            layer += inputs[row, at] * weights
            other_layer += inputs[other, at] * weights
            direct += inputs[row, at] * ranker.direct[at]
            other_direct += inputs[other, at] * ranker.direct[at]
        scores[row] = dot(maximum(layer, 0), output) + direct
        scores[other] = dot(maximum(other_layer, 0), output) + other_direct
    return scores


class Adam:
    """Moves the weights in place (Kingma and Ba 2015), with decoupled decay."""

    def __init__(self, *weights: Array) -> None:
        self._state = [(weight, np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
        self._steps = 0

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        self._steps += 1
        for (weight, first, second), gradient in zip(self._state, gradients, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            spread = np.sqrt(second / (1 - 0.99**self._steps)) + 1e-8
            weight -= rate * (first / spread + DECAY * weight)


def schedule(
    chance: Array, epochs: int, size: int, random: np.random.Generator
) -> list[tuple[Array, float]]:
    """Each step's words, and its share of the full rate. An epoch takes a word with its chance."""
    drawn = (np.flatnonzero(random.random(len(chance)) < chance) for _ in range(epochs))
    taken = np.concatenate([random.permutation(words) for words in drawn])
    steps = np.array_split(taken, max(len(taken) // size, 1)) if len(taken) else []
    return [(words, min(n / 30, 1 - n / (len(steps) + 1))) for n, words in enumerate(steps, 1)]


def train_ranker(inputs: Array, word_rows: Array, gold: Array, chance: Array) -> Ranker:
    """Maximises the probability of each word's gold rows, by Adam.

    An epoch takes each word with its `chance`.
    """
    random = np.random.default_rng(0)
    sample = inputs[:: 1 + len(inputs) // 200_000]
    mean, spread = sample.mean(0, np.float64), sample.std(0, np.float64)
    mean, scale = mean.astype(np.float32), np.where(spread > 1e-6, 1 / (spread + 1e-9), 0)
    scale = scale.astype(np.float32)
    width = inputs.shape[1]
    hidden = random.normal(0, width**-0.5, (width, UNITS)).astype(np.float32)
    bias = np.zeros(UNITS, np.float32)
    output = random.normal(0, 0.3 * UNITS**-0.5, UNITS).astype(np.float32)
    adam, polysemy = Adam(hidden, bias, output), np.diff(word_rows)
    for words, rate_factor in schedule(chance, EPOCHS, WORDS_A_STEP, random):
        rows, runs = ranges(word_rows[words], polysemy[words]), offsets_of(polysemy[words])
        standard = (inputs[rows] - mean) * scale
        active = np.maximum(standard @ hidden + bias, 0)
        probability = softmax_in_runs(active @ output, runs)
        right = (probability + 1e-12) * gold[rows]
        target = right / np.repeat(np.add.reduceat(right, runs[:-1]), polysemy[words])
        error = (probability - target) / len(words)
        back = np.outer(error, output) * (active > 0)
        adam.step((standard.T @ back, back.sum(0), active.T @ error), RATE * rate_factor)
    hidden *= scale[:, None]
    return Ranker(*map(frozen, (hidden, bias - mean @ hidden, output, np.zeros_like(mean))))
