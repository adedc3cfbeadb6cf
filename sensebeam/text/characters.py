"""Text as an array of code points: their classes, and the keys that words are looked up by."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, inlined, kernel, offsets_of
from sensebeam.hashing import EMPTY_KEY, extend_key

SPACE, HYPHEN, MARK, OTHER, DIGIT, LOWER, UPPER = range(7)
_LAST_CODE = 0xFFFF  # stands for all above it, which fold to themselves
_SPELT_AS = {
    **dict.fromkeys("‘’`´ʼ", "'"), **dict.fromkeys('"“”„«»', "''"), **dict.fromkeys("–—―", "--"),
    "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i",
}  # fmt: skip


def _classify(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or category == "Cc" or character in "\u200b\ufeff":
        return SPACE
    if character in "-_‐‑":
        return HYPHEN
    if category in ("Mn", "Me", "Cf"):
        return MARK
    if character.isalpha():
        return UPPER if character.isupper() else LOWER
    return DIGIT if character.isdigit() else OTHER


def _tables() -> tuple[Array, Array]:
    """Each code point's class, and up to three folded code points, 16 bits each."""
    classes = np.full(_LAST_CODE + 1, OTHER, np.int8)
    classes[0xD800:0xE000] = SPACE  # lone surrogates, which no UTF-8 string can hold
    folds = np.zeros(_LAST_CODE + 1, np.int64)
    blocks = ((0, 0x530), (0x1680, 0x1681), (0x1E00, 0x2070), (0x3000, 0x3001), (0xFB00, 0xFB07),
              (0xFE00, 0xFE10), (0xFEFF, 0xFF5F))  # fmt: skip
    for code in chain.from_iterable(range(*block) for block in blocks):
        character = chr(code)
        classes[code] = _classify(character)
        plain = _SPELT_AS.get(character.lower()) or unicodedata.normalize("NFKD", character)
        kept = [ord(part) for part in plain.casefold() if not unicodedata.combining(part)]
        folds[code] = sum(part << 16 * place for place, part in enumerate(kept[:3]))
    return classes, folds


_CLASSES, _FOLDS = _tables()


@inlined
def class_of(code: int) -> int:
    return _CLASSES[min(code, _LAST_CODE)]


@inlined
def folded(code: int) -> int:
    return _FOLDS[min(code, _LAST_CODE)] or np.int64(code)  # type: ignore[return-value]


@inlined
def key_of(codes: Array, start: int, end: int, key: int, closed: bool) -> int:
    """Extends `key` by a span, whatever its case and accents.

    Spaces, hyphens and underscores are all alike, and count only between letters or digits;
    if `closed`, not even there.
    """
    started = after_word = parted = False
    for position in range(start, end):
        kind = class_of(codes[position])
        if kind == SPACE or (kind == HYPHEN and started):
            parted = True
        elif kind != MARK:
            if parted and after_word and kind >= DIGIT and not closed:
                key = extend_key(key, 32)
            parts = folded(codes[position])
            while parts:
                key = extend_key(key, parts & 0xFFFF)
                parts >>= 16
            started, after_word, parted = started or kind != HYPHEN, kind >= DIGIT, False
    return key


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def text_of(codes: Array) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


@kernel
def _keys(codes: Array, offsets: Array) -> Array:
    keys = np.empty(len(offsets) - 1, np.int64)
    for word in range(len(keys)):
        keys[word] = key_of(codes, offsets[word], offsets[word + 1], np.int64(EMPTY_KEY), False)
    return keys


def keys_of(words: Sequence[str]) -> Array:
    return _keys(code_points("".join(words)), offsets_of(lengths_of(words)))


def lengths_of(strings: Iterable[str]) -> Array:
    return np.fromiter(map(len, strings), np.int64)


@kernel
def _encode(codes: Array, start: Array, end: Array, data: Array) -> Array:
    """Writes the spans' UTF-8 to `data`, and gives its offsets."""
    offsets = np.zeros(len(start) + 1, np.int32)
    size = 0
    for span in range(len(start)):
        for position in range(start[span], end[span]):
            code = 0xFFFD if 0xD800 <= codes[position] < 0xE000 else codes[position]
            tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            data[size] = (0xFF80 >> tail) & 0xFF | code >> 6 * tail if tail else code
            for byte in range(1, tail + 1):
                data[size + byte] = 0x80 | (code >> 6 * (tail - byte)) & 0x3F
            size += tail + 1
        offsets[span + 1] = size
    return offsets


def strings_of(codes: Array, start: Array, end: Array) -> pa.StringArray:
    """The spans as Arrow strings, with no Python string made on the way."""
    data = np.empty(4 * (end - start).sum(), np.uint8)
    offsets = _encode(codes, start, end, data)
    buffers = map(pa.py_buffer, (offsets, data[: offsets[-1]].copy()))
    return pa.StringArray.from_buffers(len(start), *buffers)
