"""Trains a whole transformer to read both the text and the glosses. It needs a GPU.

This is a bi-encoder (Blevins and Zettlemoyer 2020) whose towers share their weights. A step has
room for few glosses, so the synsets' cheap vectors pick the rivals that are worth reading.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from sensebeam.arrays import Array
from sensebeam.methods.neural.learner import Choices, Learner, in_runs
from sensebeam.methods.neural.synset_encoder import SynsetEncoder
from sensebeam.methods.neural.training_sets import TrainingSet
from sensebeam.methods.neural.windows import Shape, WindowCutter
from sensebeam.methods.neural.word_encoder import PooledEncoder, WordEncoder
from sensebeam.methods.neural.word_layers import Places
from sensebeam.methods.neural.wordnet_text import WordNetText

GLOSSES = Shape(0, 40, 0)  # only a gloss's first window has a word, so the rest is dropped
_WORDS_A_STEP = 110
_SENSES_A_WORD = 3
_GLOSS_WEIGHT = 0.6
_SCALE = 20.0  # differences between cosines are small, and must become logits


class TwoTowers(Learner):
    def __init__(
        self,
        context: PooledEncoder,
        synsets: SynsetEncoder,
        sense_row: Array,
        sets: Mapping[str, TrainingSet],
        wordnet: WordNetText,
        cutter: WindowCutter,
    ) -> None:
        words = WordEncoder([], context.transformer.config.hidden_size, synsets.dimensions)
        super().__init__(words, synsets, sense_row, sets, {})
        ambiguous = wordnet.ambiguous
        self.context, self.ambiguous = context, np.flatnonzero(ambiguous)
        cutter = WindowCutter(cutter.tokenizer, GLOSSES)
        self.windows["glosses"] = cutter.cut(wordnet.glosses(with_examples=True))
        self.windows["bare glosses"] = cutter.cut(wordnet.glosses(with_examples=False))
        self.gloss_row = np.where(ambiguous, np.cumsum(ambiguous) - 1, 0).astype(np.int32)
        self.log_scale = nn.Parameter(torch.tensor(_SCALE).log())

    def context_states(self, kind: str, pieces: Array, places: Places) -> Tensor:
        windows = self.windows[kind]
        inputs = map(self.tensor, (windows.pieces[pieces], windows.tokens[pieces]))
        return self.context(*inputs, places.real_pieces)

    def gloss_vectors(self, kind: str, rows: Array) -> Tensor:
        """The vector of each sense's own word, where it opens its gloss."""
        return self.log_scale.exp() * self.words.vectors(self.states(kind, rows)[0])

    @torch.no_grad()
    def sense_vectors(self) -> tuple[Array, Array]:
        """The mean of the two kinds, which err differently."""
        read = in_runs(partial(self.gloss_vectors, "glosses"), np.arange(len(self.ambiguous)))
        learnt = in_runs(self.synsets, self.sense_row[self.ambiguous])
        return (read + learnt) / 2, self.gloss_row

    def gloss_loss(self, choices: Choices, logits: Tensor) -> Tensor | float:
        """On a sample of the words, each with its right sense and a sample of the likely others."""
        kind, tokens, vectors, slots, real = choices
        data, batch = self.sets[kind], self.sets[kind].batch
        weight = data.weight[tokens] * (real.sum(1) > 1)
        if kind == "definitions":  # the word that is defined would only meet its own gloss
            weight *= tokens != batch.document_tokens[batch.token_document[tokens]]
        if not weight.any():
            return 0.0
        random = np.random.default_rng(tokens)
        count = min(_WORDS_A_STEP, int(np.count_nonzero(weight)))
        words = random.choice(len(tokens), count, replace=False, p=weight / weight.sum())
        likely = logits.detach().cpu().numpy()[words] + random.gumbel(size=slots[words].shape)
        likely[(data.gold[slots] * real)[words] > 0] = np.inf
        kept = words[:, None], np.argsort(-likely, 1)[:, :_SENSES_A_WORD]
        sample = Choices(kind, tokens[words], vectors[self.tensor(words)], slots[kept], real[kept])
        # An example must not be found in its own sense's gloss.
        encode = partial(self.gloss_vectors, "bare glosses" if kind == "examples" else "glosses")
        losses, _ = self.cross_entropy(sample, self.gloss_row, encode)
        return _GLOSS_WEIGHT * float(weight.sum()) * losses.mean()
