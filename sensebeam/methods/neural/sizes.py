"""The documented encoders, and how long and how deeply each is trained."""

from dataclasses import dataclass, replace
from pathlib import Path

from sensebeam.errors import SensebeamError

GLOSS_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Size:
    encoder: str
    # The range of layers to train. Those below it are frozen, and those above it dropped.
    # With None the whole model is trained, and it reads the glosses too (`two_towers.py`).
    word_layers: tuple[int, int] | None
    neurons: tuple[float, float]  # the share kept after pruning: in frozen, and in word layers
    rate: float
    pieces_a_step: int
    # Each pass gives, for each kind of text, a range in thousands of word pieces. It trains on
    # that range of the text's windows, once they are sorted by `TrainingSet.ranking`.
    passes: tuple[dict[str, tuple[int, int]], ...]


SIZES = {
    "small": Size(
        "sentence-transformers/all-MiniLM-L12-v2",
        word_layers=(2, 6),
        neurons=(0.5, 0.625),
        rate=4e-4,
        pieces_a_step=700,
        passes=(
            {
                "corpus": (0, 750),
                "examples": (0, 400),
                "definitions": (600, 1350),
                "labels": (700, 2000),
            },
            {"corpus": (0, 700), "examples": (0, 400), "definitions": (0, 600), "labels": (0, 700)},
        ),
    ),
    "base": Size(
        "answerdotai/ModernBERT-base",
        word_layers=(-6, -1),
        neurons=(1, 1),
        rate=2e-4,
        pieces_a_step=1400,
        passes=(  # without the labels, which it made
            {"corpus": (0, 750), "examples": (0, 400), "definitions": (0, 950)},
            {"corpus": (0, 600), "examples": (0, 400), "definitions": (0, 250)},
        ),
    ),
    "large": Size(
        "answerdotai/ModernBERT-large",
        word_layers=None,
        neurons=(1, 1),
        rate=4e-5,
        pieces_a_step=2500,
        passes=(
            {"corpus": (0, 1400), "examples": (0, 500), "definitions": (0, 1300)},
            {"corpus": (0, 1400), "examples": (0, 500), "definitions": (0, 700)},
        ),
    ),
}
# Languages look most alike in these layers. Pruning by English text would harm the others.
MULTILINGUAL = Size(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    word_layers=(-5, -2),
    neurons=(1, 1),
    rate=2e-4,
    pieces_a_step=700,
    passes=(
        {"corpus": (0, 800), "examples": (0, 450), "definitions": (0, 700)},
        {"corpus": (0, 600), "examples": (0, 450), "definitions": (0, 300)},
    ),
)
LICENCES = {
    MULTILINGUAL.encoder: "Apache 2.0",
    GLOSS_ENCODER: "Apache 2.0",
    "sentence-transformers/all-MiniLM-L12-v2": "Apache 2.0",
    "answerdotai/ModernBERT-base": "Apache 2.0",
    "answerdotai/ModernBERT-large": "Apache 2.0",
}
# Pinned, so that a change on the hub cannot change what is trained.
REVISIONS = {
    MULTILINGUAL.encoder: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    GLOSS_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "answerdotai/ModernBERT-base": "8949b909ec900327062f0ebf497f51aef5e6f0c8",
    "answerdotai/ModernBERT-large": "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13",
}


def size_of(encoder: str) -> Size:
    """For one of SIZES, or another model, which is trained as base is unless it is a MiniLM."""
    for name, size in SIZES.items():
        if encoder.lower() in (name, size.encoder.lower()):
            return size
    if Path(encoder).expanduser().is_dir():
        encoder = str(Path(encoder).expanduser().resolve())
    return replace(SIZES["small" if "minilm" in encoder.lower() else "base"], encoder=encoder)


def multilingual_size(encoder: str) -> Size:
    """For `small`, or another multilingual model, which is trained in the same way."""
    if encoder.lower() == "small":
        return MULTILINGUAL
    if (model := size_of(encoder).encoder) in (size.encoder for size in SIZES.values()):
        raise SensebeamError(
            f"{model} knows only English. Leave --encoder out, or name a multilingual model."
        )
    return replace(MULTILINGUAL, encoder=model)
