import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensebeam.api import nltk_wordnet
from sensebeam.arrays import best_in_runs, offsets_of
from sensebeam.hashing import feature, hash_rows, hash_strings, mix
from sensebeam.tokens import batch_from_tokens, gold_candidates, token_table
from sensebeam.wordnet.counts import Frequencies
from sensebeam.wordnet.inventories import SUPERSENSES
from sensebeam.wordnet.lexicon import NO_POS, NOUN, VERB
from sensebeam.wordnet.morphology import Morphology
from tests.compiled import compiled
from tests.miniature import sense_key


def test_every_key_id_and_name_agrees_with_nltk(home, lexicon):
    theirs = {
        (lemma.key(), f"{synset.offset():08d}-{synset.pos()}", synset.name(), synset.lexname())
        for synset in nltk_wordnet(home).all_synsets()
        for lemma in synset.lemmas()
    }
    synset = lexicon.sense_synset
    ours = zip(
        lexicon.sense_key.to_pylist(),
        lexicon.synset_id.take(synset).to_pylist(),
        lexicon.synset_name.take(synset).to_pylist(),
        (SUPERSENSES[number] for number in lexicon.synset_lexfile[synset]),
        strict=True,
    )
    ours = set(ours)
    assert len(ours) == 206_941
    assert ours <= theirs
    # NLTK makes up a second key where a synset has one word in two cases: `Earth` and `earth`.
    assert {(key.split("%")[0], *rest) for key, *rest in theirs} == {
        (key.split("%")[0], *rest) for key, *rest in ours
    }


def test_every_entry_is_found_by_its_lemma_and_part_of_speech_alone(lexicon):
    lemmas = lexicon.entry_lemma.to_pylist()
    for pos in range(NO_POS + 1):
        found = lexicon.find_entries(lexicon.entry_lemma, np.full(len(lemmas), pos))
        assert found.tolist() == [lexicon.entry(lemma, pos) for lemma in lemmas]


def test_good_turing_gives_every_synset_a_share(home):
    probability = Frequencies.open(home).synset_probability
    assert probability.min() > 0
    assert abs(probability.sum() - 1) < 1e-9


def test_keys_are_normalised_only_where_that_is_safe(tiny_lexicon):
    keys = ["Muddy%3:00:00:wet(a):00", "wet%3:00:00::", "wet%5:00:00::", "muddy%3:00:00::", None]
    found = tiny_lexicon.find_senses(pa.array(keys))
    assert tiny_lexicon.sense_key.take(found[:2]).to_pylist() == ["muddy%5:00:00:wet:00", keys[1]]
    assert found[2:].tolist() == [-1, -1, -1]


def test_a_token_table_becomes_a_batch(tiny_lexicon):
    shore = sense_key("bank", "shore")
    rows = [
        ("a", 7, "Banks", "Bank", "n", [shore]),
        ("a", 8, "gave up", "give up", "v", None),
        ("b", 8, "the", None, None, None),
        ("b", 8, "zorblat", "zorblat", "n", ["zorblat%1:05:00::"]),
    ]
    names = ("doc_id", "sentence", "text", "lemma", "pos", "sense_keys")
    tokens = token_table(dict(zip(names, row, strict=True)) for row in rows)
    batch = batch_from_tokens(tokens, tiny_lexicon)
    assert batch.document_sentences.tolist() == [0, 2, 3]
    assert batch.sentence_tokens.tolist() == [0, 1, 2, 4]
    assert (batch.start.tolist(), batch.end.tolist()) == ([0, 6, 0, 4], [5, 13, 3, 11])
    assert batch.pos.tolist() == [NOUN, VERB, NO_POS, NOUN]
    assert batch.polysemy.tolist() == [2, 1, 0, 0]
    assert gold_candidates(tokens, batch, tiny_lexicon).tolist() == [False, True, False]
    fixed = batch.with_fixed_senses(np.array([batch.candidates[1], -1, -1, -1]))
    assert fixed.candidates.tolist() == batch.candidates[1:].tolist()


@given(st.lists(st.text("ab é’'\r\n\xa0€", max_size=6), min_size=1))
def test_hashes_equal_plain_fnv_of_the_folded_text(strings):
    def plain(string):
        value = 0xCBF29CE484222325
        for byte in " ".join(f"x{string}x".replace("’", "'").split())[1:-1].encode():
            value = (value ^ byte) * 0x100000001B3 % 2**64
        return value

    assert hash_strings(pa.array(strings)[1:]).view(np.uint64).tolist() == list(
        map(plain, strings[1:])
    )


@given(st.lists(st.lists(st.sampled_from([-np.inf, 0.0, 1.0]), max_size=4)))
def test_the_best_of_each_run_is_its_first_highest(runs):
    offsets = offsets_of(np.array([len(run) for run in runs], int))
    expected = [
        start + run.index(max(run)) if max(run, default=-np.inf) > -np.inf else -1
        for start, run in zip(offsets, runs, strict=False)
    ]
    scores = np.array([score for run in runs for score in run], np.float32)
    assert best_in_runs(scores, offsets).tolist() == expected


@pytest.mark.parametrize(
    ("word", "pos", "lemma"),
    [
        ("readied", "v", "ready"),
        ("Gave  up", "v", "give_up"),
        ("mothers-in-law", "n", "mother-in-law"),
        ("Cafés", "n", "cafe"),
        ("readyed", "n", None),
        ("", "v", None),
    ],
)
def test_a_word_is_found_in_any_form(lexicon, word, pos, lemma):
    entries = Morphology(lexicon).look_up(word, "nvar".index(pos))
    assert (
        lexicon.entry_lemma.take(pa.array(entries, pa.int32())).to_pylist()
        == [lemma][: bool(lemma)]
    )


def test_the_hashes_that_stored_models_hold_keep_their_values():
    assert hash_rows(np.array([1, -5]), 7).tolist() == [927500723928788985, 533043050750931044]
    assert mix(1, 2) == -7541218347953203506
    assert compiled(feature)(3, 4, 5, 6) == 427904
