"""Runs a transform on the runner that the user chose. Importing this does not import Beam."""

import argparse
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import apache_beam as beam
    from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beam's DirectRunner would download Prism, so all its names mean the engine that it has built in.
_ENGINES = {"direct": "local", "switchingdirect": "local", "fnapi": "local", "dask": "dask"}


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):  # no container, or "max"
        return cores or 1
    return min(cores or 1, math.ceil(quota / period))


@dataclass(frozen=True)
class Progress:
    """How a pipeline's progress shows. By default: outputs, out of the items."""

    description: str
    weigh: Callable[[Any], int] = lambda _: 1  # the work that an output element stands for
    settings: dict[str, Any] = field(default_factory=dict)  # tqdm's

    @classmethod
    def of(cls, progress: "Progress | str") -> "Progress":
        return cls(progress) if isinstance(progress, str) else progress

    def bar(self, elements: int) -> "tqdm":
        from sensebeam.progress import bar

        return bar(None, self.description, **{"total": elements, **self.settings})


@dataclass(frozen=True)
class Work:
    """A pipeline for an engine to run: items, the steps that each takes alone, and a last sum."""

    steps: Callable[["beam.PCollection"], "beam.PCollection"]
    items: Sequence[Any]
    progress: Progress = Progress("")
    combine: "beam.CombineFn | None" = None

    def expand(self, pipeline: "beam.Pipeline") -> "beam.PCollection":
        import apache_beam as beam

        create = beam.Create(self.items).with_output_types(Any)
        return self.steps(pipeline | "Items" >> create)

    def combined(self, outputs: "beam.PCollection") -> "beam.PCollection":
        import apache_beam as beam

        return outputs | beam.CombinePerKey(self.combine) if self.combine else outputs


@dataclass(frozen=True)
class Runner:
    """With one worker a local pipeline runs in this process."""

    workers: int = 1
    beam_args: tuple[str, ...] = ()
    owns_process: bool = False  # as a command's does, so that no other code will want Beam

    @property
    def name(self) -> str:
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--runner", nargs="?")
        return parser.parse_known_args(self.beam_args)[0].runner or "DirectRunner"

    @property
    def engine(self) -> str:
        """`local`, `dask` or `portable`."""
        return _ENGINES.get(self.name.rpartition(".")[2].lower().removesuffix("runner"), "portable")

    def apply(
        self,
        transform: "beam.PTransform",
        items: Iterable[Any],
        progress: Progress | str,
        combine: "beam.CombineFn | None" = None,
    ) -> list[Any]:
        """Runs a linear transform on the items. Gives its outputs, in any order.

        The transform must not group: locally, parts of the items run as separate pipelines. Outputs
        that are `(key, value)` pairs can be added up by key with `combine`.
        """
        steps = lambda elements: elements | transform  # noqa: E731
        return self._run(Work(steps, list(items), Progress.of(progress), combine))

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], progress: Progress | str
    ) -> list[Result]:
        """Calls the function on each item, in a pipeline. Gives the results in the items' order."""

        def steps(pairs: "beam.PCollection") -> "beam.PCollection":
            from sensebeam.transforms.map_values import MapValues

            return pairs | MapValues(function)

        shown = Progress.of(progress)
        numbered = replace(shown, weigh=lambda pair: shown.weigh(pair[1]))
        results = dict(self._run(Work(steps, list(enumerate(items)), numbered)))
        return [results[position] for position in range(len(results))]

    def _run(self, work: Work) -> list[Any]:
        """A worker's error is raised as it was raised; from a job service, as one message."""
        engine = import_module(f"{__package__}.engines.{self.engine}")
        return engine.run(work, self) if work.items else []
