"""The default method: several knowledge sources under one small ranker."""

from sensebeam.methods import MethodSpec, PartSpec

SPEC = MethodSpec(
    "hybrid",
    load=f"{__name__}.method:load",
    train=f"{__name__}.train:train",
    load_carried=f"{__name__}.carried:load",
    train_carried=f"{__name__}.carrying:train",
    parts={
        "hybrid": PartSpec(
            3, "sensebeam train-models --method hybrid", not_for_tagging=("held_out_*",)
        )
    },
)
