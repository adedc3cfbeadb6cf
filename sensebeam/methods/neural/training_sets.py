"""What the encoder learns from, and in which order."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.methods.neural.sizes import Size
from sensebeam.methods.neural.windows import WindowCutter, Windows
from sensebeam.wordnet.counts import DocumentCounts, log_priors, sense_counts

KINDS = ("corpus", "examples", "definitions", "labels")
_COUNTED = ("corpus", "definitions")
_WARM_UP_STEPS = 100
_COMMON = 50  # a lemma with more tags than this is weighted down


@dataclass(frozen=True)
class TrainingSet:
    """One kind of tagged text."""

    batch: Batch
    gold: Array  # per candidate: its share of the word, which is less than 1 in soft labels
    priors: Array  # per candidate: its log share of the corpus's tags, and of the definitions'
    weight: Array  # per token
    windows: Windows
    ranking: Array  # the windows, by the priors' error on their words per piece, the largest first


@dataclass(frozen=True)
class Step:
    kind: str
    windows: Array
    rate_factor: float  # the share of the full learning rate


def sense_tags(texts: Mapping[str, tuple[Batch, Array]], senses: int) -> Array:
    """How often each sense is tagged in the corpus, and in the definitions."""
    counted = (texts[kind] for kind in _COUNTED)
    return np.array(
        [sense_counts(batch.candidates[gold], senses) for batch, gold in counted], np.int32
    )


def make_training_sets(
    texts: Mapping[str, tuple[Batch, Array]], tags: Array, cutter: WindowCutter
) -> dict[str, TrainingSet]:
    """Training sets from `(batch, gold)` for some of KINDS.

    Training adds the priors to the encoder's scores, so the encoder spends nothing on learning
    which sense is common, and texts whose senses are differently distributed do not conflict.
    """
    sets = {}
    for kind, (batch, gold) in texts.items():
        priors = []
        for counted, counts in zip(_COUNTED, tags[:, batch.candidates], strict=True):
            if counted == kind:
                counts = DocumentCounts(
                    batch.candidates, batch.candidate_document, gold
                ).elsewhere()
            priors.append(log_priors(counts, batch.candidate_token))
        total = np.bincount(batch.candidate_token, gold, len(batch))
        tagged = total > 0
        shares = (gold / np.where(tagged, total, 1)[batch.candidate_token]).astype(np.float32)
        _, lemma, uses = np.unique(batch.entry[tagged], return_inverse=True, return_counts=True)
        weight = np.zeros(len(batch), np.float32)
        weight[tagged] = np.minimum(1, np.sqrt(_COMMON / uses[lemma]))
        windows = cutter.cut(batch, tagged)
        own_prior = np.exp(priors[kind == "definitions"])
        surprise = weight * np.bincount(batch.candidate_token, own_prior * (1 - shares), len(batch))
        worth = np.add.reduceat(surprise[windows.words], windows.window_words[:-1])
        ranking = np.argsort(-worth / np.diff(windows.window_pieces), kind="stable")
        sets[kind] = TrainingSet(batch, shares, np.stack(priors, 1), weight, windows, ranking)
    return sets


def plan_steps(
    sets: Mapping[str, TrainingSet], size: Size, max_steps: int | None = None
) -> list[Step]:
    """The learning rate rises, stays level, and falls to nothing through the last pass."""
    random = np.random.default_rng(0)
    plan: list[tuple[str, Array]] = []
    for stretches in size.passes:
        steps = []
        for kind, (first, last) in stretches.items():
            if kind not in sets:  # a home can lack the labels' text
                continue
            data = sets[kind]
            lengths = np.diff(data.windows.window_pieces)
            thousands = np.cumsum(lengths[data.ranking]) / 1000
            chosen = random.permutation(data.ranking[(first < thousands) & (thousands <= last)])
            chosen = chosen[np.argsort(lengths[chosen], kind="stable")]  # so little is padding
            step = np.cumsum(lengths[chosen]) // size.pieces_a_step
            parts = np.split(chosen, np.flatnonzero(np.diff(step)) + 1)
            steps += [(kind, windows) for windows in parts if len(windows)]
        plan += [steps[index] for index in random.permutation(len(steps))]
    plan = plan[:max_steps]
    rising, falling = min(_WARM_UP_STEPS, len(plan) / 4), min(len(steps), len(plan))
    return [
        Step(kind, windows, min(1, (number + 1) / rising, (len(plan) - number) / falling))
        for number, (kind, windows) in enumerate(plan)
    ]
