"""Reads a user's list or table of synsets: Parquet, or text with any usual separator."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sensebeam.arrays import Array
from sensebeam.delimited import SEPARATORS, every_line, find_rows, table_rows
from sensebeam.errors import InputError
from sensebeam.lines import numbered_lines
from sensebeam.resources.records import CHUNK_LINES, refusal
from sensebeam.wordnet.versions import is_reference

REFERENCE = "a synset (02084071-n, dog.n.01) or a sense (dog%1:05:00::, dog#n#1)"
OPENING_LINES = 200  # where the first reference is looked for


@dataclass(frozen=True)
class SynsetTable:
    path: Path
    table: pa.Table  # with no header, the columns are named 1, 2, ...
    lines: Array | None  # each row's line in a text file
    header_line: int | None = None
    separator: str = "\t"

    @property
    def has_names(self) -> bool:
        return self.lines is None or self.header_line is not None

    def error(self, row: int, cause: str) -> InputError:
        if self.lines is None:
            return InputError(self.path, None, f"row {row + 1}: {cause}")
        return InputError(self.path, int(self.lines[row]), cause)


def check_rereadable(path: Path) -> None:
    if not path.exists():
        raise InputError(path, None, "does not exist.")
    if not path.is_file() and not path.is_dir():
        raise InputError(path, None, "is a pipe, which can be read only once. Save it as a file.")


def is_parquet(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() == ".parquet":
        return True
    with open(path, "rb") as stream:
        return stream.read(4) == b"PAR1"


def read_synset_table(path: Path, comments: bool = True) -> SynsetTable:
    """In text, a line just above the first reference is the header, and any above that a title.

    A line that starts with # is skipped; without `comments`, only above the first reference.
    """
    check_rereadable(path)
    if is_parquet(path):
        try:
            return SynsetTable(path, pq.read_table(path), None)
        except (pa.ArrowException, OSError) as error:
            raise InputError(path, None, f"is not a whole Parquet table ({error}).") from None
    first, separator = _first_reference(path, comments)
    rows = (
        (number, cells)
        for number, cells in table_rows(path, every_line(numbered_lines(path)), separator)
        if not (cells[0].startswith("#") and (comments or number < first))
    )
    above, chunk = [], []
    for row in rows:
        if row[0] >= first:
            chunk.append(row)
            break
        above.append(row)
    width = len(chunk[0][1])
    header = above[-1] if above else None
    if header is None or len(header[1]) == 1 < width:  # one cell above several is a title
        header_line, names = None, [str(column) for column in range(1, width + 1)]
    else:
        header_line, names = header[0], [name.strip() for name in header[1]]
    for number, cells in above[:-1]:
        if width > 1 and sum(map(bool, cells)) >= width and separator != " ":
            # As wide as the table, so no title: the header is there, and what follows is data.
            header_line, names = number, [name.strip() for name in cells]
            chunk = [row for row in above if row[0] > number] + chunk
            break
    tables, lines = [], []
    while chunk := chunk + list(islice(rows, CHUNK_LINES)):
        columns = zip(*(_fitted(path, *row, len(names)) for row in chunk), strict=True)
        tables.append(pa.table([pa.array(column, pa.string()) for column in columns], names))
        lines.append(np.array([number for number, _ in chunk]))
        chunk = []
    return SynsetTable(path, pa.concat_tables(tables), np.hstack(lines), header_line, separator)


def _first_reference(path: Path, comments: bool) -> tuple[int, str]:
    """The first line with a reference, and the separator that finds the most in it."""
    opening = list(islice(numbered_lines(path), OPENING_LINES))
    if comments:
        opening = [(number, line) for number, line in opening if not line.startswith("#")]
    if not opening:
        raise InputError(path, None, "is empty.")

    def references(cells: list[str]) -> int:
        return sum(is_reference(cell.strip().strip('"')) for cell in cells)

    if found := find_rows(list(every_line(opening)), references, f"{SEPARATORS} ", quotes=False):
        return found[0].line, found[0].separator
    raise refusal(path, *opening[0], f"a row with {REFERENCE}, nor does one follow it")


def _fitted(path: Path, number: int, cells: list[str], width: int) -> list[str]:
    if len(cells) == width:
        return cells
    if any(cell.strip() for cell in cells[width:]):
        raise InputError(path, number, f"has {len(cells)} fields, where the table has {width}.")
    return (cells + [""] * width)[:width]
