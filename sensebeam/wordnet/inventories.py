"""Other names for a tagged sense: its ids elsewhere, coarse labels, and a table's values."""

import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, best_in_runs, flat, group_offsets, run_ids, take, take_runs
from sensebeam.batch import Batch
from sensebeam.errors import SensebeamError
from sensebeam.graph.graph import HYPERNYM, Graph, synset_identifiers
from sensebeam.home import Home
from sensebeam.wordnet.lexicon import Lexicon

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
NAMES = ("wn30", "wn31", "ili", "supersense", "gloss", "synonyms", "hypernym")
# The output's own columns, and its keys in CoNLL-U.
_TAKEN = """
    document token doc_id sentence start end text lemma pos sense_key synset synset_name confidence
    gloss rank frame labels part_of particle_start particle_end sentence_text sentence_start
    Sense SenseConfidence SenseEnd SpaceAfter
""".split()  # noqa: SIM905
_READER = "sensebeam.resources.wordnets.inventory_tables"  # the library reads no outside format


@dataclass(frozen=True)
class Identifiers:
    """A value that the row's own sense decides."""

    name: str
    values: pa.Array
    sense_value: Array  # by sense, into `values`

    def columns(
        self, batch: Batch, chosen: Array, probability: Array | None, ranked: bool
    ) -> dict[str, pa.Array]:
        positions = pa.array(self.sense_value[batch.candidates[chosen]])
        return {self.name: take(self.values, positions)}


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


Inventory = Identifiers | CoarseLabels


def open_inventories(names: Sequence[str], home: Home, lexicon: Lexicon) -> list[Inventory]:
    """A file's lone column is named after it. So is the start of a name that is taken."""
    names = list(dict.fromkeys(name.lower() if name.lower() in NAMES else name for name in names))
    taken = {_bare(name) for name in (*_TAKEN, *(name for name in names if name in NAMES))}
    opened = []
    for name in names:
        if name in NAMES:
            opened.append(_built_in(name, home, lexicon))
            continue
        if not (path := Path(name)).is_file():
            raise SensebeamError(
                f"The inventory {name!r} is no file, nor one of {', '.join(NAMES)}."
            )
        stem = re.sub(r"\W", "_", path.name.split(".")[0].lower())
        for inventory in pkgutil.resolve_name(_READER).read_inventory(path, home, lexicon):
            column = re.sub(r"\W+", "_", inventory.name).strip("_") or stem
            if inventory.name and (column.isdigit() or _bare(column) in taken):
                column = f"{stem}_{column}"
            if _bare(column) in taken:
                raise SensebeamError(
                    f"{name} would give a second column '{column}'. Rename the file."
                )
            taken.add(_bare(column))
            opened.append(replace(inventory, name=column))
    return opened


def _bare(name: str) -> str:
    """DuckDB ignores case, and CoNLL-U's keys have no underscores."""
    return name.lower().replace("_", "")


def _built_in(name: str, home: Home, lexicon: Lexicon) -> Inventory:
    size = len(lexicon.sense_key)
    match name:
        case "gloss":
            return Identifiers("gloss", lexicon.synset_gloss, lexicon.sense_synset)
        case "wn30":
            numbers = pa.array(lexicon.synset_wn30, mask=lexicon.synset_wn30 < 0)
            ids = home.open("wn30/lexicon").table("synsets")["synset"].take(numbers)
            return Identifiers("wn30", flat(ids), lexicon.sense_synset)
        case "supersense":
            lexfile = lexicon.synset_lexfile[lexicon.sense_synset]
            return CoarseLabels.of(name, pa.array(SUPERSENSES), np.arange(size), lexfile, size)
        case "synonyms":
            return Identifiers(name, _synonyms(lexicon), np.arange(size))
        case "hypernym":
            return Identifiers(name, _hypernyms(home, lexicon), lexicon.sense_synset)
    return Identifiers(name, synset_identifiers(home, name), lexicon.sense_synset)


def _synonyms(lexicon: Lexicon) -> pa.Array:
    """By sense, the other lemmas of its synset. A synset's `words` are English in any lexicon."""
    synset = lexicon.sense_synset
    at, sense = take_runs(group_offsets(synset, len(lexicon.synset_id)), synset)
    member = np.argsort(synset, kind="stable")[at]
    other = member != sense
    lemmas = lexicon.entry_lemma.take(lexicon.sense_entry[member[other]])
    return _joined(lemmas, group_offsets(sense[other], len(synset)))


def _hypernyms(home: Home, lexicon: Lexicon) -> pa.Array:
    """By synset, the names of those that it is directly a kind or an instance of."""
    graph = Graph.open(home)
    kept = graph.is_pointer(HYPERNYM)
    start, end = np.unique([run_ids(graph.offsets)[kept], graph.end[kept]], axis=1)
    return _joined(lexicon.synset_name.take(end), group_offsets(start, len(lexicon.synset_id)))


def _joined(names: pa.Array, offsets: Array) -> pa.Array:
    """Each run, with commas between; null if it is empty."""
    empty = pa.array(np.diff(offsets) == 0)
    return pc.binary_join(
        pa.ListArray.from_arrays(offsets.astype(np.int32), names, mask=empty), ","
    )
