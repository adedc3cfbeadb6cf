"""Whether a first name or a surname on its own is someone that WordNet has."""

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.text import dictionary as d
from sensebeam.text import words as w
from sensebeam.text.reading_options import CLASSES, LAST, Tagged
from sensebeam.text.readings import FIRST
from sensebeam.text.tags import PERSON


@inlined
def _mark_longer_names(longer: Array, text: Tagged) -> None:
    """By a word's FIRST_USE: whether it anywhere follows a title, or stands by another name."""
    words, names = text.words, text.names
    for sentence in range(len(text.sentence_tokens) - 1):
        for token in range(text.sentence_tokens[sentence] + 1, text.sentence_tokens[sentence + 1]):
            named = names[token - 1] == PERSON
            if names[token] == PERSON and (named or words[token - 1, w.ROLE] == d.TITLE):
                for part in range(token - named, token + 1):
                    if words[part, w.FIRST_USE] >= 0:
                        longer[words[part, w.FIRST_USE]] = True


@kernel
def identify_people(
    choices: Array,
    entry: Array,
    document_tokens: Array,
    text: Tagged,
    senses: tuple[Array, Array, Array],
) -> Array:
    """For each choice, the one sense that a lone name has there, or -1.

    It is whoever the document names in full. Otherwise the name must be famous, and in no longer
    name in the document, or else its `entry` is cleared.
    """
    entry_senses, sense_synset, sense_classes = senses
    fixed, longer = np.empty(len(choices), np.int32), np.zeros(len(text.words), np.bool_)
    _mark_longer_names(longer, text)
    named_in = np.zeros(len(sense_synset), np.int32)  # by synset: the last document, from 1
    for document in range(len(document_tokens) - 1):
        for step in range(2):
            alone = step == 1
            for word in range(document_tokens[document], document_tokens[document + 1]):
                token, own, fixed[word] = choices[word, FIRST], entry[word], -1
                if own < 0 or not choices[word, CLASSES] & d.A_PERSON:
                    continue
                if (token == choices[word, LAST]) != alone:
                    continue
                for sense in range(entry_senses[own], entry_senses[own + 1]):
                    if not alone and sense_classes[sense] & d.A_PERSON:
                        named_in[sense_synset[sense]] = document + 1
                    elif alone and fixed[word] < 0 and named_in[sense_synset[sense]] > document:
                        fixed[word] = sense
                if alone and fixed[word] < 0 and text.names[token] == PERSON:
                    use = text.words[token, w.FIRST_USE]
                    if not text.words[token, w.CLASSES] & d.FAMOUS or (use >= 0 and longer[use]):
                        entry[word] = -1
    return fixed
