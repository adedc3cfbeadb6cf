"""How far each clue beside a word moves the probability of each of its senses.

With SMOOTHING as s, log(P(sense | entry, clue) / P(sense | entry)) is a gain less a loss:
log(1 + count(sense, clue) / (s P(sense | entry))) - log(1 + count(clue) / s). Both are stored.
"""

from typing import Any, NamedTuple

import numpy as np

from sensebeam.arrays import Array, frozen, group_offsets, inlined, kernel, offsets_of
from sensebeam.hashing import mix
from sensebeam.methods.hybrid.context import Text, Words
from sensebeam.methods.hybrid.neighbours import LEFT, NEXT_NOUN, RIGHT
from sensebeam.simd import AHEAD, prefetch
from sensebeam.wordnet.lexicon import NO_POS

CLUES = 9  # the word's form, and eight of its neighbours
SMOOTHING = 2  # the weight of the sense's frequency against a clue's counts
NAT = np.float32(1 / 20)  # gains and losses are multiples of this
# A key is an entry, a hash of the clue, and the sense's place in the entry. The hash's top bits
# choose among the entry's buckets, which lie together, and the rest tell a bucket's clues apart.
# One unseen clue in 20,000 is taken for another.
PLACES, _HASH_BITS, _CHECK_BITS = 255, 34, 16
# The bytes of a clue's record. It has LENGTH gains, for its entry's first senses; the rest are 0.
_CHECK_LOW, _CHECK_HIGH, _LOSS, _LENGTH, _GAINS = range(5)
_UNSEEN = 0  # the first record, which is all zeros
_BUCKET_RECORDS = 3
_AHEAD = 3  # words


class Clues(NamedTuple):
    records: Array  # uint8
    bucket_records: Array  # offsets into records
    entry_buckets: Array  # offsets into buckets
    entry_class: Array  # as `entry_classes` gives them


def _in_nats(ratio: Array) -> Array:
    return np.rint(np.log(1 + ratio, dtype=np.float32) / NAT).clip(max=255)


