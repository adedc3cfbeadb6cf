"""Windows, training sets and the combiner: the parts of `neural` that need no trained encoder."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensebeam.arrays import offsets_of
from sensebeam.batch import Batch
from sensebeam.methods.neural.combiner import INPUTS, REACH, Evidence, fit_weights, near_mean
from sensebeam.methods.neural.sizes import SIZES, size_of
from sensebeam.wordnet.counts import DocumentCounts
from tests import miniature

tokenizers = pytest.importorskip("tokenizers")

from sensebeam.methods.neural.training_sets import (
    make_training_sets,
    plan_steps,
    sense_tags,
)
from sensebeam.methods.neural.windows import (
    PASSAGES,
    SENTENCES,
    WindowCutter,
)
from sensebeam.methods.neural.wordnet_text import WordNetText

VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", "[", "]", "SEP", '"', "-", *map(str, range(3000))]


def cutter():
    ids = {piece: number for number, piece in enumerate(VOCABULARY)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(ids))
    tokenizer.add_special_tokens(["[CLS]", "[SEP]"])
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(4)  # as sentence encoders' files do
    return WindowCutter(tokenizer)


CUTTER = cutter()


def batch_of(documents):
    """Documents are lists of sentences of texts. Every token has the candidates 0 and 1."""
    sentences = [sentence for document in documents for sentence in document]
    texts = [text for sentence in sentences for text in sentence]
    nothing = np.zeros(len(texts), np.int32)
    return Batch(
        offsets_of(np.array([len(document) for document in documents], int)),
        offsets_of(np.array([len(sentence) for sentence in sentences], int)),
        np.arange(len(texts) + 1) * 2,
        np.tile(np.int32([0, 1]), len(texts)),
        pa.array(texts, pa.string()),
        *[nothing] * 5,
    )


def readings(documents, cutter=CUTTER):
    """For each token, the pieces of the window in which it is read, and its position there."""
    windows = cutter.cut(batch_of(documents))
    found = []
    for window in range(len(windows)):
        ids = windows.pieces[slice(*windows.window_pieces[window : window + 2])]
        positions = windows.position[slice(*windows.window_words[window : window + 2])]
        found += [([VOCABULARY[piece] for piece in ids], int(at)) for at in positions]
    return found


@given(st.lists(st.lists(st.integers(1, 30) | st.integers(100, 300), max_size=3), max_size=3))
def test_every_word_is_read_once_in_its_context_whatever_the_batch(lengths):
    numbers = map(str, range(3000))
    documents = [[[next(numbers) for _ in range(n)] for n in document] for document in lengths]
    together = readings(documents)
    assert together == [reading for document in documents for reading in readings([document])]
    tokens = [(s, at) for document in documents for s in document for at in range(len(s))]
    for (sentence, at), (pieces, position) in zip(tokens, together, strict=True):
        assert (pieces[0], pieces[position], pieces[-1]) == ("[CLS]", sentence[at], "[SEP]")
        assert len(pieces) <= SENTENCES.width + 2
        assert set(sentence[max(at - SENTENCES.margin, 0) : at + SENTENCES.margin + 1]) <= set(
            pieces
        )


@given(st.lists(st.integers(1, 200), min_size=1, max_size=6))
def test_in_passages_every_word_sees_past_its_sentence(lengths):
    numbers = map(str, range(3000))
    document = [[next(numbers) for _ in range(n)] for n in lengths]
    text, margin = [token for sentence in document for token in sentence], PASSAGES.margin
    found = readings([document], WindowCutter(CUTTER.tokenizer, PASSAGES))
    assert [pieces[position] for pieces, position in found] == text
    for at, (pieces, _) in enumerate(found):
        assert set(text[max(at - margin, 0) : at + margin + 1]) <= set(pieces)


def test_each_piece_knows_its_token():
    windows = CUTTER.cut(batch_of([[["1", "2-3"]], [["4"]]]))
    assert windows.tokens.tolist() == [-1, 0, 1, 1, 1, -1, -1, 2, -1]


def test_short_sentences_share_a_window_and_documents_do_not():
    found = readings([[["1", "2-3"], ["4"]], [["5"]]])
    first = ["[CLS]", "1", "2", "-", "3", "4", "[SEP]"]
    assert found == [(first, 1), (first, 2), (first, 5), (["[CLS]", "5", "[SEP]"], 1)]


def test_odd_tokens_stay_text():
    pieces, position = readings([[["[SEP]", "``", "”", "1_2", "-" * 9999, "3\r\n4"]]])[-1]
    assert pieces[1:-1] == ["[", "SEP", "]", '"', '"', "1", "2", *"-" * 6, "3", "4"]
    assert pieces[position] == "3"


def test_a_number_is_read_by_its_first_digits():
    pieces, _ = readings([[["1987", "12,345.6", "250000", "1-2"]]])[0]
    assert pieces[1:-1] == ["1987", "12", "2500", "1", "-", "2"]


def tagged_words(lexicon, batch, gold):
    words = batch.text.take(batch.candidate_token[gold]).to_pylist()
    return list(zip(words, lexicon.sense_key.take(batch.candidates[gold]).to_pylist(), strict=True))


def test_wordnet_text_is_tagged_where_the_lemma_stands(tiny_lexicon):
    text = WordNetText(tiny_lexicon)
    assert tagged_words(tiny_lexicon, *text.examples()) == [
        ("run", miniature.sense_key("run", "run"))
    ]
    keys = [miniature.sense_key("bank", "shore"), miniature.sense_key("run", "flow")]
    senses = tiny_lexicon.find_senses(pa.array([*keys, miniature.sense_key("bank", "lender")]))
    definitions = ["where banks ran by a bank"] * len(tiny_lexicon.synset_id)
    tiny_lexicon.synset_definition = pa.array(definitions)
    found = tagged_words(tiny_lexicon, *text.definitions(np.zeros(3, int), senses))
    assert [pair for pair in found if pair[0] in ("banks", "ran")] == [
        ("banks", keys[0]),
        ("ran", keys[1]),
    ]
    assert found.count(("bank", miniature.sense_key("bank", "lender"))) == 2  # once as headword


def test_without_gloss_tags_a_definition_still_teaches_its_own_word(tiny_lexicon):
    batch, gold = WordNetText(tiny_lexicon).definitions(np.empty(0, int), np.empty(0, int))
    assert batch.candidate_token[gold].tolist() == batch.document_tokens[:-1].tolist()
    found = tagged_words(tiny_lexicon, batch, gold)
    assert {("bank", miniature.sense_key("bank", name)) for name in ("shore", "lender")} < {*found}


def test_a_gloss_opens_with_its_own_word_and_can_leave_its_examples_out(tiny_lexicon):
    text = WordNetText(tiny_lexicon)
    full, bare = (text.glosses(with_examples) for with_examples in (True, False))
    senses = np.flatnonzero(tiny_lexicon.sense_polysemy > 1)
    assert np.flatnonzero(full.polysemy).tolist() == full.document_tokens[:-1].tolist()
    assert full.entry[full.document_tokens[:-1]].tolist() == list(tiny_lexicon.sense_entry[senses])
    run = tiny_lexicon.sense_key.take(senses).index(miniature.sense_key("run", "run")).as_py()
    assert full.document_texts()[run] == f"{bare.document_texts()[run]} ; geese run"


def test_soft_labels_become_shares_of_their_word():
    batch = batch_of([[["1", "2", "3"]]])
    texts = dict.fromkeys(["corpus", "definitions"], (batch, batch.candidates == 0))
    texts["labels"] = batch, np.float32([0.6, 0.2, 0, 0, 0, 0.9])
    labels = make_training_sets(texts, sense_tags(texts, 2), CUTTER)["labels"]
    assert labels.gold == pytest.approx([0.75, 0.25, 0, 0, 0, 1])
    assert labels.windows.words.tolist() == [0, 2]


def test_a_words_prior_leaves_its_document_out():
    batch = batch_of([[["1", "2"]], [["3"]]])
    gold = np.array([1, 0, 1, 0, 0, 1], bool)
    counts = DocumentCounts(batch.candidates, batch.candidate_document, gold)
    assert counts.elsewhere().tolist() == [0, 1, 0, 1, 2, 0]


def test_a_pass_reads_the_most_surprising_windows_and_the_rate_falls_through_the_last():
    batch = batch_of([[["1"] * 98]] * 50)  # 100 pieces a window
    rare = batch.token_sentence[batch.candidate_token] >= 40
    texts = dict.fromkeys(["corpus", "definitions"], (batch, batch.candidates == rare))
    sets = make_training_sets(texts, sense_tags(texts, 2), CUTTER)
    size = replace(SIZES["small"], passes=({"corpus": (0, 1)}, {"corpus": (1, 5)}))
    plan = plan_steps(sets, size)
    order = np.concatenate([step.windows for step in plan])
    assert (sorted(order[:10]), sorted(order[10:])) == ([*range(40, 50)], [*range(40)])
    assert [step.rate_factor for step in plan[-3:]] == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    assert len(plan_steps(sets, size, max_steps=2)) == 2


def test_fitting_finds_the_weights_that_made_the_senses():
    random = np.random.default_rng(0)
    words = 20_000
    evidence = Evidence(
        random.normal(size=(len(INPUTS), 2 * words)),
        np.repeat(random.integers(0, 2, words), 2).astype(float),
        np.arange(words + 1) * 2,
    )
    weights = random.uniform(-1, 1, (len(INPUTS), 2))
    first = random.random(words) < evidence.probabilities(weights)[::2]
    gold = np.stack([first, ~first], 1).ravel()
    gold[:4000] = False  # words that are not tagged
    assert fit_weights(evidence, gold) == pytest.approx(weights, abs=0.08)


def test_other_uses_count_only_within_the_document():
    batch = batch_of([[["1", "2"]], [["3"]]])
    scores = np.float32([0, 0, 0, 50, 0, 0])
    inputs = Evidence.gather(batch, scores, np.full(6, 0.5), np.zeros((2, 2), int)).inputs
    discourse = inputs[list(INPUTS).index("discourse")]
    assert discourse == pytest.approx([0, 1 / 3, 1 / 6, 1 / 6, 0, 0], abs=1e-6)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 2), st.integers(1, 400)), min_size=3))
def test_near_uses_equal_a_plain_weighted_mean(uses):
    values, groups, gaps = map(np.array, zip(*uses, strict=True))
    tokens = np.cumsum(gaps)
    weights = np.exp(-abs(tokens[:, None] - tokens) / REACH) * (groups[:, None] == groups)
    np.fill_diagonal(weights, 0)
    expected = weights @ values / (weights.sum(1) + 1)
    assert near_mean(values, groups, tokens) == pytest.approx(expected)


def test_an_encoder_is_named_by_size_model_or_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    assert size_of("Base") == size_of("answerdotai/ModernBERT-base") == SIZES["base"]
    assert size_of("sentence-transformers/all-MiniLM-L12-v2").rate == SIZES["small"].rate
    assert size_of("mine").encoder == str(tmp_path.resolve() / "mine")
