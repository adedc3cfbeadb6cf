"""A wordnet's synsets, entries and senses as arrays, each numbered from 0.

An entry is a lemma with a part of speech. Its senses have consecutive numbers, in WordNet's order.
"""

import re
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat, group_offsets, run_ids, take
from sensebeam.hashing import hash_strings, look_up
from sensebeam.home import Home
from sensebeam.options import ENGLISH, WN30
from sensebeam.parts import Draft
from sensebeam.wordnet.glosses import clean_glosses

POS_LETTERS = "nvar"
NOUN, VERB, ADJECTIVE, ADVERB = range(4)
NO_POS = 4
_POS_LETTERS = pa.array([*POS_LETTERS, None])
_POS_SHIFT = 56  # clear of the bits in which the hashes of like spellings differ
# What releases and corpora write in a satellite's key: its head word's marker, and %3 for %5.
_KEY_SPELLINGS = ((r"\((a|p|ip)\):", ":"), (r"%3(:\d\d:\d\d:[^:]+:\d\d)$", r"%5\1"))

Strings: TypeAlias = pa.Array | pa.ChunkedArray


def positions(values: Strings, known: Strings) -> Array:
    """Where each value stands in `known`, or -1."""
    return np.array(pc.index_in(values, value_set=flat(known)).fill_null(-1), np.int32)


def pos_codes(letters: Strings) -> Array:
    """NOUN to ADVERB for n, v, a and r; NO_POS for anything else."""
    codes = positions(letters, pa.array(list(POS_LETTERS)))
    return np.where(codes < 0, NO_POS, codes).astype(np.int8)


def pos_letters(codes: Array) -> pa.Array:
    """The inverse of `pos_codes`, with null for NO_POS."""
    return take(_POS_LETTERS, pa.array(codes))


def index_form(text: str) -> str:
    """A word as WordNet's index, models and clue files spell it: `give_up`."""
    return "_".join(text.lower().split())


def standard_key(key: str) -> str:
    """A lower-case sense key as WordNet 3.0 spells it. `Lexicon.find_senses` does this in bulk."""
    for pattern, replacement in () if key.endswith("::") else _KEY_SPELLINGS:
        key = re.sub(pattern, replacement, key)
    return key


