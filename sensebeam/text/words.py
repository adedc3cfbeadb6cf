"""What each token of a text looks like: its spelling, its case, and its case elsewhere."""

import numpy as np

from sensebeam.arrays import Array, inlined, kernel
from sensebeam.hashing import ABSENT, EMPTY_KEY, extend_key, find_row, find_rows
from sensebeam.simd import AHEAD, prefetch
from sensebeam.text import dictionary as d
from sensebeam.text.characters import (
    DIGIT,
    HYPHEN,
    LOWER,
    MARK,
    SPACE,
    UPPER,
    class_of,
    folded,
    key_of,
)
from sensebeam.text.dictionary import Dictionary, find_form
from sensebeam.text.spellings import AFTER_NUMBER, BESIDE_THOU
from sensebeam.text.tokeniser import Tokens

# Columns of a text's `words`. WRITTEN is the shape before the sentence is considered. FIRST_USE is
# the first token that has the word with a capital in the document, or -1. PAIR is the form of
# the token with the next, if it can begin a multiword.
(KEY, FORM, SHAPE, WRITTEN, SUMMARY, SHARES, CLASSES, ROLE, SUFFIX_2, SUFFIX_3, SUFFIX_4, FIRST_USE,
 ELSEWHERE, PAIR) = range(14)  # fmt: skip
# A SHAPE's low bits give the case. In a sentence whose capitals say nothing, all are CASELESS.
NO_LETTERS, CASELESS, SMALL, OPENING_CAPITAL, CAPITAL, CAPITALS, MIXED = range(7)
CASE_BITS, HAS_DIGIT, HAS_HYPHEN, HAS_OTHER = 7, 8, 16, 32
# More bits of WRITTEN. A JOINED token has no space before it.
ONE_CHARACTER, SHORT, JOINED, RESPELT, OF_TIME = (64 << bit for bit in range(5))
# How the document's other uses of a word are written, where their case is telling.
UNSEEN, MOSTLY_SMALL, BOTH_WAYS, ONCE_CAPITAL, MOSTLY_CAPITAL = range(5)
_HEADLINE_WORDS = 4
_LONGEST_SMALL_WORD = 4  # that a headline may leave without a capital
_LONGEST_MENDED = 24
_E, _G, _H, _I, _N, _S, _T = map(ord, "eghinst")


@inlined
def _shape(codes: Array, start: int, end: int, opening: bool) -> int:
    small = capitals = extras = 0
    for position in range(start, end):
        kind = class_of(codes[position])
        small += kind == LOWER
        capitals += kind == UPPER
        if kind < LOWER and kind not in (SPACE, MARK):
            extras |= HAS_DIGIT if kind == DIGIT else HAS_HYPHEN if kind == HYPHEN else HAS_OTHER
    if capitals == 0:
        return extras | (SMALL if small else NO_LETTERS)
    if capitals > 1:
        return extras | (MIXED if small else CAPITALS)
    return extras | (OPENING_CAPITAL if opening else CAPITAL)


@inlined
def _spell(words: Array, token: int, codes: Array, start: int, end: int) -> int:
    """Fills the columns that hash the spelling, and gives its key."""
    key = key_of(codes, start, end, np.int64(EMPTY_KEY), False)
    words[token, KEY] = key ^ (key >> 32)
    suffix = folded(codes[end - 1])
    for length in range(2, 5):
        suffix = extend_key(suffix * 31, folded(codes[max(end - length, start)]))
        words[token, SUFFIX_2 + length - 2] = suffix ^ (suffix >> 32)
    return key


@inlined
def _mend(out: Array, codes: Array, start: int, end: int, attempt: int) -> int:
    """Writes a spelling that an unknown word may stand for, and gives its length or 0."""
    length = 0
    for position in range(start, end):
        out[length] = folded(codes[position]) & 0xFFFF
        length += 1
    ending = out[length - 3], out[length - 2], out[length - 1]
    if attempt < 2 and ending == (_E, _T, _H):  # "maketh", "walketh"
        out[length - 2 - attempt] = _S
        return length - 1 - attempt
    if attempt < 2 and ending == (_E, _S, _T):  # "makest", "walkest"
        return length - 2 - attempt
    if attempt == 0 and ending[1:] == (_I, _N):  # "laughin"
        out[length] = _G
        return length + 1
    kept = position = 0
    while attempt >= 2 and position < length:  # "goood", "sooo"
        run = 1
        while position + run < length and out[position + run] == out[position]:
            run += 1
        for _ in range(run if run < 3 else attempt - 1):
            out[kept] = out[position]
            kept += 1
        position += run
    return kept if kept < length else 0


