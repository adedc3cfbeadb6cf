"""What training fits, and its loss."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sensebeam.arrays import Array, padded_runs
from sensebeam.methods.neural.precision import mixed_precision
from sensebeam.methods.neural.synset_encoder import SynsetEncoder
from sensebeam.methods.neural.training_sets import KINDS, Step, TrainingSet
from sensebeam.methods.neural.word_encoder import WordEncoder, fit_linear
from sensebeam.methods.neural.word_layers import Places
from sensebeam.wordnet.lexicon import NO_POS

_ROWS_A_RUN = 2048
_AIM_RIDGE = 0.3
_POS_SCALE = 32
_POS_WEIGHT = 0.3
_OTHERS_WEIGHT = 0.15


class Choices(NamedTuple):
    """Some words of one kind of text, a row each."""

    kind: str
    tokens: Array
    vectors: Tensor
    slots: Array  # their candidates, padded
    real: Array


class Learner(nn.Module):
    """Trains word layers over the stored states of frozen ones."""

    def __init__(
        self,
        words: WordEncoder,
        synsets: SynsetEncoder,
        sense_row: Array,
        sets: Mapping[str, TrainingSet],
        contexts: Mapping[str, Array],
    ) -> None:
        """`sense_row` is where `synsets` has each sense. `contexts` has the pieces' states."""
        super().__init__()
        self.sets, self.contexts = sets, contexts
        self.windows = {kind: data.windows for kind, data in sets.items()}
        self.words, self.synsets, self.sense_row = words, synsets, sense_row
        # How far each of KINDS follows each prior. Examples show rare senses as often as common.
        self.trust = nn.Parameter(torch.tensor([[0.7, 0.2], [0.1, 0.1], [0.1, 0.8], [0.5, 0.3]]))
        self.parts_of_speech = nn.Parameter(torch.zeros(NO_POS, words.projection.out_features))

    def pos_vectors(self) -> Tensor:
        return _POS_SCALE * self.parts_of_speech

    @torch.no_grad()
    def sense_vectors(self) -> tuple[Array, Array]:
        """The vectors that tagging uses, and each sense's row among them."""
        return in_runs(self.synsets, np.arange(len(self.synsets.glosses))), self.sense_row

    @torch.no_grad()
    def aim_at_glosses(self, sample: Iterable[Step]) -> None:
        """Starts the words' projection where it best gives their senses' vectors."""
        states, rows = [], []
        for step in sample:
            batch, gold = self.sets[step.kind].batch, self.sets[step.kind].gold
            found, tokens = self.states(step.kind, step.windows)
            ambiguous = batch.polysemy[tokens] > 1
            states.append(found[self.tensor(ambiguous)])
            slots, _ = padded_runs(batch.token_candidates, tokens)
            best = slots[np.arange(len(slots)), gold[slots].argmax(1)]
            rows.append(self.sense_row[batch.candidates[best[ambiguous]]])
        aims = functional.normalize(self.synsets(np.concatenate(rows)))
        weight, bias = fit_linear(torch.cat(states), aims - aims.mean(0), _AIM_RIDGE)
        # At this scale Adam's steps turn the vectors about as fast as they do the layers' states.
        scale = weight.shape[0] ** 0.5 / weight.norm()
        self.words.projection.weight.copy_(weight * scale)
        self.words.projection.bias.copy_(bias * scale)

    def loss(self, step: Step) -> tuple[Tensor, float]:
        """The weighted cross-entropy of the step's words, and their weight."""
        data = self.sets[step.kind]
        states, tokens = self.states(step.kind, step.windows)
        vectors = self.words.vectors(states)
        slots, real = padded_runs(data.batch.token_candidates, tokens)
        choices = Choices(step.kind, tokens, vectors, slots, real)
        losses, logits = self.cross_entropy(choices, self.sense_row, self.synsets)
        pos = self.tensor(data.batch.pos[tokens]).long()
        pos_losses = functional.cross_entropy(vectors @ self.pos_vectors().T, pos, reduction="none")
        weight = data.weight[tokens]
        total = (losses + _POS_WEIGHT * pos_losses) @ self.tensor(weight)
        return total + self.gloss_loss(choices, logits), float(weight.sum())

    def gloss_loss(self, choices: Choices, logits: Tensor) -> Tensor | float:
        """Nothing, since the glosses' vectors are frozen."""
        return 0.0

    def cross_entropy(
        self, choices: Choices, sense_row: Array, encode: Callable[[Array], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """Each word's loss, and its candidates' logits. `encode` gives the vectors of rows."""
        kind, _, vectors, slots, real = choices
        data, tensor = self.sets[kind], self.tensor
        rows, column = np.unique(sense_row[data.batch.candidates[slots]], return_inverse=True)
        with_all = vectors @ encode(rows).T
        scores, gold = with_all.gather(1, tensor(column)), tensor(data.gold[slots] * real)
        logits = scores + tensor(data.priors[slots]) @ self.trust[KINDS.index(kind)]
        among_own = logits.masked_fill(tensor(~real), -torch.inf)
        losses = among_own.logsumexp(1) - (gold * logits).sum(1)
        # Other words' senses serve as further negatives, since a word has few of its own.
        among_all = with_all.logsumexp(1) - (gold * scores).sum(1)
        return losses + _OTHERS_WEIGHT * among_all * tensor(real.sum(1) > 1), among_own

    def states(self, kind: str, chosen: Array) -> tuple[Tensor, Array]:
        """The last states of the words of these windows, and their tokens."""
        windows = self.windows[kind]
        pieces, real_pieces = padded_runs(windows.window_pieces, chosen)
        words, real_words = padded_runs(windows.window_words, chosen)
        places = Places(*map(self.tensor, (windows.position[words], real_words, real_pieces)))
        with mixed_precision(self.trust.device):
            states = self.words.states(self.context_states(kind, pieces, places), places)
        return states.float(), windows.words[words[real_words]]

    def context_states(self, kind: str, pieces: Array, places: Places) -> Tensor:
        return self.tensor(self.contexts[kind][pieces]).float()

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.trust.device)


def in_runs(encode: Callable[[Array], Tensor], rows: Array) -> Array:
    """The rows' vectors, worked out a few at a time."""
    runs = np.split(rows, range(_ROWS_A_RUN, len(rows), _ROWS_A_RUN))
    return torch.cat([encode(run).cpu() for run in runs]).numpy()
