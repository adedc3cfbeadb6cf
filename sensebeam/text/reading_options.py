"""The ways in which a token can be read: as one of its entries, as a multiword, or as no word."""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, inlined
from sensebeam.hashing import ABSENT
from sensebeam.text import dictionary as d
from sensebeam.text import words as w
from sensebeam.text.characters import HYPHEN, class_of
from sensebeam.text.dictionary import NO_READING, Dictionary, find_form
from sensebeam.text.names import allowed_classes, is_whole_name
from sensebeam.text.tags import (
    AUX,
    CD,
    NNP,
    NOT_NAME,
    PRP,
    RB,
    RP,
    TAG_POS,
    VB,
    VBD,
    VBN,
    VBZ,
    X,
)
from sensebeam.wordnet.lexicon import ADVERB, NO_POS, NOUN, VERB

# What is asked of a token, as bits. A token with NO_SENSE may still be in a multiword.
KEEP_POS, NEEDS_SENSE, ALONE, NO_SENSE = 1, 2, 4, 8
# Columns of options. CLASSES are those of the senses that are left to it.
READING, LAST, JOINT, CLASSES = range(4)
# How an option's tokens are joined.
SINGLE, SPACED, HYPHENATED, CLOSED_UP, DASHED = range(5)
MAX_OPTIONS = 32
_LONGEST_MULTIWORD = 16
_LEAST_CHANCE = 0.01  # of a part of speech, if the word has the likeliest too
_CLAUSE_CHANCE = 0.2


class Tagged(NamedTuple):
    """Tokens as the chooser of readings sees them."""

    codes: Array
    start: Array
    end: Array
    sentence_tokens: Array
    words: Array
    tags: Array
    pos_chances: Array
    names: Array  # kinds
    name_chance: Array
    demands: Array


@inlined
def _add(options: Array, count: int, reading: int, last: int, joint: int, classes: int) -> int:
    options[count, READING], options[count, LAST] = reading, last
    options[count, JOINT], options[count, CLASSES] = joint, classes
    return min(count + 1, MAX_OPTIONS - 1)


@inlined
def _follows_have(text: Tagged, token: int, first: int) -> bool:
    before = token - 1
    while before > first and text.tags[before] in (RB, PRP):
        before -= 1
    return before >= first and text.tags[before] == AUX and text.words[before, w.ROLE] == d.HAVE


@inlined
def _is_no_word(text: Tagged, token: int) -> bool:
    """A function word, a figure, a letter, or the "Inc" of a name."""
    tag, written = text.tags[token], text.words[token, w.WRITTEN]
    case = written & w.CASE_BITS
    if case == w.NO_LETTERS or (written & w.ONE_CHARACTER and not written & w.RESPELT):
        return True
    if text.words[token, w.ROLE] == d.NAME_SUFFIX:
        return True
    if TAG_POS[tag] != NO_POS or tag == RP or text.names[token] != NOT_NAME:
        return False
    if text.words[token, w.ROLE] != d.NO_ROLE:
        return True
    return tag != CD and not (tag == X and case == w.SMALL and not written & w.SHORT)


@inlined
def _single_options(
    options: Array, text: Tagged, dictionary: Dictionary, token: int, first: int, stop: int
) -> int:
    tag, demands, words, count = text.tags[token], text.demands[token], text.words, 0
    pos, needed, form = TAG_POS[tag], demands & NEEDS_SENSE != 0, words[token, w.FORM]
    if not needed and (demands & NO_SENSE or _is_no_word(text, token)):
        return _add(options, count, NO_READING, token, SINGLE, 0)
    if tag == RP:  # outside a phrasal verb, "down" is an adverb
        pos, demands = np.int8(NO_POS if demands & KEEP_POS else ADVERB), demands | KEEP_POS
    elif tag in (VBN, VBD) and _follows_have(text, token, first):
        demands |= KEEP_POS
    elif text.names[token] != NOT_NAME:
        pos, demands = np.int8(NOUN), demands | KEEP_POS
    case, written = words[token, w.SHAPE] & w.CASE_BITS, words[token, w.WRITTEN]
    allowed = allowed_classes(words, text.tags, text.names, token, token, first, stop)
    # "Inc" and "Al" are not "INC" and "AL".
    no_acronym = written & w.SHORT and w.SMALL < written & w.CASE_BITS < w.CAPITALS
    ordinary = written & w.CASE_BITS == w.SMALL and tag != NNP
    if case == w.CASELESS and text.names[token] == NOT_NAME:
        ordinary |= words[token, w.ELSEWHERE] == w.MOSTLY_SMALL
    readings, fits = dictionary.readings, False
    low, high = dictionary.forms[form, d.FIRST_READING], dictionary.forms[form, d.READINGS_END]
    for reading in range(low, high):
        fits |= readings[reading, d.POS] == pos
    for reading in range(low, high):
        classes, own = readings[reading, d.CLASSES], readings[reading, d.POS]
        is_rival = readings[reading, d.RIVAL] and not classes & d.COMMON
        if is_rival and ordinary:
            continue
        if own != pos and (
            demands & KEEP_POS or (fits and text.pos_chances[token, own] < _LEAST_CHANCE)
        ):
            continue
        if needed or (classes & allowed and not (no_acronym and classes & d.ACRONYM)):
            kept = classes & (d.ANY_CLASS if needed else allowed)
            count = _add(options, count, reading, token, SINGLE, kept)
    if not needed and VB <= tag <= VBD and not fits and text.pos_chances[token, VERB] > 0.95:
        count = 0  # a verb that WordNet has only as a noun
    may_be_name = text.names[token] == NOT_NAME and tag == NNP and case != w.SMALL
    if count == 0 or (may_be_name and not needed):
        count = _add(options, count, NO_READING, token, SINGLE, 0)
    return count


