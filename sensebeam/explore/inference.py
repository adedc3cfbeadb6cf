"""Intervals and tests for proportions, with the document as the unit that was sampled.

`hits` and `trials` have a row for each document and a column for each proportion. The documents
are in order of group, and `offsets` bounds the groups.
"""

import numpy as np
from scipy import sparse, special

from sensebeam.arrays import Array

SHUFFLES = 999
# A few proportions at a time meet many shuffles, so that their terms stay in the cache.
_BLOCK, _SHUFFLES_AT_ONCE = 16, 37
_TAIL = 0.025


def group_sums(values: Array, offsets: Array) -> Array:
    return np.add.reduceat(values, offsets[:-1])


def intervals(hits: Array, trials: Array, offsets: Array) -> tuple[Array, Array]:
    """Each group's 95% bounds. NaN where fewer than two documents have trials.

    Korn and Graubard's interval: the exact binomial one, for as many independent trials as would
    vary as much as the documents do.
    """
    total, documents = group_sums(trials, offsets), group_sums((trials > 0) * 1, offsets)
    with np.errstate(divide="ignore", invalid="ignore"):
        part = group_sums(hits, offsets) / total
        residuals = hits - np.repeat(part, np.diff(offsets), axis=0) * trials
        variance = group_sums(residuals**2, offsets) / total**2 * documents / (documents - 1)
        widening = (special.stdtrit(documents - 1, _TAIL) / special.ndtri(_TAIL)) ** 2
        size = np.fmin(part * (1 - part) / (variance * widening), total)
    low = np.where(part == 0, 0, special.betaincinv(part * size, (1 - part) * size + 1, _TAIL))
    high = np.where(part == 1, 1, special.betaincinv(part * size + 1, (1 - part) * size, 1 - _TAIL))
    return np.where(documents > 1, low, np.nan), np.where(documents > 1, high, np.nan)


def p_values(hits: Array, trials: Array, offsets: Array) -> Array:
    """How often shuffling documents between the groups makes them differ as much.

    A group's excess of hits is scaled by its own documents' variance, or the binomial's if that
    is more, so no one document adds more than 1. NaN if there is nothing to shuffle.
    """
    size, width = hits.shape
    if not 1 < len(offsets) - 1 < size:
        return np.full(width, np.nan)
    part = hits.sum(0) / np.maximum(trials.sum(0), 1)
    residuals = hits - part * trials
    terms = np.stack([residuals, residuals**2, part * (1 - part) * trials], axis=1)
    varying = np.flatnonzero(residuals.any(0))  # the share of a word's only sense never differs
    blocks = [varying[at : at + _BLOCK] for at in range(0, len(varying), _BLOCK)]
    block_terms = [np.ascontiguousarray(terms[:, :, block].reshape(size, -1)) for block in blocks]

    def statistics(orders: Array) -> Array:
        """A row for each order of the documents."""
        ends = (offsets[1:] + size * np.arange(len(orders))[:, None]).ravel()
        members = sparse.csr_array((np.ones(orders.size), orders.ravel(), np.append(0, ends)))
        found = np.zeros((len(orders), width))
        for block, own in zip(blocks, block_terms, strict=True):
            excess, seen, binomial = np.hsplit(members @ own, 3)
            scaled = excess**2 / np.maximum(np.maximum(seen, binomial), 1e-12)
            found[:, block] = scaled.reshape(len(orders), -1, len(block)).sum(1)
        return found

    observed = statistics(np.arange(size)[None]) * (1 - 1e-9)
    random, extreme = np.random.default_rng(0), np.zeros(width)
    for _ in range(SHUFFLES // _SHUFFLES_AT_ONCE):
        orders = np.array([random.permutation(size) for _ in range(_SHUFFLES_AT_ONCE)])
        extreme += (statistics(orders) >= observed).sum(0)
    return (extreme + 1) / (SHUFFLES + 1)
