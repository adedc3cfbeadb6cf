"""Scoring answers against gold senses."""

from collections import defaultdict
from collections.abc import Mapping

# Gold senses or answers: for each instance's id, its senses, with shares that add up to 1.
Key = dict[str, dict[str, float]]

NOT_SENSES = ("U", "P")  # Senseval's tags for "unassignable" and "proper name"


def senses_in(key: Key) -> list[str]:
    return sorted({sense for shares in key.values() for sense in shares} - {*NOT_SENSES})


def renamed(key: Key, names: Mapping[str, str]) -> Key:
    """A sense that has no new name keeps its own."""
    result: Key = {}
    for instance, shares in key.items():
        summed: dict[str, float] = defaultdict(float)
        for sense, share in shares.items():
            summed[names.get(sense, sense)] += share
        result[instance] = dict(summed)
    return result
