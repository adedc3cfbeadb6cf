"""The content words beside a word."""

import numpy as np

from sensebeam.arrays import Array, frozen, inlined, kernel
from sensebeam.methods.hybrid.context import Text
from sensebeam.wordnet.lexicon import NOUN, VERB, Lexicon

NEIGHBOURS = 5
LEFT, FAR_LEFT, RIGHT, FAR_RIGHT, NEXT_NOUN = range(NEIGHBOURS)
NOUN_REACH = 5
AUXILIARY = -1


def entry_classes(lexicon: Lexicon, count: Array) -> Array:
    """Each entry's commonest sense's lexicographer file, or AUXILIARY.

    Corpora and front ends differ on whether be, have and do are words, so they are no neighbours.
    """
    order = np.lexsort((-count, lexicon.sense_entry))
    classes = lexicon.synset_lexfile[lexicon.sense_synset[order[lexicon.entry_senses[:-1]]]]
    auxiliaries = [lexicon.entry(lemma, VERB) for lemma in ("be", "have", "do")]
    classes[[entry for entry in auxiliaries if entry >= 0]] = AUXILIARY
    return frozen(classes, np.int8)


@inlined
def _content_word(entry: Array, entry_class: Array, token: int, step: int, stop: int) -> int:
    """The nearest one in this direction, or -1."""
    at = token + step
    while token >= 0 and at != stop:
        if entry[at] >= 0 and entry_class[entry[at]] != AUXILIARY:
            return at
        at += step
    return -1


@kernel
def neighbours_of(text: Text, tokens: Array, entry_class: Array) -> Array:
    """For each token, its NEIGHBOURS tokens in its sentence; -1 for one that it lacks."""
    found, entry = np.empty((len(tokens), NEIGHBOURS), np.int32), text.entry
    for word in range(len(tokens)):
        token, noun = tokens[word], -1
        sentence = text.token_sentence[token]
        first, end = text.sentence_tokens[sentence], text.sentence_tokens[sentence + 1]
        found[word, LEFT] = left = _content_word(entry, entry_class, token, -1, first - 1)
        found[word, FAR_LEFT] = _content_word(entry, entry_class, left, -1, first - 1)
        found[word, RIGHT] = right = _content_word(entry, entry_class, token, 1, end)
        found[word, FAR_RIGHT] = _content_word(entry, entry_class, right, 1, end)
        for at in range(min(end - 1, token + NOUN_REACH), token, -1):
            noun = at if text.pos[at] == NOUN else noun
        found[word, NEXT_NOUN] = noun
    return found
