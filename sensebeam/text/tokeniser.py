"""Cuts text into tokens, in the Penn Treebank's style, and tokens into sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from sensebeam.arrays import Array, inlined, kernel, offsets_of
from sensebeam.errors import SensebeamError
from sensebeam.text import characters
from sensebeam.text.characters import DIGIT, LOWER, SPACE, UPPER, class_of, folded
from sensebeam.text.repairs import Repairs, repair

MAX_SENTENCE_TOKENS = 250
MAX_DOCUMENT_CHARACTERS = 20_000_000
_LONG_SENTENCE = 200  # from here on, any punctuation ends a sentence

# What the input says about a token's sentence.
UNSAID, CONTINUES, BEGINS = -1, 0, 1

_ABBREVIATIONS = (
    "mr mrs ms messrs dr prof rev gov sen rep lt col capt sgt maj adm gen st mt jr sr inc corp co "
    "ltd bros dept vs etc approx cf ph.d jan feb apr jun jul aug sep sept oct nov dec ave blvd "
    "calif fla"
)
_NUMBERED = "no nos fig figs vol p pp"  # abbreviations before a figure
_PREFIXES = "anti co de e ex inter mid multi non pre pro re semi sub un"
_LETTER = r"[\p{L}\p{M}\p{N}\xad]"
_CLITIC = rf"(?i:['’](?:s|m|d|ll|re|ve)|n['’]t)(?!{_LETTER})"
_ENDINGS = (  # of host names and of file names
    "com org net edu gov mil info io co uk de ca au ly tv txt pdf doc docx xls xlsx ppt csv jpg "
    "jpeg png gif mp3 zip exe dll htm html xml json php js py"
)
_PATH = r"""[^\s<>"\0]*[\w/]"""
# Every character falls in some piece. A piece is one token, and the space after it.
_PIECE = regex.compile(
    rf"""(?:
      \s
    | [,;()"“”]
    | (?=[^\W_]) (?:
          (?=\p{{L}}{{1,6}}+\.) (?:
              (?i:{"|".join(map(regex.escape, _ABBREVIATIONS.split()))})\.(?!\w)
            | (?:\p{{L}}\.){{2,8}}+(?!\w)
            | [A-HJ-Z]\.(?=\s++\p{{Lu}})                 # an initial
            | (?i:{"|".join(_NUMBERED.split())})\.(?=\s*+\d) )
        | (?=[\w+-]{{1,64}}+[.:@/][\w/\\]) (?:
              (?:[a-z]{{3,6}}://|www\.|[A-Z]:\\){_PATH}
            | [\w.+-]{{1,64}}+@[\w-]++(?:\.[\w-]++)++
            | (?:[\w-]{{1,64}}+\.){{1,6}}
              (?:[a-z]{{2,8}}/{_PATH} | (?:{"|".join(_ENDINGS.split())})\b/?)
            | (?:[a-z]{{2,64}}+\.){{2,6}}[a-z]{{2,}}+
            | [wW]/o\b )
        | [wW]/
        | [A-Za-z\d]++(?:_[A-Za-z\d]++)++                 # an identifier
        | \d++(?:[.,:/]\d++)++{_LETTER}*+
        | {_CLITIC}
        | [A-Za-z]{{2,6}}?(?=[nN]['’][tT]\b)
        | (?i:(?:{"|".join(_PREFIXES.split())})-(?=\p{{L}}))?
          {_LETTER}++(?:(?!{_CLITIC})['’&]{_LETTER}++)*+ )
    | {_CLITIC}
    | (?<!\S)[~.]{{0,2}}/[\w.-]++/{_PATH}
    | [@\#\\]\p{{L}}\w*+ | -[LR][RSC]B- | `` | '' | \.{{2,}}+ | [!?]++ | [-=*_~\#]{{2,}}+
    | .[\p{{M}}\p{{Emoji_Modifier}}\u200d]*+
    )\s*+""",
    regex.VERBOSE | regex.DOTALL,
)
# Ends each document, so that no piece reaches or looks into the next.
_SEPARATOR = "\n\0\n"
# Words that, with a capital, show that the abbreviation before them ended a sentence.
_OPENERS = "the a an he she it they we i you this that these there but and in if when his her its"
_STOP, _QUESTION, _EXCLAMATION, _ELLIPSIS, _QUOTE, _COMMA, _COLON, _HYPHEN = map(ord, ".?!…',:-")
_LOOSE_MARKS = tuple(map(ord, ',;()"“”\0'))
# The words that may keep the mark after them, each with its mark as the bytes of one number.
_KEEPERS = np.array(
    [
        int.from_bytes(f"{word}{mark}".encode())
        for words, mark in ((f"{_ABBREVIATIONS} {_NUMBERED}", "."), (_PREFIXES, "-"))
        for word in words.split()
    ]
)
_CLOSERS = tuple(map(ord, ")]}”’»"))
_STRAIGHT_QUOTES = tuple(map(ord, "'\""))
_ET_AL = characters.code_points("et al")
_OPENER_WORDS = characters.code_points(_OPENERS + " ")


class Tokens(NamedTuple):
    """Several documents, end to end. All positions are in `codes`, which is the mended text."""

    codes: Array
    document_start: Array
    start: Array
    end: Array
    sentence_tokens: Array  # offsets
    document_sentences: Array  # offsets
    repairs: Repairs | None = None

    def as_written(self, start: Array, end: Array) -> tuple[Array, Array, Array, Array]:
        """The original text's code points, and the documents' starts and these spans in it."""
        if self.repairs is None:
            return self.codes, self.document_start, start, end
        places = map(self.repairs.to_original, (self.document_start, start, end))
        return self.repairs.original, *places  # type: ignore[return-value]


def join_documents(texts: Sequence[str]) -> tuple[str, Array]:
    """One string, and where each document starts in it."""
    lengths = characters.lengths_of(texts)
    if (longest := lengths.max(initial=0)) > MAX_DOCUMENT_CHARACTERS:
        raise SensebeamError(
            f"A document has {longest:,} characters; the limit is {MAX_DOCUMENT_CHARACTERS:,}. "
            "Split it into several files or records."
        )
    return _SEPARATOR.join([*texts, ""]), offsets_of(lengths + len(_SEPARATOR))


def tokenise(texts: Sequence[str]) -> Tokens:
    text, document_start = join_documents(texts)
    text, repairs = repair(text)
    if repairs:
        document_start = repairs.to_mended(document_start)
    codes = characters.code_points(text)
    start, end = _cut(codes, _find_hard(codes))
    said = np.full(len(start), UNSAID, np.int8)
    return in_sentences(codes, document_start, start, end, said)._replace(repairs=repairs)


def in_sentences(
    codes: Array, document_start: Array, start: Array, end: Array, said: Array
) -> Tokens:
    """Groups tokens into sentences. `said` holds UNSAID, CONTINUES or BEGINS for each."""
    offsets = _sentences(codes, document_start, start, end, said)
    return Tokens(codes, document_start, start, end, *offsets)


@inlined
def _is_blank(code: int) -> bool:
    return code == 32 or 9 <= code <= 13


@inlined
def _stands_alone(mark: int, word: int, after: int) -> bool:
    """Whether a mark is surely a token. `word` has the bytes of the word that it follows, or 0."""
    if mark in _LOOSE_MARKS:
        return mark != _COMMA or class_of(after) != DIGIT
    kept = mark == _STOP and 0 < word < 256  # an initial
    for at in range(len(_KEEPERS)):
        kept |= _KEEPERS[at] == word << 8 | mark
    if mark == _HYPHEN:
        return not kept and class_of(after) in (DIGIT, LOWER)
    closes = mark in (_STOP, _QUESTION, _EXCLAMATION, _COLON)
    return closes and not kept and (_is_blank(after) or after in _LOOSE_MARKS)


@kernel
def _find_hard(codes: Array) -> Array:
    """Marks the runs between spaces that need `_PIECE`, which is slow, and a space after each.

    The others have only ASCII's letters and figures, and marks that stand alone.
    """
    hard = np.zeros(len(codes), np.bool_)
    start, word, plain = 0, 0, True
    for position in range(len(codes)):
        code = codes[position]
        if (ord("a") <= code | 32 <= ord("z")) | (ord("0") <= code <= ord("9")):
            word = word << 8 | code | 32
            continue
        if not _is_blank(code):
            plain = plain and _stands_alone(code, word, codes[position + 1])
        else:
            if not plain and start < position:
                for inside in range(start, position + 1):
                    hard[inside] = True
                # The pattern looks past the space after a full stop.
                plain = codes[position - 1] != _STOP and class_of(codes[position - 1]) != SPACE
            start = position + 1
        word = 0
    return hard


def _cut(codes: Array, hard: Array) -> tuple[Array, Array]:
    """Each token's start and end."""
    (places,), joined = hard.nonzero(), hard.copy()
    pieces = _PIECE.findall(characters.text_of(codes[places]))
    joined[places[offsets_of(characters.lengths_of(pieces))[:-1]]] = False
    return _spans(codes, hard, joined)


@kernel
def _spans(codes: Array, hard: Array, joined: Array) -> tuple[Array, Array]:
    start, end = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    begun, ended, before = 0, 0, SPACE
    for position in range(len(codes)):  # with no branch, which would be mispredicted at each word
        kind = class_of(codes[position])
        in_word = (kind >= DIGIT) & (before >= DIGIT) & ~hard[position]
        parted = ~(in_word | joined[position] & (kind != SPACE) & (before != SPACE))
        start[begun] = end[ended] = position
        begun += parted & (kind != SPACE)
        ended += parted & (before != SPACE)
        before = kind
    return start[:begun], end[:ended]


@inlined
def _has_blank_line(codes: Array, start: int, end: int) -> bool:
    breaks = 0
    for position in range(start, end):
        code = codes[position]
        breaks += code in (10, 0x85, 0x2028) or (code == 13 and codes[position + 1] != 10)
        breaks += 2 * (code == 0x2029)
    return breaks > 1


@inlined
def _ends_et_al(codes: Array, stop: int) -> bool:
    same = stop >= len(_ET_AL)
    for place in range(len(_ET_AL) * same):
        same &= codes[stop - len(_ET_AL) + place] == _ET_AL[place]
    return same


@inlined
def _is_opener(codes: Array, start: int, end: int) -> bool:
    matched = 0
    for at in range(len(_OPENER_WORDS)):
        code = _OPENER_WORDS[at]
        if code == 32:
            if matched == end - start:
                return True
            matched = 0
        elif 0 <= matched < end - start and folded(codes[start + matched]) == code:
            matched += 1
        else:
            matched = -1
    return False


@kernel
def _sentences(
    codes: Array, document_start: Array, start: Array, end: Array, said: Array
) -> tuple[Array, Array]:
    sentence_tokens = np.empty(len(start) + 1, np.int64)
    document_sentences = np.zeros(len(document_start), np.int64)
    count = token = 0
    for document in range(len(document_start) - 1):
        length = 0
        ended = firmly = abbreviated = punctuation = False
        while token < len(start) and start[token] < document_start[document + 1]:
            first, last = codes[start[token]], codes[end[token] - 1]
            kind = class_of(first)
            spaced = length == 0 or start[token] > end[token - 1]
            closes = first in _CLOSERS or (
                first in _STRAIGHT_QUOTES
                and (not spaced or (first == _QUOTE and end[token] - start[token] == 2))
            )
            stops = kind < DIGIT and last in (_STOP, _QUESTION, _EXCLAMATION, _ELLIPSIS)
            if said[token] != UNSAID:
                begins = said[token] == BEGINS
            elif length and _has_blank_line(codes, end[token - 1], start[token]):
                begins = True
            elif ended and not (closes or stops or first in (44, 58, 59)):  # , : ;
                begins = (firmly or kind != LOWER) if spaced else kind == UPPER
            else:
                begins = (
                    abbreviated
                    and kind == UPPER
                    and _is_opener(codes, start[token], end[token])
                    and codes[end[token]] != _STOP
                )
            full = length >= (_LONG_SENTENCE if punctuation else MAX_SENTENCE_TOKENS)
            if begins or length in (0, MAX_SENTENCE_TOKENS) or (full and said[token] == UNSAID):
                sentence_tokens[count] = token
                count += 1
                length = 0
            length += 1
            # A lone full stop ends a sentence even before a small letter; "?" in quotes does not.
            ended = stops or (ended and closes and length > 1)
            firmly = stops and end[token] - start[token] == 1 and last != _ELLIPSIS
            firmly = firmly and not _ends_et_al(codes, start[token])
            abbreviated = kind >= LOWER and last == _STOP
            punctuation = last in (44, 58, 59)
            token += 1
        document_sentences[document + 1] = count
    sentence_tokens[count] = len(start)
    return sentence_tokens[: count + 1], document_sentences
