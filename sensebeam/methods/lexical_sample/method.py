"""Tags the words of a lexical-sample model, with the user's own labels."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.checksums import checksum
from sensebeam.errors import SensebeamError
from sensebeam.home import Home
from sensebeam.methods.durham.pieces import Pieces
from sensebeam.methods.lexical_sample.model import SampleModel, open_model
from sensebeam.options import Options
from sensebeam.wordnet.glosses import clean_glosses
from sensebeam.wordnet.inventories import Identifiers
from sensebeam.wordnet.lexicon import Lexicon, pos_letters


class LexicalSample:
    """`sense_key` holds the label. The synset's columns are null unless it is linked to WordNet."""

    def __init__(self, model: SampleModel, lexicon: Lexicon, glosses: bool) -> None:
        self.model, self.calibrated, self._lexicon = model, model.calibrated, lexicon
        senses = model.inventory.senses
        definitions = pa.array([sense.definition or None for sense in senses], pa.string())
        gloss = Identifiers("gloss", clean_glosses(definitions), np.arange(len(senses)))
        self.inventories = [gloss] if glosses else []
        linked = model.inventory.wordnet_senses(lexicon)
        synset = pa.array(lexicon.sense_synset[linked], mask=linked < 0)
        self._columns = {
            "lemma": pa.array([sense.word for sense in senses]),
            "pos": pa.array([s.pos if len(s.pos) == 1 else None for s in senses], pa.string()),
            "sense_key": pa.array([sense.label for sense in senses]),
            "synset": lexicon.synset_id.take(synset),
            "synset_name": lexicon.synset_name.take(synset),
        }

    def reread(self, batch: Batch) -> tuple[Batch, Array]:
        targets = self.model.finder.in_running_text(Pieces.of_batch(batch, self._lexicon))
        return targets.as_batch(), self.model.score(targets)

    def describe(self, batch: Batch, chosen: Array) -> dict[str, pa.Array]:
        columns = {name: own.take(batch.candidates[chosen]) for name, own in self._columns.items()}
        seen_as = pos_letters(batch.pos[batch.candidate_token[chosen]])
        return columns | {"pos": pc.coalesce(columns["pos"], seen_as)}


def load(home: Home, lexicon: Lexicon, options: Options) -> LexicalSample:
    unusable = {
        "frames": options.frames,
        "parts": options.parts,
        "inventory": set(options.inventories) - {"gloss"},
        "lazy": options.lazy > 1,
    }
    for name in (name for name, given in unusable.items() if given):
        raise SensebeamError(f"--{name} is for WordNet's senses. Drop it, or drop --model.")
    path = Path(options.model)
    model = open_model(path, home, lexicon, Path(options.clues) if options.clues else None)
    home.opened["model"] = checksum([path])[:16]
    if options.min_confidence and not model.calibrated:
        raise SensebeamError(
            "A model by --learner durham gives no confidence. Drop --min-confidence."
        )
    return LexicalSample(model, lexicon, glosses=bool(options.inventories))