@inlined
def _is_broken(codes: Array, start: int, end: int) -> bool:
    """Whether a gap holds a lone surrogate, which a multiword's text could not."""
    broken = False
    for position in range(start, end):
        broken |= 0xD800 <= codes[position] < 0xE000
    return broken


@inlined
def list_options(
    options: Array, text: Tagged, dictionary: Dictionary, token: int, first: int, stop: int
) -> int:
    """Fills `options` for a token of the sentence `first:stop`, and gives their number.

    A multiword that is a whole name or a user's term, or has a capital on each word, is the only
    option.
    """
    count = _single_options(options, text, dictionary, token, first, stop)
    codes, start, end, words, tags = text.codes, text.start, text.end, text.words, text.tags
    forms, readings = dictionary.forms, dictionary.readings
    continues, joint = forms[words[token, w.FORM], d.BEGINS_MULTIWORD] != 0, SPACED
    if not continues and (token + 1 == stop or class_of(codes[start[token + 1]]) != HYPHEN):
        return count
    capitals = words[token, w.SHAPE] & w.CASE_BITS >= w.CAPITAL or tags[token] == NNP
    for last in range(token + 1, min(stop, token + _LONGEST_MULTIWORD)):
        if (text.demands[token] | text.demands[last]) & ALONE:
            break
        if class_of(codes[start[last]]) == HYPHEN:
            if end[last] - start[last] > 1 or _is_broken(codes, end[last - 1], start[last]):
                break
            joint = HYPHENATED if start[last] == end[last - 1] and joint != DASHED else DASHED
            continue
        form, left, right = np.int64(ABSENT), np.int64(start[token]), np.int64(end[last])
        if last == token + 1:
            form = words[token, w.PAIR]
        elif continues:
            form = find_form(dictionary.table, codes, left, right, False)
        if form == ABSENT and joint == HYPHENATED and last == token + 2:  # "to-day"
            form, joint = find_form(dictionary.table, codes, left, right, True), CLOSED_UP
        if form == ABSENT or _is_broken(codes, end[last - 1], start[last]):
            break
        if (words[token, w.SHAPE] | words[last, w.SHAPE]) & w.CASE_BITS == w.NO_LETTERS:
            break  # a score or a range
        allowed = allowed_classes(words, tags, text.names, token, last, first, stop)
        certain = capitals and words[last, w.SHAPE] & w.CASE_BITS >= w.CAPITAL
        certain |= is_whole_name(text.names, token, last, first, stop)
        for reading in range(forms[form, d.FIRST_READING], forms[form, d.READINGS_END]):
            if readings[reading, d.CLASSES] & d.TERM:
                count = _add(options, 0, reading, last, joint, d.ANY_CLASS)
                break
            pos, classes = readings[reading, d.POS], readings[reading, d.CLASSES] & allowed
            if not classes or (joint == DASHED and not readings[reading, d.HYPHENATED]):
                continue
            if tags[token] == AUX and pos == VERB:
                continue
            is_clause = tags[token] <= NNP and tags[last] in (VBD, VBZ)  # "sun rose"
            if joint == SPACED and is_clause and text.pos_chances[last, NOUN] < _CLAUSE_CHANCE:
                continue
            if certain and pos == NOUN:
                count, certain = 0, False
            count = _add(options, count, reading, last, joint, classes)
        if not forms[form, d.BEGINS_MULTIWORD]:
            break
    return count
