"""Which tokens are names, and which senses a name may have."""

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.text import dictionary as d
from sensebeam.text import words as w
from sensebeam.text.tags import GROUP, NAME_KINDS, NNP, NOT_NAME, PERSON, PLACE, WORK

_LEAST_CHANCE = 0.4  # a name taken for a word misleads more than a word that gets no sense
_UNTOLD_WEIGHT = 0.3  # of a use whose capital says nothing, against one whose capital is telling
_MOST_WEIGHT = 2.0  # of all a word's other uses, against its own


@inlined
def _follows_title(words: Array, tags: Array, token: int, first: int) -> bool:
    """Whether the token is part of a name such as "Mr. John Baker"."""
    while token > first:
        case = words[token, w.SHAPE] & w.CASE_BITS
        titled = words[token - 1, w.ROLE] == d.TITLE
        if case == w.CASELESS:  # "MISS" and "DOCTOR" may be words, but "MR." is a title
            if titled and words[token - 1, w.SHAPE] != w.CASELESS:
                return True
            if tags[token] != NNP:
                return False
        elif case < w.CAPITAL:
            return False
        if titled:
            return words[token - 1, w.SHAPE] != w.SMALL or tags[token] == NNP
        token -= 1
    return False


@inlined
def _weight(words: Array, chances: Array, token: int, first: int, stop: int) -> float:
    """How much a use says of the word's other uses: nothing, inside the name of a thing."""
    if words[token, w.WRITTEN] & w.CASE_BITS <= w.SMALL:
        return 0.0
    follows = token > first and chances[token - 1, NOT_NAME] < 0.5
    leads = token + 1 < stop and chances[token + 1, NOT_NAME] < 0.5
    if (follows or leads) and chances[token, PERSON] < 0.5:
        return 0.0
    return 1.0 if words[token, w.SHAPE] & w.CASE_BITS >= w.CAPITAL else _UNTOLD_WEIGHT


@inlined
def _elect(kinds: Array, named: Array, first: int, stop: int, votes: Array) -> None:
    """Gives a name's tokens the kind with most votes, and clears those."""
    best, total = 0, np.float32(0)
    for kind in range(NAME_KINDS):
        best = kind if votes[kind] > votes[best] else best
        total += votes[kind]
    person = votes[PERSON] / total
    for token in range(first, stop):
        kinds[token] = best
        named[token] *= person if best == PERSON else 1 - person
    for kind in range(NAME_KINDS):
        votes[kind] = 0


@kernel
def find_names(
    words: Array, sentence_tokens: Array, tags: Array, own: Array, barred: Array
) -> tuple[Array, Array]:
    """Each token's kind of name, and the chance that it is a name: a person's, if that is its kind.

    `own` has the tagger's chances. A word's uses in a document share theirs, and a name's tokens
    share one kind. No `barred` token is a name.
    """
    size = len(words)
    weights, sums = np.zeros(size, np.float32), np.zeros((size, NAME_KINDS + 1), np.float32)
    for sentence in range(len(sentence_tokens) - 1):
        first, stop = sentence_tokens[sentence], sentence_tokens[sentence + 1]
        for token in range(first, stop):
            weights[token] = weight = _weight(words, own, token, first, stop)
            if weight:
                for kind in range(NAME_KINDS):
                    sums[words[token, w.FIRST_USE], kind] += weight * own[token, kind]
                sums[words[token, w.FIRST_USE], NAME_KINDS] += weight
    kinds, named = np.zeros(size, np.int8), np.zeros(size, np.float32)
    chances, votes = np.empty(NAME_KINDS, np.float32), np.zeros(NAME_KINDS, np.float32)
    for sentence in range(len(sentence_tokens) - 1):
        first, stop = sentence_tokens[sentence], sentence_tokens[sentence + 1]
        begun = first
        for token in range(first, stop + 1):
            if token < stop and own[token, NOT_NAME] < 1 and not barred[token]:
                weight, use, share = weights[token], words[token, w.FIRST_USE], 0.0
                others = sums[use, NAME_KINDS] - weight if weight else 0.0
                ordinary = weight < 1 and words[token, w.ELSEWHERE] == w.MOSTLY_SMALL
                if others > _UNTOLD_WEIGHT / 2 and not ordinary:
                    share = min(others, _MOST_WEIGHT) / (min(others, _MOST_WEIGHT) + 1)
                for kind in range(NAME_KINDS):
                    chances[kind] = (1 - share) * own[token, kind]
                    if share:
                        chances[kind] += (
                            share * (sums[use, kind] - weight * own[token, kind]) / others
                        )
                if ordinary and weight and words[token, w.SHAPE] & w.CASE_BITS == w.CASELESS:
                    for kind in range(NAME_KINDS):
                        chances[kind] = kind == NOT_NAME
                if words[token, w.ROLE] != d.TITLE and _follows_title(words, tags, token, first):
                    chances[NOT_NAME], chances[PERSON] = 0, 1
                named[token] = 1 - chances[NOT_NAME]
                if named[token] > _LEAST_CHANCE:
                    for kind in range(PERSON, NAME_KINDS):
                        votes[kind] += chances[kind]
                    continue
            if begun < token:
                _elect(kinds, named, begun, token, votes)
            begun = token + 1
    return kinds, named


