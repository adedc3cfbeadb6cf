"""Counts for a runner's own monitoring."""

from collections.abc import Iterable


def add_to_counters(counts: Iterable[tuple[str, int]]) -> None:
    """Call in a step of a pipeline. Dask has no counters, and passes over these."""
    from apache_beam.metrics import Metrics

    for name, count in counts:
        Metrics.counter("sensebeam", name).inc(count)
