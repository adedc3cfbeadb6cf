"""Trains the window network on soft labels.

A synset's output vector is a map of its gloss vector, plus learnt vectors for itself, two
hypernyms and its lexicographer file. So a sense with no label is scored as its relatives are.

The network is the mean of two members, each of which sees half of the corpus. So for any document
there is a member that never saw it, on whose scores the ranker can be trained.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from sensebeam.arrays import (
    Array,
    frozen,
    inlined,
    kernel,
    offsets_of,
    ranges,
    run_ids,
    softmax,
    unit,
)
from sensebeam.graph.graph import HYPERNYM, Graph
from sensebeam.graph.relations import relation
from sensebeam.hashing import key_table
from sensebeam.methods.hybrid import window
from sensebeam.methods.hybrid.context import TaggedText, chunks
from sensebeam.methods.hybrid.neighbours import NEIGHBOURS, neighbours_of
from sensebeam.methods.hybrid.ranker import Adam, schedule
from sensebeam.methods.hybrid.vectors import STEP, Vectors, meanings_of
from sensebeam.methods.hybrid.window import (
    NEIGHBOUR_ROLE,
    NEIGHBOUR_WEIGHT,
    PLACES,
    ROLES,
    TOPICS,
    WIDTH,
    WindowNetwork,
)
from sensebeam.progress import bar
from sensebeam.simd import AHEAD, dot, load, maximum, prefetch, store, zeros
from sensebeam.wordnet.counts import shares
from sensebeam.wordnet.lexicon import Lexicon

MEMBERS = 2
UNITS = window.UNITS // MEMBERS
FORMS = 3000
ENTRIES, STAND_INS = 30_000, 5000  # the entries with terms of their own, and those that lend them
EPOCHS = 3
WORDS_A_STEP = 512
COMMON_WORD = 200  # an entry with more labels is sampled down
ALONE = 0.25  # the share of words that are shown with their sentence for a passage
RATE, FORM_RATE, SYNSET_RATE = 0.008, 0.04, 0.025
_LEAST_ERROR = 0.005  # a candidate that is off by less moves nothing
_FIRST_SQUARE = 0.05  # Adagrad's


class Source(NamedTuple):
    tagged: TaggedText
    prior: Array  # per candidate. It is added to the scores, so the network learns only context
    hidden_from: Array  # per token: the member that must not see it, or -1


class Examples(NamedTuple):
    forms: Array  # per word, as in a `Window`
    neighbours: Array
    topics: Array  # per word, its sentence's and its passage's row of `topic_vectors`
    polysemy: Array
    entry: Array
    hidden_from: Array
    synset: Array  # per candidate, its row of the gloss vectors
    prior: Array
    target: Array
    topic_vectors: Array


class _Table(NamedTuple):
    """Vectors that Adagrad trains, a few at a step."""

    vectors: Array
    squares: Array  # each vector's sum of mean squared gradients

    @classmethod
    def zeros(cls, rows: int) -> "_Table":
        return cls(np.zeros((rows, UNITS), np.float32), np.full(rows, _FIRST_SQUARE, np.float32))


def gather_examples(
    sources: Sequence[Source],
    vectors: Vectors,
    salience: Array,
    form_table: Array,
    entry_class: Array,
) -> Examples:
    def pieces() -> Iterator[Examples]:
        known = 0  # rows of the topic vectors
        for tagged, prior, hidden_from in sources:
            text, batch = tagged.text, tagged.batch
            for words in chunks(text, batch.document_sentences):
                token = words.token[tagged.sense[words.token] >= 0]
                token = token[batch.polysemy[token] > 1]
                polysemy, cuts = batch.polysemy[token], words.passage_sentences
                rows = ranges(batch.token_candidates[token], polysemy)
                topic_vectors = window.topic_vectors(
                    meanings_of(text, cuts, vectors, salience).topic
                )
                beside = neighbours_of(text, token, entry_class)
                forms, neighbours, topics = window.window_of(text, cuts, token, beside, form_table)
                yield Examples(
                    forms,
                    neighbours,
                    known + topics,
                    polysemy,
                    text.entry[token],
                    hidden_from[token],
                    vectors.synset_row[text.sense_synset[batch.candidates[rows]]],
                    prior[rows].astype(np.float32),
                    shares(tagged.gold[rows], run_ids(offsets_of(polysemy))).astype(np.float32),
                    topic_vectors,
                )
                known += len(topic_vectors)

    return Examples(*map(np.concatenate, zip(*pieces(), strict=True)))


def frequent_forms(sources: Sequence[Source]) -> Array:
    """A key table."""
    seen = np.concatenate([source.tagged.text.form for source in sources])
    forms, uses = np.unique(seen, return_counts=True)
    return frozen(key_table(forms[np.argsort(-uses, kind="stable")[:FORMS]]))


def synset_parts(lexicon: Lexicon, graph: Graph) -> Array:
    """For each ambiguous synset, the rows of its learnt vectors; -1 for a missing hypernym."""
    hypernyms, size = relation(graph, HYPERNYM), len(lexicon.synset_id)
    parent = np.full(size + 1, -1)
    parent[np.flatnonzero(np.diff(hypernyms.indptr))] = hypernyms.indices[
        hypernyms.indptr[:-1][np.diff(hypernyms.indptr) > 0]
    ]
    own = lexicon.ambiguous_synsets()
    lexfile = size + lexicon.synset_lexfile[own].astype(np.int64)
    return np.column_stack([own, parent[own], parent[parent[own]], lexfile]).astype(np.int32)


class Member:
    """Half of the network, as it is trained."""

    def __init__(self, vectors: Vectors, parts: Array, seed: int) -> None:
        self.entry, self.gloss = vectors.entry, vectors.gloss
        self.parts, self._random = parts, np.random.default_rng(seed)
        normal = self._random.normal
        self.hidden = normal(0, 0.3, ((ROLES + TOPICS) * WIDTH, UNITS)).astype(np.float32)
        self.gloss_map = normal(0, 0.05, (UNITS, WIDTH)).astype(np.float32)
        self.forms = _Table.zeros((1 + window.RARE_FORMS + FORMS) * PLACES)
        self.synsets = _Table.zeros(parts.max(initial=0) + 1)

    def fit(self, examples: Examples, chance: Array) -> None:
        """An epoch takes each word with its chance."""
        adam, word_rows = Adam(self.hidden, self.gloss_map), offsets_of(examples.polysemy)
        steps = schedule(chance, EPOCHS, WORDS_A_STEP, self._random)
        for words, rate_factor in bar(steps, "Training the window network", unit="step"):
            alone = self._random.random(len(words)) < ALONE
            adam.step(
                self.learn(examples, word_rows, words, alone, rate_factor), rate_factor * RATE
            )

    def learn(
        self, examples: Examples, word_rows: Array, words: Array, alone: Array, rate_factor: float
    ) -> tuple[Array, Array]:
        """Steps the tables, and gives the loss's gradients for `hidden` and `gloss_map`."""
        inputs, forms = _inputs(examples, words, alone, self.entry), examples.forms.take(words, 0)
        layer = inputs @ self.hidden
        _add_forms(forms, self.forms.vectors, layer)
        rows = ranges(word_rows[words], examples.polysemy[words])
        candidates = examples.synset[rows], examples.prior[rows], examples.target[rows]
        back, gloss_back = _learn_synsets(
            offsets_of(examples.polysemy[words]), candidates, layer, layer @ self.gloss_map,
            self.gloss, self.parts, self.synsets, np.float32(rate_factor * SYNSET_RATE),
        )  # fmt: skip
        back = (back + gloss_back @ self.gloss_map.T) * (layer > 0)
        _learn_forms(forms, back, self.forms, np.float32(rate_factor * FORM_RATE))
        return inputs.T @ back, layer.T @ gloss_back

    def terms(self, entries: Array) -> tuple[Array, Array, Array, Array]:
        """Its units of the network's `form`, these entries' `neighbour`, `synset` and `topic`."""
        roles, topic = np.split(self.hidden.reshape(ROLES + TOPICS, -1, UNITS), [ROLES])
        learnt = (self.synsets.vectors[part] * (part >= 0)[:, None] for part in self.parts.T)
        return (
            self.forms.vectors.reshape(-1, PLACES, UNITS),
            np.tensordot(self.entry[entries, :WIDTH], roles * STEP, (1, 1)),
            sum(learnt, self.gloss[:, :WIDTH] @ (self.gloss_map.T * STEP)) / MEMBERS,
            topic,
        )


