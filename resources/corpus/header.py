"""Which of a table's top rows is its header, and which are titles. CSV and XLSX share the rule."""

from collections.abc import Sequence

from sensebeam.delimited import filled
from sensebeam.resources.corpus.documents import BadRecord
from sensebeam.resources.corpus.fields import matching_names, no_such_field
from sensebeam.resources.corpus.options import InputOptions

TOP_ROWS = 30  # how far down the header may be
NAMING = "--text-field, after --no-header or --columns if there is no header"

Row = tuple[int, list[str]]  # its line, and its cells


def find_header(top: Sequence[Row], text_field: str) -> Row:
    """The row that names the text column, or `BadRecord`. A title is narrower than the header."""
    named = [row for row in top if matching_names(row[1], text_field)]
    header = next((row for row in named[:2] if filled(row[1]) > 1), named[0] if named else None)
    if header is None:
        line, cells = max(top, key=lambda row: filled(row[1]))
        raise BadRecord(no_such_field(text_field, NAMING, cells), line)
    for line, cells in top:
        if line < header[0] and filled(cells) >= max(filled(header[1]), 2):
            # So we met a row of data that says "text".
            raise BadRecord(no_such_field(text_field, NAMING, cells), line)
    return header


def lines_before_data(top: Sequence[Row], columns: Sequence[str], reading: InputOptions) -> int:
    """Where no header is expected: the last line of any titles, or of the header `--columns`.

    A title has its first cell alone. If that is the text column, it cannot be told from data.
    """
    titles = 0
    for line, cells in top:
        if 0 < len(reading.columns) <= len(cells) and all(map(matching_names, zip(cells), columns)):
            return line
        if filled(cells[1:]):
            return 0 if matching_names(columns[:1], reading.text_field) else titles
        titles = line
    return 0
