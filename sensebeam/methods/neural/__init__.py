"""The most accurate method: hybrid and a transformer encoder. Tagging needs no torch."""

from sensebeam.methods import MethodSpec, Option, PartSpec

_COMMAND = "sensebeam train-models --method neural"
MULTILINGUAL_PART = "multilingual-encoder"

SPEC = MethodSpec(
    "neural",
    load=f"{__name__}.method:load",
    train=f"{__name__}.train:train",
    load_carried=f"{__name__}.carried:load",
    train_carried=f"{__name__}.train:train_carried",
    parts={
        "encoder": PartSpec(1, _COMMAND, costly=True),
        "neural": PartSpec(1, _COMMAND),
        MULTILINGUAL_PART: PartSpec(1, f"{_COMMAND} --language CODE", costly=True, carried=True),
    },
    options=(Option("device", "cpu", "where it runs.", ("cpu", "cuda")),),
    training_options=(
        Option("encoder", None, "small, base, large, a name on huggingface.co, or a folder."),
        Option("max_steps", None, "stop training early.", least=1),
    ),
    second_readings=True,
    is_slow=lambda options: True,
)
