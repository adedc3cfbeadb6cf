"""Learning from corrections, on the real home, where a word's case narrows its candidates."""

import numpy as np
import pyarrow as pa
import pytest

from sensebeam.adaptation import features as f
from sensebeam.adaptation.corrections import Correction, example_tables, learn
from sensebeam.adaptation.domain import save_domain
from sensebeam.adaptation.examples import Examples
from sensebeam.adaptation.phrases import Phrase, phrase_table
from sensebeam.options import Options
from sensebeam.tagger import Tagger

WORKERS, STATE, NORTH = "union%1:14:01::", "union%1:14:02::", "union%1:15:00::"
CHECKED = {
    "The union called a strike over pay.": WORKERS,
    "Our union of fifty states is strong.": STATE,
    "They fought to save the union from the rebels.": STATE,
    "union": None,
}


@pytest.fixture(scope="module")
def tagger(home):
    return Tagger(home, Options())


def taught(tagger, checked, folder):
    lexicon = tagger.lexicon
    senses = lexicon.find_senses(pa.array(checked.values()))
    starts = [text.lower().index("union") for text in checked]
    rows = zip(checked, starts, senses, strict=True)
    corrections = [Correction(t, at, at + 5, lexicon.entry("union", 0), s) for t, at, s in rows]
    examples = Examples.read(*example_tables(corrections, tagger), lexicon)
    lesson = learn(examples, f.WordVectors.open(tagger.home))
    save_domain(folder, {"corrections": lesson.examples.table()}, {})
    return lesson


def unions(home, texts, **options):
    rows = Tagger(home, Options(**options)).tag_texts(list(texts)).to_pylist()
    return [row for row in rows if row["lemma"] == "union"]


def test_tagging_gives_the_probabilities_of_the_best_fit(tagger, tmp_path):
    """At the best fit, an example's weight for a class is its label less its probability."""
    weight = taught(tagger, CHECKED, tmp_path).examples.weight.reshape(len(CHECKED), -1)
    rows = unions(tagger.home, list(CHECKED)[:3], domain=str(tmp_path), top_k=20)
    batch = tagger.front_end.analyse(list(CHECKED))
    keys = tagger.lexicon.sense_key.take(tagger.lexicon.senses_of_lemma("union", "n")).to_pylist()
    assert 3 < len(rows) < 3 * len(keys)
    for row in rows:
        label = row["sense_key"] == list(CHECKED.values())[row["document"]]
        expected = label - weight[row["document"], keys.index(row["sense_key"])]
        found = row["confidence"] / batch.certainty[row["token"]]
        assert found == pytest.approx(expected, abs=0.01)


def test_a_sense_that_the_front_end_rules_out_can_be_taught(tagger, tmp_path):
    texts = [f"The union won in {year}." for year in range(1860, 1866)]
    assert NORTH not in [row["sense_key"] for row in unions(tagger.home, texts, top_k=20)]
    lesson = taught(tagger, dict.fromkeys(texts[1:], NORTH), tmp_path)
    assert (lesson.before, lesson.after) == (0, 1)
    assert unions(tagger.home, texts, domain=str(tmp_path))[0]["sense_key"] == NORTH


def test_a_list_excludes_a_name_whose_bearer_the_front_end_chose(tagger, tmp_path):
    texts = ["Abraham Lincoln spoke. Then Lincoln left."]
    save_domain(tmp_path, {"phrases": phrase_table([Phrase("", "lincoln", "", None)], None)}, {})
    taggers = tagger, Tagger(tagger.home, Options(domain=str(tmp_path)))
    assert ["Lincoln" in t.tag_texts(texts)["text"].to_pylist() for t in taggers] == [True, False]


def test_topics_equal_a_plain_sum(tagger):
    vectors, random = f.WordVectors.open(tagger.home), np.random.default_rng(0)
    entries, own = random.integers(-1, 9, 60), random.integers(0, 9, 30)
    first, end = np.sort(random.integers(0, 61, (2, 30)), 0).copy()
    for found, word, *span in zip(
        f.topics(own, entries, first, end, vectors), own, first, end, strict=True
    ):
        others = [entry for entry in entries[slice(*span)] if entry not in (-1, word)]
        total = vectors.salience[others] @ vectors.vector[others]
        assert found == pytest.approx(total / (np.linalg.norm(total) or 1), abs=1e-5)


def test_a_heading_in_capitals_is_told_from_the_same_words_in_a_sentence(tagger, tmp_path):
    headings = [f"I REPORT ON THE STATE OF THE UNION IN {year}." for year in range(1950, 1955)]
    sentences = [f"I report on the state of the Union in {year}." for year in range(1950, 1955)]
    taught(tagger, dict.fromkeys(headings[1:]) | dict.fromkeys(sentences[1:], NORTH), tmp_path)
    texts = [headings[0], sentences[0]]
    assert [row["text"] for row in unions(tagger.home, texts)] == ["UNION", "Union"]
    assert [row["text"] for row in unions(tagger.home, texts, domain=str(tmp_path))] == ["Union"]
