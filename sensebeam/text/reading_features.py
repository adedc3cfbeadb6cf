"""What two linear models see of a reading: the one that chooses it, and the one that doubts it."""

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.hashing import feature
from sensebeam.text import dictionary as d
from sensebeam.text import words as w
from sensebeam.text.dictionary import NO_READING
from sensebeam.text.reading_options import CLASSES, JOINT, LAST, READING, SPACED, Tagged
from sensebeam.text.tags import DT, IN, JJ, JJR, NN, NNP, NNS, RP, TAG_POS, TO
from sensebeam.wordnet.lexicon import NO_POS, NOUN, VERB

LEANINGS = 11
# The broad kinds of option. Each has one weight, which training can shift.
(TO_UNKNOWN_NAME, TO_KNOWN_NAME, TO_TAG, AGAINST_TAG, TO_HYPHENATED, TO_PHRASAL_VERB,
 TO_VERB_PHRASE, TO_COMPOUND, TO_MODIFIER, TO_IDIOM, TO_DESCRIPTION) = range(LEANINGS)  # fmt: skip
FEATURES, DOUBT_FEATURES = 24, 13
_CHANCE_STEPS = np.array([0.01, 0.04, 0.12, 0.27, 0.5, 0.73, 0.88, 0.95, 0.98, 0.993, 0.998])


@inlined
def _step(chance: float) -> int:
    """A probability on a coarse scale of log odds."""
    step = 0
    for at in range(len(_CHANCE_STEPS)):
        step += chance > _CHANCE_STEPS[at]
    return step


@inlined
def _leaning(option: Array, readings: Array, tags: Array, token: int) -> int:
    if option[READING] == NO_READING:
        return TO_UNKNOWN_NAME
    row, tag, last_tag = readings[option[READING]], tags[token], tags[option[LAST]]
    if option[LAST] == token:
        if tag == NNP and not option[CLASSES] & d.COMMON and not row[d.RIVAL]:
            return TO_KNOWN_NAME
        return TO_TAG if row[d.POS] == TAG_POS[tag] else AGAINST_TAG
    if option[JOINT] != SPACED:
        return TO_HYPHENATED
    if row[d.POS] == VERB:
        long = option[LAST] > token + 2  # "made up his mind", which is seldom literal
        return TO_PHRASAL_VERB if last_tag == RP or long else TO_VERB_PHRASE
    if tag in (IN, TO) and tags[token + 1] == DT and last_tag in (NN, NNS):  # "on the table"
        return TO_IDIOM
    if row[d.POS] == NOUN and row[d.LITERAL] and tag in (JJ, JJR):  # "old woman"
        return TO_DESCRIPTION
    return TO_COMPOUND if row[d.POS] == NOUN else TO_MODIFIER


@kernel
def leaning_row(leaning: int) -> int:
    return feature(19, leaning, 0, 0)


@kernel
def leaning_doubt_row(leaning: int) -> int:
    return feature(11, leaning, 0, 0)


@inlined
def _kind_and_entry(option: Array, readings: Array, token: int) -> tuple[int, int]:
    row, common = readings[option[READING]], option[CLASSES] & (d.COMMON | d.BODY) != 0
    kind = ((row[d.POS] * 8 + row[d.INFLECTION]) * 2 + common) * 8 + option[JOINT]
    kind = kind * 2 + (row[d.HYPHENATED] if option[LAST] > token else row[d.RIVAL])
    entry = (row[d.LEMMA_HIGH] * 65536 + row[d.LEMMA_LOW]) * 4 + row[d.POS]
    return kind, (entry * 2 + common) * 2 + (option[JOINT] > SPACED)


