"""The most accurate method: hybrid, and a transformer that reads each sentence once."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.extras import require
from sensebeam.home import Home
from sensebeam.methods.hybrid import method as hybrid
from sensebeam.methods.hybrid.carried import Carried
from sensebeam.methods.neural.combiner import INPUTS, Evidence
from sensebeam.options import Options
from sensebeam.wordnet.lexicon import Lexicon

if TYPE_CHECKING:
    from sensebeam.methods.neural.encoder import Encoder

# The log odds of the front end's reading are its own and the encoder's, each with a weight.
FRONT_END_WEIGHT, ENCODER_WEIGHT = 0.5, 0.5
_SURE = 4.0  # a lead at which the front end is not questioned


@dataclass(frozen=True)
class Neural:
    hybrid: hybrid.Hybrid | Carried
    encoder: "Encoder"
    weights: Array
    calibrated: bool = True

    def score(self, batch: Batch) -> Array:
        return self._combine(batch, self.encoder.score(batch), self.hybrid.score(batch))

    def reread(self, batch: Batch) -> tuple[Batch, Array]:
        """The batch with the parts of speech that the encoder corrects, and its scores.

        A doubtful word's scores sum to the probability of its part of speech.
        """
        if batch.second is None:
            return batch, self.score(batch)
        second, lead = batch.second
        doubtful = lead < _SURE
        words = self.encoder.read(batch, doubtful | (batch.polysemy > 1))
        opinion = self.encoder.pos_odds(words, batch.pos, np.where(doubtful, second.pos, batch.pos))
        odds = np.where(doubtful, FRONT_END_WEIGHT * lead + ENCODER_WEIGHT * opinion, np.inf)
        taken = odds < 0
        read = batch.with_readings(second, taken)
        # hybrid scores each reading in a context that the encoder has no say in, so that a word's
        # row is the same whichever others are asked for.
        hybrid = np.empty(len(read.candidates), np.float32)
        rows = taken[read.candidate_token]
        hybrid[~rows] = self.hybrid.score(batch)[~taken[batch.candidate_token]]
        if taken.any():
            other = replace(batch.with_readings(second, doubtful), asked=second.entry[taken])
            hybrid[rows] = self.hybrid.score(other)[taken[other.candidate_token]]
        certainty = (1 / (1 + np.exp(-np.abs(odds)))).astype(np.float32)
        scores = self._combine(read, self.encoder.score(read, words), hybrid)
        return read, scores * certainty[read.candidate_token]

    def explain(self, batch: Batch) -> dict[str, Array]:
        """For each source, what each candidate's score gains over the word's other candidates."""
        gains = self.hybrid.explain(batch)
        if not len(batch.candidates):
            return gains
        scores = self.encoder.score(batch), self.hybrid.score(batch)
        evidence = Evidence.gather(batch, *scores, self.encoder.sense_tags)
        weights = dict(zip(INPUTS, evidence.weights(self.weights), strict=True))
        gains = {name: gain * weights["hybrid"] for name, gain in gains.items()}
        token = batch.candidate_token
        for name, values in zip(INPUTS, evidence.inputs, strict=True):
            if name != "hybrid":
                gain = values - np.bincount(token, values)[token] / batch.polysemy[token]
                gains[name] = gains.get(name, 0) + gain * weights[name]
        return {name: gain.astype(np.float32) for name, gain in gains.items()}

    def adapted(self, bias: Array) -> "Neural":
        return replace(self, hybrid=self.hybrid.adapted(bias))

    def _combine(self, batch: Batch, encoder: Array, hybrid: Array) -> Array:
        rows = batch.is_asked(self.hybrid.lexicon.sense_entry[batch.candidates])
        result = np.ones(len(hybrid), np.float32)
        if rows.any():
            asked = np.bincount(batch.candidate_token, rows, len(batch)) > 0
            scores = encoder[rows], hybrid[rows]
            evidence = Evidence.gather(batch.with_words(asked), *scores, self.encoder.sense_tags)
            result[rows] = evidence.probabilities(self.weights)
        return result


def load(home: Home, lexicon: Lexicon, options: Options) -> Neural:
    weights = home.open("neural").array("weights")
    require("neural-tagging")
    from sensebeam.methods.neural.encoder import Encoder

    encoder = Encoder(home.open("encoder"), options.device)
    return Neural(hybrid.load(home, lexicon, options), encoder, weights)
