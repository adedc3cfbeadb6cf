"""How strongly the graph ties a sense to the likely senses of the words around it."""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, frozen, inlined, kernel
from sensebeam.methods.hybrid.context import Text, Words
from sensebeam.methods.hybrid.priors import Priors
from sensebeam.simd import AHEAD, prefetch

FLOOR = np.float32(1e-4)
LINK_REACH = 12
LINK_WEIGHTS = (0.75 ** np.arange(-1, LINK_REACH)).astype(np.float32)  # by distance
WHOLE = 4096  # one word's weight, in the whole numbers that are summed
TIES = 32  # the entries that are kept of each PageRank vector
RANK_BITS = 12


class PageRank(NamedTuple):
    """The strongest entries of each ambiguous synset's personalised PageRank vector."""

    ties: Array  # uint32 (ambiguous synsets, TIES): a synset, then RANK_BITS of its rank

    @classmethod
    def of(cls, synset: Array, rank: Array) -> "PageRank":
        whole = np.rint(rank * ((1 << RANK_BITS) - 1)).astype(np.int64)
        return cls(frozen(synset.astype(np.int64) << RANK_BITS | whole, np.uint32))


class Collocations(NamedTuple):
    """Each synset's neighbours in sources of collocations, such as SyntagNet.

    Their inputs to the ranker are called `links`.
    """

    offsets: Array
    synset: Array
    kind: Array  # the source, numbered among these


@inlined
def _rank_given(ties: Array, row: int, mass: Array) -> int:
    total = 0
    for at in range(TIES):
        total += np.int64(ties[row, at] & (1 << RANK_BITS) - 1) * mass[ties[row, at] >> RANK_BITS]
    return total


@inlined
def _add_unsettled(
    mass: Array, words: Words, group: int, synset: Array, share: Array, base: int, sign: int
) -> None:
    for word in range(words.group_words[group], words.group_words[group + 1]):
        first, end = words.word_rows[word], words.word_rows[word + 1]
        for row in range(first, end if end - first > 1 else first):
            mass[synset[words.candidate[row] - base]] += sign * share[words.candidate[row] - base]


@kernel
def fill_pagerank(
    text: Text,
    words: Words,
    synsets: Array,
    pagerank: PageRank,
    priors: Priors,
    synset_count: int,
    inputs: Array,
    column: int,
) -> None:
    """Writes the log of the rank that a sense gives to the senses of the rest of its passage."""
    bounds, offsets = words.passage_sentences, text.token_candidates
    base = offsets[text.sentence_tokens[bounds[0]]]
    size = offsets[text.sentence_tokens[bounds[-1]]] - base
    # Whole numbers, so that taking a word out and putting it back changes nothing.
    synset, share = np.empty(size, np.int32), np.empty(size, np.int32)
    mass = np.zeros(synset_count, np.int32)
    for passage in range(len(bounds) - 1):
        start, end = (
            text.sentence_tokens[bounds[passage]],
            text.sentence_tokens[bounds[passage + 1]],
        )
        for token in range(start, end):
            first, last = offsets[token], offsets[token + 1]
            later = min(token + 2 * AHEAD, len(text.entry) - 1)
            if offsets[later] < len(text.candidates):
                prefetch(priors.probability, text.candidates[offsets[later]], 1)
                prefetch(text.sense_synset, text.candidates[offsets[later]], 1)
            prefetch(priors.salience, text.entry[later], 1)
            for at in range(first - base, last - base):
                sense = text.candidates[base + at]
                chance = priors.probability[sense] if last - first > 1 else np.float32(1)
                synset[at] = text.sense_synset[sense]
                share[at] = chance * priors.salience[text.entry[token]] * np.float32(WHOLE)
                mass[synset[at]] += share[at]
        scale = np.float32(1000 / WHOLE / ((1 << RANK_BITS) - 1) / (end - start + 100))
        for group in range(words.passage_groups[passage], words.passage_groups[passage + 1]):
            first_word, end_word = words.group_words[group], words.group_words[group + 1]
            # The entry's unsettled words are no evidence for themselves.
            _add_unsettled(mass, words, group, synset, share, base, -1)
            count = 0  # of the last word's rows, which this one mostly repeats
            for word in range(first_word, end_word):
                first, last = words.word_rows[word], words.word_rows[word + 1]
                for row in range(first, last):
                    prefetch(pagerank.ties, synsets[min(row + AHEAD, len(synsets) - 1)], TIES)
                    if count and synsets[row - count] == synsets[row]:
                        inputs[row, column] = inputs[row - count, column]
                    else:
                        total = np.float32(_rank_given(pagerank.ties, synsets[row], mass))
                        inputs[row, column] = np.log(total * scale + FLOOR)
                count = last - first
            _add_unsettled(mass, words, group, synset, share, base, 1)
        for at in range(offsets[start] - base, offsets[end] - base):
            mass[synset[at]] = 0


@kernel
def fill_links(
    text: Text,
    words: Words,
    links: Collocations,
    probability: Array,
    inputs: Array,
    column: int,
    kinds: int,
) -> None:
    """Writes, for each source, the root of the weight of near senses that it links to the sense."""
    near = np.zeros(len(links.offsets) - 1, np.float32)
    for word, token in enumerate(words.token):
        sentence = text.token_sentence[token]
        start = max(text.sentence_tokens[sentence], token - LINK_REACH)
        end = min(text.sentence_tokens[sentence + 1], token + LINK_REACH + 1)
        for other in range(start, end):
            first, last = text.token_candidates[other], text.token_candidates[other + 1]
            if last > first and text.entry[other] != text.entry[token]:
                weight = LINK_WEIGHTS[abs(other - token)]
                for position in range(first, last):
                    sense = text.candidates[position]
                    share = np.sqrt(probability[sense]) if last - first > 1 else np.float32(1)
                    near[text.sense_synset[sense]] += weight * share
        for row in range(words.word_rows[word], words.word_rows[word + 1]):
            synset = text.sense_synset[words.sense[row]]
            for kind in range(kinds):
                inputs[row, column + kind] = 0
            for at in range(links.offsets[synset], links.offsets[synset + 1]):
                found = near[links.synset[at]]
                if found > 0:
                    inputs[row, column + links.kind[at]] += found
            for kind in range(kinds):
                inputs[row, column + kind] = np.sqrt(inputs[row, column + kind])
        for position in range(text.token_candidates[start], text.token_candidates[end]):
            near[text.sense_synset[text.candidates[position]]] = 0
