"""Cuts a pretrained transformer in two: frozen layers for the context, and word layers to train."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from sensebeam.methods.neural.pruning import narrow_layers
from sensebeam.methods.neural.sizes import Size
from sensebeam.methods.neural.word_layers import Places, WordLayer, word_layer

_RIDGE = 1e-3


class ContextEncoder(nn.Module):
    """Gives the states of all the pieces of windows of one length."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, pieces: Tensor) -> Tensor:
        return self.transformer(pieces)[0]


class PooledEncoder(ContextEncoder):
    """Gives each piece the mean of the states of its token's pieces."""

    def forward(self, pieces: Tensor, tokens: Tensor, real: Tensor | None = None) -> Tensor:  # type: ignore[override]
        states = self.transformer(pieces, attention_mask=real)[0]
        same = (tokens[:, :, None] == tokens[:, None]).to(states.dtype)
        return same / same.sum(2, keepdim=True) @ states


class WordEncoder(nn.Module):
    """Gives a unit vector for each wanted piece, from its window's states."""

    def __init__(self, layers: Iterable[WordLayer], width: int, dimensions: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.projection = nn.Linear(width, dimensions)

    def forward(self, context: Tensor, places: Places) -> Tensor:
        return self.vectors(self.states(context, places))

    def vectors(self, states: Tensor) -> Tensor:
        return functional.normalize(self.projection(states), dim=-1)

    def states(self, context: Tensor, places: Places) -> Tensor:
        windows = torch.arange(context.shape[0], device=context.device)[:, None]
        words = places.rows(context.flatten(0, 1)[places.positions + windows * context.shape[1]])
        context = _normalised(context)
        for layer in self.layers:
            words = layer(words, context, places)
        return _normalised(words)


@torch.no_grad()
def cut_in_two(
    transformer: Any, size: Size, sample: Sequence[tuple[Tensor, Tensor]], dimensions: int
) -> tuple[ContextEncoder, WordEncoder]:
    """Takes `transformer` apart. `sample` is some padded windows, with their masks."""
    depth = transformer.config.num_hidden_layers
    layers = next(
        module
        for module in transformer.modules()
        if isinstance(module, nn.ModuleList) and len(module) == depth
    )
    assert size.word_layers
    numbers = range(depth)[slice(*size.word_layers)]
    del layers[numbers.stop :]
    if min(size.neurons) < 1:
        shares = {layer: size.neurons[number in numbers] for number, layer in enumerate(layers)}
        narrow_layers(transformer, shares, sample)
    upper = [word_layer(layers[number], transformer) for number in numbers]
    seen = []
    for pieces, mask in sample:
        states = transformer(pieces, attention_mask=mask, output_hidden_states=True).hidden_states
        seen.append(torch.stack(states[numbers.start : numbers.stop])[:, mask])
    # A word layer sees an earlier context than it is used to, so it guesses the later one.
    inputs = torch.cat(seen, 1)
    context = _normalised(inputs[0])
    for layer, expected in zip(upper, inputs, strict=True):
        layer.read_through(*fit_linear(context, layer.attention_norm(expected)))
    del layers[numbers.start :]
    if hasattr(transformer, "final_norm"):
        transformer.final_norm = nn.Identity()
    return ContextEncoder(transformer), WordEncoder(upper, inputs.shape[-1], dimensions)


def fit_linear(inputs: Tensor, outputs: Tensor, ridge: float = _RIDGE) -> tuple[Tensor, Tensor]:
    """The weight and bias of the linear map that best gives `outputs`."""
    centred = inputs - inputs.mean(0)
    products = centred.T @ centred
    products.diagonal().add_(ridge * products.diagonal().mean() + 1e-6)
    weight = torch.linalg.solve(products, centred.T @ (outputs - outputs.mean(0))).T.contiguous()
    return weight, outputs.mean(0) - weight @ inputs.mean(0)


def _normalised(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:])
