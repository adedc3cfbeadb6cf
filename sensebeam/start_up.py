"""Quick imports, for a process that is ours: a command or a worker, and never a user's program."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class _Refusal(NamedTuple):
    """An import hook. A None in `sys.modules` would not do: Cython takes it for the module."""

    names: tuple[str, ...]

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in self.names:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def importing(without: tuple[str, ...] = ()) -> Iterator[None]:
    """For a block of imports, in which the packages `without` seem not to be installed.

    A library then skips the features that they serve. What is imported lives as long as the
    process, so the garbage collector is spared it, both now and at exit.
    """
    collects, modules = gc.isenabled(), len(sys.modules)
    gc.disable()
    sys.meta_path.insert(0, refusal := _Refusal(without))
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)
        if len(sys.modules) > modules:
            gc.freeze()
        if collects:
            gc.enable()


def collect_seldom() -> None:
    """For a command that compiles, or an eighth of numba's time goes on collecting garbage."""
    gc.set_threshold(200_000)


def start_numba() -> None:
    """Its first kernel has numba import scipy.linalg, only to learn whether there is a BLAS."""
    with importing(without=("scipy.linalg",)):
        import numpy as np

        from sensebeam.arrays import best_in_runs

        best_in_runs(np.zeros(0, np.float32), np.zeros(1, np.int64))
