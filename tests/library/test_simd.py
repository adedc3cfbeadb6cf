import numba
import numpy as np
import pytest

from sensebeam.simd import dot, load, maximum, minimum, prefetch, store, zeros

SIZE = 23  # fills no register evenly


@numba.njit
def compute(small, floats, rounded):
    prefetch(small, 10**9, SIZE)
    total = zeros(SIZE, np.int16)
    for row in range(len(small)):
        total += load(small, (row, 1), SIZE)
    mixed = 0.3 * total - load(floats, 1, SIZE)
    store(rounded, 0, minimum(maximum(mixed, -40), 50))
    return dot(maximum(total, 0), load(small, 2, SIZE)), dot(mixed, total)


def test_vectors_compute_as_numpy_does():
    random = np.random.default_rng(0)
    small = random.integers(-128, 128, (9, 2, 30), np.int8)
    floats, rounded = random.random((2, 30), np.float32), np.ones(30, np.int8)
    whole, real = compute(small, floats, rounded)
    total = small[:, 1, :SIZE].sum(axis=0)
    mixed = 0.3 * total - floats[1, :SIZE]
    assert rounded.tolist() == [*np.rint(mixed.clip(-40, 50)), *[1] * (30 - SIZE)]
    assert whole == total.clip(min=0) @ small[2, 0, :SIZE]
    assert real == pytest.approx(mixed @ total, rel=1e-5)
