"""Times and dates: the "pm" of "8 pm", and the "4th" of "May 4th"."""

from sensebeam.arrays import Array, kernel
from sensebeam.text import words as w
from sensebeam.text.characters import DIGIT, class_of
from sensebeam.text.reading_options import KEEP_POS, NO_SENSE
from sensebeam.text.tags import HYPH, JJ, JJR, NNP
from sensebeam.wordnet.lexicon import ADJECTIVE

_SLASH = ord("/")


@kernel
def mark_times(
    codes: Array,
    start: Array,
    end: Array,
    words: Array,
    tags: Array,
    chances: Array,
    no_name: Array,
    demands: Array,
) -> None:
    """Changes the last four in place.

    "Am" and "pm" are WordNet's adjectives, but in a time stamp, after a date, they are not prose.
    An ordinal in figures that describes nothing is a day of the month, and only a number.
    """
    for token in range(len(words)):
        if demands[token] & KEEP_POS:
            continue
        if class_of(codes[start[token]]) == DIGIT and words[token, w.FORM]:
            describes = token + 1 < len(words) and start[token + 1] <= end[token] + 2
            if not (describes and (tags[token + 1] <= NNP or tags[token + 1] in (JJ, JJR, HYPH))):
                demands[token] |= NO_SENSE
        if not words[token, w.WRITTEN] & w.OF_TIME:
            continue
        tags[token], no_name[token] = JJ, True
        for pos in range(chances.shape[1]):
            chances[token, pos] = pos == ADJECTIVE
        date, slashes = max(token - 2, 0), 0
        for position in range(start[date], end[date]):
            slashes += codes[position] == _SLASH
        if slashes == 2 and end[date] + 3 > start[token - 1]:
            demands[token] |= NO_SENSE