def fit_window(
    examples: Examples, vectors: Vectors, form_table: Array, parts: Array
) -> WindowNetwork:
    chance = np.sqrt(COMMON_WORD / np.bincount(examples.entry)[examples.entry])
    members = [Member(vectors, parts, seed) for seed in range(MEMBERS)]
    chances = (chance * (examples.hidden_from != number) for number in range(MEMBERS))
    with ThreadPoolExecutor(MEMBERS) as threads:
        list(threads.map(Member.fit, members, repeat(examples), chances))
    entries, entry_row = _frequent_entries(examples.neighbours, vectors.entry)
    *tables, topic = zip(*(member.terms(entries) for member in members), strict=True)
    (form, neighbour, synset), steps = zip(*map(_in_bytes, tables), strict=True)
    rest = map(frozen, (np.array(steps), np.dstack(topic), entry_row))
    return WindowNetwork(form_table, form, neighbour, synset, *rest)


def _frequent_entries(neighbours: Array, vectors: Array) -> tuple[Array, Array]:
    """The commonest neighbours; and each entry's place among them, or that of one like it."""
    uses = np.bincount(neighbours[neighbours >= 0], minlength=len(vectors))
    entries = np.argsort(-uses, kind="stable")[:ENTRIES]
    step = max(len(entries) // STAND_INS, 1)
    lenders = unit(vectors[entries[::step], :WIDTH].astype(np.float32)).T
    blocks = np.array_split(vectors[:, :WIDTH], len(vectors) // 256 + 1)
    rows = step * np.concatenate([(block @ lenders).argmax(axis=1) for block in blocks])
    rows[entries] = np.arange(len(entries))
    return entries, rows.astype(np.uint16)


def _in_bytes(tables: Sequence[Array]) -> tuple[Array, np.float32]:
    """The members' tables side by side as int8, and what 1 stands for. They are used up."""
    step = np.float32(max(max(t.max(initial=1e-6), -t.min(initial=0)) for t in tables) / 127)
    rounded = [np.rint(np.divide(table, step, table), table).astype(np.int8) for table in tables]
    return frozen(np.concatenate(rounded, -1)), step


def member_alone(network: WindowNetwork, number: int) -> WindowNetwork:
    own = np.arange(window.UNITS) // UNITS == number
    steps = network.steps * np.array([1, 1, MEMBERS], np.float32)
    return network._replace(synset=frozen(network.synset * own), steps=frozen(steps))


@kernel
def _inputs(examples: Examples, words: Array, alone: Array, entry: Array) -> Array:
    """For each word, the vectors of its ROLES and TOPICS."""
    inputs = np.zeros((len(words), (ROLES + TOPICS) * WIDTH), np.float32)
    for at in range(len(words)):
        word, later = words[at], words[min(at + AHEAD, len(words) - 1)]
        prefetch(examples.neighbours, words[min(at + 2 * AHEAD, len(words) - 1)], 1)
        prefetch(examples.topics, words[min(at + 2 * AHEAD, len(words) - 1)], 1)
        for neighbour in range(NEIGHBOURS):
            prefetch(entry, examples.neighbours[later, neighbour], WIDTH)
            row, place = examples.neighbours[word, neighbour], NEIGHBOUR_ROLE[neighbour] * WIDTH
            if row >= 0:
                term = NEIGHBOUR_WEIGHT[neighbour] * STEP * load(entry, row, WIDTH)
                store(inputs, (at, place), load(inputs, (at, place), WIDTH) + term)
        for topic in range(TOPICS):
            prefetch(examples.topic_vectors, examples.topics[later, topic], WIDTH)
            vector = load(examples.topic_vectors, examples.topics[word, topic * ~alone[at]], WIDTH)
            store(inputs, (at, (ROLES + topic) * WIDTH), STEP * vector)
    return inputs


@kernel
def _add_forms(forms: Array, vectors: Array, layer: Array) -> None:
    """Then applies the layer's ReLU."""
    for word in range(len(forms)):
        total = load(layer, word, UNITS)
        for place in range(PLACES):
            total += load(vectors, forms[word, place] * PLACES + place, UNITS)
        store(layer, word, maximum(total, 0))


@inlined
def _descend(table: _Table, row: int, gradient: Any, square: float, rate: float) -> None:
    """`square` is the sum of the gradient's squares."""
    table.squares[row] += square / np.float32(UNITS)
    size = rate / np.sqrt(table.squares[row])
    store(table.vectors, row, load(table.vectors, row, UNITS) - size * gradient)


@kernel
def _learn_forms(forms: Array, back: Array, table: _Table, rate: float) -> None:
    for word in range(len(forms)):
        gradient = load(back, word, UNITS)
        square = dot(gradient, gradient)
        for place in range(PLACES):
            _descend(table, forms[word, place] * PLACES + place, gradient, square, rate)


@inlined
def _learnt_vector(vectors: Array, parts: Array, synset: int) -> Any:
    total = zeros(UNITS, np.float32)
    for part in range(parts.shape[1]):
        if parts[synset, part] >= 0:
            total += load(vectors, parts[synset, part], UNITS)
    return total


@kernel
def _learn_synsets(
    word_rows: Array,
    candidates: tuple[Array, Array, Array],
    layers: Array,
    mapped: Array,
    gloss: Array,
    parts: Array,
    table: _Table,
    rate: float,
) -> tuple[Array, Array]:
    """Steps the synsets' vectors. Gives the cross-entropy's gradients for `layers` and `mapped`."""
    (synsets, prior, target), last = candidates, word_rows[-1] - 1
    backs, gloss_backs = np.empty(layers.shape, np.float32), np.empty(mapped.shape, np.float32)
    scores = np.empty(len(synsets), np.float32)
    for word in range(len(layers)):
        first, end, layer = word_rows[word], word_rows[word + 1], load(layers, word, UNITS)
        for row in range(first, end):
            later = synsets[min(row + AHEAD, last)]
            prefetch(parts, synsets[min(row + 2 * AHEAD, last)], 1)
            prefetch(gloss, later, WIDTH)
            for part in range(parts.shape[1]):
                prefetch(table.vectors, parts[later, part], UNITS)
            of_gloss = dot(load(mapped, word, WIDTH), load(gloss, synsets[row], WIDTH))
            learnt = dot(layer, _learnt_vector(table.vectors, parts, synsets[row]))
            scores[row] = STEP * of_gloss + learnt + prior[row]
        softmax(scores, scores, first, end)
        back, gloss_back = zeros(UNITS, np.float32), zeros(WIDTH, np.float32)
        square = dot(layer, layer)
        for row in range(first, end):
            synset, error = synsets[row], scores[row] - target[row]
            if abs(error) < _LEAST_ERROR:
                continue
            gloss_back += error * STEP * load(gloss, synset, WIDTH)
            back += error * _learnt_vector(table.vectors, parts, synset)
            for part in range(parts.shape[1]):
                if parts[synset, part] >= 0:
                    _descend(
                        table, parts[synset, part], error * layer, error * error * square, rate
                    )
        store(backs, word, back)
        store(gloss_backs, word, gloss_back)
    return backs, gloss_backs
