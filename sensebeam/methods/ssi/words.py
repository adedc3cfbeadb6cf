"""The words that SSI works on, and the distances between their candidates."""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.graph.index import UNREACHABLE, Index, Scratch, distances_from


class WordSenses(NamedTuple):
    """Words and their candidates.

    A candidate stands for its members: its own synset, or all those of its cluster.
    """

    word_candidates: Array  # int64 offsets; no word is without candidates
    candidate_members: Array  # int64 offsets
    synset: Array  # int32, per member
    surcharge: Array  # int64, per member: added to a path that ends there


class TargetRows(NamedTuple):
    """A list of candidates, as one row for each of their members."""

    candidate: Array
    synset: Array
    surcharge: Array
    reach: Array  # working space
    distance: Array  # what `measure` found; the same in all the rows of a candidate


@inlined
def alike(words: WordSenses, one: int, other: int, count: int) -> bool:
    """Whether `count` candidates from each of these on lie at the same distances, pair by pair."""
    members = words.candidate_members
    shift = members[other] - members[one]
    for at in range(count):
        if members[other + at + 1] - members[one + at + 1] != shift:
            return False
        for own in range(members[one + at], members[one + at + 1]):
            if words.synset[own] != words.synset[own + shift]:
                return False
            if words.surcharge[own] != words.surcharge[own + shift]:
                return False
    return True


@kernel
def targets_of(words: WordSenses, candidates: list[int]) -> TargetRows:
    members = words.candidate_members
    size = 0
    for candidate in candidates:
        size += members[candidate + 1] - members[candidate]
    rows, synset = np.empty((4, size), np.int64), np.empty(size, np.int32)
    row = 0
    for candidate in candidates:
        for member in range(members[candidate], members[candidate + 1]):
            rows[0, row], rows[1, row] = candidate, words.surcharge[member]
            synset[row] = words.synset[member]
            row += 1
    return TargetRows(rows[0], synset, rows[1], rows[2], rows[3])


@kernel
def measure(
    index: Index, scratch: Scratch, words: WordSenses, source: int, targets: TargetRows, rows: int
) -> None:
    """Sets the distance from the candidate `source` in the first `rows` rows of `targets`."""
    candidate, synset, surcharge, reach, distance = targets
    first, last = words.candidate_members[source], words.candidate_members[source + 1]
    for member in range(first, last):
        distances_from(index, scratch, np.int64(words.synset[member]), synset[:rows], reach)
        for row in range(rows):
            cost = reach[row] + (surcharge[row] if 0 < reach[row] < UNREACHABLE else 0)
            distance[row] = cost if member == first else min(cost, distance[row])
    if len(words.synset) >= len(words.candidate_members):  # some candidate has several members
        for row in range(1, rows):
            if candidate[row] == candidate[row - 1]:
                distance[row] = min(distance[row], distance[row - 1])
        for row in range(rows - 1, 0, -1):
            if candidate[row] == candidate[row - 1]:
                distance[row - 1] = distance[row]
