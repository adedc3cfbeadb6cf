"""A transformer's upper layers, rebuilt to work on the ambiguous words alone.

Such a layer attends to the window as the lower layers left it, so most pieces cost it only a key
and a value, and a word's vector does not depend on which other words are wanted.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from sensebeam.methods.neural.windows import SENTENCES

# Where each family keeps a layer's parts, in the order in which BertWordLayer takes them.
_FEED_FORWARD = "intermediate output.dense output.LayerNorm"
_BERT_PARTS = dict.fromkeys(
    ["bert", "roberta", "xlm-roberta", "electra"],
    "attention.self.query attention.self.key attention.self.value "
    f"attention.output.dense attention.output.LayerNorm {_FEED_FORWARD}",
) | {
    "mpnet": "attention.attn.q attention.attn.k attention.attn.v "
    f"attention.attn.o attention.LayerNorm {_FEED_FORWARD}",
}
LAYOUTS = (*_BERT_PARTS, "modernbert")


@dataclass(frozen=True)
class Places:
    """Where the words stand. A word's states are one row; a window's words are adjacent."""

    positions: Tensor  # (windows, most words)
    real_words: Tensor | None = None  # None where nothing is padded
    real_pieces: Tensor | None = None

    def rows(self, by_window: Tensor) -> Tensor:
        return by_window if self.real_words is None else by_window[self.real_words]

    def by_window(self, rows: Tensor) -> Tensor:
        if self.real_words is None:
            return rows
        padded = rows.new_zeros((*self.real_words.shape, rows.shape[-1]))
        return padded.index_put((self.real_words,), rows)


class WordLayer(nn.Module):
    """What the layouts share. `key` and `value` read the normalised context."""

    def __init__(self, query: nn.Linear, key: nn.Linear, value: nn.Linear, heads: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.heads = query, key, value, heads
        self.attention_norm: nn.Module = nn.Identity()

    def forward(self, words: Tensor, context: Tensor, places: Places) -> Tensor:
        query, key, value = (
            states.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for states in (
                places.by_window(self.query(self.attention_norm(words))),
                self.key(context),
                self.value(context),
            )
        )
        query, key = self.placed(query, key, places.positions)
        scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5
        if places.real_pieces is not None:
            scores = scores.masked_fill(~places.real_pieces[:, None, None], -torch.inf)
        attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        return self.finish(words, places.rows(attended))

    def placed(self, query: Tensor, key: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        return query, key

    def finish(self, words: Tensor, attended: Tensor) -> Tensor:
        raise NotImplementedError

    def read_through(self, weight: Tensor, bias: Tensor) -> None:
        """Puts this linear map of the context in front of the keys and values, at no cost."""
        for linear in (self.key, self.value):
            linear.bias = nn.Parameter(functional.linear(bias, linear.weight, linear.bias))
            linear.weight = nn.Parameter(linear.weight @ weight)


class BertWordLayer(WordLayer):
    def __init__(self, layer: Any, config: Any) -> None:
        query, key, value, *rest = map(layer.get_submodule, _BERT_PARTS[config.model_type].split())
        super().__init__(query, key, value, config.num_attention_heads)
        self.after_attention, self.first_norm, self.up, self.down, self.second_norm = rest

    def finish(self, words: Tensor, attended: Tensor) -> Tensor:
        words = self.first_norm(words + self.after_attention(attended))
        return self.second_norm(words + self.down(self.up(words)))


class ModernBertWordLayer(WordLayer):
    """Local attention is left out, since it reaches across nearly all of a window."""

    cos: Tensor
    sin: Tensor

    def __init__(self, layer: Any, transformer: Any) -> None:
        query, key, value = (_linear(part) for part in layer.attn.Wqkv.weight.chunk(3))
        super().__init__(query, key, value, transformer.config.num_attention_heads)
        self.attention_norm, self.after_attention = layer.attn_norm, layer.attn.Wo
        self.mlp_norm, self.mlp = layer.mlp_norm, layer.mlp
        positions = torch.arange(SENTENCES.width + 2, device=query.weight.device)[None]
        [cos], [sin] = transformer.rotary_emb(query.weight, positions, layer.attention_type)
        sin[:, : sin.shape[1] // 2] *= -1
        self.register_buffer("cos", cos, persistent=False)
        self.register_buffer("sin", sin, persistent=False)

    def placed(self, query: Tensor, key: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        return self._turned(query, positions[:, None]), self._turned(key, slice(key.shape[2]))

    def _turned(self, states: Tensor, positions: Tensor | slice) -> Tensor:
        swapped = torch.cat(states.chunk(2, -1)[::-1], -1)
        return states * self.cos[positions] + swapped * self.sin[positions]

    def finish(self, words: Tensor, attended: Tensor) -> Tensor:
        words = words + self.after_attention(attended)
        return words + self.mlp(self.mlp_norm(words))


def word_layer(layer: Any, transformer: Any) -> WordLayer:
    """For a layer of a model whose type is in LAYOUTS."""
    if transformer.config.model_type == "modernbert":
        return ModernBertWordLayer(layer, transformer)
    return BertWordLayer(layer, transformer.config)


def _linear(weight: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], weight.shape[0], bias=False)
    linear.weight = nn.Parameter(weight.detach().clone())
    return linear
