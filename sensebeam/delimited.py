"""Tables in text, as spreadsheets save them: where one starts, its separator, and its rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from typing import Any, NamedTuple

from sensebeam.errors import InputError

SEPARATORS = "\t;,|"
_WHOLLY_QUOTED = re.compile(r'"((?:[^"]|"")*)"').fullmatch
_SPACED_CELLS = re.compile(r'"(?:[^"]|"")*"(?!\S)|\S+').findall


class TableRow(NamedTuple):
    line: int  # its first, from 1
    last_line: int
    separator: str
    cells: list[str]


def filled(cells: Iterable[str]) -> int:
    return sum(1 for cell in cells if cell and not cell.isspace())


def header_names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def find_rows(
    top: Sequence[str],
    score: Callable[[list[str]], int],
    separators: str = SEPARATORS,
    quotes: bool = True,
) -> list[TableRow]:
    """The rows of a file's top lines that score above 0, as each of the separators gives them.

    They are in order of line, and then the best first. So the first is the header or the first
    row of data, whichever `score` looks for, and shows the separator.
    """
    found = []
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    for separator in dict.fromkeys(separators):
        reader = csv.reader(top, delimiter=separator, quoting=quoting, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if filled(cells) and score(cells):
                    found.append(TableRow(line, reader.line_num, separator, cells))
                line = reader.line_num + 1
        except csv.Error:  # a cell past the limit: the wrong separator left a quote open
            continue
    return sorted(found, key=lambda row: (row.last_line, -score(row.cells)))


def every_line(numbered: Iterable[tuple[int, str]]) -> Iterator[str]:
    """Numbered lines, with a blank one in each gap."""
    last = 0
    for number, line in numbered:
        yield from ["\n"] * (number - last - 1)
        yield line + "\n"
        last = number


def table_rows(
    path: str | PathLike[str], lines: Iterable[str], separator: str, start: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its first line. Bad quoting ends the reading."""
    if separator in "\t ":  # such files quote only sometimes, and a text can start with a quote
        for number, line in enumerate(lines, start):
            cells = line.rstrip("\n").split("\t") if separator == "\t" else _SPACED_CELLS(line)
            if line.strip():
                yield number, list(map(_unquoted, cells)) if '"' in line else cells
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = start
    try:
        for cells in reader:
            if any(cells):
                yield number, cells
            number = start + reader.line_num
    except csv.Error as error:
        raise InputError(path, number, f"is not valid CSV ({error}).") from None


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _WHOLLY_QUOTED(cell)) else cell
