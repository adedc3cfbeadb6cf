"""Writes the encoder's halves as ONNX: in float32 for a GPU, and in int8 for a CPU."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from sensebeam.methods.neural.encoder import CONTEXT, WORDS, model_file
from sensebeam.methods.neural.word_encoder import ContextEncoder, PooledEncoder, WordEncoder
from sensebeam.methods.neural.word_layers import Places

_HAS_OUTLIERS = "mlp.Wo"  # in ModernBERT, a few pieces' inputs to this map dwarf the others'


class _RowScaled(nn.Module):
    """The same linear map, on rows brought to one range, so that each keeps all 8 bits."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, rows: Tensor) -> Tensor:
        largest = rows.abs().amax(-1, keepdim=True) + 1e-6
        mapped = nn.functional.linear(rows / largest, self.linear.weight) * largest
        return mapped if self.linear.bias is None else mapped + self.linear.bias


class _Unpadded(nn.Module):
    def __init__(self, words: WordEncoder) -> None:
        super().__init__()
        self.words = words

    def forward(self, context: Tensor, positions: Tensor) -> Tensor:
        return self.words(context, Places(positions))


def export_context(context: ContextEncoder, folder: Path) -> None:
    context.transformer.set_attn_implementation("eager")  # which exports as fewer operations
    inputs = ("pieces", "tokens") if isinstance(context, PooledEncoder) else ("pieces",)
    example = {name: torch.ones((2, 9), dtype=torch.int64) for name in inputs}
    _export(context, example, folder, CONTEXT)


def export_words(words: WordEncoder, folder: Path) -> None:
    example = {
        "context": torch.ones((2, 9, words.projection.in_features)),
        "positions": torch.ones((2, 3), dtype=torch.int64),
    }
    _export(_Unpadded(words), example, folder, WORDS)


def _export(half: nn.Module, example: dict[str, Tensor], folder: Path, name: str) -> None:
    half = deepcopy(half).cpu().eval()
    for part, module in list(half.named_modules()):
        if isinstance(module, nn.Linear) and part.endswith(_HAS_OUTLIERS):
            half.set_submodule(part, _RowScaled(module))
    free = torch.export.Dim.DYNAMIC
    with _quiet():
        program = torch.onnx.export(
            half,
            tuple(example.values()),
            input_names=list(example),
            dynamic_shapes=[{0: free, 1: free}] * len(example),
            opset_version=20,
            verbose=False,
        )
        assert program is not None
        model = program.model_proto
        for node in model.graph.node:
            del node.metadata_props[:]  # stack traces, with this machine's paths
        del model.graph.value_info[:]
        onnx.save(model, folder / model_file(name, quantised=False))
        # Weights keep to 7 bits, since without VNNI the CPU's products of 8 by 8 bits saturate.
        quantize_dynamic(
            model,
            folder / model_file(name, quantised=True),
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter's advice is for those who write models."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
