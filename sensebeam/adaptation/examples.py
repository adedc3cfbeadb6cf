"""Corrections as a domain model stores them: a row of features for each, and no running text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.adaptation.features import (
    NEAR_VARIANCE,
    WordVectors,
    class_offsets,
    topics,
)
from sensebeam.arrays import Array, flat, offsets_of, positions_by_value, ranges, run_ids
from sensebeam.wordnet.lexicon import Lexicon, pos_codes, pos_letters

_ENTRY = [("lemma", pa.string()), ("pos", pa.string())]
_CLASS = [("sense_key", pa.string()), ("chance", pa.float32()), ("weight", pa.float32())]
# A null key stands for no sense.
SCHEMA = pa.schema(
    [
        *_ENTRY,
        ("sense_key", pa.string()),
        ("text", pa.int64()),  # a hash
        ("start", pa.int64()),
        ("near", pa.list_(pa.int64(), len(NEAR_VARIANCE))),
        ("topic", pa.list_(pa.struct(_ENTRY))),
        ("classes", pa.list_(pa.struct(_CLASS))),
    ]
)


class Word(NamedTuple):
    """The examples of one entry."""

    entry: int
    rows: Array
    cells: Array  # (examples, classes): where they are in `chance` and `weight`
    topic: Array  # (examples, width)


class Examples(NamedTuple):
    """The table's rows in one lexicon's numbers."""

    lexicon: Lexicon
    entry: Array
    gold: Array  # the place of the right class
    text: Array
    start: Array
    near: Array
    topic_offsets: Array
    topic_entry: Array
    chance: Array  # for each class of each example
    weight: Array  # how far a use that is like the example leans to the class

    @classmethod
    def read(cls, table: pa.Table, lexicon: Lexicon) -> "Examples":
        """A word or a sense that the lexicon lacks is passed over."""
        entry = _entries(table["lemma"], table["pos"], lexicon)
        gold = _places(entry, table["sense_key"], lexicon)
        table, entry, gold = table.filter(gold >= 0), entry[gold >= 0], gold[gold >= 0]
        topic, classes, near = (flat(table[name]) for name in ("topic", "classes", "near"))
        words = topic.flatten()
        keys, *values = classes.flatten().flatten()
        owner, offsets = pc.list_parent_indices(classes).to_numpy(), class_offsets(entry, lexicon)
        place = _places(entry[owner], keys, lexicon)
        chance, weight = found = np.zeros((2, offsets[-1]), np.float32)
        found[:, (offsets[owner] + place)[place >= 0]] = np.array(values)[:, place >= 0]
        return cls(
            lexicon,
            entry,
            gold,
            table["text"].to_numpy(),
            table["start"].to_numpy(),
            near.flatten().to_numpy().reshape(len(entry), len(NEAR_VARIANCE)),
            offsets_of(pc.list_value_length(topic).fill_null(0).to_numpy()),
            _entries(words.field("lemma"), words.field("pos"), lexicon),
            chance,
            weight,
        )

    def table(self) -> pa.Table:
        lexicon, offsets = self.lexicon, class_offsets(self.entry, self.lexicon)
        owner = run_ids(offsets)
        keys = _keys(self.entry[owner], np.arange(len(owner)) - offsets[owner], lexicon)
        columns = [
            *_names(self.entry, lexicon),
            _keys(self.entry, self.gold, lexicon),
            self.text,
            self.start,
            pa.FixedSizeListArray.from_arrays(self.near.ravel(), len(NEAR_VARIANCE)),
            _lists(self.topic_offsets, _names(self.topic_entry, lexicon), _ENTRY),
            _lists(offsets, [keys, self.chance, self.weight], _CLASS),
        ]
        return pa.table(columns, schema=SCHEMA)

    def words(self, vectors: WordVectors) -> Iterator[Word]:
        offsets, bounds = class_offsets(self.entry, self.lexicon), self.topic_offsets
        topic = topics(self.entry, self.topic_entry, bounds[:-1], bounds[1:], vectors)
        for entry, rows in positions_by_value(self.entry).items():
            cells = ranges(offsets[rows], offsets[rows + 1] - offsets[rows])
            yield Word(entry, rows, cells.reshape(len(rows), -1), topic[rows])


def _entries(lemmas: pa.Array, letters: pa.Array, lexicon: Lexicon) -> Array:
    return lexicon.find_entries(lemmas, pos_codes(letters))


def _names(entry: Array, lexicon: Lexicon) -> list[pa.Array]:
    known = pa.array(entry, mask=entry < 0)
    return [lexicon.entry_lemma.take(known), pos_letters(lexicon.entry_pos[entry])]


def _places(entry: Array, keys: pa.Array, lexicon: Lexicon) -> Array:
    """Of each key among its entry's classes, or -1."""
    first, end = lexicon.entry_senses[entry], lexicon.entry_senses[entry + 1]
    sense, none = lexicon.find_senses(keys), np.asarray(keys.is_null())
    known = (entry >= 0) & (none | ((sense >= first) & (sense < end)))
    return np.where(known, np.where(none, end, sense) - first, -1)


def _keys(entry: Array, place: Array, lexicon: Lexicon) -> pa.Array:
    sense = lexicon.entry_senses[entry] + place
    return lexicon.sense_key.take(pa.array(sense, mask=sense == lexicon.entry_senses[entry + 1]))


def _lists(offsets: Array, columns: Sequence[object], fields: list) -> pa.ListArray:
    items = pa.StructArray.from_arrays(columns, [name for name, _ in fields])
    return pa.ListArray.from_arrays(offsets.astype(np.int32), items)
