"""Scores candidates with the exported encoder, in ONNX Runtime."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from sensebeam.arrays import Array, ranges, simd_kernel
from sensebeam.batch import Batch
from sensebeam.methods.neural.sessions import open_session
from sensebeam.methods.neural.windows import PASSAGES, SENTENCES, WindowCutter, Windows
from sensebeam.parts import Part

CONTEXT, WORDS, TOKENIZER = "context", "words", "tokenizer.json"
_WINDOWS_A_RUN = 16
_WINDOWS_A_TURN = 32


class WordVectors(NamedTuple):
    tokens: Array
    vectors: Array


class Encoder:
    """A window's vectors never depend on the other windows.

    In int8, ONNX Runtime scales activations by the range of all that it is given, so it gets one
    window at a time. In float32 it gets windows of one length, always in an input of one shape.
    """

    def __init__(
        self,
        part: Part,
        device: str = "cpu",
        quantised: bool = True,
        sense_row: Array | None = None,
    ) -> None:
        """`sense_row` is for another language's senses, which no corpus has tagged."""
        self._quantised = quantised and device == "cpu"
        self._context, self._words = (
            open_session(part.path / model_file(half, self._quantised), device)
            for half in (CONTEXT, WORDS)
        )
        self._inputs = [each.name for each in self._context.get_inputs()]  # fields of Windows
        shape = SENTENCES if part.manifest["settings"]["word_layers"] else PASSAGES
        self._cutter = WindowCutter(Tokenizer.from_file(str(part.path / TOKENIZER)), shape)
        self._vectors = part.array("vectors")
        self._sense_row = part.array("sense_row")
        self._parts_of_speech = part.array("parts_of_speech")
        self.sense_tags = part.array("sense_tags")  # learnt from: in the corpus, and in definitions
        if sense_row is not None:
            self._sense_row, self.sense_tags = sense_row, np.zeros((2, len(sense_row)), np.int32)

    def read(self, batch: Batch, wanted: Array | None = None) -> WordVectors:
        """`wanted` says which tokens to read. Default: those with several candidates.

        A window with no word that is asked for is skipped. The others are read in full, since in
        int8 a word's vector depends on the words that are read with it.
        """
        needed = batch.is_asked(batch.entry)
        if batch.second:
            needed |= batch.is_asked(batch.second.batch.entry)
        windows = self._cutter.cut(batch, wanted, needed)
        vectors = np.empty((len(windows.words), self._vectors.shape[1]), np.float32)
        for words, found in (self._singly if self._quantised else self._by_length)(windows):
            vectors[words] = found
        return WordVectors(windows.words, vectors)

    def score(self, batch: Batch, words: WordVectors | None = None) -> Array:
        """How well each candidate fits its context, as a logit; 0 for a word's only candidate."""
        rows = self._sense_row[batch.candidates]
        scores = np.zeros(len(rows), np.float32)
        _dot(*(words or self.read(batch)), batch.token_candidates, rows, self._vectors, scores)
        return scores * (batch.polysemy > 1)[batch.candidate_token]

    def pos_odds(self, words: WordVectors, pos: Array, other: Array) -> Array:
        """For each token, the log odds of `pos` against `other`; 0 if it was not read."""
        odds, tokens = np.zeros(len(pos), np.float32), words.tokens
        logits = np.einsum("wd,pd->pw", words.vectors, self._parts_of_speech)
        odds[tokens] = np.choose(pos[tokens], logits) - np.choose(other[tokens], logits)
        return odds

    def _singly(self, windows: Windows) -> Iterator[tuple[slice, Array]]:
        """Each half reads a run of windows in turn, so its weights stay in a crowded cache."""
        pieces, words = (
            list(starmap(slice, pairwise(offsets.tolist())))
            for offsets in (windows.window_pieces, windows.window_words)
        )
        for first in range(0, len(windows), _WINDOWS_A_TURN):
            turn = slice(first, first + _WINDOWS_A_TURN)
            contexts = [self._read_context(windows, (None, each)) for each in pieces[turn]]
            for context, each in zip(contexts, words[turn], strict=True):
                yield each, self._read_words(context, windows.position[None, each])

    def _by_length(self, windows: Windows) -> Iterator[tuple[Array, Array]]:
        lengths, counts = np.diff(windows.window_pieces), np.diff(windows.window_words)
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for chosen in np.split(alike, range(_WINDOWS_A_RUN, len(alike), _WINDOWS_A_RUN)):
                starts = np.resize(windows.window_pieces[chosen], _WINDOWS_A_RUN)
                pieces = starts[:, None] + np.arange(length)
                words = ranges(windows.window_words[chosen], counts[chosen])
                wanted = np.repeat(np.arange(len(chosen)) * length, counts[chosen])
                context = self._read_context(windows, pieces)
                vectors = self._read_words(context, np.indices(pieces.shape)[1])
                yield words, vectors[wanted + windows.position[words]]

    def _read_context(self, windows: Windows, pieces: Any) -> Array:
        """`pieces` is an index that gives a row for each window."""
        inputs = {name: getattr(windows, name)[pieces] for name in self._inputs}
        return self._context.run(None, inputs)[0]

    def _read_words(self, context: Array, positions: Array) -> Array:
        [vectors] = self._words.run(None, {"context": context, "positions": positions})
        return vectors.reshape(positions.size, -1)


def model_file(half: str, quantised: bool) -> str:
    return f"{half}-{'int8' if quantised else 'float32'}.onnx"


@simd_kernel
def _dot(
    words: Array, vectors: Array, offsets: Array, rows: Array, synsets: Array, scores: Array
) -> None:
    for index, word in enumerate(words):
        for candidate in range(offsets[word], offsets[word + 1]):
            total = np.float32(0)
            for dimension in range(synsets.shape[1]):
                total += vectors[index, dimension] * synsets[rows[candidate], dimension]
            scores[candidate] = total