@inlined
def allowed_classes(
    words: Array, tags: Array, names: Array, token: int, last: int, first: int, stop: int
) -> int:
    """The classes of sense that the tokens `token` to `last` may have together."""
    kind, last_kind = names[token], names[last]
    if kind == NOT_NAME and last_kind == NOT_NAME:
        small = words[token, w.WRITTEN] & w.CASE_BITS == w.SMALL and tags[token] != NNP
        if last > token:
            return d.ANY_CLASS & ~(d.A_PERSON | d.A_THING) if small else d.ANY_CLASS
        if not small and words[token, w.CLASSES] & d.FAMOUS:  # "God" is no one's name
            return d.ANY_CLASS
        return d.ANY_CLASS & ~d.A_PERSON & ~(d.A_THING * small)
    begins = token == first or names[token - 1] != kind
    ends = last + 1 == stop or names[last + 1] != last_kind
    if kind != last_kind:  # "Alzheimer's disease", "President Lincoln"
        if last_kind == PERSON:
            return (d.A_PERSON | d.A_PLACE | d.A_GROUP) * ends
        return d.ANY_CLASS & ~d.A_PERSON
    if kind == PERSON:
        nobody = last > token or not words[token, w.CLASSES] & (
            d.A_PERSON | d.FIRST_NAME | d.COMMON
        )
        return (d.A_PERSON | (d.A_PLACE | d.A_GROUP) * nobody) * (begins and ends)
    if last > token:
        return d.ANY_CLASS if begins and ends else d.ANY_CLASS & ~d.A_PERSON
    if begins and ends:
        body = token > first and words[token - 1, w.ROLE] == d.ARTICLE and kind == GROUP
        return d.A_PLACE | d.A_GROUP | d.BODY * body | (d.A_THING | d.PROPER) * (kind == WORK)
    # Of a longer name: the word that says what the thing is, a place that it is called after,
    # and a word that the document also uses as an ordinary one.
    classes = words[token, w.CLASSES]
    listed = kind == PLACE and (ends or not words[token + 1, w.CLASSES] & d.COMMON)  # "Miami Ohio"
    place = not classes & d.COMMON and (listed or not classes & d.A_PERSON)
    head = ends or words[token + 1, w.ROLE] == d.OF
    ordinary = kind != PLACE and words[token, w.ELSEWHERE] in (w.MOSTLY_SMALL, w.BOTH_WAYS)
    return d.A_PLACE * place | (d.COMMON | d.PROPER) * (head or ordinary)


@inlined
def is_whole_name(names: Array, token: int, last: int, first: int, stop: int) -> bool:
    kind = names[token]
    begins = token == first or names[token - 1] != kind
    ends = last + 1 == stop or names[last + 1] != kind
    return kind != NOT_NAME and names[last] == kind and begins and ends
