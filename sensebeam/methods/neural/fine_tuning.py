"""The training loop, with checkpoints."""

import time
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from sensebeam.methods.neural.learner import Learner
from sensebeam.methods.neural.training_sets import Step
from sensebeam.progress import bar, say

CHECKPOINT_SECONDS = 180
_HEAD_RATE = 6e-4
_BODY = ("context.", "words.")


def fine_tune(
    learner: Learner,
    plan: Sequence[Step],
    rate: float,
    checkpoint: Path,
) -> None:
    """Takes the plan's steps, from where the checkpoint stopped if there is one."""
    table = learner.synsets.learnt.weight
    trained = dict(learner.named_parameters())
    body = [value for name, value in trained.items() if name.startswith(_BODY)]
    head = [v for name, v in trained.items() if not name.startswith(_BODY) and v is not table]
    adam = torch.optim.AdamW([{"params": body}, {"params": head}], betas=(0.9, 0.99), fused=True)
    # Most rows are seen once or twice. Adagrad's steps, unlike Adam's, follow the error's size.
    dimensions = table.shape[1]
    adagrad = torch.optim.Adagrad(
        [table], dimensions**-0.5, initial_accumulator_value=1 / dimensions
    )
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=table.device, weights_only=True)
        learner.load_state_dict(state["weights"])
        adam.load_state_dict(state["adam"])
        adagrad.load_state_dict(state["adagrad"])
        done = state["done"]
        del state
        say(f"Resuming at step {done:,} of {len(plan):,}")

    learner.eval()  # no dropout: it is slow on a CPU, and text is seen only a few times
    losses: dict[str, float] = {}
    saved = time.monotonic()
    steps = bar(range(done, len(plan)), "Training the encoder", initial=done, total=len(plan))
    for step in steps:
        kind, factor = plan[step].kind, plan[step].rate_factor
        adam.param_groups[0]["lr"], adam.param_groups[1]["lr"] = factor * rate, factor * _HEAD_RATE
        loss, weight = learner.loss(plan[step])
        loss.backward()
        nn.utils.clip_grad_norm_(body + head, 1.0)
        adam.step()
        with torch.sparse.check_sparse_tensor_invariants(False):
            adagrad.step()
        learner.zero_grad()
        mean = loss.item() / weight
        losses[kind] = 0.97 * losses.get(kind, mean) + 0.03 * mean
        steps.set_postfix(losses, refresh=False)
        if time.monotonic() - saved >= CHECKPOINT_SECONDS or step + 1 == len(plan):
            state = {"adam": adam.state_dict(), "adagrad": adagrad.state_dict(), "done": step + 1}
            torch.save(state | {"weights": trained}, checkpoint.with_suffix(".draft"))
            checkpoint.with_suffix(".draft").replace(checkpoint)
            saved = time.monotonic()
