"""Phrasal verbs whose particle follows their object: "gave it up"."""

import numpy as np

from sensebeam.arrays import inlined
from sensebeam.hashing import EMPTY_KEY, extend_key, find_row
from sensebeam.text import dictionary as d
from sensebeam.text.characters import key_of
from sensebeam.text.dictionary import NO_READING, Dictionary
from sensebeam.text.function_words import NOUN_PHRASE_TAGS
from sensebeam.text.reading_options import ALONE, Tagged
from sensebeam.text.tags import PRP, RB, RP
from sensebeam.wordnet.lexicon import VERB

_LONGEST_OBJECT = 4


@inlined
def verb_reading(dictionary: Dictionary, form: int) -> int:
    forms = dictionary.forms
    for reading in range(forms[form, d.FIRST_READING], forms[form, d.READINGS_END]):
        if dictionary.readings[reading, d.POS] == VERB:
            return reading
    return NO_READING


@inlined
def split_verb(text: Tagged, dictionary: Dictionary, token: int, stop: int) -> tuple[int, int]:
    """The reading and the particle of the verb at this token, else NO_READING."""
    tags, particle = text.tags, token + 1
    while particle < min(stop - 1, token + 1 + _LONGEST_OBJECT):
        if tags[particle] not in NOUN_PHRASE_TAGS:
            break
        particle += 1
    if not token + 1 < particle < stop or (text.demands[token] | text.demands[particle]) & ALONE:
        return NO_READING, -1
    if particle + 1 < stop and tags[particle + 1] in NOUN_PHRASE_TAGS:
        return NO_READING, -1  # "took the book off the shelf"
    after_pronoun = particle == token + 2 and tags[token + 1] == PRP
    if tags[particle] == RP or (after_pronoun and tags[particle] == RB):
        verb = np.int64(text.start[token]), np.int64(text.end[token])
        after = np.int64(text.start[particle]), np.int64(text.end[particle])
        key = key_of(text.codes, verb[0], verb[1], np.int64(EMPTY_KEY), False)
        key = key_of(text.codes, after[0], after[1], extend_key(key, 32), False)
        return verb_reading(dictionary, find_row(dictionary.table, key)), particle
    return NO_READING, -1
