"""Starts the workers of `tag-corpus` while its driver is still importing and checking.

So this module imports nothing heavy.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from sensebeam.options import Options
from sensebeam.pipelines.engines import local, pool
from sensebeam.pipelines.runner import Runner
from sensebeam.resources import storage

WORTH_A_WORKER = 2 << 20  # about the bytes whose tagging pays for starting one


def _sizes(inputs: Sequence[str]) -> Iterator[int]:
    """Of the local files, found as they are asked for. The driver reports any mistake."""
    with contextlib.suppress(OSError):
        for name in inputs:
            if os.path.isfile(name):
                yield os.path.getsize(name)
            for folder, _, names in os.walk(name):
                yield from (os.path.getsize(os.path.join(folder, each)) for each in names)


def _open_tagger(home: str | None, options: Options, beam_args: Sequence[str]) -> None:
    local.import_libraries()
    from sensebeam.transforms.taggers import TaggerRecipe

    storage.use_beam_options(beam_args)
    TaggerRecipe.of(home, options)


def head_start(
    inputs: Sequence[str], home: str | None, options: Options, runner: Runner
) -> contextlib.AbstractContextManager[None]:
    """It starts none unless the input is large enough for all."""
    enough = (total >= runner.workers * WORTH_A_WORKER for total in accumulate(_sizes(inputs)))
    if runner.engine == "local" and runner.workers > 1 and any(enough):
        prepare = partial(_open_tagger, home, options, runner.beam_args)
        return pool.started_early(runner.workers, prepare)
    return contextlib.nullcontext()
