import inspect
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nltk.wsd
import pandas as pd
import pyarrow as pa
import pytest
import spacy

import sensebeam
from sensebeam import SensebeamError, api

RIVER, MONEY = "bank%1:17:01::", ("bank%1:14:00::", "bank%1:06:00::")
TEXTS = [
    "We fished from the muddy bank of the river .",
    "",
    "The bank gave up and raised its interest rate .",
    "🙂 Herons nest in tall trees .",
]


@pytest.fixture(scope="module")
def tagger(home):
    return sensebeam.load(home=home.path)


def senses(words):
    return [(word.text, word.sense_key, word.confidence) for word in words]


def test_a_word_has_the_output_columns_a_gloss_and_a_synset(tagger):
    (bank,) = (word for word in tagger.tag(TEXTS[0]) if word.text == "bank")
    assert bank[:10] == ("0", 0, 25, 29, "bank", "bank", "n", RIVER, "09213565-n", "bank.n.01")
    assert 0.5 < bank.confidence <= 1
    assert bank.gloss == tagger.nltk_synset(bank).definition()


def test_every_interface_gives_the_same_senses(tagger, home, cli, tmp_path, monkeypatch):
    expected = [senses(tagger.tag(text)) for text in TEXTS]
    assert sum(map(len, expected)) > 10
    monkeypatch.setattr(api, "BATCH_DOCUMENTS", 3)
    assert list(map(senses, tagger.pipe(iter(TEXTS)))) == expected
    assert [senses(tagger.tag_tokens([text.split()])) for text in TEXTS] == expected
    nlp = spacy.blank("en")
    nlp.add_pipe("sensebeam", config={"home": str(home.path)})
    assert [senses(doc._.senses) for doc in nlp.pipe(TEXTS)] == expected
    flat = [row for rows in expected for row in rows]
    assert senses(tagger.tag_column(pa.array(TEXTS)).to_pandas().itertuples()) == flat
    printed = [cli("tag", "--format", "jsonl", "--home", home.path, stdin=text) for text in TEXTS]
    rows = [json.loads(line) for result in printed for line in result.stdout.splitlines()]
    assert senses(sensebeam.Word(**row) for row in rows) == flat
    (corpus := tmp_path / "corpus.jsonl").write_text(
        "\n".join(json.dumps({"text": t}) for t in TEXTS)
    )
    cli("tag-corpus", corpus, "--output", tmp_path / "out", "--workers", 1, "--home", home.path)
    assert senses(pd.read_parquet(tmp_path / "out").itertuples()) == flat


@pytest.mark.parametrize("method", ["hybrid", "ssi", "durham", "random"])
def test_eight_threads_on_a_cold_tagger_give_one_threads_results(home, lexicon, method):
    texts = lexicon.synset_definition[:400].to_pylist()
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(sensebeam.load(method, home.path).tag, texts))
    assert found == list(map(sensebeam.load(method, home.path).tag, texts))


def test_pipe_reads_no_further_than_it_must(tagger):
    def endless():
        while True:
            yield "A dog."

    assert next(tagger.pipe(endless()))[0].lemma == "dog"


def test_a_column_keeps_its_index_and_passes_over_nulls(tagger):
    frame = tagger.tag_column(pd.Series(["A dog.", None, float("nan"), "A cat."], list("wxyz")))
    assert frame[["doc_id", "lemma"]].values.tolist() == [["w", "dog"], ["z", "cat"]]
    assert list(tagger.tag_column(pd.Series([], dtype=str))) == list(frame)


@pytest.mark.parametrize("name", ["polars", "datasets"])
def test_another_librarys_column_is_answered_in_kind(tagger, name):
    library, columns = pytest.importorskip(name), {"text": ["A dog.", None, "A cat."]}
    table = library.DataFrame(columns) if name == "polars" else library.Dataset.from_dict(columns)
    rows = tagger.tag_column(table["text"])
    assert type(rows) is type(table)
    assert (list(rows["doc_id"]), list(rows["lemma"])) == ([0, 2], ["dog", "cat"])


def test_own_tokens_count_from_their_sentence(tagger):
    words = tagger.tag_tokens([["Dogs", "bark"], [], ["She", "gave", "up", "."]])
    assert [(word.sentence, word.start, word.end, word.lemma) for word in words][-1] == (
        2,
        1,
        3,
        "give_up",
    )
    (word,) = tagger.tag_tokens([["saw"]], tags=[["NOUN"]])
    assert (word.lemma, word.pos) == ("saw", "n")


def test_a_fixed_sense_is_kept_and_is_context(home):
    tagger = sensebeam.load(home=home.path, top_k=20)
    sentences = [["the", "bank"], ["that", "bank"]]

    def belief(fixed):
        first, *rest = tagger.tag_tokens(sentences, senses=[[None, fixed], [None, None]])
        assert (first.sense_key, first.confidence) == (fixed, 1)
        return next(word.confidence for word in rest if word.sense_key == RIVER)

    assert belief(RIVER) > 2 * belief(MONEY[0])


