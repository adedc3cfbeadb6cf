"""Lets a method that was trained for WordNet 3.0 choose among another English wordnet's senses."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sensebeam.arrays import Array, best_in_runs, frozen, kernel
from sensebeam.batch import Batch, SecondReadings
from sensebeam.lexicons.new_senses import NewSenses, share_out
from sensebeam.wordnet.lexicon import Lexicon

_SURE = np.float32(1e30)  # above any method's scores


@dataclass(frozen=True)
class Bridged:
    """The method weighs the senses that 3.0 has. The new ones then take their share."""

    method: Any
    lexicon: Lexicon
    wn30: Lexicon
    new: NewSenses

    @property
    def calibrated(self) -> bool:
        return self.method.calibrated

    def score(self, batch: Batch) -> Array:
        old, rows = self._in_wn30(batch)
        return self._with_new(batch, rows, self.method.score(old))

    def reread(self, batch: Batch) -> tuple[Batch, Array]:
        if batch.second is None:
            return batch, self.score(batch)
        second, lead = batch.second
        old, other = self._in_wn30(batch)[0], self._in_wn30(second)[0]
        # The method cannot judge a reading that 3.0 lacks.
        lead = np.where((old.polysemy > 0) & (other.polysemy > 0), lead, np.inf)
        read, scores = self.method.reread(replace(old, second=SecondReadings(other, lead)))
        batch = replace(batch, second=SecondReadings(second, lead))
        batch = batch.with_readings(second, read.entry != old.entry)
        return batch, self._with_new(batch, self._in_wn30(batch)[1], scores)

    def explain(self, batch: Batch) -> dict[str, Array]:
        """The method's sources, which say nothing of a new sense."""
        old, rows = self._in_wn30(batch)
        gains = self.method.explain(old) if hasattr(self.method, "explain") else {}
        return {name: _spread(gain, rows, len(batch.candidates)) for name, gain in gains.items()}

    @property
    def adapted(self) -> Callable[[Array], "Bridged"]:
        """A property, so that it exists only if the method's does."""
        adapt, known = self.method.adapted, self.lexicon.sense_wn30 >= 0

        def adapted(bias: Array) -> "Bridged":
            old = _spread(bias[known], self.lexicon.sense_wn30[known], len(self.wn30.sense_key))
            new = self.new._replace(prior=frozen(self.new.prior + bias))
            return replace(self, method=adapt(old), new=new)

        return adapted

    def _in_wn30(self, batch: Batch) -> tuple[Batch, Array]:
        """The batch in 3.0's numbers, and where each of its candidates was."""
        offsets, candidates, rows = _old_candidates(
            frozen(batch.token_candidates), frozen(batch.candidates), self.lexicon.sense_wn30
        )
        entry, asked = self.new.entry_wn30[batch.entry], batch.asked
        if asked is not None:
            asked = self.new.entry_wn30[asked]
        numbers = {"token_candidates": offsets, "candidates": candidates, "entry": entry}
        return replace(batch, **numbers, asked=asked, second=None, parts=None), rows

    def _with_new(self, batch: Batch, rows: Array, old: Array) -> Array:
        size = len(batch.candidates)
        if self.calibrated:
            return share_out(batch, _spread(old, rows, size), self.new)
        scores = np.full(size, -np.inf, np.float32)
        scores[rows] = old
        # A new sense gets a score only if it beats the method's choice.
        shares = share_out(batch, _choices(batch, scores), self.new)
        won = (_choices(batch, shares) > 0) & (self.lexicon.sense_wn30[batch.candidates] < 0)
        return np.where(won, _SURE, scores)


def _spread(values: Array, places: Array, size: int) -> Array:
    spread = np.zeros(size, np.float32)
    spread[places] = values
    return spread


def _choices(batch: Batch, scores: Array) -> Array:
    """1 at each word's best candidate."""
    best = best_in_runs(scores, batch.token_candidates)
    return _spread(np.ones(1), best[best >= 0], len(scores))


@kernel
def _old_candidates(offsets: Array, senses: Array, sense_wn30: Array) -> tuple[Array, Array, Array]:
    """Offsets, senses and former positions of the candidates that 3.0 has, in its order."""
    kept, count = np.zeros(len(offsets), np.int64), 0
    found, rows = np.empty(len(senses), np.int32), np.empty(len(senses), np.int64)
    for token in range(len(offsets) - 1):
        for row in range(offsets[token], offsets[token + 1]):
            sense, at = sense_wn30[senses[row]], count
            if sense >= 0:
                while at > kept[token] and found[at - 1] > sense:
                    found[at], rows[at] = found[at - 1], rows[at - 1]
                    at -= 1
                found[at], rows[at] = sense, row
                count += 1
        kept[token + 1] = count
    return kept, found[:count], rows[:count]
