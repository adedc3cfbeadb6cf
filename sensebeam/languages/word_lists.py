"""Merges a language's word lists into a lexicon, and weighs how well each sense is attested.

A word list is a table of `word`, as it is written, and `synset`, a number in WordNet 3.0. The lists
say nothing of frequency and hold many errors, so other languages' lists serve as witnesses.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sensebeam.arrays import Array, flat
from sensebeam.graph.relations import incidence
from sensebeam.languages.spelling import unaccented
from sensebeam.parts import Draft
from sensebeam.wordnet.lexicon import (
    POS_LETTERS,
    Lexicon,
    index_form,
    pos_letters,
    save_lexicon,
)

# Each sign's weight in a sense's log odds, as fitted on SemEval-2015.
SIGNS = {
    "lists": 0.35,  # how many of the language's own lists give the sense
    "passed over": -0.45,  # Wiktionary has words for the synset, and this is not one
    "agreement": 1.05,  # in how many languages a word has this sense and another of the word's
    "likeness": 0.5,  # of its spelling to that of an English word for the synset
    "synonyms": -0.3,  # English words for the synset
    "borrowed": -0.2,  # it is in none of the language's own lists
}
COUNT_WEIGHT = 0.55
_WITNESSES = 3  # languages that must spell a sense as a known word does, for it to be borrowed
_ABBREVIATION = "^[A-Z](.|[A-Z.]*)$"  # which seldom means the same in another language
_CHANCE_LIKENESS = 0.3

Pair = tuple[str, int]  # a lemma and a synset


class WordLists(NamedTuple):
    wordnets: Sequence[pa.Table]
    wiktionary: pa.Table
    others: Mapping[str, pa.Table]  # by language


def save_language(draft: Draft, lists: WordLists, wn30: Lexicon) -> None:
    """Writes the part that `Lexicon` opens. It has 3.0's synsets, and the likeliest sense first."""
    listed: Counter[Pair] = Counter()
    in_lower_case: set[Pair] = set()
    for table in (*lists.wordnets, lists.wiktionary):
        listed.update(set(_pairs(table)))
        in_lower_case.update(_pairs(table.filter(_is_lower(table["word"]))))
    pairs = sorted(listed.keys() | _borrowed(listed, lists.others, wn30))
    lemma, synset = pa.array([pair[0] for pair in pairs]), np.array([pair[1] for pair in pairs])
    pos, entry = wn30.synset_pos[synset], _entries(lemma, synset, wn30)
    in_wiktionary, english = set(_pairs(lists.wiktionary)), wn30.synsets["words"].to_pylist()
    signs = {
        "lists": np.array([listed[pair] for pair in pairs]),
        "passed over": np.isin(synset, lists.wiktionary["synset"])
        & np.array([pair not in in_wiktionary for pair in pairs]),
        "agreement": np.log1p(_agreement(entry, synset, lists.others, wn30)),
        "likeness": np.array([_likeness(word, english[number]) for word, number in pairs]),
        "synonyms": np.log(np.bincount(wn30.sense_synset))[synset],
        "borrowed": np.array([pair not in listed for pair in pairs]),
    }
    count = np.bincount(wn30.sense_synset, wn30.senses["tag_count"])[synset]
    order = np.lexsort((-sense_odds(signs, count), entry))
    number = np.argsort(order) - np.searchsorted(entry[order], entry) + 1
    capitalised = ~np.asarray(_is_lower(pc.list_element(wn30.synsets["words"], 0)))[synset]
    offsets = pc.utf8_slice_codeunits(wn30.synset_id.take(synset), 0, 8).to_pylist()
    senses = {
        "sense_key": [
            f"{w}%{p + 1}:{at}" for (w, _), p, at in zip(pairs, pos, offsets, strict=True)
        ],
        "lemma": lemma,
        "pos": pos_letters(pos),
        "number": number.astype(np.int32),
        "synset": wn30.synset_id.take(synset),
        "wn30": np.full(len(pairs), -1, np.int32),
        "name": capitalised & np.array([pair not in in_lower_case for pair in pairs]),
        **{name: values.astype(np.float32) for name, values in signs.items()},
    }
    synsets = wn30.synsets.append_column("wn30", [wn30.synset_wn30])
    save_lexicon(draft, synsets, pa.table(senses), wn30.exceptions[:0])
    draft.counts.update(borrowed_senses=int(signs["borrowed"].sum()))