def test_ranked_senses_and_least_confidence(tagger, home):
    ranked = sensebeam.load(home=home.path, top_k=100).tag("the bank")
    assert [word.rank for word in ranked] == list(range(1, 11))
    assert 0.95 < sum(word.confidence for word in ranked) < 1  # the chance that it is the noun
    assert ranked == sorted(ranked, key=lambda word: -word.confidence)
    words, sure = (
        tagger.tag(TEXTS[2]),
        sensebeam.load(home=home.path, min_confidence=0.8).tag(TEXTS[2]),
    )
    assert words != sure == [word for word in words if word.confidence >= 0.8]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tagger: tagger.tag(b"dog"), "must be a str, not bytes"),
        (lambda tagger: list(tagger.pipe("dog")), "For one, use `tag`"),
        (lambda tagger: list(tagger.pipe(pd.DataFrame({"text": TEXTS}))), "whole DataFrame"),
        (lambda tagger: list(tagger.pipe({"first": "A dog."})), "whole dict"),
        (lambda tagger: tagger.tag_tokens([{"word": "dog"}]), "each a list of tokens"),
        (lambda tagger: tagger.tag_tokens([["a", "dog"]], ["NN"]), "one value for each token"),
        (lambda tagger: tagger.tag_tokens(["a", "dog"]), "each a list of tokens"),
        (lambda tagger: tagger.tag_tokens([["dog"]], tags=[[]]), "one value for each token"),
        (lambda tagger: tagger.tag_tokens([["dog"]], senses=[["dog.n.01"]]), "is no sense key"),
        (lambda tagger: tagger.tag_column(["dog"]), "For a list, use `pipe`"),
        (lambda tagger: sensebeam.load("lesk"), "Unknown method 'lesk'"),
        (lambda tagger: sensebeam.load(topk=2), "Unknown option 'topk'"),
    ],
)
def test_a_mistake_is_named(tagger, call, message):
    with pytest.raises(SensebeamError, match=message):
        call(tagger)


def test_generators_give_what_lists_give(tagger):
    sentences, tags = [["Dogs", "bark"], ["a", "saw"]], [[None, "VERB"], [None, "NOUN"]]
    expected = tagger.tag_tokens(sentences, tags)
    assert [word.lemma for word in expected] == ["dog", "bark", "saw"]
    assert tagger.tag_tokens(map(iter, sentences), map(iter, tags)) == expected


@pytest.mark.parametrize("method", ["hybrid", "durham"])
def test_a_pickled_tagger_is_its_home_and_options(home, method):
    tagger = sensebeam.load(method, home.path, top_k=2)
    words = tagger.tag(TEXTS[0])
    assert len(pickle.dumps(tagger.engine)) < len(pickle.dumps(tagger)) < 2000
    assert pickle.loads(pickle.dumps(tagger)).tag(TEXTS[0]) == words


def test_lesk_knows_the_forms_that_tag_knows(tagger, home, monkeypatch):
    monkeypatch.setenv("SENSEBEAM_HOME", str(home.path))
    tokens = ["They", "readied", "the", "room"]
    word = tagger.tag_tokens([tokens])[0]
    assert (word.text, word.lemma) == ("readied", "ready")
    for form in ("readied", "ready"):
        assert sensebeam.lesk(tokens, form) == tagger.nltk_synset(word)


def test_lesk_and_nltk_synset_are_safe_in_threads(home):
    # In a new process, since NLTK's reader goes wrong only while it loads and its cache fills.
    script = """
import sys, sensebeam
from concurrent.futures import ThreadPoolExecutor
tagger = sensebeam.load()
words = tagger.tag(". ".join(tagger.engine.lexicon.synset_definition[:60].to_pylist()))
def synsets(word):
    return sensebeam.lesk([word.text], word.text), tagger.nltk_synset(word)
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(8) as pool:
    found = list(pool.map(synsets, words))
assert len(found) > 200 and found == list(map(synsets, words))
assert [synset.name() for _, synset in found] == [word.synset_name for word in words]
"""
    variables = os.environ | {"SENSEBEAM_HOME": str(home.path)}
    subprocess.run([sys.executable, "-c", script], env=variables, check=True)


def test_lesk_stands_in_for_nltks(home, monkeypatch):
    monkeypatch.setenv("SENSEBEAM_HOME", str(home.path))
    ours, theirs = (
        inspect.signature(f).parameters.values() for f in (sensebeam.lesk, nltk.wsd.lesk)
    )
    assert [(p.name, p.default) for p in ours] == [(p.name, p.default) for p in theirs]
    river = TEXTS[0].split()
    assert sensebeam.lesk(river, "bank").name() == "bank.n.01"
    assert sensebeam.lesk(TEXTS[0].replace("bank", "banks"), "bank", "n").name() == "bank.n.01"
    assert (
        sensebeam.lesk(TEXTS[2].split(), "bank").name() == "depository_financial_institution.n.01"
    )
    assert sensebeam.lesk(river, "bank", "v").pos() == "v"
    others = api.nltk_wordnet(home).synsets("bank", "n")[1:3]
    assert sensebeam.lesk(river, "bank", synsets=others) in others
    assert sensebeam.lesk(river, "zorblat") is None
    assert sensebeam.lesk([], "heron").pos() == "n"


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import sensebeam", {"numpy", "pyarrow", "numba"}),
        ("main(['--help'], standalone_mode=False)", {"numpy", "pyarrow", "apache_beam"}),
        (
            "main(['tag', 'A dog.', '--home', sys.argv[1]], standalone_mode=False)",
            {"apache_beam", "spacy", "torch", "nltk"},
        ),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(home, code, absent):
    script = f"import sys; from sensebeam.cli import main; {code}; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, home.path], text=True)
    assert not absent & set(printed.splitlines()[-1].split())


def test_the_fast_front_end_gives_frames_when_asked(home, cli):
    options = ("--frames", "--front-end", "fast", "--format", "jsonl", "--home", home.path)
    rows = map(json.loads, cli("tag", "She ate the apple.", *options).stdout.splitlines())
    assert [(row["lemma"], row["frame"]) for row in rows] == [("eat", "NP"), ("apple", None)]
