"""Finds which columns of a table hold numbers, and whether their decimal mark is `.` or `,`."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.errors import InputError

Error = Callable[[int, str], InputError]  # of a row and a cause

_MISSING = r"(?i)^(|-|#?n/?a|nan|null|none)$"
_GROUPING = {".": ",", ",": "."}  # by decimal mark


def _pattern(mark: str) -> str:
    """No leading zero, which marks a code, and no more digits than 64 bits hold."""
    whole = rf"(0|[1-9]\d{{0,17}}|[1-9]\d{{0,2}}([{_GROUPING[mark]}]\d{{3}}){{1,5}})"
    return rf"^[-+]?({whole}([{mark}]\d+)?|[{mark}]\d+)([eE][-+]?\d\d?)?$"


def with_numbers(columns: Sequence[pa.Array], separator: str, error: Error) -> list[pa.Array]:
    """The columns of text, with those that hold numbers as int64 or float64."""
    spelt = [pc.replace_substring(column, "\N{MINUS SIGN}", "-") for column in columns]
    spelt = [pc.if_else(pc.match_substring_regex(each, _MISSING), None, each) for each in spelt]
    possible = [_possible_marks(each, error) for each in spelt]
    shown = {marks[0] for marks in possible if len(marks) == 1}
    typed = []
    for column, cells, marks in zip(columns, spelt, possible, strict=True):
        if len(marks) > 1:  # whole numbers, or such as 1,250
            marks = list(shown) if len(shown) == 1 else [_usual_mark(cells, separator, error)]
        typed.append(_numbers(cells, marks[0]) if marks else column)
    return typed


def _possible_marks(cells: pa.Array, error: Error) -> list[str]:
    """Those with which every cell is a number. A stray among fractions is a mistake."""
    fits = {mark: pc.match_substring_regex(cells, _pattern(mark)) for mark in _GROUPING}
    marks = [mark for mark, fit in fits.items() if fit.true_count and not fit.false_count]
    best = max(fits.values(), key=lambda fit: fit.true_count)
    has_fractions = pc.any(pc.match_substring_regex(cells.filter(best), "[.,]")).as_py()
    if not marks and has_fractions and best.true_count >= best.false_count:
        row, like = pc.index(best, False).as_py(), cells.filter(best)[0].as_py()
        raise error(row, f"{cells[row].as_py()!r} is not a number like its column's {like}.")
    return marks


def _usual_mark(cells: pa.Array, separator: str, error: Error) -> str:
    if (row := pc.index(pc.match_substring(cells, ","), True).as_py()) < 0:
        return "."
    if separator == ";":  # as spreadsheets save where the decimal mark is a comma
        return ","
    cause = f"the comma in {cells[row].as_py()} may mark decimals or thousands."
    raise error(row, f"{cause} Save the numbers with no commas.")


def _numbers(cells: pa.Array, mark: str) -> pa.Array:
    plain = pc.replace_substring(pc.replace_substring(cells, _GROUPING[mark], ""), mark, ".")
    is_whole = not pc.any(pc.match_substring_regex(plain, "[.eE]")).as_py()
    return pc.utf8_ltrim(plain, "+").cast(pa.int64() if is_whole else pa.float64())
