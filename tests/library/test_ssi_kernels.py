from itertools import pairwise, product
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensebeam.arrays import best_in_runs, offsets_of, take_runs
from sensebeam.graph.weights import HEAVIEST
from sensebeam.methods.ssi.documents import LONGEST_SENTENCE, MOST_CARRIED, score_documents
from sensebeam.methods.ssi.exhaustive import CEILING, cheapest_assignment
from sensebeam.methods.ssi.words import WordSenses
from tests import plain_ssi
from tests.random_graphs import Weighted, budgets, graphs

seeds = st.integers(0, 2**32)


def choices(distances, words, document_sentences, sentence_words, carry=0, ceiling=0):
    offsets = np.array(document_sentences), np.array(sentence_words)
    scores = score_documents(distances.index, distances.scratch, words, *offsets, carry, ceiling)
    best = best_in_runs(scores, words.word_candidates)
    return best[best >= 0].tolist()


def synsets_chosen(graph, *sentences, **settings):
    """For one document whose words are lists of synsets."""
    listed = [word for sentence in sentences for word in sentence]
    synset = np.concatenate(listed).astype(np.int32)
    offsets = offsets_of([len(word) for word in listed])
    words = WordSenses(offsets, np.arange(len(synset) + 1), synset, np.zeros(len(synset), np.int64))
    bounds = [0, len(sentences)], offsets_of([len(sentence) for sentence in sentences])
    return synset[choices(graph.distances(), words, *bounds, **settings)].tolist()


def chain(size, isolated=0, weight=1):
    return Weighted.of(list(pairwise(range(size))), [weight] * (size + isolated))


@settings(max_examples=400)
@given(graphs(), budgets, seeds, st.integers(0, 2), st.sampled_from([0, 0, 12, CEILING]))
def test_choices_equal_the_thesiss_algorithms_and_brute_force(graph, budget, seed, carry, ceiling):
    random = np.random.default_rng(seed)
    document_sentences = offsets_of(random.integers(0, 4, 3))
    sentence_words = offsets_of(random.integers(0, 6, document_sentences[-1]))
    word_candidates = offsets_of(random.integers(1, 5, sentence_words[-1]))
    members = offsets_of(random.integers(1, random.choice([2, 4]), word_candidates[-1]))
    synset = random.integers(0, len(graph.weight), members[-1], np.int32)
    last_step = np.where(
        random.random(len(synset)) < random.choice([0, 0.5]),
        random.integers(1, 2 * graph.weight.max() + 1, len(synset)),
        graph.weight[synset],
    )
    if random.random() < 0.5:  # a few words, used again and again
        used = random.integers(0, 3, sentence_words[-1]) % max(sentence_words[-1], 1)
        candidates = take_runs(word_candidates, used)[0]
        own = take_runs(members, candidates)[0]
        word_candidates = offsets_of(np.diff(word_candidates)[used])
        members, synset, last_step = (
            offsets_of(np.diff(members)[candidates]),
            synset[own],
            last_step[own],
        )
    words = WordSenses(word_candidates, members, synset, last_step - graph.weight[synset])
    rows = plain_ssi.dijkstra_rows(*graph)
    clusters = [range(*cluster) for cluster in pairwise(members)]
    table = [
        [
            min(
                0 if synset[a] == synset[b] else rows(synset[a])[synset[b]] + words.surcharge[b]
                for a, b in product(source, target)
            )
            for target in clusters
        ]
        for source in clusters
    ]
    documents = [
        [
            [range(*word) for word in pairwise(word_candidates[first : last + 1])]
            for first, last in pairwise(sentence_words[start : stop + 1])
        ]
        for start, stop in pairwise(document_sentences)
    ]
    expected = plain_ssi.disambiguate(documents, lambda a, b: table[a][b], carry, ceiling)
    bounds = document_sentences, sentence_words
    assert choices(graph.distances(budget), words, *bounds, carry, ceiling) == expected


@given(seeds, st.sampled_from([1, 3, 2**40]))
def test_branch_and_bound_equals_brute_force(seed, dearest):
    random = np.random.default_rng(seed)
    offsets = offsets_of(random.integers(1, 5, random.integers(1, 8)))
    single = random.integers(0, dearest, offsets[-1])
    pair = random.integers(0, dearest, (offsets[-1], offsets[-1]))

    def cost(picks):
        return single[list(picks)].sum() + np.triu(pair[np.ix_(picks, picks)], 1).sum()

    expected = min(product(*(range(*word) for word in pairwise(offsets))), key=cost)
    assert tuple(cheapest_assignment(offsets, single, pair)) == expected


@pytest.mark.parametrize("ceiling", [0, CEILING])
def test_a_tie_goes_to_the_lower_sense_number(ceiling):
    assert synsets_chosen(chain(3), [[1], [2, 0]], ceiling=ceiling) == [1, 2]
    assert synsets_chosen(chain(3), [[1], [0, 2]], ceiling=ceiling) == [1, 0]


def test_with_no_monosemous_word_each_sense_of_the_least_polysemous_is_tried():
    assert synsets_chosen(chain(20), [[5, 18, 10], [0, 19]]) == [18, 19]


@pytest.mark.parametrize("ceiling", [0, CEILING])
def test_unreachable_senses_are_never_chosen(ceiling):
    graph = chain(5, isolated=3)
    assert synsets_chosen(graph, [[0], [5, 4], [6, 7]], ceiling=ceiling) == [0, 4]


def test_only_the_last_sentences_are_carried():
    sentences = [[9]], [], [[0, 8]]
    assert synsets_chosen(chain(10), *sentences, carry=1) == [9, 0]
    assert synsets_chosen(chain(10), *sentences, carry=2) == [9, 8]


def test_the_search_is_greedy_above_the_ceiling():
    sentence = [[10], [9, 12], [14, 0], [14, 0]]
    assert synsets_chosen(chain(15), sentence, ceiling=8) == [10, 12, 14, 14]
    assert synsets_chosen(chain(15), sentence, ceiling=7) == [10, 9, 14, 14]


def test_a_very_long_sentence_is_cut_into_equal_pieces():
    def sentence(length):
        return [[9], *[[0, 8]] * (length - 1)]

    assert synsets_chosen(chain(10), sentence(LONGEST_SENTENCE))[1:] == [8] * 199
    assert synsets_chosen(chain(10), sentence(LONGEST_SENTENCE + 2))[1:] == [8] * 100 + [0] * 101


@pytest.mark.parametrize("ceiling", [0, CEILING])
def test_sums_at_the_limits_do_not_overflow(ceiling):
    sentences = [[[0]] * LONGEST_SENTENCE] * MOST_CARRIED + [[[99, 100, 98]] * 4]
    graph = chain(100, isolated=1, weight=HEAVIEST)
    chosen = synsets_chosen(graph, *sentences, carry=MOST_CARRIED, ceiling=ceiling)
    assert chosen[-5:] == [0, 98, 98, 98, 98]


def test_a_reference_distance_is_infinite_without_a_path():
    assert plain_ssi.dijkstra_rows(*chain(2, isolated=1))(0).tolist() == [0, 1, inf]
