"""Learns from corrected words: a logistic regression for each, over the method's log odds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import scipy.sparse as sparse

from sensebeam.adaptation import features as f
from sensebeam.adaptation.examples import Examples, Word
from sensebeam.arrays import Array, group_offsets, ranges
from sensebeam.batch import Batch
from sensebeam.hashing import hash_rows, hash_strings
from sensebeam.tagger import Tagger

FOLDS = 5
_AT_ONCE = 1000  # corrections in a batch
_PRECISION = 7  # the fit stops when its error has fallen by e to this power


class Correction(NamedTuple):
    text: str
    start: int  # of the word
    end: int
    entry: int  # as it was tagged; -1 leaves that to the front end
    sense: int  # of that entry, or NO_SENSE
    was_right: bool | None = None  # as its whole document was tagged, if the file shows that


class Lesson(NamedTuple):
    examples: Examples  # with their weights
    # The share that is right, before and after learning from the other folds.
    before: float
    after: float


def example_tables(corrections: Sequence[Correction], tagger: Tagger) -> Iterator[pa.Table]:
    """The corrections as the tagger reads them. Those that fall on no word are left out.

    With `parts` among the tagger's options, one may be of a word inside a multiword.
    """
    for at in range(0, len(corrections), _AT_ONCE):
        texts, *columns, _ = zip(*corrections[at : at + _AT_ONCE], strict=True)
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        batch = tagger.front_end.analyse(list(numbers))
        text, document = hash_strings(pa.array(texts)), [numbers[text] for text in texts]
        rows = np.array([text, document, *columns])
        _, document, start, end, entry, _ = rows
        inside = np.zeros(len(texts), bool)
        if batch.parts and len(batch):
            token = _tokens(batch, document, start)
            inside = (batch.end - batch.start)[token] > end - start
            inside &= (token >= 0) & (batch.entry[token] != entry)
            yield _examples(batch.parts.batch, tagger, *rows[:, inside]).table()
        if len(batch):
            yield _examples(batch, tagger, *rows[:, ~inside]).table()


def _tokens(batch: Batch, document: Array, start: Array) -> Array:
    """The first token that ends after each start, or -1."""
    ends = (batch.token_document.astype(np.int64) << 32) + batch.end
    token = ends.searchsorted((document << 32) + start, "right")
    return np.where(token < batch.document_tokens[document + 1], token, -1)


def _examples(batch: Batch, tagger: Tagger, *rows: Array) -> Examples:
    lexicon, (text, document, start, _, given, sense) = tagger.lexicon, rows
    token = _tokens(batch, document, start)
    wanted = np.where(given < 0, batch.entry[token], given)
    kept = (token >= 0) & (wanted >= 0)
    entry = batch.entry.copy()
    entry[token[kept]] = wanted[kept]
    kept &= entry[token] == wanted  # two corrections may differ on what one token is
    token, wanted, sense = token[kept], wanted[kept], sense[kept]
    # A word keeps the candidates that it has in tagging, unless it was read as another here.
    every = Batch.of_words(lexicon, np.maximum(entry, 0), batch.document_tokens)
    taken = np.zeros(len(batch), bool)
    taken[token] = (batch.entry[token] != wanted) | (batch.polysemy[token] == 0)
    batch = replace(batch.with_readings(every, taken), asked=wanted)
    first, end = f.windows(batch, token)
    owner, word = np.repeat(np.arange(len(token)), end - first), entry[ranges(first, end - first)]
    owner, word = owner[word >= 0], word[word >= 0]
    chance = f.class_chances(batch, token, tagger.method.score(batch), lexicon)
    none = lexicon.entry_senses[wanted + 1]
    return Examples(
        lexicon,
        wanted,
        np.where(sense == f.NO_SENSE, none, sense) - lexicon.entry_senses[wanted],
        text[kept],
        start[kept],
        f.near_features(batch, token, first, end),
        group_offsets(owner, len(token)),
        word[np.lexsort((word, owner))],  # sorted, so that the model shows no sentence
        chance,
        np.zeros_like(chance),
    )


def latest(table: pa.Table) -> pa.Table:
    """Of two examples of one word in one text, the later."""
    names = (hash_strings(table[name].combine_chunks()) for name in ("lemma", "pos"))
    keys = hash_rows(table["text"].to_numpy(), table["start"].to_numpy(), *names)
    return table.take(np.sort(len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]))


def learn(examples: Examples, vectors: f.WordVectors) -> Lesson:
    weight, before, after = np.zeros_like(examples.weight), 0, 0
    for word in examples.words(vectors):
        gold = examples.gold[word.rows]
        # Copies of one text are held out together. The last fit has no fold left out.
        fold = np.unique(examples.text[word.rows], return_inverse=True)[1] % FOLDS
        weights, odds = _fit(examples, word, fold[:, None] != np.arange(fold.max() + 2))
        weight[word.cells] = weights[:, -1]
        before += int((examples.chance[word.cells].argmax(1) == gold).sum())
        after += int((odds[np.arange(len(fold)), fold].argmax(1) == gold).sum())
    size = len(examples.entry)
    return Lesson(examples._replace(weight=weight), before / size, after / size)


def _fit(examples: Examples, word: Word, used: Array) -> tuple[Array, Array]:
    """Weights and log odds by example, fit and class, for several fits by Nesterov's method.

    The best weights of the features are a sum over the examples, so it is theirs that are sought.
    """
    chance, (size, classes) = examples.chance[word.cells], word.cells.shape
    dense = np.hstack([word.topic * f.TOPIC_VARIANCE**0.5, np.sqrt(chance * f.CHANCE_VARIANCE)])
    column = np.unique(examples.near[word.rows].ravel(), return_inverse=True)[1]
    value = np.tile(np.sqrt(f.NEAR_VARIANCE, dtype=np.float32), size)
    near = sparse.csr_array((value, column, np.arange(size + 1) * len(f.NEAR_VARIANCE)))
    back, start = near.T, np.log(chance + f.LEAST_CHANCE)[:, None]
    right = np.eye(classes, dtype=np.float32)[examples.gold[word.rows], None]

    def odds_of(weights: Array) -> Array:
        columns = weights.reshape(size, -1)
        lean = dense @ (dense.T @ columns) + near @ (back @ columns)
        return start + lean.reshape(weights.shape)

    curvature = 1 + float((dense**2).sum() + (value**2).sum()) / 2  # a bound on the loss's
    momentum = 1 - 2 / (curvature**0.5 + 1)
    weights = ahead = np.zeros((*used.shape, classes), np.float32)
    for _ in range(int(_PRECISION * curvature**0.5)):
        raised = np.exp((odds := odds_of(ahead)) - odds.max(2, keepdims=True))
        error = (right - raised / raised.sum(2, keepdims=True)) * used[..., None]
        last, weights = weights, ahead + (error - ahead) / curvature
        ahead = weights + momentum * (weights - last)
    return weights, odds_of(weights)
