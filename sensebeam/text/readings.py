"""Chooses which entry each token is, and whether it begins a multiword, and says how sure that is.

Two linear models learn from the sense-tagged corpus. One scores the options that `list_options`
gives, the other the chance that the corpus would have the chosen reading, and a sense for it.
"""

from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.simd import AHEAD, prefetch
from sensebeam.text import dictionary as d
from sensebeam.text import words as w
from sensebeam.text.dictionary import NO_READING, Dictionary
from sensebeam.text.phrasal_verbs import split_verb, verb_reading
from sensebeam.text.reading_features import (
    DOUBT_FEATURES,
    FEATURES,
    doubt_features,
    option_features,
)
from sensebeam.text.reading_options import (
    CLASSES,
    JOINT,
    KEEP_POS,
    LAST,
    MAX_OPTIONS,
    READING,
    Tagged,
    list_options,
)
from sensebeam.text.tags import AUX, NOT_NAME, RP, TAG_POS
from sensebeam.wordnet.lexicon import ADJECTIVE, ADVERB, NO_POS, NOUN, VERB

# A choice has an option's columns, and these. PARTICLE is a split verb's token, or -1. SECOND is
# the best reading of the same tokens in another part of speech.
FIRST, CHOSEN_POS, PARTICLE, SECOND = range(CLASSES + 1, CLASSES + 5)
SPLIT = 5  # the JOINT of a split verb
_LEAST_CHANCE = 1e-3


class Choices(NamedTuple):
    """A row, or a value, for each token of the batch."""

    rows: Array
    chance: Array  # among the options
    lead: Array  # in log odds, over the second reading
    sentence_tokens: Array


@inlined
def _restore_copula(
    choices: Array, first: int, participle: int, text: Tagged, dictionary: Dictionary
) -> None:
    """The "be" before a participle is no auxiliary if the participle proves an adjective."""
    choice = participle - 1
    while choice > first and choices[choice, CHOSEN_POS] == ADVERB:
        choice -= 1
    if choice >= first:
        token = choices[choice, FIRST]
        if (
            text.tags[token] == AUX
            and text.words[token, w.ROLE] == d.BE
            and not text.demands[token] & KEEP_POS
        ):
            choices[choice, READING] = verb_reading(dictionary, text.words[token, w.FORM])
            choices[choice, CHOSEN_POS], choices[choice, CLASSES] = VERB, d.COMMON


@inlined
def _second_option(options: Array, scores: Array, listed: int, best: int, readings: Array) -> int:
    second, chosen = -1, options[best, READING]
    for option in range(listed if chosen != NO_READING else 0):
        reading = options[option, READING]
        if reading == NO_READING or options[option, LAST] != options[best, LAST]:
            continue
        differs = readings[reading, d.POS] != readings[chosen, d.POS]
        if differs and (second < 0 or scores[option] > scores[second]):
            second = option
    return second


@inlined
def tag_score(option: Array, text: Tagged, readings: Array, token: int) -> float:
    """What the tagger's chance for a single word's part of speech adds to its score."""
    if option[READING] == NO_READING or option[LAST] > token:
        return 0.0
    chances, pos = text.pos_chances, readings[option[READING], d.POS]
    likeliest = max(chances[token, TAG_POS[text.tags[token]]], chances[token, pos], _LEAST_CHANCE)
    return np.log(max(chances[token, pos] / likeliest, _LEAST_CHANCE))


