"""The window network's training, on made-up words that have two senses each."""

import numpy as np
import pytest

from sensebeam.arrays import frozen, offsets_of
from sensebeam.methods.hybrid import window_training as training
from sensebeam.methods.hybrid.vectors import STEP, WIDTH, Vectors
from sensebeam.methods.hybrid.window import NEIGHBOUR_ROLE, NEIGHBOUR_WEIGHT, PLACES, ROLES
from sensebeam.methods.hybrid.window import WIDTH as READ

RANDOM = np.random.default_rng(0)
ENTRY, GLOSS, TOPIC = (
    frozen(RANDOM.integers(-30, 30, shape), np.int8)
    for shape in ((9, WIDTH), (2, WIDTH), (5, READ))
)
VECTORS = Vectors(ENTRY, GLOSS, None, None)
PARTS = np.array([[0, 2, -1, 3], [1, -1, -1, 3]], np.int32)


def examples_of(second, hidden_from=-1, prior=0.0):
    """`second` gives each word's probability of the second sense, from its forms."""
    random, size = np.random.default_rng(1), 20_000
    forms = random.integers(0, 4, (size, PLACES), np.int32)
    target = np.broadcast_to(second(forms), size)
    return training.Examples(
        forms,
        random.integers(-1, len(ENTRY), (size, len(NEIGHBOUR_ROLE)), np.int32),
        random.integers(0, len(TOPIC), (size, 2), np.int32),
        np.full(size, 2),
        np.arange(size, dtype=np.int32),
        np.broadcast_to(hidden_from, size).copy(),
        np.tile(np.int32([0, 1]), size),
        np.tile(np.float32([0, prior]), size),
        np.column_stack([1 - target, target]).astype(np.float32).ravel(),
        TOPIC.copy(),
    )


def plain_scores(examples, form, neighbour, synset, topic):
    layer = sum(form[examples.forms[:, place], place] for place in range(PLACES))
    neighbours = zip(examples.neighbours.T, NEIGHBOUR_ROLE, NEIGHBOUR_WEIGHT, strict=True)
    for entry, role, weight in neighbours:
        layer = layer + weight * neighbour[entry, role] * (entry >= 0)[:, None]
    layer += sum(STEP * TOPIC[examples.topics[:, kind]] @ topic[kind] for kind in range(2))
    return np.maximum(layer, 0) @ synset.T


def lead(network, examples):
    """Of each word's second sense."""
    tables = network.form, network.neighbour[network.entry_row], network.synset
    tables = (table * step for table, step in zip(tables, network.steps, strict=True))
    return plain_scores(examples, *tables, network.topic) @ [-1, 1]


def fit(examples):
    return training.fit_window(examples, VECTORS, None, PARTS)


def test_the_gradients_are_those_of_the_plain_loss(monkeypatch):
    monkeypatch.setattr(training, "EPOCHS", 1)
    examples = examples_of(lambda forms: forms[:, 0] / 3, prior=1)
    member = training.Member(VECTORS, PARTS, 0)
    member.fit(examples, np.full(len(examples.entry), 0.1))

    def loss():
        scores = plain_scores(examples, *member.terms(np.arange(len(ENTRY)))) * training.MEMBERS + [
            0,
            1,
        ]
        scores -= np.logaddexp.reduce(scores, 1, keepdims=True)
        return -scores.ravel() @ examples.target

    words = np.arange(len(examples.entry))
    gradients = member.learn(examples, offsets_of(examples.polysemy), words, words < 0, 0)
    assert gradients[0].shape[0] == (ROLES + 2) * READ
    for weights, gradient in zip((member.hidden, member.gloss_map), gradients, strict=True):
        direction = 1e-3 * np.sign(gradient)
        weights += direction
        higher = loss()
        weights -= 2 * direction
        assert (higher - loss()) / 2 == pytest.approx((direction * gradient).sum(), rel=0.02)
        weights += direction


def test_it_learns_a_rule_that_no_line_separates():
    examples = examples_of(lambda forms: (forms[:, 1] + forms[:, 3]) % 2)
    assert np.mean((lead(fit(examples), examples) > 0) == examples.target[1::2]) > 0.95


def test_a_rare_entry_takes_the_terms_of_the_frequent_one_most_like_it(monkeypatch):
    monkeypatch.setattr(training, "ENTRIES", 2)
    vectors = np.vstack([ENTRY[0] // 2, ENTRY[1], ENTRY[1] // 2, ENTRY[0]])
    entries, rows = training._frequent_entries(np.array([[3, 1, -1], [3, -1, -1]]), vectors)
    assert entries[rows].tolist() == [3, 1, 1, 3]


@pytest.mark.parametrize(("prior", "expected"), [(0, 1), (1, 0)])
def test_it_learns_only_what_the_prior_does_not_say(prior, expected):
    examples = examples_of(lambda forms: 1 / (1 + np.exp(-1)), prior=prior)
    assert lead(fit(examples), examples).mean() == pytest.approx(expected, abs=0.1)


def test_a_member_learns_nothing_from_what_is_hidden_from_it():
    hidden_from = np.arange(20_000) % 2
    examples = examples_of(lambda forms: hidden_from, hidden_from)
    network = fit(examples)
    first, second = (lead(training.member_alone(network, n), examples) for n in range(2))
    assert second.max() < 0 < first.min()
    assert lead(network, examples) == pytest.approx((first + second) / 2, abs=1e-3)
