from collections import Counter, defaultdict
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensebeam.arrays import frozen, group_offsets, offsets_of, softmax_in_runs
from sensebeam.corpus import TaggedCorpus
from sensebeam.graph.pagerank import RESTART, top_pagerank
from sensebeam.methods.hybrid import clues, context
from sensebeam.methods.hybrid.discourse import probabilities
from sensebeam.methods.hybrid.neighbours import neighbours_of
from sensebeam.methods.hybrid.ranker import rank, train_ranker
from sensebeam.methods.hybrid.relatedness import Collocations
from sensebeam.options import Options
from sensebeam.tagger import Tagger
from tests import plain_hybrid as plain


@pytest.fixture(scope="module")
def tagger(home):
    return Tagger(home, Options())


@pytest.fixture(scope="module")
def batch(home, lexicon):
    """Real sentences, with every fifth gold sense fixed."""
    corpus = TaggedCorpus.from_tokens(home.open("corpus").table("tokens")[:400], lexicon)
    batch, fixed = corpus.batch, np.full(400, -1)
    gold = np.flatnonzero(corpus.gold)[::5]
    fixed[batch.candidate_token[gold]] = batch.candidates[gold]
    return batch.with_fixed_senses(fixed)


def random_links(batch, lexicon):
    random = np.random.default_rng(1)
    start, end = random.choice(lexicon.sense_synset[batch.candidates], (2, 20_000))
    start.sort()
    offsets = group_offsets(start, len(lexicon.synset_id))
    kind = random.integers(0, 2, len(end))
    return Collocations(frozen(offsets, np.uint32), frozen(end, np.uint32), frozen(kind, np.uint8))


def test_the_knowledge_sources_equal_their_plain_forms(tagger, batch, lexicon):
    known = replace(tagger.method.knowledge, links=random_links(batch, lexicon))
    text = context.text_of(batch, lexicon)
    (words,) = context.chunks(text, batch.document_sentences)
    inputs, columns, priors = known.inputs(text, words), known.columns, known.priors
    assert len(words.token) > 100
    for word, token in enumerate(words.token):
        rows = inputs[words.word_rows[word] : words.word_rows[word + 1]]
        frequency = priors.frequency[plain.senses_of(text, token)]
        assert np.array_equal(rows[:, columns["frequency"]], frequency)
        assert np.array_equal(
            rows[:, columns["profile"]], priors.profile[plain.senses_of(text, token)]
        )
        expected = np.hstack(
            [
                plain.cosines(text, token, known.vectors, priors.salience),
                plain.window_scores(text, token, known),
                plain.pagerank(text, token, known.pagerank, known.vectors.synset_row, priors),
                plain.links(text, token, known.links, priors.probability, 8),
            ]
        )
        expected = np.hstack([expected, expected - expected.max(0)])
        assert rows[:, columns["gloss"][0] :] == pytest.approx(expected, abs=0.03)  # int8 rounding


def test_clues_are_ratios_of_smoothed_counts(tagger, batch, lexicon):
    known, text = tagger.method.knowledge, context.text_of(batch, lexicon)
    (words,) = context.chunks(text, batch.document_sentences)
    classes, probability = known.clues.entry_class, known.priors.probability
    hashes = clues.clue_hashes(
        text, words.token, neighbours_of(text, words.token, classes), classes
    )
    random, counts, cells = np.random.default_rng(0), defaultdict(Counter), {}
    for word, clue in random.integers(0, hashes.shape, (1500, 2)):
        sense = random.choice(plain.senses_of(text, words.token[word]))
        key = (
            hashes[word, clue] * clues.PLACES
            + sense
            - text.entry_senses[lexicon.sense_entry[sense]]
        )
        counts[hashes[word, clue]][sense] = count = random.integers(0, 20)
        cells[key] = count, probability[sense]
    keys = np.array(sorted(cells))
    made = clues.make_clues(keys, *np.transpose([cells[key] for key in keys]), classes)
    inputs = replace(known, clues=made).inputs(text, words)
    expected = [
        plain.clue_ratios(text, token, own, counts, probability)
        for token, own in zip(words.token, hashes, strict=True)
    ]
    found = inputs[:, known.columns["word form"] + known.columns["clues"]]
    assert np.mean(abs(found - np.vstack(expected)) > clues.NAT) < 0.001  # hashes can collide


def test_ranker_and_discourse_equal_their_plain_forms(tagger, batch, lexicon):
    text, ranker = context.text_of(batch, lexicon), tagger.method.ranker
    (words,) = context.chunks(text, batch.document_sentences)
    inputs = tagger.method.knowledge.inputs(text, words)
    scores = rank(ranker, inputs)
    layer = np.maximum(inputs @ ranker.hidden + ranker.bias, 0)
    assert scores == pytest.approx(layer @ ranker.output + inputs @ ranker.direct, abs=1e-3)
    by_token = dict(zip(words.token, np.split(scores, words.word_rows[1:-1]), strict=True))
    expected = np.concatenate(list(plain.with_discourse(text, by_token).values()))
    assert probabilities(text, words, scores) == pytest.approx(expected, abs=1e-4)


def test_chunks_and_neighbouring_documents_change_nothing(tagger, lexicon, monkeypatch):
    glosses = lexicon.synset_definition[:3000].to_pylist()
    texts = [". ".join(glosses[:900]), "", *glosses[900:940], ". ".join(glosses[940:])]
    together = tagger.method.score(tagger.front_end.analyse(texts))
    monkeypatch.setattr(context, "CHUNK_TOKENS", 50)
    alone = [tagger.method.score(tagger.front_end.analyse([text])) for text in texts]
    assert np.array_equal(together, np.concatenate(alone))


def test_words_that_are_not_asked_for_change_no_other(tagger, batch):
    asked = replace(batch, asked=np.unique(batch.entry[batch.polysemy > 1])[::3])
    rows = asked.is_asked(batch.entry)[batch.candidate_token]
    whole, some = tagger.method.score(batch), tagger.method.score(asked)
    assert np.array_equal(whole[rows], some[rows])
    assert (whole[~rows] < 1).any() and (some[~rows] == 1).all()


@given(st.integers(2, 30), st.integers(0, 1000))
def test_pagerank_is_within_its_tolerance_of_networkx(size, seed):
    graph = nx.gnm_random_graph(size, 2 * size, seed)
    nx.add_path(graph, range(size))
    edges = nx.to_scipy_sparse_array(graph)
    arrays = edges.indptr.astype(np.int64), edges.indices.astype(np.int32)
    nodes, values = top_pagerank(*arrays, np.arange(2), 1e-6, min(size, 5))
    for start in range(2):
        exact = nx.pagerank(graph, 1 - RESTART, {start: 1}, tol=1e-10)
        exact = np.array([exact[node] / graph.degree[node] ** 0.5 for node in range(size)])
        assert values[start] == pytest.approx(exact[nodes[start]], abs=1e-4)
        assert values[start] == pytest.approx(np.sort(exact)[::-1][:5], abs=1e-4)


def test_the_ranker_learns_a_rule_that_no_line_separates_and_repeats_itself():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(30_000, 5)).astype(np.float32)
    rule = (inputs[:, 0] * inputs[:, 1]).reshape(-1, 3)
    gold, rows = (rule == rule.max(1, keepdims=True)).ravel(), offsets_of(np.full(10_000, 3))
    ranker, again = (train_ranker(inputs, rows, gold, np.ones(10_000)) for _ in range(2))
    assert softmax_in_runs(rank(ranker, inputs), rows)[gold].mean() > 0.75
    assert all(map(np.array_equal, ranker, again))