@inlined
def _is_respelt(
    words: Array, forms: Array, token: int, first: int, stop: int, known: Array
) -> bool:
    where = forms[words[token, FORM], d.SPELT_WHERE]
    before = known[token - 1 - first] if token > first else d.NO_ROLE
    numbered = token > first and words[token - 1, SHAPE] & HAS_DIGIT != 0
    if where == AFTER_NUMBER:
        return numbered
    if where == BESIDE_THOU:
        return before == d.THOU or (token + 1 < stop and known[token + 1 - first] == d.THOU)
    named = words[token, SHAPE] & CASE_BITS >= CAPITAL
    return not (numbered or named or before in (d.ARTICLE, d.POSSESSIVE))


@inlined
def _mark_caseless(words: Array, start: Array, end: Array, first: int, stop: int) -> None:
    small = long_small = capital = all_capitals = mixed = 0
    for token in range(first, stop):
        case = words[token, SHAPE] & CASE_BITS
        small += case == SMALL
        long_small += case == SMALL and end[token] - start[token] > _LONGEST_SMALL_WORD
        capital += case in (OPENING_CAPITAL, CAPITAL)
        all_capitals += case == CAPITALS
        mixed += case == MIXED
    shouted = all_capitals > 1 and small == 0 and capital < all_capitals + 1
    shouted |= all_capitals > 0 and small + mixed == 0 and capital <= 2
    headline = long_small == 0 and capital >= max(_HEADLINE_WORDS, 3 * small)
    if shouted or headline or capital + all_capitals + mixed == 0:
        for token in range(first, stop):
            if words[token, SHAPE] & CASE_BITS != NO_LETTERS:
                words[token, SHAPE] = words[token, SHAPE] & ~CASE_BITS | CASELESS


@inlined
def _describe_sentence(
    words: Array,
    codes: Array,
    start: Array,
    end: Array,
    first: int,
    stop: int,
    dictionary: Dictionary,
    as_spelt: Array,
    roles: Array,
    mended: Array,
) -> None:
    table, forms, opening = dictionary.table, dictionary.forms, True
    for token in range(first, stop):
        left, right = np.int64(start[token]), np.int64(end[token])
        words[token, FORM], later = (
            as_spelt[token],
            as_spelt[min(token + 2 * AHEAD, len(words) - 1)],
        )
        prefetch(forms, (later, d.FIRST_READING), 1)
        prefetch(forms, (later, d.SPELT_WHERE), 1)
        words[token, SHAPE] = shape = _shape(codes, left, right, opening)
        written = shape | ONE_CHARACTER * (right - left == 1) | SHORT * (right - left <= 3)
        words[token, WRITTEN] = written | JOINED * (token > first and left == end[token - 1])
        if words[token, FORM] == ABSENT and shape & HAS_HYPHEN and not shape & HAS_DIGIT:
            words[token, FORM] = find_form(table, codes, left, right, True)  # "re-elect"
        roles[token - first] = forms[words[token, FORM], d.FORM_ROLE]
        if shape & (CASE_BITS | HAS_DIGIT):
            opening = False
        elif folded(codes[left]) in (0x2727, 0x3A, 0x27):  # a quotation mark or a colon
            opening = True
    _mark_caseless(words, start, end, first, stop)
    for token in range(first, stop):
        form, left, right = words[token, FORM], np.int64(start[token]), np.int64(end[token])
        if forms[form, d.SPELT_TO] and _is_respelt(words, forms, token, first, stop, roles):
            spelt = np.int64(forms[form, d.SPELT_FROM]), np.int64(forms[form, d.SPELT_TO])
            words[token, FORM] = find_row(table, _spell(words, token, dictionary.spelt, *spelt))
            words[token, WRITTEN] |= RESPELT | OF_TIME * (
                forms[form, d.SPELT_WHERE] == AFTER_NUMBER
            )
        elif form == ABSENT and 3 < right - left < _LONGEST_MENDED:
            clipped = right < len(codes) and folded(codes[right]) == 0x27
            for attempt in range(4 * (words[token, WRITTEN] & 63 == SMALL or clipped)):
                length = np.int64(_mend(mended, codes, left, right, attempt))
                found = find_form(table, mended, np.int64(0), length, False)
                if length and forms[found, d.FORM_SUMMARY]:
                    _spell(words, token, mended, np.int64(0), length)
                    words[token, FORM] = found
                    break
        form = words[token, FORM]
        words[token, SUMMARY], words[token, ROLE] = (
            forms[form, d.FORM_SUMMARY],
            forms[form, d.FORM_ROLE],
        )
        words[token, SHARES], words[token, CLASSES] = (
            forms[form, d.FORM_SHARES],
            forms[form, d.FORM_CLASSES],
        )


