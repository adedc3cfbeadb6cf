"""The front end's kernels equal plain Python."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import expit, softmax

from sensebeam.options import Options
from sensebeam.text import dictionary as d
from sensebeam.text import languages, names, pos_tagger, readings, tag_features, vocabulary
from sensebeam.text import reading_features as f
from sensebeam.text import reading_options as o
from sensebeam.text import words as w
from sensebeam.text.front_end import load_front_end
from sensebeam.text.tags import NO_TAG, RP, TAG_POS
from sensebeam.text.tokeniser import tokenise
from tests.compiled import compiled

TEXTS = [
    "The old dogs ran off, and Mr. Baker saw the muddy river bank. It is raining on us.",
    "BAKER LEAVES BANK\n\nThe Bank of Ireland said that Baker had left. Baker saw no bank notes.",
    "Nous ne savons pas pourquoi ils sont partis. She said merci beaucoup and left.",
]


@pytest.fixture(scope="module")
def models(home, lexicon):
    return load_front_end(home, lexicon, Options())._models


@pytest.fixture(scope="module")
def tokens():
    return tokenise(TEXTS)


@pytest.fixture(scope="module")
def text(models, tokens):
    return models.tagger.tag(tokens, np.zeros(len(tokens.start), np.int8))[0]


def sentence_of(text, token):
    after = np.searchsorted(text.sentence_tokens, token, "right")
    return int(text.sentence_tokens[after - 1]), int(text.sentence_tokens[after])


def test_a_words_other_uses_are_counted_in_its_document(tokens, text):
    bounds = tokens.sentence_tokens[tokens.document_sentences]
    assert set(text.words[:, w.ELSEWHERE]) >= {w.UNSEEN, w.BOTH_WAYS, w.ONCE_CAPITAL}
    for token, word in enumerate(text.words):
        document = np.searchsorted(bounds, token, "right")
        uses = [
            at for at in range(*bounds[document - 1 : document + 1])
            if text.words[at, w.KEY] == word[w.KEY]
        ]  # fmt: skip
        capitals = [at for at in uses if text.words[at, w.WRITTEN] & w.CASE_BITS > w.SMALL]
        assert word[w.FIRST_USE] == [*capitals, -1][0]
        others = Counter()
        for other in text.words[[at for at in uses if at != token]]:
            others["small"] += other[w.WRITTEN] & w.CASE_BITS == w.SMALL
            others["capital"] += other[w.SHAPE] & w.CASE_BITS >= w.CAPITAL
        mostly = word[w.ELSEWHERE] in (w.ONCE_CAPITAL, w.MOSTLY_CAPITAL)
        assert mostly == (others["capital"] > 3 * others["small"])


def test_the_tagger_is_a_network_with_one_hidden_layer(models, text):
    model = models.tagger.model
    known = vocabulary.look_up_words(text.words, models.tagger.vocabulary)
    tags, chances, kinds = pos_tagger.tag_words(model, text.words, known, text.sentence_tokens)
    for token in np.flatnonzero(known[:, vocabulary.ONLY_TAG] == NO_TAG).tolist():
        rows = np.empty(tag_features.FEATURES, np.uint32)
        arguments = text.words, known, tags, kinds.argmax(axis=1), token, *sentence_of(text, token)
        compiled(tag_features.tag_features)(rows, *arguments)
        scores = model.tag_outputs @ model.tag_rows[rows].sum(axis=0).clip(min=0)
        of_tags, of_names = np.split(scores / pos_tagger.ROW_SCALE / pos_tagger.OUTPUT_SCALE, [32])
        assert tags[token] == of_tags.argmax()
        assert chances[token] == pytest.approx(np.bincount(TAG_POS, softmax(of_tags)), abs=0.02)
        assert kinds[token] == pytest.approx(softmax(of_names), abs=0.02)


def test_names_and_languages_are_found_as_python_finds_them(models, tokens, text):
    known = vocabulary.look_up_words(text.words, models.tagger.vocabulary)
    own = pos_tagger.tag_words(models.tagger.model, text.words, known, text.sentence_tokens)[2]
    spans, barred = (*text[:4], tokens.document_sentences), np.zeros(len(own), bool)
    for function, arguments in (
        (names.find_names, (text.words, text.sentence_tokens, text.tags, own, barred)),
        (languages.find_foreign, (*spans, text.words, known)),
    ):
        for found, plain in zip(function(*arguments), function.py_func(*arguments), strict=True):
            assert found.any() and np.allclose(found, plain, atol=1e-5)


def test_readings_and_certainties_are_sums_of_weights(models, text):
    dictionary, weights = models.tagger.dictionary, models.reading_weights
    chosen = readings.choose_readings(text, dictionary, weights)
    certainty = readings.certainties(chosen, text, dictionary.readings, models.certainty_weights)
    assert (chosen.rows[:, readings.SECOND] != d.NO_READING).any()
    for word, choice in enumerate(chosen.rows):
        token, options = int(choice[readings.FIRST]), np.empty((o.MAX_OPTIONS, 4), np.int32)
        place = token, *sentence_of(text, token)
        options = options[: compiled(o.list_options)(options, text, dictionary, *place)]
        rows, scores = np.empty(f.FEATURES, np.int32), np.empty(len(options))
        for at, option in enumerate(options):
            compiled(f.option_features)(rows, option, text, dictionary.readings, *place)
            scores[at] = weights[rows].sum() + readings.tag_score(
                option, text, dictionary.readings, token
            )
        assert options[scores.argmax()].tolist() == choice[: readings.FIRST].tolist()
        assert chosen.chance[word] == pytest.approx(softmax(scores).max(), abs=1e-5)
        if choice[readings.SECOND] != d.NO_READING:
            pos = dictionary.readings[options[:, o.READING], d.POS]
            rivals = (options[:, o.READING] >= 0) & (options[:, o.LAST] == choice[o.LAST])
            rivals &= pos != choice[readings.CHOSEN_POS]
            assert options[rivals][scores[rivals].argmax(), o.READING] == choice[readings.SECOND]
            assert chosen.lead[word] == pytest.approx(scores.max() - scores[rivals].max(), abs=1e-4)
        if choice[o.READING] != d.NO_READING:
            rows = np.empty(f.DOUBT_FEATURES, np.int32)
            compiled(f.doubt_features)(
                rows, choice, chosen.chance[word], text, dictionary.readings, token
            )
            tagged = np.sqrt(text.pos_chances[token, choice[readings.CHOSEN_POS]])
            if text.tags[token] >= RP or text.names[token]:
                tagged = 1
            most = chosen.chance[word] if choice[o.LAST] > token else tagged
            learnt = expit(models.certainty_weights[rows].sum())
            assert certainty[word] == pytest.approx(min(learnt, most), abs=1e-5)
