"""A verb's senses by frame, as in Roberts's Table 6.1."""

from typing import Any

from sensebeam.errors import SensebeamError
from sensebeam.frames import FRAME_NAMES
from sensebeam.frames.model import FrameModel
from sensebeam.wordnet.lexicon import VERB, Lexicon
from sensebeam.wordnet.morphology import Morphology


def verb_profile(verb: str, lexicon: Lexicon, model: FrameModel) -> list[dict[str, Any]]:
    """For each sense, its count with each frame, and P(sense | lemma, frame)."""
    entries = Morphology(lexicon).look_up(verb, VERB)
    if not entries:
        raise SensebeamError(f"WordNet has no verb {verb!r}. Give one like `appear` or `give up`.")
    entry = entries[0]
    senses = []
    for number, sense in enumerate(lexicon.senses_of(entry), 1):
        synset, row = lexicon.sense_synset[sense], sense - model.senses.start
        senses.append(
            {
                "lemma": lexicon.entry_lemma[entry].as_py(),
                "number": number,
                "sense_key": lexicon.sense_key[sense].as_py(),
                "gloss": lexicon.synset_gloss[synset].as_py(),
                "counts": dict(zip(FRAME_NAMES, model.counts[row].tolist(), strict=True)),
                "probabilities": dict(
                    zip(FRAME_NAMES, model.probability[row].tolist(), strict=True)
                ),
            }
        )
    return senses
