"""Trains a tiny random model as `--encoder large` trains ModernBERT, and tags with it."""

import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from sensebeam.arrays import best_in_runs
from sensebeam.corpus import TaggedCorpus
from sensebeam.home import Home
from sensebeam.methods.neural.sizes import SIZES
from sensebeam.wordnet.lexicon import Lexicon

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from sensebeam.methods.neural import training
from sensebeam.methods.neural.encoder import Encoder
from sensebeam.methods.neural.learner import in_runs
from sensebeam.methods.neural.windows import PASSAGES, WindowCutter

PASSES = 40


def train(cli, home, *arguments):
    command = ["train-models", "--method", "neural", "--encoder", "large", "--workers", 1]
    return cli(*command, "--home", home.path, *arguments)


@pytest.fixture(scope="module")
def run(_built_tiny_home, tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("two-towers")
    home, model = Home(shutil.copytree(_built_tiny_home, folder / "home")), folder / "model"
    _, tokenizer = training.load_pretrained(training.GLOSS_ENCODER)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(num_hidden_layers=1, initializer_range=0.2, **sizes)
    transformers.BertModel(config).save_pretrained(model)
    tokenizer.save_pretrained(model)
    passes = SIZES["large"].passes[:1] * PASSES
    seen = {"home": home, "tokenizer": tokenizer.backend_tokenizer}
    real = training.fine_tune

    def fine_tune(learner, *arguments):
        seen["learner"] = learner
        real(learner, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        size = replace(SIZES["large"], encoder=str(model), rate=3e-3, passes=passes)
        patch.setitem(SIZES, "large", size)
        patch.setattr(training, "fine_tune", fine_tune)
        result = train(cli, home, "--max-steps", 3 * PASSES)
        assert result.exit_code == 0, result.output
        yield seen


@torch.no_grad()
def test_the_glosses_alone_learn_to_tell_the_senses_apart(run):
    learner = run["learner"]
    data = learner.sets["corpus"]
    states, tokens = learner.states("corpus", np.arange(len(data.windows)))
    words = np.zeros((len(data.batch), learner.synsets.dimensions), np.float32)
    words[tokens] = learner.words.vectors(states).cpu()
    rows = learner.gloss_row[data.batch.candidates]
    glosses = in_runs(lambda rows: learner.gloss_vectors("glosses", rows), rows)
    scores = (words[data.batch.candidate_token] * glosses).sum(1)
    best = best_in_runs(scores, np.unique(data.batch.token_candidates))
    best = best[np.isin(data.batch.candidate_token[best], tokens[data.batch.polysemy[tokens] > 1])]
    assert len(set(data.batch.candidates[best])) > 2 and data.gold[best].all()


@torch.no_grad()
def test_tagging_takes_the_mean_of_a_words_pieces(run):
    learner, part = run["learner"].cpu(), run["home"].open("encoder")
    batch = TaggedCorpus.open(run["home"], Lexicon(run["home"])).batch
    batch = replace(batch, text=pa.array([f"{t}qx" for t in batch.text]))
    windows = WindowCutter(run["tokenizer"], PASSAGES).cut(batch)
    expected = []
    for window in range(len(windows)):
        pieces = slice(*windows.window_pieces[window : window + 2])
        [states] = learner.context.transformer(torch.tensor(windows.pieces[None, pieces]))[0]
        for token in windows.words[slice(*windows.window_words[window : window + 2])]:
            own = states[windows.tokens[pieces] == token]
            assert len(own) > 1
            expected.append(learner.words.vectors(torch.layer_norm(own.mean(0), own.shape[1:])))
    for quantised, tolerance in ((False, 1e-4), (True, 0.05)):
        found = Encoder(part, quantised=quantised).read(batch).vectors
        np.testing.assert_allclose(found, np.stack(expected), atol=tolerance)


@pytest.mark.skipif(torch.cuda.is_available(), reason="GPU")
def test_a_whole_training_without_a_gpu_is_refused_and_the_old_encoder_stays(run, cli):
    result = train(cli, run["home"])
    assert result.exit_code == 1 and "no GPU" in result.stderr
    assert run["home"].problem("neural") is None
