"""Trains the real small encoder for a few steps on the miniature, exports it and tags with it."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from sensebeam import documents
from sensebeam.batch import Batch, SecondReadings
from sensebeam.corpus import SenseLabels, TaggedCorpus
from sensebeam.home import Home
from sensebeam.methods.neural.sizes import SIZES
from sensebeam.options import Options
from sensebeam.resources.labels import senses
from sensebeam.tagger import Tagger
from sensebeam.wordnet.lexicon import NOUN, VERB, Lexicon
from tests import miniature
from tests.installs import TAGGING, command_with_only

torch = pytest.importorskip("torch")
onnxruntime = pytest.importorskip("onnxruntime")

from sensebeam.methods.neural import (
    fine_tuning,
    training,
)
from sensebeam.methods.neural.encoder import (
    TOKENIZER,
    Encoder,
)
from sensebeam.methods.neural.learner import Learner
from sensebeam.methods.neural.sessions import worker_number
from sensebeam.methods.neural.word_layers import Places
from sensebeam.pipelines.runner import Runner

STEPS = 5
LABELS = SenseLabels(
    ["A bank, muddy."],
    pa.table(
        {
            "document": [0, 0],
            "start": [2, 2],
            "sense_key": [miniature.sense_key("bank", name) for name in ("shore", "lender")],
            "sixteenths": [13, 3],
        }
    ),
)
TEXTS = [
    "The bank has money.",
    "The river ran by a muddy bank. The geese ran fast.",
    "",
    "Water.",
    "The geese ran by the river and " * 60 + "a bank.",
]


def train(cli, home, *arguments):
    return cli(
        "train-models", "--method", "neural", "--home", home.path, "--workers", 1, *arguments
    )


class Killed(BaseException):
    pass


@pytest.fixture(scope="module")
def run(_built_tiny_home, tmp_path_factory, cli):
    """A training that is killed in its third step and started again, and what it saw."""
    folder = tmp_path_factory.mktemp("neural")
    home = Home(shutil.copytree(_built_tiny_home, folder / "home"))
    (folder / "glosstag").mkdir()
    tag = f"n{miniature.offset('lender')}\tdef\t{miniature.sense_key('money', 'money')}\tman\n"
    (folder / "glosstag" / "derived-gloss-tags.tsv").write_text(tag)
    seen = {"home": home, "losses": []}
    real_loss, real_train = Learner.loss, training.train_encoder
    real_cut = training.cut_in_two

    def cut_in_two(*arguments):
        halves = real_cut(*arguments)
        seen["context"] = halves[0]
        return halves

    def loss(*arguments):
        result = real_loss(*arguments)
        seen["losses"].append(result[0].item())
        if len(seen["losses"]) == 3:
            raise Killed
        return result

    def train_encoder(material, size, steps, *folders):
        seen["material"], seen["size"] = material, size
        seen["trained"] = real_train(material, size, steps, *folders)
        return seen["trained"]

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NLTK_DATA", raising=False)
        patch.setattr(fine_tuning, "CHECKPOINT_SECONDS", 0)
        patch.setattr(Learner, "loss", loss)
        patch.setattr(training, "train_encoder", train_encoder)
        patch.setattr(training, "cut_in_two", cut_in_two)
        patch.setattr(senses, "read_sense_labels", lambda *_: (LABELS, LABELS))
        with pytest.raises(Killed):
            train(cli, home, "--max-steps", STEPS, "--sources", folder)
        assert home.problem("encoder")
        seen["result"] = train(cli, home, "--max-steps", STEPS, "--sources", folder)
        assert seen["result"].exit_code == 0, seen["result"].output
    return seen


@pytest.fixture(scope="module")
def tagger(run):
    return Tagger(run["home"], Options(method="neural"))


def test_training_resumes_to_the_encoder_that_an_unbroken_run_gives(run, tmp_path, monkeypatch):
    assert f"Resuming at step 2 of {STEPS}" in run["result"].stderr
    assert len(run["losses"]) == STEPS + 1
    assert not list(run["home"].path.glob("models/.checkpoints/*"))
    stored = run["home"].open("encoder").array("vectors")
    real_loss, losses = Learner.loss, []

    def loss(*arguments):
        result = real_loss(*arguments)
        losses.append(result[0].item())
        return result

    monkeypatch.setattr(Learner, "loss", loss)
    unbroken = training.train_encoder(run["material"], run["size"], STEPS, tmp_path, tmp_path)
    np.testing.assert_allclose(unbroken.arrays["vectors"], stored, atol=1e-5)
    assert losses == pytest.approx(run["losses"][:2] + run["losses"][3:])


def test_the_encoder_never_learns_from_the_documents_that_weigh_it(run):
    corpus = run["material"].corpus
    documents = corpus.tokens["doc_id"].take(corpus.batch.candidate_token[corpus.gold])
    assert set(documents.to_pylist()) == {f"br-a0{number}" for number in range(1, 6)}
    assert run["home"].manifest("neural")["counts"]["held_out_words"] == 3


def test_training_again_keeps_the_encoder_even_without_its_sources(run, cli):
    before = run["home"].manifest("encoder")
    assert "glosstag" in [source["name"] for source in before["sources"]]
    result = train(cli, run["home"], "--max-steps", STEPS)
    assert result.exit_code == 0 and "Fine-tuning" not in result.output
    assert run["home"].manifest("encoder") == before


def test_an_encoder_that_another_recipe_trained_is_kept(run, cli, monkeypatch):
    monkeypatch.setitem(SIZES, "small", replace(SIZES["small"], rate=1.0))
    result = train(cli, run["home"], "--encoder", "small", "--max-steps", STEPS)
    assert result.exit_code == 0 and "Fine-tuning" not in result.output


def test_the_encoder_learns_from_the_shipped_labels(run):
    manifest = run["home"].manifest("encoder")
    assert manifest["counts"]["labels_tags"] == 1 and manifest["counts"]["labels_pieces"] > 0
    assert "model-labelled senses" in [source["name"] for source in manifest["sources"]]


def test_neural_teaches_and_uses_a_domain_model(run, tagger, cli, tmp_path):
    shore = miniature.sense_key("bank", "shore")
    rows = (f"bank,n,{shore},The ,bank, has money {number}.\n" for number in range(6))
    (fixed := tmp_path / "c.csv").write_text(
        "lemma,pos,sense_key,left,text,right\n" + "".join(rows)
    )
    (text := tmp_path / "a.txt").write_text("A muddy bank by a river.")
    given = ["--method=neural", "--workers=1", "--home", run["home"].path]
    for name, source in (("text", [text]), ("fixed", ["--corrections", fixed])):
        assert cli("adapt", *source, "-o", tmp_path / name, *given).exit_code == 0
    plain, leaning, corrected = (
        Tagger(tagger.home, Options("neural", domain=domain)).tag_texts(TEXTS[:1]).to_pylist()
        for domain in (None, tmp_path / "text", tmp_path / "fixed")
    )
    assert plain[0]["sense_key"] != shore == corrected[0]["sense_key"]
    assert leaning[0]["confidence"] != plain[0]["confidence"]
    assert plain[1:] == leaning[1:] == corrected[1:] != []


def test_an_encoder_that_cannot_be_loaded_is_named_and_the_old_one_stays(run, cli, tmp_path):
    result = train(cli, run["home"], "--encoder", tmp_path)
    assert result.exit_code == 1 and f"The encoder '{tmp_path}' cannot be loaded" in result.stderr
    assert run["home"].problem("neural") is None


def test_a_model_of_an_unknown_layout_is_refused(run, cli, tmp_path):
    from transformers import AutoTokenizer, GPT2Config, GPT2Model

    GPT2Model(GPT2Config(n_layer=1, n_embd=8, n_head=1)).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(SIZES["small"].encoder).save_pretrained(tmp_path)
    result = train(cli, run["home"], "--encoder", tmp_path)
    assert result.exit_code == 1 and "is a gpt2 model" in result.stderr


@torch.no_grad()
def plain_scores(context, trained, batch, windows):
    """Each word by itself, in torch."""
    scores = np.zeros(len(batch.candidates), np.float32)
    vectors, sense_row = trained.arrays["vectors"], trained.arrays["sense_row"]
    for window in range(len(windows)):
        pieces = windows.pieces[slice(*windows.window_pieces[window : window + 2])]
        states = context(torch.tensor(pieces)[None])
        for word in range(*windows.window_words[window : window + 2]):
            [[vector]] = trained.words(states, Places(torch.tensor([[windows.position[word]]])))
            token = windows.words[word]
            for at in range(*batch.token_candidates[token : token + 2]):
                scores[at] = vectors[sense_row[batch.candidates[at]]] @ vector.numpy()
    return scores


def test_the_exported_models_agree_with_torch(run):
    from tokenizers import Tokenizer

    part = run["home"].open("encoder")
    batch = TaggedCorpus.open(run["home"], Lexicon(run["home"])).batch
    windows = training.WindowCutter(Tokenizer.from_file(str(part.path / TOKENIZER))).cut(batch)
    expected = plain_scores(run["context"], run["trained"], batch, windows)
    assert np.ptp(expected) > 3
    np.testing.assert_allclose(Encoder(part, quantised=False).score(batch), expected, atol=1e-3)
    assert np.std(Encoder(part).score(batch) - expected) < 0.1 * np.std(expected)


def test_a_damaged_model_is_named(run, cli, tmp_path):
    home = shutil.copytree(run["home"].path, tmp_path / "home")
    (home / "models" / "encoder" / "words-int8.onnx").write_bytes(b"cut short")
    result = cli("tag", "a bank", "--method", "neural", "--home", home)
    assert result.exit_code == 1 and "words-int8.onnx" in result.stderr


@pytest.mark.parametrize("quantised", [True, False])
def test_scores_are_the_same_to_the_bit_in_any_batch(run, tagger, quantised):
    encoder = Encoder(run["home"].open("encoder"), quantised=quantised)
    texts = [*TEXTS[: 4 + quantised], "The bank has cash."]
    alone = [encoder.score(tagger.front_end.analyse([text])) for text in texts]
    together = encoder.score(tagger.front_end.analyse(texts[::-1]))
    np.testing.assert_array_equal(together, np.concatenate(alone[::-1]))


def test_it_tags_to_the_end_of_any_text_with_probabilities(tagger):
    rows = tagger.tag_texts(TEXTS).drop_columns(["document", "token"]).to_pylist()
    alone = [tagger.tag_texts([text]).drop_columns(["document", "token"]) for text in TEXTS]
    assert rows == [row for table in alone for row in table.to_pylist()]
    assert rows[-1]["end"] == len(TEXTS[-1]) - 1
    batch = tagger.front_end.analyse(TEXTS)
    totals = np.bincount(batch.candidate_token, tagger.method.score(batch), len(batch))
    np.testing.assert_allclose(totals, batch.polysemy > 0, atol=1e-6)


def test_the_encoder_overrules_only_a_doubtful_part_of_speech(tagger, monkeypatch):
    batch = tagger.front_end.analyse(["The bank has money. The bank has money. The bank."])
    banks = np.flatnonzero(np.asarray(batch.text) == "bank")
    run = tagger.lexicon.entry("run", VERB)
    places = ("document_sentences", "sentence_tokens", "text", "start", "end")
    second = Batch.from_entries(
        tagger.lexicon,
        np.full(len(batch), run),
        pos=np.full(len(batch), VERB, np.int8),
        **{name: getattr(batch, name) for name in places},
    )
    lead = np.full(len(batch), np.inf)
    lead[banks] = 0.1, 3, 30
    monkeypatch.setattr(tagger.method.encoder, "pos_odds", lambda *_: np.full(len(batch), -1.0))
    read, scores = tagger.read(replace(batch, second=SecondReadings(second, lead)))
    assert (read.entry[banks] == run).tolist() == [True, False, False]
    flipped, kept, sure = np.bincount(read.candidate_token, scores)[banks]
    assert 0.5 < flipped < kept < 0.99 < sure


@pytest.mark.parametrize("lemmas", [("bank",), ("run", "river"), ("heron",)])
def test_lemmas_give_the_same_rows_from_their_own_windows(tagger, monkeypatch, lemmas):
    batch = tagger.front_end.analyse(TEXTS)
    encoder, windows = tagger.method.encoder, []
    run = encoder._read_context
    monkeypatch.setattr(encoder, "_read_context", lambda *inputs: windows.append(1) or run(*inputs))
    expected = [row for row in tagger.tag_batch(batch).to_pylist() if row["lemma"] in lemmas]
    every = len(windows)
    assert documents.tag(tagger, documents.Analysed([], batch), lemmas).to_pylist() == expected
    assert len(windows) - every == {"bank": 3, "run": every - 1, "heron": 0}[lemmas[0]]


def test_its_labels_are_its_probabilities_but_where_wordnet_gives_the_sense(
    run, tagger, cli, tmp_path
):
    home, lexicon = Home(shutil.copytree(run["home"].path, tmp_path / "home")), tagger.lexicon
    (folder := home.path / "sources/nltk_data/corpora/masc_tagged/spoken").mkdir(parents=True)
    (folder / "a.txt").write_text(TEXTS[1])
    command = ["label-corpus", "senses", "-o", tmp_path / "l.parquet", "--home", home.path]
    assert cli(*command, "--workers", 1).exit_code == 0
    assert "--overwrite" in cli(*command).stderr
    running, definitions = senses.read_sense_labels(tmp_path / "l.parquet", home)
    assert set(running.texts) == {TEXTS[1], "she has no money", "geese run"}
    batch, probability = tagger.read(tagger.front_end.analyse(running.texts))
    labelled = batch.candidate_document == running.texts.index(TEXTS[1])
    labelled &= batch.polysemy[batch.candidate_token] > 1
    assert running.weights(batch, lexicon) == pytest.approx(probability * labelled, abs=1.5 / 16)
    assert "bank: a money firm" in definitions.texts
    assert not len(definitions.labels)  # the miniature's ambiguous words are in no definition


def test_the_odds_of_parts_of_speech_are_those_of_the_trained_vectors(run, tagger):
    batch, encoder = tagger.front_end.analyse(TEXTS[:2]), tagger.method.encoder
    words, vectors = encoder.read(batch), run["trained"].arrays["parts_of_speech"]
    nouns, verbs = np.full((2, len(batch)), [[NOUN], [VERB]])
    expected = np.zeros(len(batch))
    expected[words.tokens] = words.vectors @ (vectors[NOUN] - vectors[VERB])
    assert expected.any()
    np.testing.assert_allclose(encoder.pos_odds(words, nouns, verbs), expected, atol=1e-5)


def test_explain_credits_the_encoder_beside_hybrids_sources(tagger):
    batch = tagger.front_end.analyse(["The river ran by a muddy bank.", "The bank has money."])
    gains = tagger.method.explain(batch)
    assert gains.keys() > tagger.method.hybrid.explain(batch).keys()
    scores = tagger.method.encoder.score(batch)
    for bank in np.flatnonzero(np.asarray(batch.text) == "bank"):
        own = batch.candidate_token == bank
        lead = scores[own] - scores[own].mean()
        weight = gains["encoder"][own] / lead
        assert weight == pytest.approx(weight[0], rel=1e-3)
        assert min(tagger.method.weights[0]) < weight[0] < max(tagger.method.weights[0])
    assert not any(map(len, tagger.method.explain(tagger.front_end.analyse([""])).values()))


def test_tagging_imports_no_torch(run):
    script = (
        "import sys, json, sensebeam;"
        "words = sensebeam.load(method='neural', home=sys.argv[1]).tag('The bank has money.');"
        "heavy = {'torch', 'transformers'} & set(sys.modules);"
        "print(json.dumps([len(list(words)), sorted(heavy)]))"
    )
    done = subprocess.run([sys.executable, "-c", script, run["home"].path], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [2, []]


def test_cuda_without_a_gpu_says_what_is_missing(run, cli):
    home = run["home"].path
    result = cli("tag", "a bank", "--method", "neural", "--device", "cuda", "--home", home)
    assert result.exit_code == 1 and "onnxruntime-gpu" in result.stderr


def test_an_untrained_home_names_the_command(tiny_home, cli):
    result = cli("tag", "a bank", "--method", "neural", "--home", tiny_home.path)
    assert result.exit_code == 1 and "train-models --method neural" in result.stderr


def test_a_pack_takes_neural_to_an_install_without_torch(run, cli, tmp_path):
    assert cli("pack", tmp_path / "lab.pack", "--home", run["home"].path).exit_code == 0
    assert cli("setup", "--from", tmp_path / "lab.pack", "--home", tmp_path / "home").exit_code == 0
    light = command_with_only([*TAGGING, "onnxruntime", "tokenizers"], tmp_path / "packages")
    tag = ["tag", "A river ran by a muddy bank.", "--method=neural", "--format=jsonl", "--home"]
    there = light(*tag, tmp_path / "home")
    assert "bank%" in there.stdout, there.stderr
    assert there.stdout == cli(*tag, run["home"].path).stdout


def test_workers_have_consecutive_numbers_by_which_they_share_the_gpus(tmp_path):
    def number(_):
        (tmp_path / str(os.getpid())).touch()
        while len(list(tmp_path.iterdir())) < 2:  # so that one worker does not take both
            time.sleep(0.05)
        return worker_number()

    first, second = sorted(Runner(workers=2).map(number, range(2), "Numbering"))
    assert second == first + 1