@inlined
def option_features(
    out: Array, option: Array, text: Tagged, readings: Array, token: int, first: int, stop: int
) -> None:
    words, tags, reading, last = text.words, text.tags, option[READING], option[LAST]
    word, shape, tag = words[token, w.KEY], words[token, w.SHAPE], tags[token]
    kind = lexfile = polysemy = np.int64(-1)
    entry, pos = np.int64(-(1 << 40) + word), np.int64(NO_POS)
    if reading != NO_READING:
        kind, entry = _kind_and_entry(option, readings, token)
        pos, lexfile = readings[reading, d.POS], readings[reading, d.LEXFILE]
        polysemy = readings[reading, d.POLYSEMY]
    leaning, named = _leaning(option, readings, tags, token), _step(text.name_chance[token])
    chance = _step(text.pos_chances[token if pos == VERB else last, pos])
    word_before = tag_before = shape_before = -1
    if token > first:
        word_before, tag_before = words[token - 1, w.KEY], tags[token - 1]
        shape_before = words[token - 1, w.SHAPE]
    word_after = tag_after = shape_after = -1
    if last + 1 < stop:
        word_after, tag_after = words[last + 1, w.KEY], tags[last + 1]
        shape_after = words[last + 1, w.SHAPE]
    ends = tag * 64 + tags[last]
    out[0] = feature(0, kind, ends, last - token)
    out[1] = feature(1, kind, tag, chance)
    out[2] = feature(2, kind, ends, tag_before)
    out[3] = feature(3, kind, ends, tag_after)
    out[4] = feature(4, kind, shape * 64 + words[last, w.SHAPE], tag)
    out[5] = feature(5, kind, words[token, w.SUMMARY], tag)
    out[6] = feature(6, kind, word_before, shape)
    out[7] = feature(7, kind, (shape_before * 64 + shape) * 64 + shape_after, tag == NNP)
    out[8] = feature(8, kind, lexfile, shape * 2 + (tag == NNP))
    out[9] = feature(9, kind, polysemy, tag)
    out[10] = feature(10, kind, words[last, w.KEY] if last > token else word_after, tags[last])
    out[11] = feature(11, leaning, named, words[token, w.ELSEWHERE])
    out[12] = feature(12, entry, 0, 0)
    out[13] = feature(13, entry, word, shape)
    out[14] = feature(14, entry, ends, 0)
    out[15] = feature(15, entry, tag_before, 0)
    out[16] = feature(16, entry, tag_after, 0)
    out[17] = feature(17, entry, word_before, 0)
    out[18] = feature(18, entry, word_after, 0)
    out[19] = leaning_row(leaning)
    out[20] = feature(20, kind, tag_before, tags[token - 2] if token > first + 1 else -1)
    out[21] = feature(21, kind, tag_after, tags[last + 2] if last + 2 < stop else -1)
    out[22] = feature(22, leaning, chance, 0)
    out[23] = feature(23, last > token, chance, 0)


@inlined
def doubt_features(
    out: Array, option: Array, chosen: float, text: Tagged, readings: Array, token: int
) -> None:
    """Of a reading that was chosen with the probability `chosen`."""
    words, last, row = text.words, option[LAST], readings[option[READING]]
    kind, entry = _kind_and_entry(option, readings, token)
    leaning, pos, name = _leaning(option, readings, text.tags, token), row[d.POS], text.names[token]
    chance, sure = _step(text.pos_chances[token if pos == VERB else last, pos]), _step(chosen)
    named, case = _step(text.name_chance[token]), words[token, w.SHAPE] & w.CASE_BITS
    common = option[CLASSES] & d.COMMON
    out[0] = feature(0, last > token, sure, 0)
    out[1] = feature(1, last > token, chance, 0)
    out[2] = feature(2, leaning, sure, 0)
    out[3] = feature(3, leaning, chance, pos)
    out[4] = feature(4, kind, text.tags[token], 0)
    out[5] = feature(5, common, named, last > token)
    out[6] = feature(6, option[CLASSES], name, last > token)
    out[7] = feature(7, common, case, words[token, w.ELSEWHERE])
    out[8] = feature(8, kind, row[d.POLYSEMY], words[token, w.WRITTEN] & w.SHORT)
    out[9] = feature(9, entry, 0, 0)
    out[10] = feature(10, entry, words[token, w.KEY], text.tags[token])
    out[11] = leaning_doubt_row(leaning)
    follows = last + 1 < len(words) and text.start[last + 1] <= text.end[last] + 2
    out[12] = feature(12, entry, text.tags[last + 1] if follows else -1, 0)
