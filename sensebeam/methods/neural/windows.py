"""Cuts a batch into windows of word pieces, the same way in training and in tagging."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Tokenizer

from sensebeam.arrays import Array, kernel, offsets_of, ranges, run_ids
from sensebeam.batch import Batch


class Shape(NamedTuple):
    """Of windows, in pieces."""

    packed: int  # neighbouring sentences share a window up to this length
    width: int  # longer text is cut
    margin: int  # the context that a word has on each side of a cut


SENTENCES = Shape(80, 128, 24)
PASSAGES = Shape(1 << 30, 256, 48)  # every word sees the sentences around its own
_MOST_PIECES_A_TOKEN = 6
_REMEMBERED_TOKENS = 1 << 16

# Corpora spell these in several ways, and the encoder should see one.
_SPELLINGS = (
    ("``|''|[“”]", '"'),
    ("[‘’`]", "'"),
    ("—", "--"),
    (r"[\s_]+", " "),
    ("^ | $", ""),
    (r"^(\d{1,4})[\d.,]*$", r"\1"),  # further digits cost time and say nothing of senses
)
_UNSPACED = r"^([.,;:!?%)\]]+|(?i:n't|'(s|re|ve|ll|d|m)?))$"


@dataclass(frozen=True)
class Windows:
    """Windows that hold an ambiguous word. Each such word is read in exactly one."""

    pieces: Array  # int64 ids, with the encoder's opening and closing piece around each window
    tokens: Array  # the token that each piece is part of, or -1
    window_pieces: Array  # offsets into pieces
    window_words: Array  # offsets into words
    words: Array  # the ambiguous tokens of the batch, in order
    position: Array  # of each word's first piece in its window

    def __len__(self) -> int:
        return len(self.window_pieces) - 1


class WindowCutter:
    def __init__(self, tokenizer: Tokenizer, shape: Shape = SENTENCES) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        self.tokenizer, self.shape = tokenizer, shape
        self.opening, self.closing = tokenizer.encode("").ids
        self._encode = lru_cache(_REMEMBERED_TOKENS)(self._encoded)

    def cut(
        self, batch: Batch, wanted: Array | None = None, needed: Array | None = None
    ) -> Windows:
        """`wanted` says which tokens to read. Default: those with several candidates.

        With `needed`, only the windows in which one of those tokens is read are kept.
        """
        pieces, token_pieces = self._pieces(batch.text)
        words = np.flatnonzero(batch.polysemy > 1 if wanted is None else wanted)
        sentence_pieces = token_pieces[batch.sentence_tokens]
        start, end, first_read = _spans(batch.document_sentences, sentence_pieces, *self.shape)
        window = np.searchsorted(first_read, token_pieces[words], side="right") - 1
        if needed is not None:
            kept = np.isin(window, window[needed[words]])
            words, window = words[kept], window[kept]
        used, counts = np.unique(window, return_counts=True)
        lengths = (end - start)[used]
        offsets = offsets_of(lengths + 2)
        framed = np.full(offsets[-1], self.closing, np.int64)
        framed[offsets[:-1]] = self.opening
        inside, taken = ranges(offsets[:-1] + 1, lengths), ranges(start[used], lengths)
        tokens = np.full(len(framed), -1, np.int64)
        framed[inside], tokens[inside] = pieces[taken], run_ids(token_pieces)[taken]
        position = token_pieces[words] - start[window] + 1
        return Windows(framed, tokens, offsets, offsets_of(counts), words, position)

    def _pieces(self, text: pa.StringArray) -> tuple[Array, Array]:
        """All tokens' pieces, at least one each, and offsets."""
        coded = text.dictionary_encode()
        distinct = coded.dictionary
        for pattern, spelling in _SPELLINGS:
            distinct = pc.replace_substring_regex(distinct, pattern, spelling)
        space = pc.if_else(pc.match_substring_regex(distinct, _UNSPACED), "", " ")
        spelt = pc.binary_join_element_wise(space, distinct, "").to_pylist()
        ids = list(map(self._encode, spelt))
        lengths = np.fromiter(map(len, ids), np.int64, len(ids))
        pool = np.fromiter(chain.from_iterable(ids), np.int64)
        code = coded.indices.to_numpy()
        return pool[ranges(offsets_of(lengths)[code], lengths[code])], offsets_of(lengths[code])

    def _encoded(self, token: str) -> list[int]:
        """Not by `encode_batch`, which would start a pool of threads."""
        ids = self.tokenizer.encode(token, add_special_tokens=False).ids
        return ids[:_MOST_PIECES_A_TOKEN] or [self.closing]


@kernel
def _spans(
    document_sentences: Array, sentence_pieces: Array, packed: int, width: int, margin: int
) -> tuple[Array, Array, Array]:
    """Each window's start and end, and the piece from which words are read in it."""
    most = len(sentence_pieces) + sentence_pieces[-1] // (width - 2 * margin)
    spans = np.empty((3, most), np.int64)
    count = 0
    for document in range(len(document_sentences) - 1):
        sentence, last = document_sentences[document], document_sentences[document + 1]
        while sentence < last:
            start = first_read = sentence_pieces[sentence]
            sentence += 1
            while sentence < last and sentence_pieces[sentence + 1] - start <= packed:
                sentence += 1
            end = sentence_pieces[sentence]
            while True:
                spans[0, count], spans[1, count] = start, min(end, start + width)
                spans[2, count] = first_read
                count += 1
                if start + width >= end:
                    break
                first_read = start + width - margin
                start = first_read - margin
    return spans[0, :count], spans[1, :count], spans[2, :count]