def sense_odds(signs: Mapping[str, Any], count: Array) -> Array:
    """Log odds with no context. `count` is that of each sense's synset in English."""
    weighed = (weight * np.asarray(signs[name]) for name, weight in SIGNS.items())
    return sum(weighed, COUNT_WEIGHT * np.log(count + 0.5))


def _is_lower(words: pa.ChunkedArray) -> pa.Array:
    return flat(pc.equal(words, pc.utf8_lower(words)))


def _pairs(table: pa.Table) -> list[Pair]:
    words, synsets = table["word"].to_pylist(), table["synset"].to_pylist()
    return list(zip(map(index_form, words), synsets, strict=True))


def _entries(words: pa.Array, synset: Array, wn30: Lexicon) -> Array:
    """A number for each word with its part of speech."""
    codes = flat(words).dictionary_encode().indices.to_numpy()
    return codes * len(POS_LETTERS) + wn30.synset_pos[synset]


def _borrowed(
    listed: Mapping[Pair, int], others: Mapping[str, pa.Table], wn30: Lexicon
) -> set[Pair]:
    """Senses that languages spell alike: names, units and learned words, which lists often lack.

    An unknown word needs English and one more language.
    """
    words = flat(wn30.synsets["words"])
    english = pa.table({"word": words.flatten(), "synset": pc.list_parent_indices(words)})
    english = english.filter(pc.invert(pc.match_substring_regex(english["word"], _ABBREVIATION)))
    witnesses: Counter[Pair] = Counter()
    known, pos = defaultdict(list), wn30.synset_pos.tolist()
    for lemma, code in {(lemma, pos[synset]) for lemma, synset in listed}:
        known[unaccented(lemma), code].append(lemma)
    for table in (english, *others.values()):
        witnesses.update({(unaccented(lemma), synset) for lemma, synset in _pairs(table)})
    new = (pair for pair in _pairs(english) if (pair[0], pos[pair[1]]) not in known)
    shared = (pair for pair, count in witnesses.items() if count >= _WITNESSES)
    return {pair for pair in new if witnesses[pair] > 1} | {
        (lemma, synset) for word, synset in shared for lemma in known.get((word, pos[synset]), ())
    }


def _agreement(entry: Array, synset: Array, others: Mapping[str, pa.Table], wn30: Lexicon) -> Array:
    """A word's usual senses go together in other languages too. A mistranslation stands alone."""

    def matrix(entries: Array, synsets: Array) -> sparse.csr_array:
        shape = entries.max(initial=0) + 1, len(wn30.synset_id)
        return incidence(entries, synsets, shape).astype(np.int32)

    own, languages = matrix(entry, synset), np.zeros(len(entry))
    for table in others.values():
        synsets = table["synset"].to_numpy()
        theirs = matrix(_entries(table["word"], synsets, wn30), synsets)
        shared = own @ theirs.T
        shared.data -= 1
        languages += (shared @ theirs)[entry, synset] > 0
    return languages


def _likeness(lemma: str, english: list[str]) -> float:
    """Dice's coefficient of pairs of letters, beyond what any two words have."""
    own, *theirs = (set(zip(f"^{w}", w, strict=False)) for w in map(unaccented, [lemma, *english]))
    best = max(2 * len(own & other) / (len(own) + len(other)) for other in theirs)
    return max(best - _CHANCE_LIKENESS, 0) / (1 - _CHANCE_LIKENESS)
