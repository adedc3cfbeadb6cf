"""Offsets in UTF-16 code units, of which a character beyond U+FFFF takes two."""

import re
from bisect import bisect_left
from typing import Any

_OFFSETS = ("start", "end", "particle_start", "particle_end")


def _wide_characters(text: str) -> list[int]:
    return [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]


def from_utf16(text: str, offset: int) -> int:
    """The code point that holds this unit."""
    units = [place + earlier for earlier, place in enumerate(_wide_characters(text))]
    return offset - bisect_left(units, offset)


def rows_to_utf16(rows: list[dict[str, Any]], text: str) -> None:
    if places := _wide_characters(text):
        for row in rows:
            for name in _OFFSETS:
                if row.get(name) is not None:
                    row[name] += bisect_left(places, row[name])