@inlined
def _prefetch_options(words: Array, dictionary: Dictionary, token: int) -> None:
    near, far = min(token + AHEAD // 2, len(words) - 1), min(token + AHEAD, len(words) - 1)
    prefetch(dictionary.forms, words[far, w.FORM], 1)
    prefetch(dictionary.forms, words[far, w.PAIR], 1)
    prefetch(dictionary.readings, dictionary.forms[words[near, w.FORM], d.FIRST_READING], 1)


@inlined
def _choose(
    chosen: Choices,
    options: Array,
    rows: Array,
    scores: Array,
    text: Tagged,
    dictionary: Dictionary,
    weights: Array,
) -> None:
    choices, readings, count = chosen.rows, dictionary.readings, 0
    for sentence in range(len(chosen.sentence_tokens) - 1):
        first, stop = text.sentence_tokens[sentence], text.sentence_tokens[sentence + 1]
        token, particle = first, -1
        while token < stop:
            best, top, total = 0, -np.inf, 0.0
            _prefetch_options(text.words, dictionary, token)
            listed = list_options(options, text, dictionary, token, first, stop)
            for option in range(listed if listed > 1 else 0):
                option_features(rows, options[option], text, readings, token, first, stop)
                score = tag_score(options[option], text, readings, token)
                for row in rows:
                    score += weights[row]
                scores[option] = score
                if score > top:
                    best, top = option, score
            for option in range(listed if listed > 1 else 0):
                total += np.exp(scores[option] - top)
            chosen.chance[count], chosen.lead[count] = 1 / max(total, 1), np.inf
            for column in range(FIRST):
                choices[count, column] = options[best, column]
            choices[count, PARTICLE], choices[count, SECOND] = -1, NO_READING
            reading, last = options[best, READING], options[best, LAST]
            pos = TAG_POS[text.tags[token]] if reading == NO_READING else readings[reading, d.POS]
            if token == particle:
                reading, last, pos = NO_READING, token, NO_POS
            elif reading == NO_READING and text.words[token, w.SHAPE] & w.CASE_BITS >= w.CAPITAL:
                pos = NO_POS if pos == NO_POS else NOUN
            elif pos == VERB and last == token and reading != NO_READING:
                phrasal, found = split_verb(text, dictionary, token, stop)
                if phrasal != NO_READING:
                    reading, particle = phrasal, found
                    choices[count, PARTICLE], choices[count, JOINT] = found, SPLIT
            elif pos == ADJECTIVE and TAG_POS[text.tags[token]] == VERB:
                _restore_copula(choices, chosen.sentence_tokens[sentence], count, text, dictionary)
            choices[count, READING], choices[count, LAST] = reading, last
            choices[count, FIRST], choices[count, CHOSEN_POS] = token, pos
            second = _second_option(options, scores, listed, best, readings)
            if second >= 0 and reading == options[best, READING]:
                choices[count, SECOND] = options[second, READING]
                chosen.lead[count] = top - scores[second]
            count += 1
            token = last + 1
        chosen.sentence_tokens[sentence + 1] = count


@kernel
def choose_readings(text: Tagged, dictionary: Dictionary, weights: Array) -> Choices:
    size = len(text.tags)
    rows, offsets = np.empty((size, SECOND + 1), np.int32), np.zeros_like(text.sentence_tokens)
    chosen = Choices(rows, np.empty(size, np.float32), np.empty(size, np.float32), offsets)
    options, features = np.empty((MAX_OPTIONS, FIRST), np.int32), np.empty(FEATURES, np.int32)
    _choose(chosen, options, features, np.empty(MAX_OPTIONS), text, dictionary, weights)
    size = offsets[-1]
    return Choices(rows[:size], chosen.chance[:size], chosen.lead[:size], offsets)


@kernel
def doubt_rows(choices: Array, chance: Array, text: Tagged, readings: Array) -> Array:
    """The rows of weights that judge each choice; zeros where it has no reading."""
    rows = np.zeros((len(choices), DOUBT_FEATURES), np.int32)
    for word in range(len(choices)):
        prefetch(readings, choices[min(word + AHEAD, len(choices) - 1), READING], 1)
        if choices[word, READING] != NO_READING:
            token = np.int64(choices[word, FIRST])
            doubt_features(rows[word], choices[word], chance[word], text, readings, token)
    return rows


@kernel
def _certainties(chosen: Choices, text: Tagged, rows: Array, weights: Array) -> Array:
    certainty = np.empty(len(rows), np.float32)
    for word in range(len(rows)):  # a loop of its own, so that the weights' cache misses overlap
        score = np.float32(0)
        for at in range(DOUBT_FEATURES):
            score += weights[rows[word, at]]
        certainty[word] = score
    for word in range(len(rows)):
        token, last, sure = chosen.rows[word, FIRST], chosen.rows[word, LAST], np.float32(1)
        if chosen.rows[word, READING] == NO_READING:
            certainty[word] = 1
        elif text.demands[token] & KEEP_POS and token == last:
            certainty[word] = chosen.chance[word]
        else:
            if last > token:  # SemCor joins nearly all that it can, so has no doubts
                sure = chosen.chance[word]
            elif text.tags[token] < RP and text.names[token] == NOT_NAME:
                # SemCor is edited prose, which seldom uses a word as WordNet does not list it.
                sure = np.sqrt(text.pos_chances[token, chosen.rows[word, CHOSEN_POS]])
            certainty[word] = min(1 / (1 + np.exp(-certainty[word])), sure)
    return certainty


def certainties(chosen: Choices, text: Tagged, readings: Array, weights: Array) -> Array:
    """The chance that each reading is right. If the input gives the tag, only rivals lower it."""
    return _certainties(
        chosen, text, doubt_rows(chosen.rows, chosen.chance, text, readings), weights
    )