class Lexicon:
    """Columns named `synset_*`, `entry_*` and `sense_*` are indexed by that thing's number."""

    def __init__(self, home: Home) -> None:
        self._part = part = home.open("lexicon")
        self.name = home.name
        self.title: str = part.manifest["settings"].get("title", "WordNet 3.0")
        self.language: str = part.manifest["settings"].get("language", ENGLISH)
        self.synsets = part.table("synsets")
        self.senses = part.table("senses")
        self.exceptions = part.table("exceptions")
        self.synset_id = flat(self.synsets["synset"])
        self.synset_name = flat(self.synsets["name"])
        self.synset_definition = flat(self.synsets["definition"])
        self.synset_pos = part.array("synset_pos")
        self.synset_lexfile = part.array("synset_lexfile")
        self.entry_lemma = flat(part.table("entries")["lemma"])
        self.entry_pos = part.array("entry_pos")
        self.entry_senses = part.array("entry_senses")  # offsets
        self.sense_key = flat(self.senses["sense_key"])
        self.sense_entry = part.array("sense_entry")
        self.sense_synset = part.array("sense_synset")

    @cached_property
    def synset_gloss(self) -> pa.Array:
        """The definitions to show or write. Models read `synset_definition`."""
        return clean_glosses(self.synset_definition)

    @cached_property
    def synset_wn30(self) -> Array:
        """Each synset's number in WordNet 3.0's lexicon, or -1."""
        return self._in_wn30("synset_wn30", len(self.synset_id))

    @cached_property
    def sense_wn30(self) -> Array:
        """Each sense's number in WordNet 3.0's lexicon, or -1."""
        return self._in_wn30("sense_wn30", len(self.sense_key))

    @cached_property
    def sense_added(self) -> Array:
        """Whether each sense comes from an extension or a table of terms."""
        if "added" not in self.senses.column_names:
            return np.zeros(len(self.sense_key), bool)
        return np.asarray(self.senses["added"])

    def _in_wn30(self, name: str, size: int) -> Array:
        return np.arange(size, dtype=np.int32) if self.name == WN30 else self._part.array(name)

    @cached_property
    def _entries(self) -> list[dict[str, int]]:
        lemmas = self.entry_lemma.to_pylist()
        bounds = group_offsets(self.entry_pos, len(POS_LETTERS)).tolist()
        return [
            dict(zip(lemmas[start:end], range(start, end), strict=True))
            for start, end in pairwise(bounds)
        ]

    def entry(self, lemma: str, pos: int) -> int:
        """The entry of a lemma spelt as WordNet's index does (`give_up`), or -1."""
        return self._entries[pos].get(lemma, -1) if pos != NO_POS else -1

    @cached_property
    def _entry_hashes(self) -> tuple[Array, Array]:
        """Sorted, with their entries."""
        hashes = hash_strings(self.entry_lemma) ^ (self.entry_pos.astype(np.int64) << _POS_SHIFT)
        order = np.argsort(hashes).astype(np.int32)
        return hashes[order], order

    def find_entries(self, lemmas: Strings, pos: Array) -> Array:
        """`entry` for each pair, whatever the case, and with spaces for underscores."""
        known, entries = self._entry_hashes
        words = np.flatnonzero(pos != NO_POS)
        spelt = pc.utf8_lower(flat(lemmas).take(words).cast(pa.string()).fill_null(""))
        hashes = hash_strings(pc.replace_substring(spelt, " ", "_"))
        hashes ^= pos[words].astype(np.int64) << _POS_SHIFT
        at = look_up(known, hashes)
        found = np.full(len(pos), -1, np.int32)
        found[words] = np.where(at < 0, -1, entries[at])
        return found

    @cached_property
    def sense_polysemy(self) -> Array:
        """How many senses each sense's entry has."""
        return np.diff(self.entry_senses)[self.sense_entry]

    @cached_property
    def synset_sense(self) -> Array:
        """One of each synset's senses."""
        senses = np.empty(len(self.synset_id), np.int32)
        senses[self.sense_synset] = np.arange(len(self.sense_synset))
        return senses

    def ambiguous_synsets(self) -> Array:
        """The synsets that compete with another for some lemma, in order."""
        return np.unique(self.sense_synset[self.sense_polysemy > 1])

    def senses_of(self, entry: int) -> range:
        return range(self.entry_senses[entry], self.entry_senses[entry + 1])

    def senses_of_lemma(self, lemma: str, letters: str = POS_LETTERS) -> list[int]:
        """In these parts of speech. The lemma is spelt as for `entry`."""
        entries = (self.entry(lemma, POS_LETTERS.index(letter)) for letter in letters)
        return [sense for entry in entries if entry >= 0 for sense in self.senses_of(entry)]

    def find_senses(self, keys: Strings) -> Array:
        """The sense of each key, or -1. Keys are normalised where that is safe."""
        keys = pc.utf8_lower(keys)
        for pattern, replacement in _KEY_SPELLINGS:
            keys = pc.replace_substring_regex(keys, pattern, replacement)
        known = self.sense_key if self.name == WN30 else pc.utf8_lower(self.sense_key)
        return positions(keys, known)

    def find_synsets(self, ids: Strings) -> Array:
        """The synset of each id (`02084071-n`; `-s` and `-a` are alike), or -1."""
        known = pc.replace_substring(self.synset_id, "-s", "-a")
        return positions(pc.replace_substring(ids, "-s", "-a"), known)


def save_lexicon(draft: Draft, synsets: pa.Table, senses: pa.Table, exceptions: pa.Table) -> None:
    """Writes the part that `Lexicon` opens, from tables like those of `resources.wordnets.wordnet`.

    Those of a further lexicon's synsets and senses also have `wn30`: the number in 3.0, or -1.
    """
    senses = senses.append_column("order", pa.array(pos_codes(senses["pos"])))
    senses = senses.sort_by([(name, "ascending") for name in ("order", "lemma", "number")])
    firsts = np.flatnonzero(senses["number"].to_numpy() == 1)
    entry_senses = np.append(firsts, len(senses)).astype(np.int32)
    draft.save_table("synsets", synsets)
    draft.save_table("senses", senses.drop_columns("order"))
    draft.save_table("entries", senses.select(["lemma"]).take(firsts))
    draft.save_table("exceptions", exceptions)
    draft.save_arrays(
        {
            "synset_pos": pos_codes(synsets["pos"]),
            "synset_lexfile": synsets["lexfile"].to_numpy(),
            "entry_pos": senses["order"].to_numpy()[firsts],
            "entry_senses": entry_senses,
            "sense_entry": run_ids(entry_senses),
            "sense_synset": positions(senses["synset"], synsets["synset"]),
        }
    )
    if "wn30" in synsets.column_names:
        numbers = {"synset_wn30": synsets["wn30"], "sense_wn30": senses["wn30"]}
        draft.save_arrays({name: np.array(each, np.int32) for name, each in numbers.items()})
    draft.counts.update(synsets=len(synsets), entries=len(firsts), senses=len(senses))
