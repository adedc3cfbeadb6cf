"""Beam's direct engine, `FnApiRunner`: one pipeline here, or many small ones in a process pool.

Beam's own process mode listens on every interface, hangs when a worker dies, and gives each worker
a fixed share of the work.
"""

import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from sensebeam.pipelines.engines import no_logged_failures, original_error
from sensebeam.pipelines.engines.pool import map_batches
from sensebeam.pipelines.runner import Runner, Work
from sensebeam.start_up import importing, start_numba

# Where they are installed, these take two thirds of Beam's import. Our files go through fsspec.
_CLOUD_CLIENTS = ("apitools", "azure", "boto3", "google.api_core", "google.auth", "google.cloud")
# Beam pickles a step's function, so the step finds its own pipeline's items and receiver by a key.
_running: dict[str, tuple[Sequence[Any], Callable[[Iterable[Any]], None]]] = {}


def _import_beam() -> None:
    with importing(without=_CLOUD_CLIENTS):
        import apache_beam  # noqa: F401


def import_libraries() -> None:
    start_numba()
    _import_beam()


def _items(_impulse: bytes, key: str) -> Iterable[Any]:
    """Not by `Create`, which pickles and compresses them."""
    return _running[key][0]


def _deliver(element: Any, key: str) -> None:
    _running[key][1]([element])


def _run_here(work: Work, flags: Sequence[str], receive: Callable[[Iterable[Any]], None]) -> None:
    import apache_beam as beam  # a driver that has workers need not wait for this
    from apache_beam.options.pipeline_options import PipelineOptions

    options = PipelineOptions(list(flags), direct_running_mode="in_memory", direct_num_workers=1)
    pipeline = beam.Pipeline("FnApiRunner", options)
    key = uuid.uuid4().hex
    items = pipeline | beam.Impulse() | "Items" >> beam.FlatMap(_items, key)
    work.steps(items) | "Deliver" >> beam.Map(_deliver, key)
    _running[key] = work.items, receive
    try:
        with no_logged_failures():
            pipeline.run().wait_until_finish()
    except Exception as error:
        raise original_error(error) from None
    finally:
        del _running[key]


def _run_batch(
    steps: Callable[[Any], Any], flags: Sequence[str], batch: Sequence[Any]
) -> list[Any]:
    outputs: list[Any] = []
    _run_here(Work(steps, batch), flags, outputs.extend)
    return outputs


def run(work: Work, runner: Runner) -> list[Any]:
    outputs: list[Any] = []
    sums: dict[Any, Any] = {}  # added up as they come, so memory does not grow with the items
    combine = work.combine

    def receive(elements: Iterable[Any]) -> None:
        for element in elements:
            bar.update(work.progress.weigh(element))
            if combine:
                key, value = element
                total = sums[key] if key in sums else combine.create_accumulator()
                sums[key] = combine.add_input(total, value)
            else:
                outputs.append(element)

    with work.progress.bar(len(work.items)) as bar:
        if (workers := min(runner.workers, len(work.items))) > 1:
            task = partial(_run_batch, work.steps, runner.beam_args)
            map_batches(task, work.items, workers, receive, import_libraries)
        else:
            if runner.owns_process:
                _import_beam()
            _run_here(work, runner.beam_args, receive)
    return [(key, combine.extract_output(sums[key])) for key in sums] if combine else outputs
