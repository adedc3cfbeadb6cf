"""How near a word's contexts are to a sense's gloss, and to the contexts it was seen in."""

from typing import Any, NamedTuple

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.methods.hybrid.context import Text, Words
from sensebeam.parts import Part
from sensebeam.simd import AHEAD, dot, load, maximum, minimum, prefetch, store, zeros

WIDTH = 128
SCOPES = 3  # the passage, the sentence, and the nearest words
NEAR_REACH = 6
NEAR_WEIGHTS = (0.6 ** np.arange(NEAR_REACH + 1)).astype(np.float32)  # by distance
STEP = np.float32(1 / 300)  # a unit vector's coordinates are stored as int8 multiples of this
MOST = 127
_SQUARE = STEP * STEP


class Vectors(NamedTuple):
    entry: Array  # (entries, WIDTH)
    gloss: Array  # (ambiguous synsets, WIDTH)
    usage: Array  # (ambiguous synsets, SCOPES, WIDTH)
    synset_row: Array  # into `gloss` and `usage`, or -1


class Meanings(NamedTuple):
    """Of some consecutive passages."""

    token: Array  # from their first token on: a word's vector, or its sense's if that is settled
    topic: Array  # those vectors' sums by salience: each sentence's, then each passage's


def entry_vectors(hybrid: Part) -> tuple[Array, Array]:
    """Each entry's vector, and its weight as context."""
    return hybrid.array("vectors_entry"), hybrid.array("priors_salience")


@inlined
def direction(vector: Any) -> Any:
    """At length 1, in STEPs. One that is all rounding errors stays near 0."""
    scale = np.float32(1) / (np.sqrt(np.float32(1) + dot(vector, vector)) * STEP)
    return minimum(maximum(scale * vector, -MOST), MOST)


@kernel
def meanings_of(text: Text, passages: Array, vectors: Vectors, salience: Array) -> Meanings:
    base, end = text.sentence_tokens[passages[0]], text.sentence_tokens[passages[-1]]
    sentences = passages[-1] - passages[0]
    own = np.empty((end - base, WIDTH), np.int8)
    topic = np.empty((sentences + len(passages) - 1, WIDTH), np.float32)
    for passage in range(len(passages) - 1):
        whole = zeros(WIDTH, np.float32)
        for sentence in range(passages[passage], passages[passage + 1]):
            total = zeros(WIDTH, np.float32)
            for token in range(text.sentence_tokens[sentence], text.sentence_tokens[sentence + 1]):
                prefetch(vectors.entry, text.entry[min(token + 2 * AHEAD, end - 1)], WIDTH)
                entry, first = text.entry[token], text.token_candidates[token]
                if entry < 0:
                    continue
                vector = load(vectors.entry, entry, WIDTH)
                ambiguous = text.entry_senses[entry + 1] - text.entry_senses[entry] > 1
                if ambiguous & (text.token_candidates[token + 1] == first + 1):
                    row = vectors.synset_row[text.sense_synset[text.candidates[first]]]
                    vector = load(vectors.gloss, row, WIDTH)
                store(own, token - base, vector)
                total += salience[entry] * vector
            store(topic, sentence - passages[0], total)
            whole += total
        store(topic, sentences + passage, whole)
    return Meanings(own, topic)


@inlined
def _unsettled(words: Words, word: int) -> bool:
    return words.word_rows[word + 1] - words.word_rows[word] > 1


@inlined
def _uses_in_sentence(text: Text, words: Words, word: int, first_word: int, end_word: int) -> int:
    """How many of a group's unsettled words share this one's sentence."""
    sentence, uses = text.token_sentence[words.token[word]], 0
    while word > first_word and text.token_sentence[words.token[word - 1]] == sentence:
        word -= 1
    while word < end_word and text.token_sentence[words.token[word]] == sentence:
        uses += _unsettled(words, word)
        word += 1
    return uses


@kernel
def context_vectors(text: Text, words: Words, meanings: Meanings, salience: Array) -> Array:
    """SCOPES unit vectors for each word. Its entry's unsettled words are left out."""
    contexts = np.empty((len(words.token), SCOPES, WIDTH), np.int8)
    passages, entry, sentence_tokens = words.passage_sentences, text.entry, text.sentence_tokens
    base = sentence_tokens[passages[0]]
    for passage in range(len(passages) - 1):
        for group in range(words.passage_groups[passage], words.passage_groups[passage + 1]):
            first_word, end_word = words.group_words[group], words.group_words[group + 1]
            token, uses = words.token[first_word], 0
            for word in range(first_word, end_word):
                token = words.token[word] if _unsettled(words, word) else token
                uses += _unsettled(words, word)
            own, itself = entry[token], load(meanings.token, token - base, WIDTH)
            whole = load(meanings.topic, passages[-1] - passages[0] + passage, WIDTH)
            store(contexts, (first_word, 0), direction(whole - uses * salience[own] * itself))
            for word in range(first_word, end_word):
                store(contexts, (word, 0), load(contexts, (first_word, 0), WIDTH))
                token, near = words.token[word], zeros(WIDTH, np.float32)
                sentence = text.token_sentence[token]
                uses = _uses_in_sentence(text, words, word, first_word, end_word)
                total = load(meanings.topic, sentence - passages[0], WIDTH)
                store(contexts, (word, 1), direction(total - uses * salience[own] * itself))
                start = max(sentence_tokens[sentence], token - NEAR_REACH)
                for other in range(
                    start, min(sentence_tokens[sentence + 1], token + NEAR_REACH + 1)
                ):
                    if (entry[other] >= 0) & (entry[other] != own):
                        weight = salience[entry[other]] * NEAR_WEIGHTS[abs(other - token)]
                        near += weight * load(meanings.token, other - base, WIDTH)
                store(contexts, (word, 2), direction(near))
    return contexts


@kernel
def fill_vectors(
    word_rows: Array, synsets: Array, contexts: Array, vectors: Vectors, inputs: Array, column: int
) -> None:
    """Writes each scope's cosine with the gloss, then with the usage. `synsets` are their rows."""
    for word in range(len(contexts)):
        for row in range(word_rows[word], word_rows[word + 1]):
            later = synsets[min(row + AHEAD, len(synsets) - 1)]
            gloss = load(vectors.gloss, synsets[row], WIDTH)
            prefetch(vectors.gloss, later, WIDTH)
            for scope in range(SCOPES):
                prefetch(vectors.usage, (later, scope), WIDTH)
                context = load(contexts, (word, scope), WIDTH)
                usage = load(vectors.usage, (synsets[row], scope), WIDTH)
                inputs[row, column + scope] = np.float32(dot(context, gloss)) * _SQUARE
                inputs[row, column + SCOPES + scope] = np.float32(dot(context, usage)) * _SQUARE
