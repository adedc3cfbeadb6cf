"""Mends text before it is cut into tokens: markup, entities, and marks that were mis-decoded.

Each flaw becomes one character, so that positions in the mended text lead back to the original.
"""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import regex

from sensebeam.arrays import Array
from sensebeam.text.characters import code_points

_PARAGRAPH = "\u2029"
_BLOCK = regex.compile(
    "p|div|[ou]l|li|d[ltd]|t[rdh]|table|h[1-6r]|(block)?quote|title|head(er)?|body|pre|section"
    "|article|footer|figcaption|option|doc"
)
# The bytes 0x80 to 0xBF, as Windows-1252 or Latin-1 shows them.
_TRAIL = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<\0]*+"|'[^'<\0]*+'|[^\s<>\0]++)"""
_FLAG = r"\s++(?:async|checked|controls|defer|disabled|hidden|nowrap|required|selected)\b"
_TAG = rf"/?(?P<tag>[A-Za-z][\w:-]{{0,30}}+)(?:{_ATTRIBUTE}|{_FLAG})*+\s*+/?"
# Each alternative of _FLAW starts with one of these rare characters, which `re` finds sooner.
_START = re.compile(r"[<&\[¹²³⁰⁴-⁹ÂÃÅâïð\x91-\x97`´ʼ′‘\ufffd#]")
# \0 ends a document.
_FLAW = regex.compile(
    rf"""
      < (?: (?P<code>(?i:script|style))\b (?:[^<\0]++|<(?!/?(?i:script|style)))*+ </(?P=code)>
          | !--(?:[^<>\0]++|<(?!!--)|(?<!--)>)*+> | [!?][A-Za-z][^<>\0]*+> | {_TAG}> )
    | &lt; {_TAG} &gt;
    | & (?:amp;)*+ (?P<entity>\#\d{{1,7}};|\#[xX]\p{{AHex}}{{1,6}};|[A-Za-z]\w{{1,9}};)?
    | \[ (?: \d{{1,3}}(?:[,–-]\ ?\d{{1,3}})*+ | (?:note|nb)\ \d++ | \w++\ needed | edit
           | /?(?P<tag>b|i|u|url|img|quote|code|size|color)(?:=[^\[\]\s\0]*+)? ) \]
    | [¹²³⁰⁴-⁹]++
    | (?P<bytes> [ÂÃÅ]{_TRAIL} | â[€‚„\x80\x82\x84]{_TRAIL} | ï»¿ | ð[Ÿ\x9f]{_TRAIL}{{2}} )
    | â€ (?P<quote>\ufffd?)
    | (?P<windows> [\x91-\x94\x96\x97] )
    | [`´ʼ′‘\ufffd] (?<=\p{{L}}.) (?P<apostrophe>(?=(?i:s|t|d|m|ll|re|ve)\b))
    | \#39; (?P<apostrophe>)
    """,
    regex.VERBOSE,
)


class Repairs(NamedTuple):
    original: Array  # code points
    places: Array  # of the characters that stand for flaws, in the mended text
    lost: Array  # how many characters the first n flaws lost

    def to_original(self, positions: Array) -> Array:
        return (positions + self.lost[np.searchsorted(self.places, positions)]).astype(np.int32)

    def to_mended(self, positions: Array) -> Array:
        """Of positions outside any flaw."""
        return positions - self.lost[np.searchsorted(self.places + self.lost[:-1], positions)]


def _decoded(shown: str) -> str:
    """The character whose UTF-8 was shown byte by byte."""
    with suppress(UnicodeError):
        return bytes(ord(c) if c < "\u0100" else c.encode("cp1252")[0] for c in shown).decode()
    return " "


def _meant(flaw: regex.Match[str]) -> str:
    if flaw["tag"]:
        name = flaw["tag"].lower()
        # One line break is a space, as in plain text, and two part paragraphs.
        return "\n" if name == "br" else _PARAGRAPH if _BLOCK.fullmatch(name) else " "
    if flaw[0][0] == "&":
        meant = html.unescape(f"&{flaw['entity'] or ''}")
        return meant if len(meant) == 1 or flaw[0] == meant else " "
    if flaw["bytes"]:
        return _decoded(flaw[0])
    if flaw["windows"]:
        return flaw[0].encode("latin-1").decode("cp1252")
    return "'" if flaw["apostrophe"] is not None else "”" if flaw["quote"] is not None else " "


def _flaws(text: str) -> Iterator[regex.Match[str]]:
    position = 0
    while start := _START.search(text, position):
        if flaw := _FLAW.match(text, start.start()):
            yield flaw
        position = (flaw or start).end()


def repair(text: str) -> tuple[str, Repairs | None]:
    """The mended text, and the way back if it differs."""
    pieces, places, lost, done = [], [], [0], 0
    for flaw in _flaws(text):
        if (meant := _meant(flaw)) != flaw[0]:
            pieces += [text[done : flaw.start()], meant]
            places.append(flaw.start() - lost[-1])
            lost.append(lost[-1] + len(flaw[0]) - 1)
            done = flaw.end()
    if not places:
        return text, None
    repairs = Repairs(code_points(text), np.array(places), np.array(lost))
    return "".join([*pieces, text[done:]]), repairs
