"""Tables for a terminal or a spreadsheet, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

# Where a spreadsheet may start a cell: some split lines at semicolons or tabs, whatever the quotes.
_FORMULA = r'(^|[;\t\r\n])([\pZ"]*[=+\-@＝＋－＠])'
_PLAIN_NUMBER = r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$"
_NUMBER = re.compile(r"[-+<>]?[\d,.]+%?|-?")
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")  # corpus text must not steer the terminal


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of numbers stand to the right, and others to the left. None is blank."""
    body = [["" if cell is None else one_line(str(cell)) for cell in row] for row in rows]
    columns = []
    for name, *cells in zip(header, *body, strict=True):
        width = max(map(len, [name, *cells]))
        pad = str.rjust if cells and all(map(_NUMBER.fullmatch, cells)) else str.ljust
        columns.append([pad(cell, width) for cell in (name, *cells)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def inert(cells: pa.Array) -> pa.Array:
    """Puts an apostrophe before whatever a spreadsheet would take for a formula."""
    if cells.type not in (pa.string(), pa.large_string()):
        return cells
    if not pc.any(pc.match_substring_regex(cells, _FORMULA)).as_py():
        return cells
    marked = pc.replace_substring_regex(cells, _FORMULA, r"\1'\2")
    return pc.if_else(pc.match_substring_regex(cells, _PLAIN_NUMBER), cells, marked)
