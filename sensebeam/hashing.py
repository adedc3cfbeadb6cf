"""Hash functions, and look-ups by hash.

Stored models hold these functions' values, so none can change or stand in for another.
"""

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.simd import AHEAD, prefetch

ABSENT = 0  # a key table's rows count from 1, so that row 0 can describe an unknown key
EMPTY_KEY = _SPREAD = 0x2545F4914F6CDD1D
_FNV_PRIME = 0x100000001B3
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_WEIGHT_BITS = 19
WEIGHT_ROWS = 1 << _WEIGHT_BITS


@kernel
def mix(first: int, second: int) -> int:
    """One well-spread int64 from two (SplitMix64's finaliser)."""
    value = np.uint64(first) * _GOLDEN_RATIO + np.uint64(second)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(value ^ (value >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def _fnv(offsets: Array, data: Array) -> Array:
    hashes = np.empty(len(offsets) - 1, np.int64)
    for string in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        position, end, previous = offsets[string], offsets[string + 1], 0
        while position < end:
            byte = int(data[position])
            position += 1
            if byte == 0xE2 and data[position] == 0x80 and data[position + 1] == 0x99:
                byte, position = 0x27, position + 2
            elif byte == 0xC2 and data[position] == 0xA0:
                byte, position = 0x20, position + 1
            elif 0x09 <= byte <= 0x0D:
                byte = 0x20
            if byte != 0x20 or previous != 0x20:
                value = (value ^ np.uint64(byte)) * np.uint64(_FNV_PRIME)
            previous = byte
        hashes[string] = np.int64(value)
    return hashes


def hash_strings(strings: pa.StringArray) -> Array:
    """A stable int64 for each string (FNV-1a of its UTF-8).

    A curly apostrophe counts as a straight one, and a run of white space as one space.
    """
    if len(strings) == 0:
        return np.empty(0, np.int64)
    _, offsets, data = strings.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return _fnv(offsets.astype(np.int64), np.frombuffer(data.to_pybytes(), np.uint8))


def hash_rows(*columns: Array | int) -> Array:
    """A hash of each row of the columns."""
    value = np.zeros(1, np.uint64)
    for column in columns:
        value = (value ^ np.asarray(column).astype(np.uint64)) * _GOLDEN_RATIO
        value ^= value >> np.uint64(32)
    return value.view(np.int64)


@inlined
def extend_key(key: int, value: int) -> int:
    """One step of FNV-1a. A key starts as EMPTY_KEY."""
    return (key ^ value) * _FNV_PRIME


@inlined
def feature(template: int, first: int, second: int, third: int) -> int:
    """The row of a feature's weights, below WEIGHT_ROWS."""
    value = (first + template * 0x632BE59BD9B4E019) * _SPREAD
    value = (value ^ (value >> 29) ^ second) * 0x5851F42D4C957F2D
    value = (value ^ (value >> 29) ^ third) * _SPREAD
    return (value >> (64 - _WEIGHT_BITS)) & (WEIGHT_ROWS - 1)


def look_up(known: Array, values: Array) -> Array:
    """Where each value stands in the sorted `known`, or -1."""
    at = np.searchsorted(known, values)
    if len(known) == 0:
        return at - 1
    return np.where(known[np.minimum(at, len(known) - 1)] == values, at, -1)


@inlined
def _first_slot(table: Array, key: int) -> tuple[int, int]:
    """Where the search for a key starts, and the 32 bits that tell it from the keys around."""
    spread = (key ^ key >> 32) * _SPREAD
    return spread >> 40 & (len(table) - 1), np.int32(spread ^ key >> 33)  # type: ignore[return-value]


@inlined
def _slot(table: Array, key: int) -> int:
    slot, check = _first_slot(table, key)
    while table[slot, 1] != ABSENT and table[slot, 0] != check:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inlined
def find_row(table: Array, key: int) -> int:
    return table[_slot(table, key), 1]


@kernel
def find_rows(table: Array, keys: Array) -> Array:
    """`find_row` for each, several times as fast in a large table."""
    rows = np.empty(len(keys), np.int32)
    for at in range(len(keys)):
        prefetch(table, _first_slot(table, keys[min(at + 4 * AHEAD, len(keys) - 1)])[0], 1)
        rows[at] = find_row(table, keys[at])
    return rows


@kernel
def key_table(keys: Array) -> Array:
    """A hash table for kernels, in one array. It gives row n + 1 for the distinct `keys[n]`.

    About one other key in a billion is taken for one of them.
    """
    size = 2
    while size < 1.5 * len(keys) + 1:
        size *= 2
    table = np.zeros((size, 2), np.int32)
    for row in range(len(keys)):
        slot = _slot(table, keys[row])
        table[slot, 0], table[slot, 1] = _first_slot(table, keys[row])[1], row + 1
    return table