def make_clues(key: Array, count: Array, probability: Array, entry_class: Array) -> Clues:
    """From sorted keys, with each one's count and its sense's probability."""
    seen = count > 0
    clue, count = key[seen] // PLACES, count[seen].astype(np.float32) / SMOOTHING
    place, ends = key[seen] - clue * PLACES, np.diff(clue, append=-1) != 0
    record, clue, length = np.cumsum(ends) - ends, clue[ends], place[ends] + 1
    offsets = _GAINS + offsets_of(_GAINS + length)
    records, start = np.zeros(offsets[-1], np.uint8), offsets[:-1]
    records[start + _CHECK_LOW], records[start + _CHECK_HIGH] = clue & 255, clue >> 8 & 255
    records[start + _LOSS], records[start + _LENGTH] = _in_nats(np.bincount(record, count)), length
    records[start[record] + _GAINS + place] = _in_nats(count / probability[seen])
    sizes = np.bincount(clue >> _HASH_BITS, minlength=len(entry_class))
    entry_buckets = frozen(offsets_of(-(-sizes // _BUCKET_RECORDS)), np.int32)
    # An entry with no bucket searches the next entry's first, in vain: hence one more at the end.
    buckets = group_offsets(_bucket(clue, entry_buckets), entry_buckets[-1] + 1)
    return Clues(frozen(records), frozen(offsets[buckets], np.int32), entry_buckets, entry_class)


@inlined
def _bucket(clue: Any, entry_buckets: Array) -> Any:
    """Of a key without its place, or of an array of those."""
    entry, top = clue >> _HASH_BITS, (clue & (1 << _HASH_BITS) - 1) >> _CHECK_BITS
    first = entry_buckets[entry]
    return first + (top * (entry_buckets[entry + 1] - first) >> _HASH_BITS - _CHECK_BITS)


@kernel
def clue_hashes(text: Text, tokens: Array, neighbours: Array, entry_class: Array) -> Array:
    """Each token's CLUES keys, without their places."""
    hashes = np.empty((len(tokens), CLUES), np.int64)
    form, pos, entry = text.form, text.pos, text.entry
    for word in range(len(tokens)):
        token = tokens[word]
        sentence = text.token_sentence[token]
        first, end = text.sentence_tokens[sentence], text.sentence_tokens[sentence + 1]
        before = form[token - 1] if token > first else 0
        after = form[token + 1] if token + 1 < end else 0
        second = form[token + 2] if token + 2 < end else 0
        left, right = neighbours[word, LEFT], neighbours[word, RIGHT]
        noun = neighbours[word, NEXT_NOUN]
        # A content word stands as its part of speech here, a function word as itself.
        open_before = token > first and pos[token - 1] != NO_POS
        open_after = token + 1 < end and pos[token + 1] != NO_POS
        open_before &= left == token - 1 or entry[token - 1] < 0
        open_after = open_after and (right == token + 1 or entry[token + 1] < 0)
        noun_class = -1 if noun < 0 else -2 if entry[noun] < 0 else entry_class[entry[noun]]
        values = (
            form[token],
            before,
            after,
            mix(after, second),
            mix(pos[token - 1] if open_before else before, pos[token + 1] if open_after else after),
            np.int64(entry[right] if right >= 0 else -1),
            np.int64(entry_class[entry[right]] if right >= 0 else -1),
            np.int64(entry_class[entry[left]] if left >= 0 else -1),
            np.int64(noun_class),
        )
        for clue in range(CLUES):
            spread = mix(entry[token] * CLUES + clue, values[clue]) & (1 << _HASH_BITS) - 1
            hashes[word, clue] = np.int64(entry[token]) << _HASH_BITS | spread
    return hashes


@kernel
def find_records(hashes: Array, clues: Clues) -> Array:
    """Where each clue's record starts."""
    records, offsets, last = clues.records, clues.bucket_records, len(hashes) - 1
    found = np.empty(hashes.shape, np.int32)  # at first, its bucket
    for word in range(len(hashes)):
        prefetch(clues.entry_buckets, hashes[min(word + AHEAD, last), 0] >> _HASH_BITS, 1)
        for clue in range(CLUES):
            found[word, clue] = _bucket(hashes[word, clue], clues.entry_buckets)
    for word in range(len(hashes)):
        for clue in range(CLUES):
            prefetch(offsets, found[min(word + 2 * _AHEAD, last), clue], 1)
            later = found[word + _AHEAD, clue] if word + _AHEAD <= last else 0
            prefetch(records, offsets[later], 1)
            prefetch(records, offsets[later + 1], 1)
            at, end = np.int64(offsets[found[word, clue]]), offsets[found[word, clue] + 1]
            check = hashes[word, clue] & (1 << _CHECK_BITS) - 1
            while at < end and records[at + _CHECK_LOW] + 256 * records[at + _CHECK_HIGH] != check:
                at += _GAINS + records[at + _LENGTH]
            found[word, clue] = at if at < end else _UNSEEN
    return found


@kernel
def fill_clues(words: Words, starts: Array, records: Array, inputs: Array, column: int) -> None:
    """Writes each clue's gain less its loss. `starts` are those of the words' records."""
    for word in range(len(starts)):
        for clue in range(CLUES):
            prefetch(records, starts[min(word + _AHEAD, len(starts) - 1), clue], 1)
        for row in range(words.word_rows[word], words.word_rows[word + 1]):
            place = words.sense[row] - words.first_sense[word]
            for clue in range(CLUES):
                at = np.uint32(starts[word, clue])
                listed = place < records[at + _LENGTH]
                gain = np.int32(records[(at + _GAINS + place) * listed])  # else _UNSEEN's 0
                inputs[row, column + clue] = NAT * np.float32(gain - records[at + _LOSS])
