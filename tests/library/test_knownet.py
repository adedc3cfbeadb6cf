"""Counting equals a plain reference, and each kind of edge says what the text says."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from sensebeam.adaptation import counting, edges, frequencies, signatures, tally
from sensebeam.adaptation.counting import Tags
from sensebeam.adaptation.signatures import disambiguate, topic_signatures
from sensebeam.adaptation.tally import Counts, Tally, add_up, count_keys, key_of
from sensebeam.graph.graph import Graph
from sensebeam.methods.ssi import train as ssi
from sensebeam.options import Options
from sensebeam.pipelines.runner import Runner
from sensebeam.pipelines.train_models import training_job
from sensebeam.tagger import load_method
from sensebeam.tokens import batch_from_tokens, token_table
from sensebeam.wordnet.lexicon import Lexicon
from tests.miniature import sense_key, synset_id

POS = {"run": "v", "flow": "v", "wet": "a", "the": None}
WORDS = ["bank", "river", "money", "cash", "goose", *POS]
corpora = st.lists(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=25), min_size=1, max_size=3),
    max_size=3,
)
shares_the_lexicon = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def batch_of(documents, lexicon):
    rows = [
        {"doc_id": str(d), "sentence": s, "text": word, "lemma": word, "pos": POS.get(word, "n")}
        for d, document in enumerate(documents)
        for s, sentence in enumerate(document)
        for word in sentence
    ]
    return batch_from_tokens(token_table(rows), lexicon)


def cells(counts, table):
    found = counts.of_table(table)
    return dict(zip(zip(found.row, found.column, strict=True), found.amount, strict=True))


def number(name, lexicon):
    return lexicon.synset_id.index(synset_id(name)).as_py()


@given(st.lists(st.lists(st.integers(0, 30))))
def test_a_tally_is_a_counter(pieces):
    running = Tally()
    for piece in pieces:
        running.add(count_keys(np.array(piece, np.int64)))
    expected = sorted(Counter(key for piece in pieces for key in piece).items())
    assert list(zip(*running.total(), strict=True)) == expected


def test_a_tally_holds_no_more_for_more_of_the_same():
    running, piece = Tally(), count_keys(np.arange(10_000))
    for _ in range(50):
        running.add(piece)
        assert sum(len(held.key) for held in running._pieces) <= 20_000 + tally._LEAST_MERGE
    assert set(running.total().amount) == {50}


@shares_the_lexicon
@given(corpora)
def test_counts_equal_a_plain_reference(tiny_lexicon, documents):
    lexicon, batch = tiny_lexicon, batch_of(documents, tiny_lexicon)
    scores = np.random.default_rng(0).random(len(batch.candidates), np.float32)
    sure = {}
    for token in np.flatnonzero(batch.polysemy):
        best = max(range(*batch.token_candidates[token : token + 2]), key=scores.__getitem__)
        if scores[best] >= 0.5:
            sure[token] = lexicon.sense_synset[batch.candidates[best]]
    contexts, pairs, ends = Counter(), Counter(), Counter()
    for a in np.flatnonzero(batch.polysemy):
        for b in np.flatnonzero(batch.polysemy):
            if batch.token_sentence[a] != batch.token_sentence[b] or batch.text[a] == batch.text[b]:
                continue
            if batch.text[a].as_py() in ("river", "money", "cash", "goose") and abs(a - b) <= 20:
                synset = lexicon.sense_synset[batch.candidates[batch.token_candidates[a]]]
                contexts[synset, batch.entry[b]] += 1
            if 0 < b - a <= 5 and a in sure and b in sure and sure[a] != sure[b]:
                pairs[tuple(sorted((sure[a], sure[b])))] += 1
                ends.update([(sure[a], 0), (sure[b], 0)])
    assert cells(counting.count_contexts(batch, lexicon), counting.CONTEXTS) == contexts
    found = counting.count_pairs(batch, Tags.of(batch, scores, 0.5), lexicon)
    assert (cells(found, counting.PAIRS), cells(found, counting.PAIR_ENDS)) == (pairs, ends)


@shares_the_lexicon
@given(corpora)
def test_sense_uses_are_damped_in_each_document_alone(tiny_lexicon, documents):
    def count(some):
        batch = batch_of(some, tiny_lexicon)
        return counting.count_senses(batch, 1 / batch.polysemy[batch.candidate_token])

    together = count(documents)
    assert np.array_equal(together, add_up(count([document]) for document in documents))
    banks = [sum(sentence.count("bank") for sentence in document) for document in documents]
    shore = tiny_lexicon.sense_key.index(sense_key("bank", "shore")).as_py()
    expected = sum(n**0.7 for n in banks) / 2
    assert frequencies.sense_uses(together, tiny_lexicon)[shore] == pytest.approx(
        expected, abs=1e-3
    )


@given(st.lists(st.integers(1, 10_000), min_size=4, max_size=4))
def test_association_is_the_g_test(counts):
    a, b, c, d = counts
    expected = chi2_contingency([[a, b], [c, d]], False, "log-likelihood").statistic
    found = edges.association(np.int64(a), a + b, a + c, float(sum(counts)))
    assert found == pytest.approx(math.copysign(expected, a * d - b * c), abs=1e-6)


def test_pairs_that_meet_by_chance_give_no_edge(tiny_lexicon):
    sentences = [["river", "flow"]] * 60 + [["money", "goose"]] * 40 + [["river", "goose"]] * 9
    batch = batch_of([sentences], tiny_lexicon)
    tags = Tags.of(batch, np.ones(len(batch.candidates), np.float32))
    found = edges.pair_edges(counting.count_pairs(batch, tags, tiny_lexicon), tiny_lexicon)
    rows = found.table("related", tiny_lexicon).to_pylist()
    assert [(row["start"], row["end"]) for row in rows] == [
        (synset_id("river"), synset_id("flow")),
        (synset_id("money"), synset_id("goose")),
    ]


def test_a_pair_stays_if_either_synset_chooses_it(tiny_lexicon, monkeypatch):
    monkeypatch.setattr(edges, "PARTNERS", 1)
    pairs = Counts(key_of(counting.PAIRS, [0, 0, 1], [1, 2, 2]), np.array([90, 80, 70]))
    ends = Counts(key_of(counting.PAIR_ENDS, np.arange(4)), np.array([200, 200, 200, 10**6]))
    found = edges.pair_edges(add_up([pairs, ends]), tiny_lexicon)
    assert (found.start.tolist(), found.end.tolist()) == ([0, 0], [1, 2])


def test_a_sense_takes_the_signature_of_its_monosemous_relatives(tiny_home, monkeypatch):
    lexicon = Lexicon(tiny_home)
    monkeypatch.setattr(signatures, "LEAST_LIFT", 0)  # a few words are all common
    sentences = [["river_bank", "run"]] * 5 + [["river_bank", "wet", "bank"]] * 3
    sentences += [["lender", "cash"], ["goose", "wet"]] * 2 + [["lender", "goose"]]
    counts = counting.count_contexts(batch_of([sentences], lexicon), lexicon)
    counts, graph = counting.without_accidents(counts), Graph.open(tiny_home)

    def words(name, size=5):
        found = topic_signatures(counts, graph, lexicon, size)
        return lexicon.entry_lemma.take(found.end[found.start == number(name, lexicon)]).to_pylist()

    assert words("shore") == ["run", "wet"]  # and not its own word, bank
    assert words("shore", 1) == ["run"]
    assert words("lender") == ["cash"]  # it met goose only once
    assert words("animal") == ["wet"]  # by its hyponym
    assert words("island") == []
    monkeypatch.setattr(signatures, "LEAST_LIFT", 1)
    assert words("shore") == ["run"]  # wet is commoner beside other nouns

    ssi.train(training_job(tiny_home, Runner()))
    method = load_method(tiny_home, lexicon, Options("ssi"))
    starts = np.array([number(name, lexicon) for name in ("river", "money")])
    run = np.full(2, lexicon.entry("run", 1))
    found = disambiguate(edges.Edges(starts, run, np.ones(2)), method, lexicon)
    assert found.end.tolist() == [number("flow", lexicon), number("manage", lexicon)]


def test_the_bias_follows_the_corpus_as_its_evidence_grows(tiny_lexicon):
    lexicon = tiny_lexicon
    lender, shore = lexicon.senses_of(lexicon.entry("bank", 0))
    general = 1 / np.diff(lexicon.entry_senses)[lexicon.sense_entry]

    def bias(lenders, shores):
        uses = np.zeros(len(general))
        uses[[lender, shore]] = lenders, shores
        return frequencies.sense_bias(
            frequencies.mixed_frequencies(uses, general, lexicon), general, lexicon
        )

    assert not bias(0, 0).any() and not bias(500, 500).any()
    assert np.flatnonzero(bias(1, 9)).tolist() == [lender, shore]
    assert 0 < bias(0, 1)[shore] < 0.02 < bias(1, 9)[shore] < bias(100, 900)[shore]
    odds = bias(1e6, 9e6)[shore] - bias(1e6, 9e6)[lender]
    assert odds == pytest.approx(frequencies.STRENGTH * math.log(9), abs=1e-3)
