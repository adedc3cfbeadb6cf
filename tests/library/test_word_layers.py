"""Cutting a transformer in two, on small random models of every layout."""

from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from sensebeam.errors import SensebeamError
from sensebeam.methods.neural.sizes import SIZES

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from sensebeam.methods.neural import export
from sensebeam.methods.neural.contexts import read_contexts
from sensebeam.methods.neural.encoder import (
    CONTEXT,
    WORDS,
    model_file,
    open_session,
)
from sensebeam.methods.neural.pruning import narrow
from sensebeam.methods.neural.windows import (
    SENTENCES,
    Windows,
)
from sensebeam.methods.neural.word_encoder import cut_in_two
from sensebeam.methods.neural.word_layers import (
    LAYOUTS,
    Places,
)


@pytest.fixture(autouse=True)
def _seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def model_of(layout):
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        layout, num_hidden_layers=4, initializer_range=0.2, **shape
    )
    model = transformers.AutoModel.from_config(config).eval()
    if layout == "mpnet":
        model.encoder.relative_attention_bias.weight.zero_()  # which word layers leave out
    return model


def pieces_of(windows, length):
    return torch.randint(10, 1000, (windows, length))


def halves(model, word_layers):
    sample = [(pieces_of(40, 20), torch.ones((40, 20), dtype=torch.bool))]
    return cut_in_two(deepcopy(model), replace(SIZES["base"], word_layers=word_layers), sample, 16)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_first_word_layer_gives_what_the_models_own_layer_does(layout):
    model, pieces, positions = model_of(layout), pieces_of(1, 30), torch.tensor([[1, 7, 29]])
    expected = model(pieces, output_hidden_states=True).hidden_states[3][0, positions]
    context, words = halves(model, (2, 3))
    found = words.states(context(pieces), Places(positions))
    torch.testing.assert_close(found, torch.layer_norm(expected, [32]), atol=0.05, rtol=0)


@pytest.mark.parametrize("layout", ["bert", "modernbert"])
def test_padding_and_other_words_change_no_words_vector(layout):
    context, words = halves(model_of(layout), (1, 4))
    states, lengths = context(pieces_of(2, 12)), [12, 5]
    positions = torch.tensor([[1, 4, 9], [2, 0, 0]])
    real_pieces = torch.arange(12) < torch.tensor(lengths)[:, None]
    together = words(states, Places(positions, positions > 0, real_pieces))
    alone = [
        words(states[None, window, : lengths[window]], Places(torch.tensor([[position]])))[0, 0]
        for window, position in [(0, 1), (0, 4), (0, 9), (1, 2)]
    ]
    torch.testing.assert_close(together, torch.stack(alone))


def test_narrowing_drops_the_neurons_that_others_can_stand_in_for():
    layer = model_of("bert").encoder.layer[0]
    up = layer.intermediate.dense
    up.weight[16:], up.bias[:] = up.weight[:16], torch.randn(16).repeat(2)
    text, unseen = torch.randn((2, 500, 32))
    expected = layer.output.dense(layer.intermediate(unseen))
    narrow(layer, layer.intermediate(text), 0.5)
    assert len(up.weight.unique(dim=0)) == len(up.weight) == 16
    found = layer.output.dense(layer.intermediate(unseen))
    torch.testing.assert_close(found, expected, atol=0.02, rtol=0)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Base's layout. The real small encoder is exported where it is trained."""
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("onnx")
    context, words = halves(model_of("modernbert"), (2, 3))
    export.export_context(context, folder)
    export.export_words(words, folder)
    return folder, context, words


@pytest.mark.parametrize(("quantised", "tolerance"), [(False, 1e-4), (True, 0.08)])
def test_onnx_agrees_on_windows_longer_than_local_attention(exported, quantised, tolerance):
    folder, context, words = exported
    pieces, positions = pieces_of(1, SENTENCES.width + 2), torch.tensor([[1, 70, SENTENCES.width]])
    first, second = (open_session(folder / model_file(n, quantised)) for n in (CONTEXT, WORDS))
    [states] = first.run(None, {"pieces": pieces.numpy()})
    [found] = second.run(None, {"context": states, "positions": positions.numpy()})
    np.testing.assert_allclose(found, words(context(pieces), Places(positions)), atol=tolerance)


def test_reading_contexts_goes_on_from_what_is_on_disk(exported, tmp_path):
    session = open_session(exported[0] / model_file(CONTEXT, quantised=True))
    pieces, offsets = np.arange(100, 112), np.array([0, 3, 7, 12])
    read_contexts(
        session, Windows(pieces, None, offsets, *[None] * 3), np.array([0]), tmp_path / "a", 1
    )
    # Were the first window read again, it would now come out differently.
    changed = Windows(pieces + 50 * (np.arange(12) < 3), None, offsets, *[None] * 3)
    states = read_contexts(session, changed, np.array([0, 2]), tmp_path / "a", 2)
    for window in (slice(0, 3), slice(7, 12)):
        [[expected]] = session.run(None, {"pieces": pieces[None, window]})
        np.testing.assert_array_equal(states[window], expected.astype(np.float16))
    assert not states[3:7].any()


def test_a_full_disk_is_refused_before_contexts_are_read(exported, tmp_path, monkeypatch):
    session = open_session(exported[0] / model_file(CONTEXT, quantised=True))
    windows = Windows(np.arange(100, 112), None, np.array([0, 12]), *[None] * 3)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=12 * 32 * 2 - 1))
    with pytest.raises(SensebeamError, match="Free some disk"):
        read_contexts(session, windows, np.array([0]), tmp_path / "a", 1)
