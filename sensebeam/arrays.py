"""Operations on flat arrays that offsets cut into runs."""

import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
# numba checks a kernel's types itself, and its integers are not Python's.
_Compiler = Callable[[Callable[..., Any]], Callable[..., Any]]
_NO_CACHE = (
    "sensebeam must compile its code at every start, as it can write neither to its install nor "
    "to your cache folder. To start quickly, set NUMBA_CACHE_DIR to a folder of your own."
)


def _compiler(**settings: Any) -> _Compiler:
    settings |= {"nogil": True, "no_cfunc_wrapper": True}  # an entry for C would slow compiling

    def compile_lazily(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return numba.njit(cache=True, **settings)(function)
        except RuntimeError:
            # numba can write to none of its cache folders. A temporary folder would not do:
            # the cache is pickles, which another user could plant there.
            warnings.warn(_NO_CACHE, stacklevel=1)
            return numba.njit(**settings)(function)

    return compile_lazily


# For every hot loop: compiled once per install, and without the GIL so that threads scale.
kernel = _compiler()
# Lets sums run in SIMD lanes, in a fixed order. Unless it is inlined, a caller runs one copy of it
# when just compiled and another when loaded from the cache, and the two can round differently.
simd_kernel = _compiler(
    fastmath={"reassoc", "contract", "nsz", "arcp"},
    error_model="numpy",
    forceinline=True,
)
# For what kernels call per token. It allocates nothing, so its arrays need no reference counts.
# numba has no public switch for that, so pyproject.toml bounds its version.
# Python calls it as plain Python, whose integers do not wrap.
inlined: _Compiler = register_jitable(_nrt=False, forceinline=True, no_cfunc_wrapper=True)


def offsets_of(lengths: Array) -> Array:
    """Offsets of runs that have these lengths: run i is `offsets[i]:offsets[i + 1]`."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def group_offsets(groups: Array, size: int) -> Array:
    """Offsets of the runs 0 to `size - 1` once `groups` is sorted."""
    return offsets_of(np.bincount(groups, minlength=size))


def run_ids(offsets: Array) -> Array:
    """For each element, the run that it is in."""
    return np.arange(len(offsets) - 1, dtype=np.int32).repeat(offsets[1:] - offsets[:-1])


def ranges(starts: Array, lengths: Array) -> Array:
    """The ranges `start:start + length`, joined."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def take_runs(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """The chosen runs' positions, joined, and for each the place in `chosen` of its run."""
    lengths = offsets[chosen + 1] - offsets[chosen]
    return ranges(offsets[chosen], lengths), run_ids(offsets_of(lengths))


def positions_by_value(values: Array) -> dict[Any, Array]:
    """Where each distinct value stands, the values in order."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))


def spans_of_about(size: int, offsets: Array) -> list[tuple[int, int]]:
    """Starts and ends that divide all elements into whole runs, about `size` elements at a time."""
    cuts = offsets[np.searchsorted(offsets, np.arange(0, offsets[-1], size))]
    return list(pairwise(np.union1d(cuts, offsets[-1:]).tolist()))


def padded_runs(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """The chosen runs' positions as rows, padded with their last, and which of them are real."""
    starts, ends = offsets[chosen, None], offsets[chosen + 1, None]
    positions = starts + np.arange((ends - starts).max())
    return np.minimum(positions, ends - 1), positions < ends


def flat(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A table's column in one piece."""
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


@kernel
def best_in_runs(scores: Array, offsets: Array) -> Array:
    """The position of each run's highest score, the first on a tie; -1 where none is above -inf."""
    best = np.full(len(offsets) - 1, -1, np.int64)
    for run in range(len(best)):
        top = -np.inf
        for position in range(offsets[run], offsets[run + 1]):
            if scores[position] > top:
                top = scores[position]
                best[run] = position
    return best


def frozen(array: Array, dtype: type | None = None) -> Array:
    """A read-only view, as a memory map is, so that a kernel is compiled for one type only."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def softmax_in_runs(scores: Array, offsets: Array) -> Array:
    """Each run's scores as probabilities. No run may be empty."""
    lengths = np.diff(offsets)
    raised = np.exp(scores - np.repeat(np.maximum.reduceat(scores, offsets[:-1]), lengths))
    return raised / np.repeat(np.add.reduceat(raised, offsets[:-1]), lengths)


@inlined
def softmax(chances: Array, scores: Array, first: int, end: int) -> float:
    """Writes one run's probabilities, and gives the log of the sum of its scores' exponentials."""
    best, total = scores[first], np.float32(0)
    for row in range(first + 1, end):
        best = max(best, scores[row])
    for row in range(first, end):
        chances[row] = np.exp(scores[row] - best)
        total += chances[row]
    for row in range(first, end):
        chances[row] *= np.float32(1) / total
    return best + np.log(total)


def unit(vectors: Array) -> Array:
    """Each row at length 1, as float32. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return (vectors / (lengths + np.float32(1e-9))).astype(np.float32, copy=False)


_TAKE = pc.get_function("take")


def take(values: pa.Array, positions: pa.Array) -> pa.Array:
    """`values.take(positions)`, at a quarter of its fixed cost, which one sentence would feel."""
    return _TAKE.call([values, positions])
