"""Runs spaCy's model over our own tokens and sentences."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array
from sensebeam.text.characters import strings_of
from sensebeam.text.tags import NO_TAG, X, tag_codes
from sensebeam.text.tokeniser import Tokens

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_PASSAGE_TOKENS = 500  # spaCy's memory grows with a Doc's length


class Parse(NamedTuple):
    """One value per token. Heads and labels mean something only if the model has its parser."""

    tags: Array
    heads: Array
    labels: pa.Array
    penn: pa.Array
    words: pa.Array

    def frames(self, owners: Array) -> Array:
        """Each token's frame, from the first token of each token's multiword."""
        from sensebeam.frames.dependencies import dependency_frames

        return dependency_frames(self.heads, self.labels, self.penn, self.words, owners)


def passages(nlp: "Language", tokens: Tokens) -> Iterator["Doc"]:
    """Runs of whole sentences, none across two documents."""
    from spacy.tokens import Doc

    spaced = np.append(tokens.start[1:] > tokens.end[:-1], False)
    for first, stop in pairwise(tokens.document_sentences.tolist()):
        words: list[str] = []
        begins: list[bool] = []
        for start, end in pairwise(tokens.sentence_tokens[first : stop + 1].tolist()):
            spans = tokens.start[start:end], tokens.end[start:end]
            sentence = [word or " " for word in strings_of(tokens.codes, *spans).to_pylist()]
            # The model takes most words in capitals for names.
            words += map(str.lower, sentence) if "".join(sentence).isupper() else sentence
            begins += [True] + [False] * (len(sentence) - 1)
            if len(words) >= _PASSAGE_TOKENS or end == tokens.sentence_tokens[stop]:
                spaces = spaced[end - len(words) : end].tolist()
                yield Doc(nlp.vocab, words, spaces, sent_starts=begins)  # type: ignore[arg-type]
                words, begins = [], []


def annotate(nlp: "Language", tokens: Tokens) -> Parse:
    from sensebeam.frames.dependencies import doc_columns

    with nlp.memory_zone():  # else the vocabulary grows without bound
        unused = ["attribute_ruler", "lemmatizer"]
        docs = nlp.pipe(passages(nlp, tokens), batch_size=4, disable=unused)
        heads, labels, penn, words = doc_columns(docs)
    codes = tag_codes(penn)
    return Parse(np.where(codes == NO_TAG, X, codes).astype(np.int8), heads, labels, penn, words)