@inlined
def _compare_uses(words: Array, first: int, stop: int, slots: Array, counts: Array) -> None:
    """Fills FIRST_USE and ELSEWHERE for one document. `slots` is a hash table of tokens."""
    capitals, size = 0, 2
    for token in range(first, stop):
        capitals += words[token, WRITTEN] & CASE_BITS > SMALL
    while size < 2 * capitals:
        size *= 2
    for slot in range(size):
        slots[slot] = -1
    for step in range(2):  # first the words with a capital, which alone take slots
        with_capital = step == 0
        for token in range(first, stop):
            written = words[token, WRITTEN] & CASE_BITS
            if written == NO_LETTERS or (written > SMALL) != with_capital:
                continue
            slot = words[token, KEY] & (size - 1)
            while slots[slot] >= 0 and words[slots[slot], KEY] != words[token, KEY]:
                slot = (slot + 1) & (size - 1)
            if slots[slot] < 0 and with_capital:
                slots[slot] = token
            use = slots[slot]
            words[token, FIRST_USE] = use
            if use >= 0:
                counts[use, 0] += written == SMALL
                counts[use, 1] += words[token, SHAPE] & CASE_BITS >= CAPITAL
    for token in range(first, stop):
        words[token, ELSEWHERE] = UNSEEN
        if words[token, WRITTEN] & CASE_BITS == NO_LETTERS:
            words[token, FIRST_USE] = -1
        use = words[token, FIRST_USE]
        if use >= 0:
            small = counts[use, 0] - (words[token, WRITTEN] & CASE_BITS == SMALL)
            capital = counts[use, 1] - (words[token, SHAPE] & CASE_BITS >= CAPITAL)
            if capital > 3 * small:
                words[token, ELSEWHERE] = MOSTLY_CAPITAL if capital > 1 else ONCE_CAPITAL
            elif small and (capital or words[token, WRITTEN] & CASE_BITS != SMALL):
                words[token, ELSEWHERE] = MOSTLY_SMALL if small > 3 * capital else BOTH_WAYS


@kernel
def _spell_all(words: Array, codes: Array, start: Array, end: Array) -> Array:
    keys = np.empty(len(words), np.int64)
    for token in range(len(words)):
        keys[token] = _spell(words, token, codes, np.int64(start[token]), np.int64(end[token]))
    return keys


@kernel
def _describe(
    words: Array,
    spans: tuple[Array, Array, Array],
    sentence_tokens: Array,
    document_tokens: Array,
    dictionary: Dictionary,
    as_spelt: Array,
) -> Array:
    """Fills the other columns but PAIR, and gives the pairs' keys."""
    (codes, start, end), size = spans, len(words)
    roles, mended = np.empty(size, np.int32), np.empty(_LONGEST_MENDED + 1, np.int32)
    slots, counts = np.empty(4 * size + 2, np.int32), np.zeros((size, 2), np.int32)
    pairs = np.zeros(size, np.int64)
    for sentence in range(len(sentence_tokens) - 1):
        first, stop = sentence_tokens[sentence], sentence_tokens[sentence + 1]
        _describe_sentence(
            words, codes, start, end, first, stop, dictionary, as_spelt, roles, mended
        )
        for token in range(first, stop - 1):
            if dictionary.forms[words[token, FORM], d.BEGINS_MULTIWORD]:
                left, right = np.int64(start[token]), np.int64(end[token + 1])
                pairs[token] = key_of(codes, left, right, np.int64(EMPTY_KEY), False)
    for document in range(len(document_tokens) - 1):
        _compare_uses(
            words, document_tokens[document], document_tokens[document + 1], slots, counts
        )
    return pairs


def describe_words(tokens: Tokens, dictionary: Dictionary) -> Array:
    """A row of int32 for each token."""
    spans, sentences = (tokens.codes, tokens.start, tokens.end), tokens.sentence_tokens
    words = np.empty((len(tokens.start), PAIR + 1), np.int32)
    as_spelt = find_rows(dictionary.table, _spell_all(words, *spans))
    documents = sentences[tokens.document_sentences]
    pairs = _describe(words, spans, sentences, documents, dictionary, as_spelt)
    words[:, PAIR] = find_rows(dictionary.table, pairs)
    return words
