"""neural for another language: one multilingual encoder, trained on English alone, serves all."""

from dataclasses import dataclass

import numpy as np

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.extras import require
from sensebeam.home import Home
from sensebeam.methods.hybrid import carried as hybrid
from sensebeam.methods.neural import MULTILINGUAL_PART
from sensebeam.methods.neural.combiner import INPUTS
from sensebeam.methods.neural.method import Neural
from sensebeam.options import Options
from sensebeam.wordnet.lexicon import Lexicon

# No text in the language is tagged, so these were fitted on SemEval-2015.
WEIGHTS = {"encoder": 0.35, "hybrid": 0.65}


@dataclass(frozen=True)
class CarriedNeural(Neural):
    def score(self, batch: Batch) -> Array:
        return super().score(batch) * np.float32(hybrid.LISTED)


def load(home: Home, lexicon: Lexicon, options: Options) -> CarriedNeural:
    part = home.open(f"wn30/{MULTILINGUAL_PART}")
    require("neural-tagging")
    from sensebeam.methods.neural.encoder import Encoder

    encoder = Encoder(part, options.device, sense_row=lexicon.sense_synset)
    weights = np.array([[WEIGHTS.get(name, 0)] * 2 for name in INPUTS])
    return CarriedNeural(hybrid.load(home, lexicon, options), encoder, weights)
