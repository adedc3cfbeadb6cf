"""A batch as the knowledge sources see it: passages, and the ambiguous words in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sensebeam.arrays import Array, best_in_runs, frozen, inlined, kernel, offsets_of, ranges
from sensebeam.batch import Batch
from sensebeam.wordnet.lexicon import Lexicon

PASSAGE_TOKENS = 2500  # the length of SemCor's documents, on which topic is learnt
CHUNK_TOKENS = 8000  # keeps the ranker's inputs in the processor's cache, whatever the batch


class Text(NamedTuple):
    """The batch's columns."""

    sentence_tokens: Array
    token_sentence: Array
    token_candidates: Array
    candidates: Array
    form: Array
    capitalised: Array
    pos: Array
    entry: Array
    scored: Array  # whether the token is a word that is asked for, whose entry has several senses
    sense_synset: Array
    entry_senses: Array


class Words(NamedTuple):
    """The tokens of some passages whose entry has several senses, grouped by passage and entry."""

    passage_sentences: Array  # offsets into the batch's sentences
    passage_groups: Array  # offsets into groups
    group_words: Array  # offsets into words
    token: Array  # per word
    first_sense: Array  # per word, of its entry
    word_rows: Array  # offsets into rows
    candidate: Array  # per row, its position in the batch's candidates
    sense: Array  # per row


def text_of(batch: Batch, lexicon: Lexicon) -> Text:
    entry, scored = batch.entry.astype(np.int32), np.zeros(len(batch), bool)
    (words,) = (batch.polysemy > 0).nonzero()
    # A fixed sense decides the entry.
    entry[words] = own = lexicon.sense_entry.take(batch.candidates[batch.token_candidates[words]])
    senses = lexicon.entry_senses.take(own + 1) - lexicon.entry_senses.take(own)
    scored[words] = (senses > 1) & batch.is_asked(own)
    return Text(
        frozen(batch.sentence_tokens, np.int64),
        frozen(batch.token_sentence, np.int32),
        frozen(batch.token_candidates, np.int64),
        frozen(batch.candidates, np.int32),
        frozen(batch.form),
        frozen(batch.capitalised),
        frozen(batch.pos, np.int8),
        frozen(entry),
        frozen(scored),
        lexicon.sense_synset,
        lexicon.entry_senses,
    )


@dataclass(frozen=True)
class TaggedText:
    """A batch with its gold senses."""

    batch: Batch
    text: Text
    gold: Array  # per candidate: whether it is right, or its weight
    sense: Array  # per token: its first sense of most weight, or -1
    document: Array  # per token

    @classmethod
    def of(cls, batch: Batch, gold: Array, lexicon: Lexicon) -> Self:
        first = best_in_runs(
            np.where(gold, gold, -np.inf).astype(np.float32), batch.token_candidates
        )
        sense = frozen(np.append(batch.candidates, -1)[first], np.int32)
        return cls(batch, text_of(batch, lexicon), gold, sense, batch.token_document)


@kernel
def _cut_passages(document_sentences: Array, sentence_tokens: Array, limit: int) -> Array:
    """Offsets that cut each document into equal passages of about `limit` tokens at most."""
    cuts = np.empty(len(sentence_tokens), np.int64)
    count = 0
    for document in range(len(document_sentences) - 1):
        first, last = document_sentences[document], document_sentences[document + 1]
        length = max(sentence_tokens[last] - sentence_tokens[first], 1)
        pieces, current = (length + limit - 1) // limit, -1
        for sentence in range(first, last):
            piece = (sentence_tokens[sentence] - sentence_tokens[first]) * pieces // length
            if piece != current:
                cuts[count], current = sentence, piece
                count += 1
    cuts[count] = len(sentence_tokens) - 1
    return cuts[: count + 1]


def _group_words(text: Text, passages: Array) -> Words:
    bounds, entries = text.sentence_tokens[passages], len(text.entry_senses)
    token = bounds[0] + text.scored[bounds[0] : bounds[-1]].nonzero()[0]
    passage_keys = np.arange(len(passages)) * entries
    group = passage_keys[:-1].repeat(np.diff(token.searchsorted(bounds))) + text.entry[token]
    # Sorting one number is several times as fast as a stable argsort.
    group, token = np.divmod(np.sort(group * bounds[-1] + token), max(bounds[-1], 1))
    edges = np.ones(len(token) + 1, bool)
    edges[1:-1] = group[1:] != group[:-1]
    (group_words,) = edges.nonzero()
    first = text.token_candidates[token]
    polysemy = text.token_candidates[token + 1] - first
    candidate = ranges(first, polysemy)
    return Words(
        passages,
        group[group_words[:-1]].searchsorted(passage_keys),
        group_words,
        token,
        text.entry_senses.take(text.entry[token]),
        offsets_of(polysemy),
        candidate,
        text.candidates[candidate],
    )


@inlined
def passage_words(words: Words, passage: int) -> tuple[int, int]:
    """Its first word, and the one after its last."""
    groups = words.passage_groups
    return words.group_words[groups[passage]], words.group_words[groups[passage + 1]]


def chunks(
    text: Text, document_sentences: Array, passage_tokens: int = PASSAGE_TOKENS
) -> Iterator[Words]:
    """The words of these consecutive documents, a few passages at a time."""
    sentences = text.sentence_tokens[: document_sentences[-1] + 1]
    passages = _cut_passages(frozen(document_sentences, np.int64), sentences, passage_tokens)
    starts = sentences[passages]
    first = 0
    while first < len(passages) - 1:
        last = int(starts.searchsorted(starts[first] + CHUNK_TOKENS))
        yield _group_words(text, passages[first : last + 1])
        first = last
