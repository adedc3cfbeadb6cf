from functools import cache

import numba


@cache
def compiled(helper):
    """An `inlined` helper as kernels run it, with integers that wrap."""
    return numba.njit(helper)
