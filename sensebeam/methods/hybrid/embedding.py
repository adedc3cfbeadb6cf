"""Makes the vectors of entries, glosses and usages from word vectors, WordNet and tagged text."""

import re

import numpy as np
import scipy.sparse as sparse

from sensebeam.arrays import Array, frozen, kernel, unit
from sensebeam.batch import Batch
from sensebeam.methods.hybrid.vectors import SCOPES, STEP, WIDTH, Vectors, direction
from sensebeam.simd import load, store
from sensebeam.wordnet.lexicon import Lexicon

LEMMA_WEIGHT = 1.5  # of a synset's own words, against a word of its definition
NEIGHBOUR_WEIGHT = 1.2
SMOOTHING_STEPS = 2


def quantise(vectors: Array) -> Array:
    return frozen(np.clip(np.rint(vectors / STEP), -127, 127), np.int8)


def _matrix(
    weights: Array, rows: Array, columns: Array, shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((weights.astype(np.float32), (rows, columns)), shape)


def _lemma_vectors(lexicon: Lexicon, words: list[str], vectors: Array) -> tuple[Array, Array]:
    """Each entry's word vector, or its parts' mean; and whether it has one of its own."""
    centred = vectors - vectors.mean(0)
    variance, axes = np.linalg.eigh(centred.T @ centred)
    # Half-way to whitening: topic lies in the first axes, and would drown the rest.
    reduced = centred @ (axes * np.maximum(variance, 1e-9) ** -0.25)[:, ::-1][:, :WIDTH]
    reduced = np.pad(reduced, ((0, 0), (0, WIDTH - reduced.shape[1])))
    rows = {word.lower(): row for row, word in enumerate(words)}
    rows |= {word: row for row, word in enumerate(words) if word.islower()}
    lemmas = lexicon.entry_lemma.to_pylist()
    pairs = [
        (entry, rows[part])
        for entry, lemma in enumerate(lemmas)
        for part in ([lemma] if lemma in rows else re.split("[_-]", lemma))
        if part in rows
    ]
    entries, parts = np.array(pairs, np.int64).reshape(-1, 2).T
    summed = _matrix(np.ones(len(pairs)), entries, parts, (len(lemmas), len(words))) @ unit(reduced)
    return unit(summed), np.array([lemma in rows for lemma in lemmas])


def embed_wordnet(
    lexicon: Lexicon,
    word_vectors: tuple[list[str], Array],
    glosses: list[tuple[Batch, Array, float]],
    neighbours: sparse.csr_array,
    salience: Array,
    entry_count: Array,
) -> Vectors:
    """Vectors with no usage yet. `glosses` has texts, each one's synset, and their weight."""
    lemma, known = _lemma_vectors(lexicon, *word_vectors)
    shape = (len(lexicon.synset_id), len(lemma))
    polysemy = np.diff(lexicon.entry_senses)
    share = (salience / np.sqrt(polysemy))[lexicon.sense_entry]
    members = _matrix(share, lexicon.sense_synset, lexicon.sense_entry, shape)
    bags = LEMMA_WEIGHT * members
    for batch, synsets, weight in glosses:
        words = np.flatnonzero(batch.entry >= 0)
        owners = synsets[batch.token_document[words]]
        bags += _matrix(weight * salience[batch.entry[words]], owners, batch.entry[words], shape)
    own = gloss = unit(bags @ lemma)
    damping = np.maximum(np.diff(neighbours.indptr), 1).astype(np.float32)[:, None] ** -0.25
    for _ in range(SMOOTHING_STEPS):
        gloss = unit(own + NEIGHBOUR_WEIGHT * unit(neighbours @ (gloss * damping)))
    gloss = unit(gloss - gloss.mean(0))
    # A word that has no vector of its own takes most of it from its glosses.
    senses_weight = np.where(known, 0.3, 2).astype(np.float32)[:, None]
    entry = unit(lemma + senses_weight * unit(members.T @ gloss))
    mass = (entry_count * salience).astype(np.float32)
    entry -= mass @ entry / mass.sum()
    ambiguous = lexicon.ambiguous_synsets()
    synset_row = np.full(shape[0], -1, np.int32)
    synset_row[ambiguous] = np.arange(len(ambiguous))
    usage = frozen(np.zeros((0, SCOPES, WIDTH), np.int8))
    return Vectors(quantise(entry), quantise(gloss[ambiguous]), usage, frozen(synset_row))


@kernel
def add_usage(sums: Array, contexts: Array, synsets: Array, sign: int) -> None:
    """Adds each word's contexts to the sums in its row of `synsets`, or takes them away."""
    for word in range(len(synsets)):
        for scope in range(SCOPES):
            at = synsets[word], scope
            store(sums, at, load(sums, at, WIDTH) + sign * load(contexts, (word, scope), WIDTH))


@kernel
def usage_vectors(sums: Array, gloss: Array) -> Array:
    """The direction of each sum, with the gloss counted as one more context."""
    usage = np.empty((len(sums), SCOPES, WIDTH), np.int8)
    for row in range(len(sums)):
        for scope in range(SCOPES):
            total = 1.0 * load(sums, (row, scope), WIDTH) + load(gloss, row, WIDTH)
            store(usage, (row, scope), direction(total))
    return usage
