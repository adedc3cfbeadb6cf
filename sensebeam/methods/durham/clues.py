"""Clue words: words and phrases near a word that settle its sense (Hawkins 7.5)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from sensebeam.arrays import Array, group_offsets, kernel, offsets_of
from sensebeam.errors import InputError
from sensebeam.graph.graph import HYPERNYM, Graph
from sensebeam.graph.relations import relation
from sensebeam.home import Home
from sensebeam.methods.durham.pieces import Pieces, hash_spellings
from sensebeam.wordnet.lexicon import Lexicon

# A position is one of these, or a distance: +1 starts at the next word, -1 ends at the last.
PLACES = ("anywhere", "before", "after", "around")
ANYWHERE, BEFORE, AFTER, AROUND, AT_DISTANCE = range(5)

# Equation 7.1's C: so large that clues are a filter, and the rest only decides among their senses.
CLUE_WEIGHT = 1000.0


@dataclass(frozen=True)
class Clue:
    word: str
    senses: tuple[str, ...]
    position: str
    phrase: tuple[tuple[str, ...], ...]  # each word's alternatives; "@name" is a synset
    comment: str = field(default="", compare=False)
    path: str = field(default="", compare=False)
    line: int | None = field(default=None, compare=False)

    def error(self, cause: str) -> InputError:
        return InputError(self.path, self.line, cause)


class Synsets:
    """Finds synsets by name or id, and the words below them."""

    def __init__(self, home: Home, lexicon: Lexicon) -> None:
        self._home, self.lexicon = home, lexicon

    @cached_property
    def numbers(self) -> dict[str, int]:
        columns = (self.lexicon.synset_name, self.lexicon.synset_id)
        return {name: i for column in columns for i, name in enumerate(column.to_pylist())}

    @cached_property
    def _hyponyms(self) -> sparse.csr_array:
        return relation(Graph.open(self._home), HYPERNYM).T.tocsr()

    def lemmas_below(self, synset: int) -> list[str]:
        from scipy.sparse.csgraph import breadth_first_order

        below = breadth_first_order(self._hyponyms, synset, return_predecessors=False)
        senses = np.isin(self.lexicon.sense_synset, below)
        return self.lexicon.entry_lemma.take(self.lexicon.sense_entry[senses]).to_pylist()


class ClueMatcher:
    """`find_senses(clue, label)` gives the numbers, below `size`, of the senses a label names."""

    def __init__(
        self,
        clues: Sequence[Clue],
        find_senses: Callable[[Clue, str], Sequence[int]],
        size: int,
        synsets: Synsets,
    ) -> None:
        pairs = sorted(
            {
                (sense, number)
                for number, clue in enumerate(clues)
                for label in clue.senses
                for sense in find_senses(clue, label)
            }
        )
        sense, clue_number = np.array(pairs, np.int64).reshape(-1, 2).T.copy()
        self._sense_clues = group_offsets(sense, size)
        slots = [_spellings(clue, slot, synsets) for clue in clues for slot in clue.phrase]
        lengths = np.array([len(slot) for slot in slots], np.int64)
        hashes = hash_spellings([word for slot in slots for word in slot])
        places = [
            (PLACES.index(c.position), 0)
            if c.position in PLACES
            else (AT_DISTANCE, int(c.position))
            for c in clues
        ]
        self._tables = (
            clue_number,
            np.array(places, np.int64).reshape(-1, 2),
            offsets_of(np.array([len(clue.phrase) for clue in clues], np.int64)),
            offsets_of(lengths),
            hashes[np.lexsort((hashes, np.repeat(np.arange(len(slots)), lengths)))],
        )

    def match(self, pieces: Pieces, first: Array, end: Array, senses: Array) -> tuple[Array, Array]:
        """For candidate senses of the words at the pieces `first:end`: how many of each one's
        clues are present, and for each piece whether it is part of such a clue."""
        asked = np.flatnonzero((np.diff(self._sense_clues)[senses] > 0) & (end > first))
        counts, used = np.zeros(len(senses)), np.zeros(len(pieces.token), bool)
        spans = np.stack([first[asked], end[asked], *pieces.sentence_of(first[asked])], axis=1)
        clues = np.stack([self._sense_clues[senses[asked] + i] for i in (0, 1)], axis=1)
        counts[asked] = _match(pieces.hashes, spans, clues, self._tables, used)
        return counts, used


def _spellings(clue: Clue, alternatives: tuple[str, ...], synsets: Synsets) -> list[str]:
    words = []
    for word in alternatives:
        if not word.startswith("@") or word == "@":
            words.append(word)
        elif word[1:] in synsets.numbers:
            words += synsets.lemmas_below(synsets.numbers[word[1:]])
        else:
            raise clue.error(f"WordNet has no synset {word[1:]}. Write it as in @dog.n.01.")
    return words


@kernel
def _match(
    hashes: Array,
    spans: Array,
    clue_ranges: Array,
    tables: tuple[Array, Array, Array, Array, Array],
    used: Array,
) -> Array:
    clue_number, places, clue_slots, slot_words, words = tables
    counts = np.zeros(len(spans))
    for candidate in range(len(spans)):
        first, end, sentence_start, sentence_end = spans[candidate]
        for clue in clue_number[clue_ranges[candidate, 0] : clue_ranges[candidate, 1]]:
            place, distance = places[clue]
            length = clue_slots[clue + 1] - clue_slots[clue]
            earliest, latest = sentence_start, sentence_end - length
            if place == BEFORE:
                latest = first - length
            elif place == AFTER:
                earliest = end
            elif place != ANYWHERE:
                if place == AROUND:
                    low, high = end - length, first
                else:
                    low = high = (
                        end + distance - 1 if distance > 0 else first + distance + 1 - length
                    )
                earliest, latest = max(earliest, low), min(latest, high)
            for start in range(earliest, latest + 1):
                if place == ANYWHERE and start < end and start + length > first:
                    continue
                if _stands_at(hashes, start, clue_slots[clue], length, slot_words, words):
                    counts[candidate] += 1
                    used[start : start + length] = True
                    break
    return counts


@kernel
def _stands_at(
    hashes: Array, start: int, slot: int, length: int, slot_words: Array, words: Array
) -> bool:
    for step in range(length):
        low, high = slot_words[slot + step], slot_words[slot + step + 1]
        found = False
        for spelling in range(len(hashes)):
            value = hashes[spelling, start + step]
            at = low if high - low == 1 else low + np.searchsorted(words[low:high], value)
            found = found or (at < high and words[at] == value)
        if not found:
            return False
    return True
