"""Every form of every WordNet entry.

A reading is one way to take a form: an entry, the form's inflection, and whether it is a name.
"""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.hashing import EMPTY_KEY, find_row
from sensebeam.text.characters import key_of

# Columns of `forms`. SUMMARY hashes which parts of speech and inflections the form can have, and
# SHARES how often it has each. A respelling stands for the span SPELT_FROM:SPELT_TO of `spelt`.
(FIRST_READING, READINGS_END, BEGINS_MULTIWORD, FORM_SUMMARY, FORM_SHARES, FORM_ROLE, FORM_CLASSES,
 SPELT_FROM, SPELT_TO, SPELT_WHERE) = range(10)  # fmt: skip
# Columns of `readings`. CLASSES says which senses a reading stands for, and RIVAL whether the
# entry has a second reading for the others. A LITERAL compound is the same kind of thing as its
# last word. The last two hash the entry's lemma, so that models suit any English lexicon.
(POS, INFLECTION, CLASSES, RIVAL, HYPHENATED, POLYSEMY, LEXFILE, LITERAL, LEMMA_HIGH,
 LEMMA_LOW) = range(10)  # fmt: skip
NO_READING = -1
ONLY_A_NAME = 1 << 24  # the bit of a SUMMARY for a reading with no common sense
# The classes of senses, as bits. A PROPER noun has a capital but is no individual: "Monday".
# A BODY is a common noun for a group, which can serve as its name: "the Commission".
COMMON, BODY, PROPER, A_PERSON, A_PLACE, A_GROUP, A_THING = (1 << bit for bit in range(7))
NAMED = PROPER | A_PERSON | A_PLACE | A_GROUP | A_THING
ANY_CLASS = COMMON | BODY | NAMED
# More bits. WordNet spells an ACRONYM only in capitals, and has a FIRST_NAME at the start of
# people's names. Its own glosses call someone by a FAMOUS name alone.
ACRONYM, FIRST_NAME, FAMOUS = (1 << bit for bit in range(7, 10))
TERM = 1 << 10  # of a reading: a noun that the user added

# The few words that rules must recognise.
(NO_ROLE, BE, HAVE, DO, NOT, TITLE, PRONOUN, ARTICLE, POSSESSIVE, QUANTIFIER, QUESTION_MARK, THOU,
 NAME_SUFFIX, OF) = range(14)  # fmt: skip
ROLE_WORDS = {
    BE: "be am is are was were been being 's 're 'm ai",
    HAVE: "have has had having 've",
    DO: "do does did",
    NOT: "not n't",
    TITLE: "mr. mrs. ms. dr. prof. messrs. rev. gov. sen. rep. lt. col. capt. sgt. gen. mr mrs ms "
    "dr miss sir madam madame mister lord lady dame professor doctor senator judge captain aunt "
    "uncle president",
    PRONOUN: "i me you he him she it we us they them who someone somebody something anyone anybody "
    "anything everyone everybody everything nobody nothing none",
    ARTICLE: "a an the",
    POSSESSIVE: "my your his her its our their",
    QUANTIFIER: "all both each one",
    QUESTION_MARK: "? ?! ?? ???",
    THOU: "thou",
    NAME_SUFFIX: "inc inc. corp corp. ltd ltd. co co. plc llc bros bros. jr jr. sr sr.",
    OF: "of for on",
}


class Dictionary(NamedTuple):
    table: Array  # from a key to a row of `forms`
    forms: Array
    readings: Array  # int16
    reading_entry: Array
    sense_classes: Array
    spelt: Array  # code points


@inlined
def find_form(table: Array, codes: Array, start: int, end: int, closed: bool) -> int:
    return find_row(table, key_of(codes, start, end, np.int64(EMPTY_KEY), closed))


def entries_of(chosen: Array, dictionary: Dictionary) -> Array:
    """Each reading's entry, or -1."""
    return np.where(chosen == NO_READING, -1, dictionary.reading_entry[chosen])


@kernel
def candidates_of(
    entry: Array, classes: Array, entry_senses: Array, sense_classes: Array
) -> tuple[Array, Array]:
    """`Batch.token_candidates` and `Batch.candidates`."""
    most = 0
    for found in entry:
        most += entry_senses[found + 1] - entry_senses[found] if found >= 0 else 0
    offsets, candidates = np.zeros(len(entry) + 1, np.int64), np.empty(most, np.int32)
    count = 0
    for token, found in enumerate(entry):
        if found >= 0:
            for sense in range(entry_senses[found], entry_senses[found + 1]):
                candidates[count] = sense
                count += sense_classes[sense] & classes[token] != 0
        offsets[token + 1] = count
    return offsets, candidates[:count]
