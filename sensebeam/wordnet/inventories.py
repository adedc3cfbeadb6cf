"""Other names for a tagged sense: its ids elsewhere, and coarse labels."""

import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, best_in_runs, flat, group_offsets, take, take_runs
from sensebeam.batch import Batch
from sensebeam.errors import SensebeamError
from sensebeam.graph.graph import synset_identifiers
from sensebeam.home import Home
from sensebeam.wordnet.lexicon import Lexicon
from sensebeam.wordnet.sense_clusters import READER

# WordNet's lexicographer files, by number (lexnames(5WN)).
SUPERSENSES = (
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in (
        "Tops", "act", "animal", "artifact", "attribute", "body", "cognition", "communication",
        "event", "feeling", "food", "group", "location", "motive", "object", "person",
        "phenomenon", "plant", "possession", "process", "quantity", "relation", "shape", "state",
        "substance", "time",
    )),
    *(f"verb.{name}" for name in (
        "body", "change", "cognition", "communication", "competition", "consumption", "contact",
        "creation", "emotion", "motion", "perception", "possession", "social", "stative", "weather",
    )),
    "adj.ppl",
)  # fmt: skip
NAMES = ("wn30", "wn31", "ili", "supersense", "gloss")
_TAKEN = [*NAMES, "document", "token", "doc_id", "sentence", "start", "end", "text", "lemma", "pos"]
_TAKEN += ["sense_key", "synset", "synset_name", "confidence", "rank", "frame", "labels"]


@dataclass(frozen=True)
class Identifiers:
    """One value for each synset."""

    name: str
    values: pa.Array
    sense_synset: Array

    def columns(
        self, batch: Batch, chosen: Array, probability: Array | None, ranked: bool
    ) -> dict[str, pa.Array]:
        synsets = pa.array(self.sense_synset[batch.candidates[chosen]])
        return {self.name: take(self.values, synsets)}


@dataclass(frozen=True)
class CoarseLabels:
    """A sense has one label or several. The last label is null, for senses that have none."""

    name: str
    labels: pa.Array
    offsets: Array  # by sense, into `label`
    label: Array

    @classmethod
    def of(
        cls, name: str, labels: pa.Array, sense: Array, label: Array, size: int
    ) -> "CoarseLabels":
        bare = np.setdiff1d(np.arange(size), sense)
        sense = np.concatenate([sense, bare])
        label = np.concatenate([label, np.full(len(bare), len(labels))])
        sense, label = np.divmod(np.unique(sense * (len(labels) + 1) + label), len(labels) + 1)
        labels = pa.concat_arrays([labels, pa.nulls(1, pa.string())])
        return cls(name, labels, group_offsets(sense, size), label)

    def columns(
        self, batch: Batch, chosen: Array, probability: Array | None, ranked: bool
    ) -> dict[str, pa.Array]:
        """The label whose senses have the most probability together (Hawkins 6.1.5).

        A ranked row, or a method with no probabilities, gives a label of the row's own sense.
        """
        calibrated = probability is not None
        at, candidate = take_runs(self.offsets, batch.candidates)
        label, size = self.label[at], len(batch.candidates)
        token = batch.candidate_token[candidate].astype(np.int64)
        pair = np.unique(token * len(self.labels) + label, return_inverse=True)[1]
        weights = np.ones(size) if probability is None else probability
        mass = np.bincount(pair, weights[candidate])[pair].astype(np.float32)
        offsets = group_offsets(candidate, size)
        if calibrated and not ranked:
            best = best_in_runs(mass, offsets[batch.token_candidates])[
                batch.candidate_token[chosen]
            ]
        else:
            best = best_in_runs(mass * calibrated, offsets)[chosen]
        unknown = (label[best] == len(self.labels) - 1) | (not calibrated)
        return {
            self.name: self.labels.take(label[best]),
            f"{self.name}_confidence": pa.array(np.minimum(mass[best], 1), mask=unknown),
        }


def open_inventories(
    names: Sequence[str], home: Home, lexicon: Lexicon
) -> list[Identifiers | CoarseLabels]:
    opened: dict[str, Identifiers | CoarseLabels] = {}
    for name in dict.fromkeys(names):
        inventory = _open(name, home, lexicon)
        if name.lower() not in NAMES and inventory.name in (*_TAKEN, *opened):
            raise SensebeamError(
                f"{name} would give a second column '{inventory.name}'. Rename the file."
            )
        opened[inventory.name] = inventory
    return list(opened.values())


def _open(name: str, home: Home, lexicon: Lexicon) -> Identifiers | CoarseLabels:
    size = len(lexicon.sense_key)
    match name.lower():
        case "gloss":
            return Identifiers("gloss", lexicon.synset_gloss, lexicon.sense_synset)
        case "wn30":
            numbers = pa.array(lexicon.synset_wn30, mask=lexicon.synset_wn30 < 0)
            ids = home.open("wn30/lexicon").table("synsets")["synset"].take(numbers)
            return Identifiers("wn30", flat(ids), lexicon.sense_synset)
        case "wn31" | "ili" as known:
            return Identifiers(known, synset_identifiers(home, known), lexicon.sense_synset)
        case "supersense":
            lexfile = lexicon.synset_lexfile[lexicon.sense_synset]
            return CoarseLabels.of(
                "supersense", pa.array(SUPERSENSES), np.arange(size), lexfile, size
            )
    path = Path(name)
    if not path.is_file():
        raise SensebeamError(f"The inventory {name!r} is no file, nor one of {', '.join(NAMES)}.")
    column = re.sub(r"\W", "_", path.name.split(".")[0].lower())
    labels, senses, label = pkgutil.resolve_name(READER).read_labels(path, lexicon)
    return CoarseLabels.of(column, labels, senses, label, size)
