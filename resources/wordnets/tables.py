"""A further wordnet as its reader gives it, and how that becomes a lexicon."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat
from sensebeam.errors import InputError
from sensebeam.graph.graph import HYPERNYM
from sensebeam.lexicons.alignment import align, interlingual_ids
from sensebeam.lines import DAMAGE, open_binary
from sensebeam.options import WN30
from sensebeam.parts import Draft
from sensebeam.resources.records import text_schema
from sensebeam.resources.wordnets.wordnet import name_synsets
from sensebeam.tokens import with_columns
from sensebeam.wordnet.lexicon import POS_LETTERS, Lexicon, pos_codes, positions, save_lexicon

SYNSET_SCHEMA = pa.schema(
    [
        ("synset", pa.string()),
        ("pos", pa.string()),
        ("lexfile", pa.int8()),  # null: as in 3.0, or else as its hypernym's
        ("definition", pa.string()),
        ("examples", pa.list_(pa.string())),
        ("ili", pa.string()),
        ("instance", pa.bool_()),  # an individual, such as Paris
    ]
)
# The lemma is spelt as `index_form` does. A null key is made up. An extension's senses are `added`.
SENSE_SCHEMA = text_schema("sense_key", "lemma", "pos", "synset").append(pa.field("added", "bool"))
WORD_SCHEMA = text_schema("synset", "word")
EXCEPTION_SCHEMA = text_schema("form", "pos", "lemma")
_GENERAL_FILES = np.array([3, 42, 0, 2])  # by part of speech
_DEEPEST = 30  # of a chain of hypernyms, which may be a cycle
_FIRST_LEX_ID = 50  # of a made-up key; WordNet's own stay below


@dataclass(frozen=True)
class WordnetTables:
    title: str
    language: str
    licence: str
    synsets: pa.Table
    senses: pa.Table  # each entry's in order
    words: pa.Table  # each synset's in order, as they are written
    pointers: pa.Table
    exceptions: pa.Table
    base: Lexicon | None = None  # that it extends, and whose synsets it may name

    def with_base(self, instances: pa.Array) -> Self:
        """With the synsets and words of what it extends. `instances` are those of 3.0."""
        if not (base := self.base):
            return self
        synsets, senses, words = base.synsets, base.senses, flat(base.synsets["words"])
        if base.name == WN30:
            senses = senses.append_column("added", pa.repeat(False, len(senses)))
            synsets = synsets.append_column("ili", interlingual_ids(base))
            synsets = synsets.append_column("instance", pc.is_in(base.synset_id, instances))
        owners = base.synset_id.take(pc.list_parent_indices(words))
        return replace(
            self,
            title=f"{base.title} with {self.title}",
            synsets=pa.concat_tables([synsets.select(SYNSET_SCHEMA.names), self.synsets]),
            senses=pa.concat_tables([senses.select(SENSE_SCHEMA.names), self.senses]),
            words=pa.concat_tables(
                [pa.table([owners, words.flatten()], schema=WORD_SCHEMA), self.words]
            ),
            exceptions=pa.concat_tables([base.exceptions, self.exceptions]),
        )

    def save(self, draft: Draft, wn30: Lexicon) -> tuple[pa.Table, pa.Table]:
        """Writes the part that `Lexicon` opens, and gives its synsets and senses.

        A synset that has no word is left out.
        """
        words = _grouped(_distinct(self.words), ["synset"], [("word", "list")])
        at = positions(self.synsets["synset"], words["synset"])
        synsets = self.synsets.filter(at >= 0)
        synsets = synsets.add_column(3, "words", words["word_list"].take(at[at >= 0]))
        senses = _numbered(self.senses)
        synset_wn30, sense_wn30 = align(synsets, senses, wn30)
        lexfile = _lexfiles(synsets, np.append(wn30.synset_lexfile, -1)[synset_wn30], self.pointers)
        senses = _with_keys(senses, lexfile[positions(senses["synset"], synsets["synset"])])
        counts = np.append(wn30.senses["tag_count"].to_numpy(), np.int32(0))[sense_wn30]
        synsets = name_synsets(with_columns(synsets, lexfile=lexfile), senses)
        synsets = synsets.append_column("wn30", [synset_wn30])
        senses = senses.append_column("tag_count", [counts]).append_column("wn30", [sense_wn30])
        # 3.0's lists also say which regular forms are wrong, as WN-LMF cannot.
        exceptions = _distinct(pa.concat_tables([wn30.exceptions, self.exceptions]))
        save_lexicon(draft, synsets, senses, exceptions)
        draft.save_table("pointers", self.pointers)
        return synsets, senses


def is_xml(path: Path) -> bool:
    with open_binary(path) as stream:
        try:
            return stream.read(1024).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
        except DAMAGE as error:
            raise InputError(path, None, f"is cut short or damaged ({error}).") from None


class Named(NamedTuple):
    synset: str
    pos: str


def synsets_by_name(lexicon: Lexicon) -> dict[str, Named]:
    """By its id, its name, and the key of any of its senses."""
    ids = lexicon.synset_id.to_pylist()
    synsets = list(map(Named, ids, lexicon.synsets["pos"].to_pylist()))
    found = dict(zip(lexicon.synset_name.to_pylist(), synsets, strict=True))
    found |= zip(ids, synsets, strict=True)
    senses = (synsets[number] for number in lexicon.sense_synset.tolist())
    return found | dict(zip(lexicon.sense_key.to_pylist(), senses, strict=True))


def _grouped(table: pa.Table, keys: list[str], values: list[tuple[str, str]]) -> pa.Table:
    """In order of first appearance, which only one thread keeps."""
    return table.group_by(keys, use_threads=False).aggregate(values)


def _first_of_each(table: pa.Table, keys: list[str]) -> pa.Table:
    rows = table.append_column("row", [np.arange(len(table))])
    return table.take(np.sort(_grouped(rows, keys, [("row", "min")])["row_min"]))


def _distinct(table: pa.Table) -> pa.Table:
    return _first_of_each(table, table.column_names)


def _numbered(senses: pa.Table) -> pa.Table:
    """Words of a synset that differ only in case are one sense."""
    senses = _first_of_each(senses, ["lemma", "synset"])
    seen: Counter[tuple[str, str]] = Counter()
    numbers = []
    for entry in zip(senses["lemma"].to_pylist(), senses["pos"].to_pylist(), strict=True):
        seen[entry] += 1
        numbers.append(seen[entry])
    return senses.append_column("number", pa.array(numbers, pa.int32()))


def _lexfiles(synsets: pa.Table, in_wn30: Array, pointers: pa.Table) -> Array:
    given = synsets["lexfile"].fill_null(-1).to_numpy()
    files, above = np.where(given < 0, in_wn30, given), np.arange(len(synsets))
    upward = pointers.filter(pc.field("label") == HYPERNYM)
    start, end = (positions(upward[name], synsets["synset"]) for name in ("start", "end"))
    above[start[(start >= 0) & (end >= 0)]] = end[(start >= 0) & (end >= 0)]
    for _ in range(_DEEPEST):
        files = np.where(files < 0, files[above], files)
    return np.where(files < 0, _GENERAL_FILES[pos_codes(synsets["pos"])], files).astype(np.int8)


def _with_keys(senses: pa.Table, lexfile: Array) -> pa.Table:
    keys = senses["sense_key"].to_pylist()
    taken = set(keys)
    for row in np.flatnonzero(np.asarray(senses["sense_key"].is_null())).tolist():
        lemma, kind = senses["lemma"][row], POS_LETTERS.index(senses["pos"][row].as_py()) + 1
        free = (f"{lemma}%{kind}:{lexfile[row]:02}:{n}::" for n in count(_FIRST_LEX_ID))
        keys[row] = next(key for key in free if key not in taken)
        taken.add(keys[row])
    return with_columns(senses, sense_key=pa.array(keys, pa.string()))
